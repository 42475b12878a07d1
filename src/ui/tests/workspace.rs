//! What lasts from one run to the next, and the questions that guard it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::annotations::{annotations, draw_box};
use super::*;
use crate::dsp::test_signals::write_wav;
use crate::workspace::{Folder, Workspace};

fn desk_at(folder: &Path) -> Harness<'static, Desk> {
    let workspace = Workspace::open(Some(Folder::new(folder.join("workspace"))), Arc::new(|| {}));
    desk_in(workspace, Rig::new(1), &sine(1500.0, 0.1, 144_000))
}

fn open_sources(harness: &mut Harness<'_, Desk>) {
    harness.get_by_role_and_label(Role::ComboBox, "Source").click();
    harness.run_steps(3);
}

#[test]
fn a_recent_file_reopens_as_it_was_left_until_the_workspace_is_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("night.wav");
    write_wav(&path, &sine(1500.0, 0.1, 96_000));
    let mut harness = desk_at(folder.path());
    open(&mut harness, &path);
    wait_for(&mut harness, "No shelf");
    press(&mut harness, Key::Plus);
    draw_box(&mut harness, "Owl");
    click(&mut harness, "Spectrum");
    click(&mut harness, "Store trace");
    harness.get_by_label_contains("Bands of the selection").click();
    harness.run_steps(5);
    type_into(&mut harness, "dB SPL at 0 dBFS", "120");
    let left = (edges(&harness), annotations(&harness));
    drop(harness);

    let mut harness = desk_at(folder.path());
    open_sources(&mut harness);
    wait_for(&mut harness, "night.wav");
    harness.get_by_label_contains("night.wav").click();
    wait_for(&mut harness, "Annotation Owl");
    wait_for(&mut harness, "Bands of the view, dB SPL");
    assert_eq!((edges(&harness), annotations(&harness)), left);
    click(&mut harness, "Traces");
    harness.get_by_label_contains("Show night, 0:0");
    press(&mut harness, Key::Escape);

    for (answer, count) in [("Cancel", 1), ("Clear the workspace", 0)] {
        open_sources(&mut harness);
        harness.get_by_label_contains("Clear the workspace…").click();
        harness.run_steps(3);
        click(&mut harness, answer);
        assert_eq!(
            [annotations(&harness).len(), harness.state().screen.workspace.traces().len()],
            [count; 2]
        );
    }
}

#[test]
fn the_window_says_that_a_live_annotation_keeps_a_clip() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = desk_at(folder.path());
    press(&mut harness, Key::W);
    draw_box(&mut harness, "Owl");
    harness.get_by_label_contains("kept as a clip, with 5 s either side");
    open_sources(&mut harness);
    wait_for(&mut harness, ", Test input");
}

#[test]
fn quitting_or_changing_the_input_during_a_recording_asks_first() {
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    let folder = tempfile::tempdir().unwrap();
    let mut harness = desk_at(folder.path());
    let may_quit = |harness: &mut Harness<'_, Desk>| {
        let Desk { screen, rig, .. } = harness.state_mut();
        let may_quit = screen.may_quit(&rig.settle());
        harness.run_steps(3);
        may_quit
    };
    assert!(may_quit(&mut harness));
    *PATH.lock() = Some(folder.path().join("take.wav"));
    harness.state_mut().screen.dialogs.ask = |_| Vec::from_iter(PATH.lock().clone());
    press(&mut harness, Key::R);
    while harness.state().snapshots[0].outputs.recording.is_none() {
        harness.step();
    }

    assert!(!may_quit(&mut harness));
    harness.get_by_label("Stop recording and quit?");
    press(&mut harness, Key::Escape);
    for (answer, goes_on) in [("Cancel", true), ("Change the input", false)] {
        pick(&mut harness, "Source", "Bat microphone");
        click(&mut harness, answer);
        let desk = harness.state_mut();
        assert_eq!([desk.held_back.is_empty(), desk.rig.settle().outputs.recording.is_some()], [goes_on; 2]);
    }
    assert!(!harness.state().screen.is_quitting);
}
