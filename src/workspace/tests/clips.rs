//! The live audio that annotations keep.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::*;
use crate::dsp::test_signals::noise;
use crate::tape::{Format, Tape};
use crate::workspace::undo::DEPTH;

const SECOND: usize = 1000;

/// A workspace with a live take of `samples`.
fn live(home: &Path, samples: &[f32]) -> (Workspace, Arc<Tape>, TakeId) {
    let (mut workspace, tape) = (open(home), Arc::new(Tape::new(Format::float(SECOND as u32, 1))));
    tape.append(samples, Instant::now());
    tape.set_time(std::time::SystemTime::now());
    workspace.add_take(&tape, "Microphone", None);
    let take = workspace.work_on(tape.id()).unwrap().id;
    (workspace, tape, take)
}

fn clips(home: &Path) -> Vec<PathBuf> {
    let folder = folder_in(home);
    folder.all_clips().into_iter().map(|take| folder.clip(take)).collect()
}

fn samples_in(path: &Path) -> Vec<f32> {
    hound::WavReader::open(path).unwrap().into_samples().map(Result::unwrap).collect()
}

#[test]
fn a_live_annotation_keeps_five_seconds_on_each_side_for_the_user_alone() {
    let (home, samples) = (home(), noise(30 * SECOND));
    let (mut workspace, tape, take) = live(home.path(), &samples[..12 * SECOND]);
    add(&mut workspace, take, marker(11_000, "Knock"));
    // Most of what follows it has yet to arrive.
    tape.append(&samples[12 * SECOND..], Instant::now());
    poll_until(&mut workspace, |workspace| !workspace.is_busy());
    drop(workspace);

    let mut workspace = open(home.path());
    poll_until(&mut workspace, |workspace| !workspace.recent().is_empty());
    let [Recent { name, location, is_clip: true, .. }] = &workspace.recent().to_vec()[..] else {
        panic!("{:?}", workspace.recent());
    };
    assert!(name.ends_with(", Microphone") && samples_in(&location.path) == samples[6 * SECOND..16 * SECOND]);
    assert!(workspace.bytes().unwrap() > 4 * 10 * SECOND as u64);
    let clip = open_file(&mut workspace, &location.path);
    assert!(work(&workspace, clip).annotations.values().eq([&marker(5000, "Knock")]));
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(home.path().join("workspace")).into_iter().flatten() {
        let metadata = entry.path().metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077, 0, "{entry:?}");
    }
}

#[test]
fn live_audio_with_no_annotation_leaves_nothing() {
    let home = home();
    drop(live(home.path(), &noise(SECOND)));
    assert_eq!(folder_in(home.path()).bytes(), 0);
}

#[test]
fn a_clip_goes_once_its_deletion_can_no_longer_be_undone() {
    type Ending = fn(Workspace, &Path);
    let endings: [Ending; 3] = [
        |workspace, _| drop(workspace),
        |mut workspace, _| workspace.clear(),
        |mut workspace, home| {
            let file = open_file(&mut workspace, &home.join("a.wav"));
            for frame in 0..DEPTH {
                add(&mut workspace, file, marker(frame as i64, ""));
            }
            poll_until(&mut workspace, |_| clips(home).is_empty());
        },
    ];
    for ending in endings {
        let home = home();
        let (mut workspace, _tape, take) = live(home.path(), &noise(20 * SECOND));
        let id = add(&mut workspace, take, marker(10_000, "Knock"));
        poll_until(&mut workspace, |workspace| !workspace.is_busy() && workspace.recent().len() == 1);
        workspace.edit(Edit::Annotation(take, id, None));
        poll_until(&mut workspace, |workspace| workspace.recent().is_empty());
        // Another window's start doesn't take it away.
        drop(open(home.path()));
        workspace.undo(Some(take));
        poll_until(&mut workspace, |workspace| workspace.recent().len() == 1);
        assert_eq!(samples_in(&clips(home.path())[0]).len(), 10 * SECOND);
        workspace.redo(Some(take));
        ending(workspace, home.path());
        assert_eq!(clips(home.path()), [] as [PathBuf; 0]);
    }
}

#[test]
fn a_live_annotation_that_is_moved_ends_with_only_the_clip_of_its_last_place() {
    let (home, samples) = (home(), noise(30 * SECOND));
    let (mut workspace, _tape, take) = live(home.path(), &samples);
    let id = add(&mut workspace, take, marker(6000, "Knock"));
    workspace.edit(Edit::Annotation(take, id, Some(marker(20_000, "Knock"))));
    drop(workspace);
    let kept: Vec<_> = clips(home.path()).iter().map(|path| samples_in(path)).collect();
    assert!(kept == [&samples[15 * SECOND..25 * SECOND]]);
}

/// A live take with a marker at 10 s, whose clip is complete.
fn with_a_clip(home: &Path) -> (Workspace, Arc<Tape>, TakeId, AnnotationId) {
    let (mut workspace, tape, take) = live(home, &noise(30 * SECOND));
    let id = add(&mut workspace, take, marker(10_000, "Knock"));
    poll_until(&mut workspace, |workspace| !workspace.is_busy() && workspace.recent().len() == 1);
    (workspace, tape, take, id)
}

fn move_to(workspace: &mut Workspace, take: TakeId, id: AnnotationId, frame: i64) {
    let moved =
        Annotation { region: marker(frame, "").region, ..work(workspace, take).annotations[&id].clone() };
    workspace.edit(Edit::Annotation(take, id, Some(moved)));
}

#[test]
fn an_annotation_whose_audio_has_left_the_history_stays_on_its_clip() {
    let home = home();
    let (mut workspace, tape, take, id) = with_a_clip(home.path());
    tape.forget_before(Frame(25_000));
    move_to(&mut workspace, take, id, 20_000);
    assert_eq!(work(&workspace, take).annotations[&id].region.span.start, Frame(15_000));
    drop(workspace);
    assert!(samples_in(&clips(home.path())[0]) == noise(30 * SECOND)[5 * SECOND..15 * SECOND]);
}

#[test]
fn a_note_on_a_clip_reaches_the_live_take_and_survives_a_move_and_its_undoing() {
    let home = home();
    let (mut workspace, _tape, take, id) = with_a_clip(home.path());
    move_to(&mut workspace, take, id, 20_000);
    workspace.flush();
    let path = folder_in(home.path()).clip(work(&workspace, take).annotations[&id].clip.unwrap().take);
    poll_until(&mut workspace, |workspace| !workspace.is_busy());
    let clip = open_file(&mut workspace, &path);
    workspace.edit(Edit::Annotation(
        clip,
        id,
        Some(Annotation { note: "Door".to_owned(), ..marker(5000, "Knock") }),
    ));
    poll_until(&mut workspace, |workspace| work(workspace, take).annotations[&id].note == "Door");
    workspace.undo(Some(take));
    drop(workspace);

    let mut workspace = open(home.path());
    let clip = open_file(&mut workspace, &clips(home.path())[0]);
    assert_eq!(work(&workspace, clip).annotations[&id].note, "Door");
}

#[test]
fn a_clip_stays_while_another_window_can_undo_and_goes_when_another_window_clears() {
    let home = home();
    let (first, _tape, _, id) = with_a_clip(home.path());
    let mut second = open(home.path());
    let clip = open_file(&mut second, &clips(home.path())[0]);
    second.edit(Edit::Annotation(clip, id, None));
    second.flush();
    drop(first);
    second.undo(Some(clip));
    drop(second);
    assert_eq!(clips(home.path()).len(), 1);

    let (mut first, _tape, take) = live(home.path(), &noise(30 * SECOND));
    add(&mut first, take, marker(10_000, "Knock"));
    poll_until(&mut first, |first| !first.is_busy() && first.recent().len() == 2);
    open(home.path()).clear();
    poll_until(&mut first, |first| labels(first, take).is_empty());
}

#[test]
fn a_new_store_leaves_the_clips_of_the_one_that_was_moved_away() {
    let home = home();
    drop(with_a_clip(home.path()));
    fs::remove_file(folder_in(home.path()).store()).unwrap();
    for _ in 0..2 {
        drop(open_with_file(home.path()));
    }
    assert_eq!(clips(home.path()).len(), 1);
}
