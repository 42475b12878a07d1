//! A file that is read in place against the same file read from its start, whole and damaged and while it changes.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use tempfile::{NamedTempFile, TempDir};

use crate::audio::Event;
use crate::audio::file::open;
use crate::fuzz;
use crate::settings::Channel;
use crate::tape::{GapCause, Signal, Tape};
use crate::units::{Frame, Frames, Span};

/// Noise that differs between its channels, as ffmpeg encodes it. The last argument is the file's name.
fn encoded(seconds: f64, arguments: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let call = format!(
        "-v error -f lavfi -i aevalsrc=random(0)-0.5|random(1)*random(1):d={seconds}:s=48000 -bitexact {arguments}"
    );
    assert!(Command::new("ffmpeg").current_dir(&folder).args(call.split(' ')).status().unwrap().success());
    fs::read(folder.path().join(arguments.rsplit(' ').next().unwrap())).unwrap()
}

fn file_of(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn in_place(path: &Path) -> Option<Tape> {
    let mut source = open(&path.to_owned().into()).ok()?;
    loop {
        match source.next().ok()? {
            Event::Format(format) => {
                return Some(Tape::in_place(
                    format,
                    source.in_place(format, crate::audio::Access::Anywhere)?,
                ));
            }
            Event::End => return None,
            _ => {}
        }
    }
}

fn from_start(path: &Path) -> Tape {
    let (mut source, mut tape) = (open(&path.to_owned().into()).unwrap(), None);
    loop {
        match (source.next().unwrap(), &tape) {
            (Event::Format(format), None) => tape = Some(Tape::new(format)),
            (Event::Frames { samples, .. }, Some(tape)) => tape.append(samples, Instant::now()),
            (Event::Gap { lost, cause }, Some(tape)) => tape.append_gap(lost, cause),
            (Event::End, _) => return tape.unwrap(),
            _ => {}
        }
    }
}

/// Each channel's samples in turn.
fn samples(tape: &Tape, span: Span) -> Vec<f32> {
    let channel =
        |index| Signal::from_tape(tape, Channel::Index(index)).borrow(span, &mut Vec::new()).to_vec();
    (0..tape.format().channels).flat_map(channel).collect()
}

#[track_caller]
fn assert_same_both_ways(bytes: &[u8], name: &str) -> Tape {
    let file = file_of(bytes);
    let (tape, expected) = (in_place(file.path()).expect(name), from_start(file.path()));
    assert_eq!(tape.span(), expected.span(), "{name}");
    let mut random = fastrand::Rng::with_seed(1);
    let any_span = |_| Span::at(Frame(random.i64(-10..tape.span().end.0)), Frames(1 << random.u32(..17)));
    for span in (0..12).map(any_span).chain([tape.span()]) {
        assert!(samples(&tape, span) == samples(&expected, span), "{name}: {span:?}");
    }
    assert_eq!(tape.gaps(), expected.gaps(), "{name}");
    tape
}

#[test]
fn any_span_of_each_format_has_the_samples_that_reading_from_the_start_gives() {
    for arguments in [
        "a.wav",
        "-ac 1 -c pcm_u8 a.wav",
        "-ac 6 -c pcm_s24le a.wav",
        "-c pcm_s32le a.wav",
        "-rf64 always -c pcm_f32le a.wav",
        "-c pcm_f64le a.wav",
        "-c pcm_mulaw a.wav",
        "-c pcm_s24be a.aiff",
        "-c pcm_f32be a.aifc",
        "-c pcm_s16le a.caf",
        "-sample_fmt s16 a.flac",
        "-ac 1 -frame_size 777 a.flac",
        "-ac 6 -ar 44101 -frame_size 32768 a.flac",
        "-af volume=0 a.flac",
    ] {
        assert_eq!(assert_same_both_ways(&encoded(3.0, arguments), arguments).gaps(), []);
    }
}

#[test]
fn a_damaged_flac_block_is_a_gap_of_its_own_length_and_a_cut_file_keeps_its_whole_blocks() {
    let mut bytes = encoded(3.0, "-frame_size 4096 a.flac");
    let middle = bytes.len() / 2;
    let cut = assert_same_both_ways(&bytes[..middle], "cut");
    assert!(cut.new_warnings()[0].contains("promises 144000 frames"));
    bytes[middle] ^= 1;
    let gaps = assert_same_both_ways(&bytes, "damaged").gaps();
    assert_eq!(
        Vec::from_iter(gaps.iter().map(|gap| (gap.lost_frames, gap.cause))),
        [(Frames(4096), GapCause::Damaged)]
    );
}

#[test]
fn files_that_were_joined_are_left_to_be_read_from_the_start() {
    for name in ["a.wav", "a.flac"] {
        let [long, short] = [3.0, 0.2].map(|seconds| encoded(seconds, name));
        for parts in [[&long, &long], [&long, &short], [&short, &long]] {
            assert!(in_place(file_of(&parts.map(Vec::as_slice).concat()).path()).is_none(), "{name}");
        }
    }
}

#[test]
fn a_file_that_shrinks_or_is_rewritten_while_open_has_a_gap_and_no_wrong_sample() {
    for name in ["a.wav", "a.flac"] {
        let bytes = encoded(6.0, name);
        let whole = from_start(file_of(&bytes).path());
        let shrink = |file: &File| file.set_len(bytes.len() as u64 * 3 / 4).unwrap();
        let replace = |mut file: &File| file.write_all(&vec![1; 2 * bytes.len()]).unwrap();
        let edit = |mut file: &File| {
            file.write_all(&[&bytes[..99_000], &[1; 9]].concat()).unwrap();
            file.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
        };
        let changes = [(&shrink as &dyn Fn(&File), 190_000..216_001), (&replace, 0..1), (&edit, 0..1)];
        for (change, first_lost) in changes {
            let file = file_of(&bytes);
            let tape = in_place(file.path()).unwrap();
            change(&file.reopen().unwrap());
            tape.load(tape.span());
            let [gap] = tape.gaps()[..] else { panic!("{name}: {:?}", tape.gaps()) };
            assert!(first_lost.contains(&gap.frame.0), "{name}: {gap:?}");
            assert_eq!((gap.cause, gap.span().end), (GapCause::Changed, whole.span().end));
            let kept = Span::new(Frame(0), gap.frame);
            assert!(samples(&tape, kept) == samples(&whole, kept), "{name}: {gap:?}");
            assert!(samples(&tape, gap.span()).iter().all(|&sample| sample == 0.0));
            assert_eq!(tape.new_warnings(), ["the file has changed since it was opened; open it again"]);
        }
    }
}

#[test]
fn a_file_that_grows_or_is_deleted_while_open_loses_nothing() {
    for name in ["a.wav", "a.flac"] {
        let file = file_of(&encoded(3.0, name));
        let (tape, whole) = (in_place(file.path()).unwrap(), from_start(file.path()));
        File::options().append(true).open(&file).unwrap().write_all(&[1; 5000]).unwrap();
        drop(file);
        assert!(samples(&tape, tape.span()) == samples(&whole, whole.span()));
        assert_eq!((tape.gaps(), tape.new_warnings()), (vec![], vec![]));
    }
}

#[test]
fn reading_in_place_survives_damage() {
    let originals = ["-metadata_header_padding 0 -frame_size 64 a.flac", "a.wav", "a.aiff", "a.caf"];
    let originals = [originals[0]; 3].into_iter().chain(originals).map(|arguments| encoded(0.02, arguments));
    let file = file_of(&[]);
    fuzz::check(&Vec::from_iter(originals), 300, move |bytes| {
        fs::write(&file, bytes).unwrap();
        // Anything else would go to ffmpeg.
        if super::super::open_built_in(&file.path().to_owned().into()).is_ok()
            && let Some(tape) = in_place(file.path())
        {
            let last = Span::new(tape.span().end - Frames(2000), tape.span().end);
            assert!(samples(&tape, last).iter().all(|sample| sample.is_finite()));
        }
    });
}
