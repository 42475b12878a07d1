//! The window gives the results that the commands give for the same file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use parking_lot::Mutex;

use super::*;
use crate::dsp::test_signals::{noise, write_wav};

static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Runs `hertzfall CALL SOURCE -o OUTPUT` on the CPU.
#[track_caller]
pub(super) fn run_command(call: &str, source: &Path, output: &Path) {
    let words = format!("hertzfall {call} --device cpu --force");
    let paths = [source.into(), "-o".into(), output.into()];
    assert_eq!(crate::run(words.split(' ').map(OsString::from).chain(paths).collect()), ExitCode::SUCCESS);
}

/// The first two cells of each row.
fn numbers(path: &Path) -> Vec<f64> {
    let rows = csv::Reader::from_path(path).unwrap().into_records().map(Result::unwrap);
    rows.flat_map(|row| [0, 1].map(|column| row[column].parse().unwrap_or(-999.0))).collect()
}

#[test]
fn what_the_window_saves_is_what_the_commands_write_however_late_its_snapshots_are() {
    let folder = tempfile::tempdir().unwrap();
    let (source, theirs) = (folder.path().join("a.wav"), folder.path().join("theirs.csv"));
    let samples =
        sine(440.0, 0.1, 96_000).into_iter().zip(noise(96_000)).map(|(tone, noise)| tone + noise / 100.0);
    write_wav(&source, &samples.collect::<Vec<_>>());
    let mut harness = desk_with_tone();
    harness.state_mut().screen.dialogs.ask = |_| Vec::from_iter(PATH.lock().clone());
    harness.state_mut().lag = 3;
    open(&mut harness, &source);
    wait_for(&mut harness, "No shelf");

    for (call, buttons) in [
        ("export bands", ["Export", "Bands as CSV or NPY…"]),
        ("export pitch", ["Export", "Pitch as CSV or NPY…"]),
        ("export spectrum", ["Spectrum", "Export spectrum"]),
        ("export octaves", ["Octaves", "Save data"]),
    ] {
        let ours = folder.path().join(format!("{call}.csv"));
        *PATH.lock() = Some(ours.clone());
        for button in buttons {
            click(&mut harness, button);
            harness.run_steps(4);
        }
        wait_for_file(&mut harness, &ours);
        run_command(call, &source, &theirs);
        let (ours, theirs) = (numbers(&ours), numbers(&theirs));
        assert!(ours.len() == theirs.len() && ours.len() > 50, "{call}: {} and {}", ours.len(), theirs.len());
        let worst = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f64::max);
        assert!(worst < 0.001, "{call} differs by {worst}");
    }
}

#[test]
fn a_late_snapshot_never_shows_a_reading_under_settings_that_it_was_not_made_with() {
    let mut harness = desk(Rig::new(1), &sine(500.0, 0.1, 96_000));
    click(&mut harness, "Octaves");
    wait_for(&mut harness, "Total: −20.0 dBFS");
    harness.state_mut().lag = 8;
    harness.run_steps(8);
    pick(&mut harness, "Band weighting", "A-weighted");
    for _ in 0..12 {
        assert!(harness.query_by_label_contains("Total: −20.0").is_none());
        harness.step();
    }
    harness.get_by_label_contains("Total: −23.");
}

#[test]
fn the_example_measurement_has_a_tab() {
    let mut harness = desk_with_tone();
    click(&mut harness, "Crest");
    wait_for(&mut harness, "Crest factor: 3.01 dB");
}
