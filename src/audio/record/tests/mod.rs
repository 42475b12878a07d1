//! Recordings, read back by ffmpeg and by this program.

mod folders;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{fs, iter, thread};

use tempfile::TempDir;

use super::*;
use crate::audio::{Event, file};
use crate::tape::{Format, Gap, GapCause, Layout, Tape};
use crate::units::{Frame, Frames, Span};

/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Samples that use every bit, and pass full scale.
pub(super) fn noise(count: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    iter::repeat_with(|| (random.f64() * 3.0 - 1.5) as f32).take(count).collect()
}

fn printed_by(program: &str, before: &str, path: &Path, after: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.args(before.split_whitespace()).arg("-i").arg(path).args(after.split_whitespace());
    let output = command.output().expect("ffmpeg is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub(super) fn read_by_ffmpeg(path: &Path, from_second: u64) -> Vec<f32> {
    let bytes = printed_by(
        "ffmpeg",
        &if from_second > 0 { format!("-ss {from_second}") } else { String::new() },
        path,
        "-f f32le -",
    );
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

/// Each cue point's frame and label, as ffprobe reads them.
pub(super) fn cues(path: &Path) -> Vec<String> {
    let text = printed_by("ffprobe", "-show_entries chapter=start:chapter_tags=title -of csv=p=0", path, "");
    String::from_utf8(text).unwrap().lines().map(str::to_owned).collect()
}

/// The samples as this program reads them, with zeros for gaps, which it must do with no warning.
pub(super) fn decoded(path: &Path) -> Vec<f32> {
    let (mut source, mut all) = (file::open(&path.to_owned().into()).unwrap(), Vec::new());
    let mut channels = 0;
    loop {
        match source.next().unwrap() {
            Event::Format(format) => channels = format.channels,
            Event::Frames { samples, .. } => all.extend(samples),
            Event::Gap { lost, .. } => all.resize(all.len() + lost.count() * channels, 0.0),
            Event::Idle => {}
            Event::End => return all,
            other => panic!("{other:?}"),
        }
    }
}

/// The file as this program reads it.
pub(super) fn read(path: &Path) -> Tape {
    let mut source = file::open(&path.to_owned().into()).unwrap();
    let Event::Format(format) = source.next().unwrap() else { panic!("the format doesn't come first") };
    let tape = Tape::new(format);
    loop {
        match source.next().unwrap() {
            Event::Frames { samples, arrived } => tape.append(samples, arrived),
            Event::Gap { lost, cause } => tape.append_gap(lost, cause),
            Event::End => return tape,
            _ => {}
        }
    }
}

pub(super) fn gaps_read(path: &Path) -> Vec<Gap> {
    read(path).gaps()
}

fn live_tape(channels: usize, samples: &[f32]) -> Arc<Tape> {
    let tape = Arc::new(Tape::new(Format::float(48_000, channels)));
    tape.append(samples, Instant::now());
    tape
}

pub(super) fn gap(frame: i64, lost: i64, cause: GapCause) -> Gap {
    Gap { frame: Frame(frame), lost_frames: Frames(lost), cause }
}

/// A recorder, with a folder of its own.
struct Trial {
    recorder: Recorder,
    woken: mpsc::Receiver<()>,
    path: PathBuf,
    folder: TempDir,
}

impl Trial {
    fn start(tape: &Arc<Tape>, from: i64, until: Option<i64>) -> Self {
        let (folder, (wake, woken)) = (TempDir::new().unwrap(), mpsc::channel());
        let path = folder.path().join("take.wav");
        fs::write(&path, "older").unwrap();
        let wake = move || _ = wake.send(());
        let recorder = match until {
            Some(until) => Recording::of(tape, Span::new(Frame(from), Frame(until))).save(&path, wake),
            None => Recording::of(tape, Span::onwards(Frame(from))).grow(&path, true, wake),
        }
        .unwrap();
        Self { recorder, woken, path, folder }
    }

    fn wait_for(&self, frames: i64) {
        let started = Instant::now();
        while self.recorder.progress().written.length() < Frames(frames) {
            assert!(started.elapsed() < TIMEOUT);
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Waits for the end, and checks that no other file is left.
    fn ended(&self) -> RecordingStatus {
        self.woken.recv_timeout(TIMEOUT).unwrap();
        assert_eq!(fs::read_dir(&self.folder).unwrap().count(), 1);
        self.recorder.progress()
    }
}

#[test]
fn a_saved_selection_equals_what_was_played_in() {
    for channels in [1, 2, 7] {
        let samples = noise(80_000 * channels);
        let recording = Trial::start(&live_tape(channels, &samples), 1001, Some(70_003));
        let RecordingStatus { written, gaps, outcome, .. } = recording.ended();
        outcome.unwrap().unwrap();
        assert_eq!((written.length(), gaps), (Frames(69_002), vec![]));
        let selected = &samples[1001 * channels..70_003 * channels];
        assert!(read_by_ffmpeg(&recording.path, 0) == selected && decoded(&recording.path) == selected);
        let spec = hound::WavReader::open(&recording.path).unwrap().spec();
        assert_eq!((spec.sample_rate, usize::from(spec.channels)), (48_000, channels));
    }
}

#[test]
fn a_saved_selection_takes_its_name_only_once_it_is_whole() {
    let (samples, tape) = (noise(300), live_tape(1, &[]));
    let recording = Trial::start(&tape, 0, Some(200));
    tape.append(&samples[..100], Instant::now());
    recording.wait_for(100);
    assert_eq!(fs::read(&recording.path).unwrap(), b"older");
    tape.append(&samples[100..], Instant::now());
    recording.ended();
    assert_eq!(decoded(&recording.path), samples[..200]);
}

#[test]
fn a_save_that_fails_says_so_and_leaves_nothing() {
    let tape = live_tape(1, &noise(100));
    let recording = Trial::start(&tape, 0, Some(200));
    fs::remove_file(&recording.path).unwrap();
    fs::create_dir(&recording.path).unwrap();
    tape.finish();
    assert!(recording.ended().outcome.unwrap().unwrap_err().to_string().contains("take.wav"));
    assert!(Recording::of(&tape, Span::new(Frame(0), Frame(1))).save(&recording.path, || {}).is_err());
}

#[test]
fn a_recording_starts_in_the_history_opens_while_it_runs_and_ends_where_it_was_stopped() {
    let samples = noise(4000);
    let tape = live_tape(2, &samples[..1000]);
    let recording = Trial::start(&tape, 100, None);
    recording.wait_for(400);
    assert_eq!(decoded(&recording.path), samples[200..1000]);
    assert!(recording.recorder.progress().outcome.is_none());
    tape.append(&samples[1000..3000], Instant::now());
    recording.recorder.stop();
    tape.append(&samples[3000..], Instant::now());
    drop(recording.recorder);
    assert_eq!(decoded(&recording.path), samples[200..3000]);
}

#[test]
fn gaps_and_frames_that_are_gone_keep_their_length_and_are_reported() {
    let tape = live_tape(1, &[0.5; 100]);
    tape.append_gap(Frames(10), GapCause::Stalled);
    tape.append(&[0.5; 190], Instant::now());
    tape.append_gap(Frames(200_000), GapCause::Disconnected);
    tape.append(&[0.25; 50], Instant::now());
    tape.forget_before(Frame(200));
    tape.finish();
    let recording = Trial::start(&tape, 40, None);
    let expected = [
        gap(0, 60, GapCause::Overrun),
        gap(60, 10, GapCause::Stalled),
        gap(70, 90, GapCause::Overrun),
        gap(260, 200_000, GapCause::Disconnected),
    ];
    assert_eq!(recording.ended().gaps, expected.map(|gap| Gap { frame: gap.frame + Frames(40), ..gap }));
    let samples = [vec![0.0; 160], vec![0.5; 100], vec![0.0; 200_000], vec![0.25; 50]].concat();
    assert!(read_by_ffmpeg(&recording.path, 0) == samples && decoded(&recording.path) == samples);
    let label = |gap: Gap| format!("{},{} frames lost ({})", gap.frame.0, gap.lost_frames.0, gap.cause);
    assert_eq!(cues(&recording.path), expected.map(label));
}

#[test]
fn a_recording_by_the_first_version_still_opens() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-v1.wav");
    let samples = [[0.5, -0.25].repeat(100), vec![0.0; 40], [1.5, 0.125].repeat(100)].concat();
    assert_eq!(decoded(&path), samples);
    assert_eq!(cues(&path), ["100,20 frames lost (overrun)"]);
}

#[test]
fn a_recording_by_the_second_version_still_opens() {
    let tape = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-v2.wav"));
    assert_eq!(tape.format(), Format::float(48_000, 6).with_layout(Layout::from_text("FL FR BL BR FC LFE")));
    assert_eq!((tape.span().end, tape.gaps()), (Frame(50), vec![gap(10, 30, GapCause::Asleep)]));
}

#[test]
fn positions_are_read_back_in_any_order_and_by_ffmpeg_in_the_usual_one() {
    for (positions, by_ffmpeg) in [
        ("FL FR FC LFE SL SR", "5.1(side)"),
        ("FL FR BL BR FC LFE", "unknown"),
        ("FL FR FC LFE BL", "unknown"),
        ("AUX AUX AUX AUX AUX AUX", "unknown"),
    ] {
        let channels = positions.split(' ').count();
        let format = Format::float(48_000, channels).with_layout(Layout::from_text(positions));
        let (tape, samples) = (Arc::new(Tape::new(format)), noise(100 * channels));
        tape.append(&samples, Instant::now());
        let recording = Trial::start(&tape, 0, Some(100));
        recording.ended();
        assert_eq!(read(&recording.path).format(), format);
        assert_eq!(read_by_ffmpeg(&recording.path, 0), samples);
        let named =
            printed_by("ffprobe", "-show_entries stream=channel_layout -of csv=p=0", &recording.path, "");
        assert_eq!(String::from_utf8(named).unwrap().trim(), by_ffmpeg);
    }
}
