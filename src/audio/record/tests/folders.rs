//! Each kind of file, and recordings that are split.

use super::*;
use crate::audio::cue::Cue;
use crate::audio::timeline::{Member, arrange};
use crate::clock::Timing;
use crate::settings::{Channel, Container, Depth, RecordingSettings};
use crate::tape::Tape;
use crate::units::{Frame, Frames, Span};

const KINDS: [(Container, Depth); 5] = [
    (Container::Wav, Depth::Float32),
    (Container::Wav, Depth::Integer24),
    (Container::Wav, Depth::Integer16),
    (Container::Flac, Depth::Integer24),
    (Container::Flac, Depth::Integer16),
];

/// A take at 8 kHz that starts at `start` in Berlin, and counts in steps of the least bit of 16.
fn counting_tape(start: &str, channels: usize, frames: usize) -> (Arc<Tape>, Vec<f32>) {
    let samples: Vec<f32> = (0..frames * channels).map(|count| f32::from(count as i16) / 32_768.0).collect();
    let tape = Arc::new(Tape::new(Format::float(8000, channels)));
    tape.append(&samples, Instant::now());
    let timing =
        Timing { start: start.parse().ok(), zone: "Europe/Berlin".parse().ok(), ..Timing::default() };
    tape.set_clock(timing.clock(tape.format().rate, None));
    (tape, samples)
}

fn split(
    tape: &Arc<Tape>,
    path: &Path,
    settings: RecordingSettings,
    annotated_until: AnnotatedUntil,
) -> Recorder {
    let folder = RecordingFolder { path: path.to_owned(), settings, annotated_until };
    let recorder = Recording::of(tape, Span::onwards(Frame(0))).split(folder, || {}).unwrap();
    let started = Instant::now();
    while recorder.progress().written != tape.span() {
        assert!(started.elapsed() < TIMEOUT, "{:?}", recorder.progress());
        thread::sleep(Duration::from_millis(5));
    }
    recorder
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn ffmpeg_reads_the_samples_and_the_time_of_every_kind_of_file() {
    for ((format, bits), channels) in
        KINDS.into_iter().flat_map(|kind| [1, 2, 6].map(|channels| (kind, channels)))
    {
        let (folder, (tape, mut samples)) =
            (TempDir::new().unwrap(), counting_tape("2024-06-01 21:30:05.25", channels, 20_001));
        tape.append_gap(Frames(5000), GapCause::Asleep);
        samples.resize(25_001 * channels, 0.0);
        let path = folder.path().join(format!("a.{format}"));
        let settings = RecordingSettings { format, bits: Some(bits), ..Default::default() };
        drop(Recording { settings, ..Recording::of(&tape, tape.span()) }.save(&path, || {}).unwrap());
        assert!(
            read_by_ffmpeg(&path, 0) == samples && decoded(&path) == samples,
            "{format} {bits} {channels}"
        );
        let tags = String::from_utf8(printed_by("ffprobe", "-show_entries format_tags", &path, ""))
            .unwrap()
            .to_lowercase();
        assert!(tags.contains("date=2024-06-01") && tags.contains("time_reference=619242000"), "{tags}");
        let member = Member::read(path.into()).unwrap();
        assert_eq!(member.tags.stamp.unwrap().to_string(), "2024-06-01T21:30:05.25+02:00");
        assert_eq!(arrange(&[member.into()], &Timing::default()).0[0].audio().faults.gaps, tape.gaps());
    }
}

#[test]
fn files_split_on_the_clock_through_an_hour_that_comes_twice_and_rejoin() {
    for (format, bits) in KINDS {
        let (folder, (tape, samples)) =
            (TempDir::new().unwrap(), counting_tape("2024-10-27T02:59:46.7", 1, 8000 * 30));
        let settings = RecordingSettings { format, bits: Some(bits), split_seconds: 10.0, keep_bytes: None };
        drop(split(&tape, folder.path(), settings, Arc::new(|_| None)));
        let expected =
            ["020000", "020010", "025947", "025950"].map(|time| format!("20241027_{time}.{format}"));
        assert_eq!(names(folder.path()), expected);
        assert_eq!(decoded(&folder.path().join(&expected[3])).len(), 80_000);
        let members = expected.map(|name| Arc::new(Member::read(folder.path().join(name).into()).unwrap()));
        let (takes, messages) = arrange(&members, &Timing::default());
        let (audio, mut found) = (takes[0].audio(), vec![0.0; samples.len()]);
        audio.store.read(tape.span(), 0..1, &mut found);
        assert!(
            found == samples && audio.length == tape.span().length() && messages.is_empty(),
            "{messages:?}"
        );
    }
}

#[test]
fn a_late_annotation_reaches_its_finished_file_and_annotated_files_are_kept() {
    for (format, bits) in [KINDS[1], KINDS[4]] {
        let (folder, (tape, _)) = (TempDir::new().unwrap(), counting_tape("2024-06-01 21:00", 1, 8000 * 6));
        let settings = RecordingSettings { format, bits: Some(bits), split_seconds: 1.0, keep_bytes: None };
        let recorder = split(&tape, folder.path(), settings, Arc::new(|_| None));
        let cue = Cue { span: Span::at(Frame(8005), Frames(10)), label: "Owl".to_owned(), ..Cue::default() };
        recorder.set_cues(vec![cue.clone()]);
        drop(recorder);
        let second = folder.path().join(format!("20240601_210001.{format}"));
        assert_eq!(
            file::open(&second.into()).unwrap().cues(),
            [Cue { span: Span::at(Frame(5), Frames(10)), ..cue }]
        );

        let (later, _) = counting_tape("2024-06-01 22:00", 1, 100);
        let boxed = Arc::new(|path: &Path| path.to_string_lossy().contains("210003").then_some(1.5));
        drop(split(&later, folder.path(), RecordingSettings { keep_bytes: Some(1), ..settings }, boxed));
        assert_eq!(
            names(folder.path()),
            ["210001", "210003", "210004", "220000"].map(|time| format!("20240601_{time}.{format}"))
        );
    }
}

#[test]
fn recordings_by_the_third_version_still_open() {
    for name in ["recording-v3.wav", "recording-v3.flac"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
        let Member { tags, length, .. } = Member::read(path.clone().into()).unwrap();
        assert_eq!((length, tags.calibration(Channel::Index(1)).spl_offset), (Frames(48), Some(120.0)));
        assert!(tags.stamp.unwrap().to_string().starts_with("2026-12-30T") && tags.sequence.is_some());
        assert_eq!(decoded(&path), read_by_ffmpeg(&path, 0));
    }
}
