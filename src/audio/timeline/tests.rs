//! Where files with rounded stamps come to lie.

use std::path::Path;

use super::*;
use crate::clock::Timing;
use crate::fuzz;
use crate::tape::{Gap, GapCause};
use crate::units::{Frame, Frames, Span};

fn write(folder: &Path, second: f64, frames: usize) {
    let time = jiff::civil::date(2024, 6, 1).at(21, 0, 0, 0) + jiff::SignedDuration::from_secs(second as i64);
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 100,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer =
        hound::WavWriter::create(folder.join(time.strftime("%Y%m%d_%H%M%S.wav").to_string()), spec).unwrap();
    (0..frames).for_each(|_| writer.write_sample(1000_i16).unwrap());
    writer.finalize().unwrap();
}

fn timeline_of(folder: &Path, timing: &Timing) -> Timeline {
    let mut scanner = Scanner::new(vec![folder.to_owned().into()], false);
    scanner.scan().unwrap();
    let (mut takes, messages) = arrange(&scanner.members(), timing);
    assert_eq!((takes.len(), messages), (1, Vec::new()));
    takes.remove(0)
}

#[test]
fn consecutive_files_join_and_every_file_is_within_two_seconds_of_its_true_time() {
    for seed in fuzz::seeds("HERTZFALL_CASES", 30) {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let (drift, mut second, mut files) =
            (1.0 + 100e-6 * (2.0 * random.f64() - 1.0), random.f64(), Vec::new());
        for _ in 0..40 {
            let (pause, frames) = (
                if random.u8(..4) == 0 { 3.0 + 600.0 * random.f64() } else { 0.0 },
                random.usize(150..30_000),
            );
            write(folder.path(), second + pause, frames);
            files.push((second + pause, pause == 0.0));
            second += pause + drift * frames as f64 / 100.0;
        }
        for is_folded in [false, true] {
            let timeline = timeline_of(folder.path(), &Timing { is_folded, ..Timing::default() });
            let clock = timeline.clock.as_ref().unwrap();
            for ([before, file], &(start, follows)) in timeline.files.array_windows().zip(&files[1..]) {
                assert_eq!(before.span.end == file.span.start, follows, "seed {seed}");
                let found = clock
                    .at(file.span.start)
                    .datetime()
                    .duration_since(jiff::civil::date(2024, 6, 1).at(21, 0, 0, 0));
                assert!((found.as_secs_f64() - start).abs() < 2.0, "seed {seed}");
                assert!(!is_folded || file.span.start - before.span.end <= Frames(601), "seed {seed}");
            }
        }
    }
}

#[test]
fn more_files_than_may_be_open_are_all_read_and_one_that_vanishes_is_a_gap() {
    let folder = tempfile::tempdir().unwrap();
    (0..200).for_each(|number| write(folder.path(), f64::from(number), 100));
    let (audio, mut samples) = (timeline_of(folder.path(), &Timing::default()).audio(), vec![0.0; 20_000]);
    std::fs::remove_file(folder.path().join("20240601_210001.wav")).unwrap();
    let faults = audio.store.read(Span::at(Frame(0), audio.length), 0..1, &mut samples);
    assert_eq!(faults.gaps, [Gap::of(Span::new(Frame(100), Frame(200)), GapCause::Changed)]);
    assert_eq!(samples.iter().filter(|&&sample| sample == 1000.0 / 32_768.0).count(), 19_900);
}

#[test]
fn a_deleted_file_becomes_a_gap_though_it_was_read_and_a_renamed_one_does_not() {
    let folder = tempfile::tempdir().unwrap();
    (0..3).for_each(|number| write(folder.path(), 10.0 * f64::from(number), 100 + number as usize));
    let mut scanner = Scanner::new(vec![folder.path().to_owned().into()], false);
    let mut losses = || {
        scanner.scan().unwrap();
        let (takes, _) = arrange(&scanner.members(), &Timing::default());
        let audio = takes[0].audio();
        audio.store.read(Span::at(Frame(0), audio.length), 0..1, &mut vec![0.0; audio.length.count()]);
        assert_eq!((takes.len(), takes[0].files.len()), (1, 3));
        Vec::from_iter(audio.faults.gaps.into_iter().filter(|gap| gap.cause.is_a_loss()))
    };
    assert_eq!(losses(), []);
    std::fs::remove_file(folder.path().join("20240601_210010.wav")).unwrap();
    std::fs::rename(folder.path().join("20240601_210020.wav"), folder.path().join("owl_20240601_210020.wav"))
        .unwrap();
    assert_eq!(losses(), [Gap::of(Span::at(Frame(1000), Frames(101)), GapCause::Changed)]);
}

#[test]
fn an_overlap_parts_only_its_own_file_and_one_name_in_utc_gives_the_others_no_zone() {
    let folder = tempfile::tempdir().unwrap();
    [0.0, 1.0, 10.0, 20.0].into_iter().for_each(|second| write(folder.path(), second, 500));
    for (second, ending) in [("01", ".WAV"), ("10", ".WAV"), ("20", "Z.wav")] {
        let path = |ending| folder.path().join(format!("20240601_2100{second}{ending}"));
        std::fs::rename(path(".wav"), path(ending)).unwrap();
    }
    let mut scanner = Scanner::new(vec![folder.path().to_owned().into()], false);
    scanner.scan().unwrap();
    let (takes, _) = arrange(&scanner.members(), &Timing::default());
    assert!(
        takes
            .iter()
            .map(|take| (take.files.len(), take.clock.as_ref().unwrap().has_zone))
            .eq([(3, false), (1, false)])
    );
}
