//! What holds for any bytes at all, as a file and as a pipe.

use std::fs::{self, File};
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;
use tempfile::{NamedTempFile, TempDir};

use super::*;
use crate::audio::Event;
use crate::fuzz;
use crate::tape::{Format, Gap};
use crate::units::{Frame, Frames};

/// Short files of noise. Each is given as ffmpeg's arguments, of which the last is its name.
fn encoded(outputs: &[&str]) -> Vec<Vec<u8>> {
    let folder = TempDir::new().unwrap();
    let outputs_call = outputs.iter().map(|output| format!(" -bitexact {output}")).collect::<String>();
    let call = format!("-v error -f lavfi -i anoisesrc=d=0.25:r=8000:seed=1{outputs_call}");
    assert!(Command::new("ffmpeg").current_dir(&folder).args(call.split(' ')).status().unwrap().success());
    let read = |output: &&str| fs::read(folder.path().join(output.rsplit(' ').next().unwrap())).unwrap();
    outputs.iter().map(read).collect()
}

/// The samples up to the end or an error. Every event must keep the promises of a source.
fn samples_of(decoder: Box<dyn Decoder>) -> Vec<f32> {
    let (mut source, mut channels, mut all) = (FileSource::new(pipe(), decoder), 0, Vec::new());
    assert!(source.expected_length().is_none_or(|length| length > Frames(0)));
    loop {
        match source.next() {
            Ok(Event::Format(format)) => {
                channels = Format::new(format.rate, format.channels, format.encoding).unwrap().channels;
                assert!(format.encoding.ceiling() > 0.0, "{format}");
            }
            Ok(Event::Frames { samples, .. }) => {
                assert!(samples.len().is_multiple_of(channels) && samples.iter().all(|x| x.is_finite()));
                all.extend(samples);
            }
            Ok(Event::Gap { lost, .. }) => assert!(channels > 0 && lost > Frames(0)),
            Ok(Event::End) | Err(_) => return all,
            Ok(_) => {}
        }
    }
}

/// What the built-in readers make of a file, and of a pipe that brings the same bytes.
fn read_both_ways(path: &Path) -> [Vec<f32>; 2] {
    let ways = [
        open_built_in(&path.to_owned().into()),
        recognise(Bytes::stream(File::open(path).unwrap()), &pipe()),
    ];
    ways.map(|opened| opened.map(samples_of).unwrap_or_default())
}

/// `mend` makes damage pass a format's checksums, so that it reaches what lies behind them.
fn survives_damage(originals: &[Vec<u8>], cases: u64, mend: fn(&mut [u8])) {
    let file = NamedTempFile::new().unwrap();
    for (index, original) in originals.iter().enumerate() {
        fs::write(&file, original).unwrap();
        assert!(read_both_ways(file.path())[0].len() >= 200, "original {index} is not read");
    }
    fuzz::check(originals, cases, move |bytes| {
        let mut bytes = bytes.to_vec();
        mend(&mut bytes);
        fs::write(&file, bytes).unwrap();
        read_both_ways(file.path());
    });
}

fn mend_ogg_checksums(mut rest: &mut [u8]) {
    while let Some(segments) = rest.get(26).and_then(|&count| rest.get(27..27 + usize::from(count))) {
        let length = 27 + segments.iter().map(|&length| 1 + usize::from(length)).sum::<usize>();
        let Some((page, after)) = rest.split_at_mut_checked(length) else { return };
        let mut sum = Crc32::new(0);
        page[22..26].fill(0);
        sum.process_buf_bytes(page);
        page[22..26].copy_from_slice(&sum.crc().to_le_bytes());
        rest = after;
    }
}

#[test]
fn wav_headers_trailers_and_cues_survive_damage() {
    let mut originals = encoded(&[
        "-t 0.03 -write_peak on a.wav",
        "-t 0.03 -ac 3 -c pcm_s24le b.wav",
        "-t 0.03 -rf64 always -c pcm_f32le c.wav",
        "-t 0.03 -c pcm_alaw d.wav",
        "-c adpcm_ms e.wav",
        "-c adpcm_ima_wav f.wav",
    ]);
    let recording = include_bytes!("../../../../tests/fixtures/recording-v1.wav");
    originals.extend([recording.to_vec(), recording.to_vec()]);
    survives_damage(&originals, 1500, |_| {});
}

#[test]
fn ogg_pages_survive_damage() {
    let originals = encoded(&[
        "-page_duration 50000 a.ogg",
        "-page_duration 50000 b.opus",
        "-page_duration 50000 -frame_size 256 -c flac c.oga",
    ]);
    survives_damage(&originals, 150, mend_ogg_checksums);
}

#[test]
fn mp4_boxes_survive_damage() {
    let originals = encoded(&[
        "-b:a 8k a.m4a",
        "-t 0.05 -c alac -movflags faststart b.m4a",
        "-b:a 8k -movflags empty_moov -frag_duration 100000 c.m4a",
        "-c libopus -b:a 8k d.mp4",
        "-t 0.03 -c pcm_s16le e.mov",
    ]);
    survives_damage(&originals, 400, |_| {});
}

#[test]
fn an_mp4_fragment_that_claims_billions_of_packets_is_refused() {
    let mut bytes = encoded(&["-movflags empty_moov -frag_duration 100000 a.m4a"]).remove(0);
    let run = bytes.windows(4).rposition(|id| id == b"trun").unwrap();
    // With no field for each packet, the count isn't bounded by the box's length.
    bytes[run + 4..run + 12].copy_from_slice(&[0, 0, 0, 1, 0xff, 0xff, 0xff, 0xff]);
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let Ok(piped) = recognise(Bytes::stream(file.reopen().unwrap()), &pipe()) else {
        panic!("it starts well")
    };
    let mut piped = FileSource::new(pipe(), piped);
    let errors = [open(&file.path().to_owned().into()).err(), (0..100).find_map(|_| piped.next().err())];
    for error in errors.map(|error| error.unwrap().to_string()) {
        assert!(error.contains("claims 4294967295 packets"), "{error}");
    }
}

#[test]
fn a_vorbis_codebook_whose_size_overflows_is_refused() {
    let mut bytes = encoded(&["a.ogg"]).remove(0);
    let first_book = bytes.windows(3).position(|id| id == b"BCV").unwrap();
    // 65535 dimensions, and one entry, with a table of values.
    bytes[first_book + 3..first_book + 10].copy_from_slice(&[0xff, 0xff, 1, 0, 0, 0x80, 0]);
    mend_ogg_checksums(&mut bytes);
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    assert_eq!(fuzz::fault_in(|| assert!(read_both_ways(file.path()).iter().all(Vec::is_empty))), None);
}

#[test]
fn flac_mp3_and_aac_streams_and_their_tags_survive_damage() {
    let originals = encoded(&[
        "-frame_size 256 -metadata_header_padding 0 a.flac",
        "-write_id3v1 1 -metadata title=Noise b.mp3",
        "-write_apetag 1 -metadata title=Noise c.aac",
    ]);
    survives_damage(&originals, 200, |_| {});
}

#[test]
fn aiff_caf_and_matroska_survive_damage() {
    let originals = encoded(&[
        "-t 0.03 a.aiff",
        "-t 0.03 -c pcm_f32be b.aifc",
        "-t 0.03 c.caf",
        "-t 0.05 -c alac d.caf",
        "-c adpcm_ima_qt e.caf",
        "-c libopus -b:a 8k -cluster_time_limit 100 f.mka",
        "-t 0.03 -c pcm_s16le g.mka",
    ]);
    survives_damage(&originals, 600, |_| {});
}

#[test]
fn any_raw_format_that_is_accepted_reads_every_whole_frame() {
    let (file, mut random) = (NamedTempFile::new().unwrap(), fastrand::Rng::with_seed(1));
    fs::write(&file, [(); 1024].map(|()| random.u8(..))).unwrap();
    let originals = ["s16le:44100:2", "F64BE:48k:1", "s24_3le:96kHz:64", "mulaw:8000:1", "float:1.5MHz:3"];
    fuzz::check_text(&originals, 1000, move |text| {
        let Ok(raw) = text.parse() else { return };
        let decoder = open_built_in(&Location { path: file.path().to_owned(), raw: Some(raw), track: None })
            .ok()
            .unwrap();
        let (frames, channels) = (decoder.length().unwrap(), text.rsplit(':').next().unwrap().trim());
        // Random bytes are refused as 24 bits in 4 bytes.
        assert!(
            [frames.count() * channels.parse::<usize>().unwrap(), 0].contains(&samples_of(decoder).len())
        );
    });
}

#[test]
fn what_another_library_writes_as_wav_comes_back_exactly() {
    let file = NamedTempFile::new().unwrap();
    for seed in fuzz::seeds("HERTZFALL_CASES", 100) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (channels, bits) = (random.u16(1..=32), 8 * random.u16(1..=3));
        let spec = hound::WavSpec {
            channels,
            sample_rate: random.u32(1..=1_536_000),
            bits_per_sample: bits,
            sample_format: hound::SampleFormat::Int,
        };
        let (full, count) = (1 << (bits - 1), channels * random.u16(1..20));
        let numbers: Vec<i32> = (0..count).map(|_| random.i32(-full..full)).collect();
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        numbers.iter().for_each(|&number| writer.write_sample(number).unwrap());
        writer.finalize().unwrap();
        fs::write(&file, bytes.into_inner()).unwrap();
        let expected: Vec<_> = numbers.iter().map(|&number| number as f32 / full as f32).collect();
        assert!(read_both_ways(file.path()).iter().all(|found| *found == expected), "seed {seed}: {spec:?}");
    }
}

#[test]
fn a_cue_s_label_that_is_read_as_a_gap_is_written_back_as_the_same_gap() {
    fuzz::check_text(&["20 frames lost (overrun)", "4800 frames lost (stalled)"], 1000, |text| {
        let Some(gap) = Gap::from_label(Frame(u32::MAX.into()), text) else { return };
        assert!(!gap.span().is_empty() && Gap::from_label(gap.frame, &gap.label()) == Some(gap));
    });
}

fn pipe() -> Location {
    std::path::PathBuf::from("-").into()
}
