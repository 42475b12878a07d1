//! Files and pipes coming in, and tables going out.

use std::f64::consts::TAU;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Barrier;

use parking_lot::Mutex;

use super::commands::run_command;
use super::*;
use crate::dsp::test_signals::{sine, write_wav};
use crate::engine::tests::rig::Rig;
use crate::ui::action::Purpose;
use crate::ui::dialogs::Prompt;

/// 16-bit audio at 48 kHz, with the unknown length that a pipe's header gives.
fn wav(channels: u16, samples: &[f32]) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels, sample_rate: 48_000, bits_per_sample: 16, sample_format };
    let bytes = samples.iter().flat_map(|sample| ((sample * 32_768.0).round() as i16).to_le_bytes());
    spec.into_header_for_infinite_file().into_iter().chain(bytes).collect()
}

#[test]
fn a_file_shows_its_shelf_and_a_mix_that_cancels() {
    // Tones 20 Hz apart up to 12 kHz, which repeat every 2400 frames.
    let tone = |k: u32, n: u32| (TAU * f64::from(k * n % 2400) / 2400.0 + f64::from(k * k)).sin();
    let period: Vec<f32> =
        (0..2400).map(|n| (1..=600).map(|k| tone(k, n) / 200.0).sum::<f64>() as f32).collect();
    let opposed: Vec<f32> = period.repeat(10).into_iter().flat_map(|x| [x, -x]).collect();
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("a.wav"), wav(2, &opposed)).unwrap();
    open(&mut harness, &folder.path().join("a.wav"));
    wait_for(&mut harness, "Shelf at 12.0 kHz");
    pick(&mut harness, "Channel", "Mix");
    wait_for(&mut harness, "No shelf");
    click(&mut harness, "Use channel 1");
    wait_for(&mut harness, "Shelf at 12.0 kHz");
    click(&mut harness, "Go live");
    assert!(harness.query_by_label_contains("Shelf").is_none());
}

#[test]
fn a_table_holds_the_selection_under_the_settings_even_once_that_has_aged() {
    static ANSWER: Barrier = Barrier::new(2);
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    let (mut random, folder) = (fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap());
    let samples: Vec<f32> = (0..96_000).map(|_| f32::from(random.i16(..)) / 32_768.0).collect();
    let [ours, theirs] = ["ours.NPY", "theirs.npy"].map(|name| folder.path().join(name));
    *PATH.lock() = Some(ours.clone());

    let mut harness = desk(Rig::new(1), &samples);
    let screen = &mut harness.state_mut().screen;
    (screen.settings.history.seconds, screen.settings.analysis.window) = (3.0, Window::Blackman);
    screen.dialogs.ask = |_| {
        ANSWER.wait();
        Vec::from_iter(PATH.lock().clone())
    };
    press(&mut harness, Key::W);
    click(&mut harness, "Select");
    let plot = harness.get_by_label("Spectrogram").rect();
    drag(&mut harness, plot.lerp_inside([0.2, 0.1]), plot.lerp_inside([0.6, 0.6]));
    let span = harness.state().screen.tools.selection.unwrap().span;
    export(&mut harness, "Spectrogram as NPY or CSV…");
    harness.state_mut().rig.play(&vec![0.0; 4 * 48_000]);
    ANSWER.wait();
    wait_for(&mut harness, "Saved");

    // An excerpt gives the same numbers as a file of the same audio.
    let excerpt = folder.path().join("excerpt.wav");
    write_wav(&excerpt, &samples[span.start.0 as usize..span.end.0 as usize]);
    run_command("export spectrogram --window blackman", &excerpt, &theirs);
    assert!(fs::read(ours).unwrap() == fs::read(theirs).unwrap());
}

#[test]
fn a_table_takes_its_format_from_its_name_and_never_replaces_the_open_file() {
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    let (source, audio) = (folder.path().join("a.wav"), wav(1, &sine(1500.0, 0.1, 48_000)));
    fs::write(&source, &audio).unwrap();
    fs::hard_link(&source, folder.path().join("link.csv")).unwrap();
    open(&mut harness, &source);
    wait_for(&mut harness, "No shelf");
    harness.state_mut().screen.dialogs.ask = |_| Vec::from_iter(PATH.lock().clone());
    for (name, outcome) in
        [("link.csv", "never replaced"), ("b.txt", "FILE.csv or FILE.npy"), ("b.npy", "Saved")]
    {
        *PATH.lock() = Some(folder.path().join(name));
        export(&mut harness, "Bands as CSV or NPY…");
        wait_for(&mut harness, outcome);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert!(fs::read(folder.path().join("link.csv")).unwrap() == audio);
    let array = npyz::NpyFile::new(File::open(folder.path().join("b.npy")).unwrap()).unwrap();
    assert_eq!(array.shape(), [1 + 48_000 / 1024, 4]);
    assert!((array.into_vec::<f64>().unwrap()[4 * 20 + 2] + 20.0).abs() < 0.01);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_live_within_the_history_and_a_file_once_it_ends() {
    let (mut harness, folder) = (desk(Rig::new(1), &[0.0; 100]), tempfile::tempdir().unwrap());
    let path = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    harness.state_mut().screen.settings.history.seconds = 3.0;
    open(&mut harness, &path);
    wait_for(&mut harness, "Waiting for audio from pipe");
    let mut pipe = File::create(&path).unwrap();
    pipe.write_all(&wav(1, &sine(1500.0, 0.1, 5 * 48_000))).unwrap();
    wait_for(&mut harness, "History 0:03");
    wait_for(&mut harness, "Mid band: −20.0 dBFS");
    assert!(harness.state().screen.viewing.is_live());
    drop(pipe);
    wait_for(&mut harness, "No shelf");
    harness.get_by_label("pipe: the history has kept only its last 0:03.");
    assert_eq!(edges(&harness), [96_000.0, 240_000.0]);
    assert!(harness.state().held_back.is_empty());
}

#[test]
fn selecting_a_whole_file_leaves_the_view_alone() {
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("a.wav"), wav(1, &sine(1500.0, 0.1, 48_000))).unwrap();
    open(&mut harness, &folder.path().join("a.wav"));
    wait_for(&mut harness, "Length 0:01");
    press(&mut harness, Key::A);
    wait_for(&mut harness, "Strongest: 1500");
    assert_eq!(edges(&harness), [0.0, 48_000.0]);
}

#[test]
fn a_dialog_starts_beside_the_open_file_and_suggests_its_name() {
    static PROMPTS: Mutex<Vec<Prompt>> = Mutex::new(Vec::new());
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    show_file(&mut harness, &folder.path().join("night.wav"), 48_000, &[0.5; 4800]);
    harness.state_mut().screen.dialogs.ask = |prompt| {
        PROMPTS.lock().push(prompt);
        Vec::new()
    };
    export(&mut harness, "Whole take as WAV…");
    wait_for(&mut harness, "No file dialog");
    let Prompt { purpose, folder: start } = PROMPTS.lock().remove(0);
    assert_eq!(
        (purpose, start.unwrap().as_path()),
        (Purpose::Save("night-0m00s.wav".to_owned()), folder.path())
    );
}

#[test]
fn a_recording_of_ultrasound_opens_in_khz_without_notes_and_leaves_the_settings_alone() {
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    // At four times the rate, this is 40 kHz.
    show_file(&mut harness, &folder.path().join("bat.wav"), 192_000, &sine(10_000.0, 0.1, 40_000));
    harness.get_by_label_contains("FFT 512 × 2");
    let plot = plot(&harness);
    for (height, reading) in [(40.0, "Cursor: 40.0 kHz, , −2"), (4.8, " Hz, , ")] {
        harness.hover_at(plot.lerp_inside([0.5, 1.0 - height / 96.0]));
        harness.run_steps(3);
        harness.get_by_label_contains(reading);
    }
    pick(&mut harness, "Mode", "Sharp");
    assert_eq!(harness.state().screen.settings, Settings::default());
    assert!(harness.state().screen.request.tiles[0].key.mode.is_sharp());
    press(&mut harness, Key::L);
    harness.get_by_label_contains("FFT 4096 ·");
}

#[test]
fn closing_the_only_file_opens_no_input() {
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    harness.state_mut().alter = |snapshot| {
        (snapshot.take, snapshot.status) = (None, None);
        snapshot.takes.retain(|take| take.is_file);
    };
    write_wav(&folder.path().join("a.wav"), &[0.5; 4800]);
    open(&mut harness, &folder.path().join("a.wav"));
    wait_for(&mut harness, "Length ");
    pick(&mut harness, "Source", "Close a.wav");
    harness.get_by_label("Open a file, or pick an input.");
    harness.get_by_label("Go live");
    assert!(harness.state().held_back.is_empty());
}
