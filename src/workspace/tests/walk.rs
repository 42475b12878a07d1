//! A seeded walk of edits, undos and reopenings, beside a model that keeps whole states.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;

use super::*;
use crate::calibration::Calibration;
use crate::fuzz;
use crate::settings::Channel;
use crate::units::{Frame, Frames, Hz, Span};

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    annotations: [BTreeMap<AnnotationId, Annotation>; 2],
    calibrations: [Calibration; 2],
    traces: BTreeMap<TraceId, StoredTrace>,
}

/// An edit of one take or, with `None`, of the traces, and the states before and after it.
type Step = (Option<usize>, [State; 2]);

/// Moves the last step that shows on `take` to the other list, and gives its part of `state` one `side` of it.
fn shift(from: &mut Vec<Step>, to: &mut Vec<Step>, take: usize, side: usize, state: &mut State) {
    let Some(index) = from.iter().rposition(|(part, _)| part.is_none_or(|part| part == take)) else { return };
    let (part, sides) = from.remove(index);
    let State { annotations, calibrations, traces } = &sides[side];
    match part {
        Some(take) => {
            state.annotations[take].clone_from(&annotations[take]);
            state.calibrations[take].clone_from(&calibrations[take]);
        }
        None => state.traces.clone_from(traces),
    }
    to.push((part, sides));
}

fn open_both(home: &Path) -> (Workspace, [TakeId; 2]) {
    let mut workspace = open(home);
    let takes = ["a.wav", "b.wav"].map(|name| open_file(&mut workspace, &home.join(name)));
    (workspace, takes)
}

fn state_of(workspace: &Workspace, takes: [TakeId; 2]) -> State {
    let calibration = |take| work(workspace, take).calibrations.get(&Channel::Index(0)).cloned();
    State {
        annotations: takes.map(|take| work(workspace, take).annotations.clone()),
        calibrations: takes.map(|take| calibration(take).unwrap_or_default()),
        traces: workspace.traces().clone(),
    }
}

fn any_annotation(random: &mut Rng) -> Annotation {
    let span = Span::at(Frame(random.i64(0..1 << 40)), Frames(random.i64(0..3)));
    let band = random.bool().then(|| [Hz(random.f64()), Hz(1.0 + 1e5 * random.f64())]);
    let channel = random.choice([Channel::Loudest, Channel::Mix, Channel::Side, Channel::Index(63)]).unwrap();
    let [label, note] = [(); 2].map(|()| fuzz::odd_word(random).to_owned());
    Annotation { note, ..Annotation::new(Region { span, band, channel }, label) }
}

/// Changes `state`, and gives the edit that does the same.
fn any_edit(state: &mut State, takes: [TakeId; 2], take: usize, random: &mut Rng) -> Edit {
    fn set<K: Ord, T>(all: &mut BTreeMap<K, T>, key: K, value: Option<T>) {
        all.remove(&key);
        all.extend(value.map(|value| (key, value)));
    }
    let (id, is_kept) = (random.i64(0..5), random.u8(..4) > 0);
    match random.u8(..6) {
        0 => {
            let spl_offset = is_kept.then(|| 140.0 * random.f64());
            state.calibrations[take] = Calibration { spl_offset, response: None };
            Edit::Calibration(takes[take], Channel::Index(0), state.calibrations[take].clone())
        }
        1 => {
            let trace = is_kept
                .then(|| StoredTrace { is_shown: random.bool(), ..stored_trace(fuzz::odd_word(random)) });
            set(&mut state.traces, TraceId(id), trace.clone());
            Edit::Trace(TraceId(id), trace)
        }
        _ => {
            let annotation = is_kept.then(|| any_annotation(random));
            set(&mut state.annotations[take], AnnotationId(id), annotation.clone());
            Edit::Annotation(takes[take], AnnotationId(id), annotation)
        }
    }
}

#[test]
fn a_walk_ends_in_the_state_that_the_model_predicts() {
    for seed in fuzz::seeds("HERTZFALL_WALKS", 6) {
        let (home, mut random) = (home(), Rng::with_seed(seed));
        write_wav(&home.path().join("b.wav"), &[0.25; 4800]);
        let (mut workspace, takes) = open_both(home.path());
        let (mut state, mut earlier, mut later) = (State::default(), Vec::new(), Vec::new());
        for step in 1..=400 {
            let take = random.usize(..2);
            match random.u8(..100) {
                action if action < 4 || step == 400 => {
                    drop(workspace);
                    workspace = open_both(home.path()).0;
                    earlier.clear();
                    later.clear();
                }
                ..30 => {
                    workspace.undo(Some(takes[take]));
                    shift(&mut earlier, &mut later, take, 0, &mut state);
                }
                30..45 => {
                    workspace.redo(Some(takes[take]));
                    shift(&mut later, &mut earlier, take, 1, &mut state);
                }
                _ => {
                    let before = state.clone();
                    workspace.edit(any_edit(&mut state, takes, take, &mut random));
                    if state != before {
                        let part = (state.traces == before.traces).then_some(take);
                        later.retain(|(undone, _)| undone.is_some() && *undone != part);
                        earlier.push((part, [before, state.clone()]));
                    }
                }
            }
            assert_eq!(workspace.poll(), [""; 0]);
            assert_eq!(state_of(&workspace, takes), state, "seed {seed}, step {step}");
        }
    }
}
