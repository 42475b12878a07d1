//! Inputs and sound servers that go away, stall and come back.

use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use hound::WavReader;

use crate::rig::{PROGRAM, Window};
use crate::support::sound_server::{SoundServer, wait_until};

const RATE: u32 = 8000;
const CAPTURING: &str = "capturing System audio (Wire)";
const STALLED: &str = "System audio (Wire) has stopped delivering audio";
/// A level that the counting signal never has.
const INTRUDER: f32 = -0.75;
/// What the counting signal rises by in each frame.
const STEP: f32 = 1.0 / (1 << 21) as f32;
/// Longer than the test.
const PLAYED: usize = 200 * RATE as usize;

fn recorded(path: &Path) -> Vec<f32> {
    WavReader::open(path).map_or(Vec::new(), |mut wav| wav.samples().map_while(Result::ok).collect())
}

/// Waits until another half second of the counting signal is in the recording.
fn wait_for_signal(path: &Path) {
    let heard = || recorded(path).iter().filter(|&&sample| sample > 0.0).count();
    let before = heard();
    wait_until("the signal is recorded", || heard() > before + RATE as usize / 2);
}

/// Checks that the window names a fault and responds during it, and that it resumes after `mend` with a gap.
#[track_caller]
fn assert_recovers(window: &mut Window, message: &str, cause: &str, mend: impl FnOnce()) {
    window.expect(message);
    window.assert_responds();
    mend();
    window.expect(&format!("frames lost ({cause})"));
    window.expect(CAPTURING);
    window.forget();
}

/// The frame at which each of a recording's gaps starts.
fn marked_gaps(path: &Path) -> Vec<u64> {
    let mut analyze = Command::new(PROGRAM);
    analyze.args(["analyze", "--json", "--measure", "levels", "--device", "cpu"]).arg(path);
    let report: serde_json::Value = serde_json::from_slice(&analyze.output().unwrap().stdout).unwrap();
    report["gaps"].as_array().unwrap().iter().map(|gap| gap["frame"].as_u64().unwrap()).collect()
}

/// Checks that wherever the count skips, the recording marks a gap.
fn assert_every_loss_is_marked(path: &Path) {
    let gaps = marked_gaps(path);
    assert_eq!(gaps.len(), 4, "{gaps:?}");

    let heard: Vec<_> = (0..).zip(recorded(path)).filter(|&(_, sample)| sample != 0.0).collect();
    assert!(heard.iter().all(|&(_, sample)| sample > 0.0), "another input was recorded");
    for &[(from, before), (to, after)] in heard.array_windows() {
        let is_marked = || gaps.iter().any(|frame| (from..to).contains(frame));
        assert!(after == before + STEP || is_marked(), "the count skips at frame {to}; gaps: {gaps:?}");
    }
}

#[test]
fn one_window_records_through_every_fault_of_its_input_and_server() {
    let mut server = SoundServer::start();
    let count: Vec<_> = (1..=PLAYED).map(|n| n as f32 * STEP).collect();
    let (other, wire) = (server.add_sink("Other", RATE, 1), server.add_sink("Wire", RATE, 1));
    server.pactl(&["set-default-source", "Other.monitor"]);
    server.play(&other, &vec![INTRUDER; PLAYED]);
    server.play(&wire, &count);
    let recording = server.home().join("all.wav");
    let mut window = Window::open(server.home(), "--input wire --device cpu", |command| command);
    window.expect(CAPTURING);
    window.press_and_choose("r", "all.wav");
    wait_for_signal(&recording);

    window.process.signal("STOP");
    thread::sleep(Duration::from_secs(5));
    window.process.signal("CONT");
    window.assert_responds();
    wait_for_signal(&recording);
    window.forget();

    let suspend = |state| drop(server.pactl(&["suspend-sink", "Wire", state]));
    suspend("1");
    assert_recovers(&mut window, STALLED, "stalled", || suspend("0"));
    wait_for_signal(&recording);

    server.signal("STOP");
    window.expect(STALLED);
    window.assert_responds();
    server.signal("CONT");
    window.expect(CAPTURING);
    window.forget();
    wait_for_signal(&recording);

    server.remove(&wire);
    assert_recovers(&mut window, "System audio (Wire) is disconnected", "disconnected", || {
        server.add_sink("Wire", RATE, 1);
    });

    server.kill();
    let mut wire = None;
    assert_recovers(&mut window, "the sound server is not running", "disconnected", || {
        server.restart();
        wire = Some(server.add_sink("Wire", RATE, 1));
    });

    server.remove(&wire.unwrap());
    server.add_sink("Wire", 16_000, 1);
    window.expect(&format!("{CAPTURING} (16 kHz"));
    window.expect("The recording to all.wav has stopped");
    window.expect("all.wav has lost audio");
    assert_every_loss_is_marked(&recording);

    window.forget();
    server.signal("STOP");
    window.expect(STALLED);
    window.quit_by(|window| {
        window.press("ctrl+q");
        window.answer_yes();
    });
}

#[test]
fn a_recording_outlasts_a_save_to_its_name_and_keeps_its_gap_when_the_system_ends_the_window() {
    let mut server = SoundServer::start();
    let wire = server.add_sink("Wire", RATE, 1);
    server.play(&wire, &vec![0.5; PLAYED]);
    let recording = server.home().join("all.wav");
    let mut window = Window::open(server.home(), "--input wire --device cpu", |command| command);
    window.expect(CAPTURING);
    window.press_and_choose("r", "all.wav");
    wait_for_signal(&recording);
    window.press_and_choose("ctrl+s", "all.wav");
    window.expect("all.wav is in use, and is never replaced");

    let suspend = |state| drop(server.pactl(&["suspend-sink", "Wire", state]));
    suspend("1");
    assert_recovers(&mut window, STALLED, "stalled", || suspend("0"));
    wait_for_signal(&recording);
    window.quit_by(|window| window.process.signal("TERM"));
    assert!(!marked_gaps(&recording).is_empty());
}
