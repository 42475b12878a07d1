//! A folder in the window: its clock, its files, its calendar, and recording into one.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::annotations::{annotations, draw_box};
use super::*;
use crate::dsp::test_signals::write_wav;
use crate::engine::Sources;
use crate::units::Frame;

/// Half a second of sound at noon and at 2 at night, for three days. The nights are louder.
fn card() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for day in 1..=3 {
        write_wav(
            &folder.path().join(format!("2024060{day}_020000.wav")),
            &sine(100.0 * f64::from(day), 0.5, 24_000),
        );
        write_wav(&folder.path().join(format!("2024060{day}_120000.wav")), &sine(1500.0, 0.01, 24_000));
    }
    folder
}

fn shown(harness: &Harness<'_, Desk>) -> Take {
    harness.state().snapshots[0].takes.last().unwrap().clone()
}

fn time_at_left(harness: &Harness<'_, Desk>) -> String {
    shown(harness).tape.clock().unwrap().stamp(Frame(edges(harness)[0] as i64)).to_string()
}

fn step_until(harness: &mut Harness<'_, Desk>, is_done: impl Fn(&Harness<'_, Desk>) -> bool) {
    let started = std::time::Instant::now();
    while !is_done(harness) {
        assert!(started.elapsed().as_secs() < 60, "it never happened");
        harness.step();
    }
    harness.run_steps(3);
}

#[test]
fn keys_and_the_calendar_lead_through_a_folder_whose_time_can_be_folded_and_corrected() {
    let (mut harness, folder) = (desk_with_tone(), card());
    open(&mut harness, folder.path());
    wait_for(&mut harness, "6 files, 0:03");
    assert!(texts(&harness).iter().any(|(text, _)| text == "Sun 2 Jun"));
    for (key, time) in [
        (Key::CloseBracket, "01T02"),
        (Key::CloseBracket, "01T12"),
        (Key::CloseBracket, "02T02"),
        (Key::OpenBracket, "01T12"),
    ] {
        press(&mut harness, key);
        assert_eq!(time_at_left(&harness), format!("2024-06-{time}:00:00"));
    }
    assert!(texts(&harness).iter().any(|(text, _)| text == "20240601_120000.wav"));
    draw_box(&mut harness, "Bell");
    press(&mut harness, Key::J);
    harness.event(egui::Event::Text("Mon 2:00:00.25".to_owned()));
    press(&mut harness, Key::Enter);
    assert_eq!(time_at_left(&harness), "2024-06-03T02:00:00");

    press(&mut harness, Key::C);
    wait_for(&mut harness, "The calendar");
    let calendar = harness.get_by_label("The calendar").rect();
    // Rows run from noon, and the first ends on 1 June.
    click_at(&mut harness, calendar.lerp_inside([14.01 / 24.0, 1.5 / 4.0]));
    assert_eq!(harness.state().screen.tools.playhead.unwrap().frame, Frame(86_400 * 48_000));

    click(&mut harness, "Sun 2 Jun 2024");
    harness.get_by_label("The time comes from the file name, which names no zone.");
    type_into(&mut harness, "Starts at", "2025-01-01 03:00+01:00");
    wait_for(&mut harness, "The time comes from what you typed.");
    click(&mut harness, "Fold unrecorded time");
    step_until(&mut harness, |harness| shown(harness).tape.span().end < Frame(200_000));
    assert!((edges(&harness)[0]..edges(&harness)[1]).contains(&(2.0 * 24_481.0 + 100.0)));
    assert_eq!(
        shown(&harness).tape.clock().unwrap().stamp(annotations(&harness)[0].region.span.start).to_string()
            [..19],
        *"2025-01-01T13:00:00"
    );
}

#[test]
fn a_recording_into_a_folder_grows_on_screen_and_goes_on_in_a_new_format() {
    static FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    *FOLDER.lock() = Some(folder.path().to_owned());
    harness.state_mut().screen.dialogs.ask = |_| Vec::from_iter(FOLDER.lock().clone());
    harness.state_mut().screen.settings.recording.split_seconds = 1.0;
    for control in ["Record", "FLAC 16", "Record into a folder…"] {
        click(&mut harness, control);
    }
    wait_for(&mut harness, "room for");
    harness.state_mut().rig.play(&sine(1500.0, 0.1, 100_000));
    wait_for(&mut harness, "Recording, 0:02");
    pick(&mut harness, "Source", "Open the recording");
    wait_for(&mut harness, " files, 0:0");
    let tape = shown(&harness).tape;
    harness.state_mut().rig.play(&sine(1500.0, 0.5, 100_000));
    harness.state_mut().rig.change_format(Format::float(8000, 2));
    step_until(&mut harness, |_| tape.span().length() == Frames(200_000));
    assert!(tape.gaps().is_empty() && edges(&harness) == [0.0, 200_000.0]);
    harness.state_mut().rig.play(&[0.25; 16_000]);
    wait_for(&mut harness, "Recording, 0:05");
    wait_for(&mut harness, "a separate take, because the rate");
}

#[test]
fn of_files_that_are_dropped_together_those_with_start_times_make_a_timeline() {
    let (mut harness, folder) = (desk_with_tone(), card());
    write_wav(&folder.path().join("notes.wav"), &[0.5; 100]);
    let locations = ["20240601_020000.wav", "notes.wav", "20240601_120000.wav"]
        .map(|name| folder.path().join(name).into())
        .into();
    harness.state_mut().rig.engine.apply(Command::Open(Sources { locations, ..Sources::default() }));
    let mut names: Vec<_> = harness
        .state_mut()
        .rig
        .step_until(|snapshot| snapshot.takes.len() == 3)
        .takes
        .into_iter()
        .map(|take| take.name)
        .collect();
    names.sort();
    assert_eq!(names, ["20240601_020000.wav and 1 more", "Test input", "notes.wav"]);
}
