//! A seeded walk of edits, undos and reopenings, beside a model that keeps whole states.

use std::collections::BTreeMap;
use std::mem;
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
fn any_edit(state: &mut State, takes: [TakeId; 2], random: &mut Rng) -> Edit {
    fn set<K: Ord, T>(all: &mut BTreeMap<K, T>, key: K, value: Option<T>) {
        all.remove(&key);
        all.extend(value.map(|value| (key, value)));
    }
    let (take, id, is_kept) = (random.usize(..2), random.i64(0..5), random.u8(..4) > 0);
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
            match random.u8(..100) {
                action if action < 4 || step == 400 => {
                    drop(workspace);
                    workspace = open_both(home.path()).0;
                    earlier.clear();
                    later.clear();
                }
                ..30 => {
                    workspace.undo();
                    later.extend(earlier.pop().map(|before| mem::replace(&mut state, before)));
                }
                30..45 => {
                    workspace.redo();
                    earlier.extend(later.pop().map(|after| mem::replace(&mut state, after)));
                }
                _ => {
                    let before = state.clone();
                    workspace.edit(any_edit(&mut state, takes, &mut random));
                    if state != before {
                        earlier.push(before);
                        later.clear();
                    }
                }
            }
            assert_eq!(workspace.poll(), [""; 0]);
            assert_eq!(state_of(&workspace, takes), state, "seed {seed}, step {step}");
        }
    }
}
