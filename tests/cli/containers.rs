//! What containers say beside their samples: lacing, gain, tracks, layouts and timestamps.

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::rig::{Folder, RATE, assert_near, decibels, tone};

const FRAMES: usize = 96_000;
/// The WAV files name their one channel as the left one, which some encoders refuse.
const MONO: &str = "-channel_layout mono";

fn folder() -> Folder {
    Folder::with(&tone(997.0, 0.25, FRAMES))
}

fn run(folder: &Folder, call: &str) {
    let (program, arguments) = call.split_once(' ').unwrap();
    Command::new(program).current_dir(folder.path("")).args(arguments.split(' ')).assert().success();
}

fn levels(folder: &Folder, arguments: &str) -> Value {
    folder.analyze(&format!("{arguments} --measure levels --device cpu"))
}

/// Overwrites the bytes that lie `offset` after the start of `marker`.
fn patch(folder: &Folder, name: &str, marker: &[u8], offset: usize, new: &[u8]) {
    let mut bytes = folder.read(name);
    let at = bytes.windows(marker.len()).position(|found| found == marker).unwrap() + offset;
    bytes[at..][..new.len()].copy_from_slice(new);
    folder.write(name, bytes);
}

#[test]
fn packets_that_are_laced_into_one_matroska_block_are_no_loss() {
    let folder = folder();
    for (codec, name) in
        [("libopus", "a.ogg"), ("libvorbis", "a.ogg"), ("aac", "a.aac"), ("pcm_s16le", "a.wav")]
    {
        folder.encode(&format!("{MONO} -c:a {codec} {name}"));
        run(&folder, &format!("mkvmerge -q -o a.mka {name}"));
        let report = levels(&folder, "a.mka");
        assert_near(&report["frames"], FRAMES as f64, 2048.0);
        assert_eq!([&report["gaps"], &report["warnings"]], [&json!([]); 2], "{codec}");
    }
}

#[test]
fn the_gain_in_an_opus_header_applies_in_every_container() {
    let folder = folder();
    folder.encode(&format!("{MONO} -c:a libopus a.webm"));
    let plain = levels(&folder, "a.webm")["levels"][0]["rms_dbfs"].as_f64().unwrap();
    patch(&folder, "a.webm", b"OpusHead", 16, &(-7 * 256_i16).to_le_bytes());
    run(&folder, "ffmpeg -v error -i a.webm -c copy a.opus -c copy a.mp4");
    for name in ["a.webm", "a.opus", "a.mp4"] {
        assert_near(&levels(&folder, name)["levels"][0]["rms_dbfs"], plain - 7.0, 0.1);
    }
}

#[test]
fn the_default_track_is_read_and_the_others_are_named_and_can_be_chosen() {
    let folder = folder();
    for (codecs, name) in [("-c:a aac", "a.mkv"), ("-c:a aac", "a.mp4"), ("-c:a:0 flac -c:a:1 ac3", "b.mkv")]
    {
        let tracks = "-map 0 -map 1 -disposition:a:0 0 -disposition:a:1 default -metadata:s:a:0 language=deu";
        folder.encode(&format!("-f lavfi -i sine=440:d=2:r=48000 {MONO} {tracks} {codecs} {name}"));
        let peaks = |flags: &str| folder.analyze(&format!("{name} --measure peaks --device cpu {flags}"));
        let (default, first) = (peaks(""), peaks("--track 1"));
        assert_near(&default["peaks"][0]["hz"], 440.0, 0.5);
        assert!(default["warnings"][0].as_str().unwrap().contains("1 (deu, "), "{}", default["warnings"]);
        assert_near(&first["peaks"][0]["hz"], 997.0, 0.5);
        assert_eq!(first["warnings"], json!([]));
        folder.assert_refuses(
            &format!("analyze {name} --track 3"),
            1,
            "no audio track 3; the tracks are 1 (deu",
        );
    }
    folder.assert_refuses("analyze in.wav --track 2", 1, "the file has only one");
}

/// The weight of the last of a file's channels, which alone has a tone, and what the report says of the layout.
fn last_weight(folder: &Folder, name: &str) -> (f64, String, bool) {
    let loudness = &folder.analyze(&format!("{name} --measure loudness --device cpu"))["loudness"];
    // A full-scale 997 Hz sine in one front channel reads −3.01 LUFS (ITU-R BS.1770).
    let weight =
        loudness["integrated_lufs"].as_f64().map_or(0.0, |lufs| 10_f64.powf((lufs + 3.01) / 10.0) / 0.0625);
    (
        (100.0 * weight).round() / 100.0,
        loudness["layout"].as_str().unwrap().to_owned(),
        loudness["layout_assumed"] == true,
    )
}

#[test]
fn each_containers_own_layout_weighs_the_channels() {
    let folder = folder();
    for (codec, name) in
        [("flac", "a.flac"), ("pcm_s16le", "a.caf"), ("pcm_s16be", "a.aiff"), ("pcm_s16le", "a.mov")]
    {
        folder.encode(&format!("-af pan=2.1|LFE=c0 -c:a {codec} {name}"));
        assert_eq!(last_weight(&folder, name), (0.0, "FL FR LFE".to_owned(), false), "{name}");
        folder.encode(&format!("-af pan=4.0|BC=c0 -c:a {codec} {name}"));
        assert_eq!(last_weight(&folder, name), (1.0, "FL FR FC BC".to_owned(), false), "{name}");
    }
    // Core Audio's MPEG_5_1_C, in which the LFE channel is the last.
    folder.encode("-af pan=5.1|BR=c0 a.caf");
    patch(&folder, "a.caf", b"chan", 12, &(123_u32 << 16 | 6).to_be_bytes());
    assert_eq!(last_weight(&folder, "a.caf"), (0.0, "FL FC FR SL SR LFE".to_owned(), false));
}

#[test]
fn ambisonic_channels_are_no_surrounds_and_a_layout_that_is_assumed_is_named() {
    let folder = folder();
    folder.encode("-af pan=quad|BR=c0 a.caf -af pan=quad|BR=c0 a.amb.wav -af pan=quad|BR=c0 a.au");
    patch(&folder, "a.caf", b"chan", 12, &(107_u32 << 16 | 4).to_be_bytes());
    patch(
        &folder,
        "a.amb.wav",
        b"fmt ",
        36,
        &[0x21, 0x07, 0xd3, 0x11, 0x86, 0x44, 0xc8, 0xc1, 0xca, 0, 0, 0],
    );
    for name in ["a.caf", "a.amb.wav"] {
        assert_eq!(last_weight(&folder, name), (1.0, "AUX AUX AUX AUX".to_owned(), false), "{name}");
    }
    assert_eq!(last_weight(&folder, "a.au"), (1.41, "FL FR BL BR".to_owned(), true));
    assert!(folder.run("analyze a.au --measure loudness", 0).out.contains("Layout, assumed"));
}

#[test]
fn a_hole_in_mp4_timestamps_is_a_gap_and_an_unknown_duration_is_no_promise() {
    let folder = folder();
    folder.encode(&format!("{MONO} -c:a aac a.mp4 {MONO} -c:a aac -movflags frag_keyframe+empty_moov b.mp4"));
    run(&folder, "ffmpeg -v error -i a.mp4 -c copy -bsf:a setts=ts='if(gte(PTS*TB,1),PTS+2/TB,PTS)' c.mp4");
    let report = levels(&folder, "c.mp4");
    assert_eq!(report["gaps"].as_array().unwrap().len(), 1);
    assert_near(&report["gaps"][0]["lost_frames"], 2.0 * f64::from(RATE), 0.0);
    assert_near(&report["levels"][0]["rms_dbfs"], decibels(0.0625), 0.1);
    patch(&folder, "b.mp4", b"mdhd", 20, &[0xff; 4]);
    assert_eq!(levels(&folder, "b.mp4")["warnings"], json!([]));
}

#[test]
fn a_hole_is_a_gap_in_a_codec_that_ffmpeg_decodes_too() {
    let folder = folder();
    folder.encode(&format!("{MONO} -c:a ac3 a.mp4"));
    assert_eq!(levels(&folder, "a.mp4")["gaps"], json!([]));
    run(&folder, "ffmpeg -v error -i a.mp4 -c copy -bsf:a setts=ts='if(gte(PTS*TB,1),PTS+2/TB,PTS)' b.mp4");
    run(&folder, "ffmpeg -v error -i b.mp4 -c copy b.mkv");
    for name in ["b.mp4", "b.mkv"] {
        let report = levels(&folder, name);
        let [gap] = &report["gaps"].as_array().unwrap()[..] else { panic!("{report}") };
        // A packet has 1536 frames, and Matroska's timestamps are whole milliseconds.
        assert_near(&gap["frame"], f64::from(RATE), 1536.0);
        assert_near(&gap["lost_frames"], 2.0 * f64::from(RATE), 48.0);
    }
}

#[test]
fn mp2_in_mp4_and_a_block_size_in_bits_are_read() {
    let folder = folder();
    folder.encode(&format!("{MONO} -c:a mp2 -b:a 128k a.mp4 {MONO} -c:a pcm_s16le a.wav"));
    patch(&folder, "a.wav", b"fmt ", 20, &[16, 0]);
    for name in ["a.mp4", "a.wav"] {
        assert_near(&levels(&folder, name)["levels"][0]["rms_dbfs"], decibels(0.0625), 0.2);
    }
}

#[test]
fn pcm_of_24_bits_in_mp4_is_read_rightly_or_refused_by_name() {
    let folder = folder();
    folder.encode("-c:a pcm_s24le a.mov");
    // QuickTime's entry turns into that of ISO/IEC 23003-5, and its `wave` box into a `pcmC`.
    patch(&folder, "a.mov", b"in24", 0, b"ipcm");
    patch(&folder, "a.mov", b"wave", 0, b"pcmC\0\0\0\0\x01\x18");
    let output = folder.command("analyze a.mov --json --measure levels").output().unwrap();
    match serde_json::from_slice::<Value>(&output.stdout) {
        Ok(report) => assert_near(&report["levels"][0]["rms_dbfs"], decibels(0.0625), 0.01),
        Err(_) => assert!(String::from_utf8_lossy(&output.stderr).contains("(pcm_s24le)"), "{output:?}"),
    }
}

#[test]
fn he_aac_is_known_whatever_pads_its_frames() {
    let folder = folder();
    folder.encode(&format!("{MONO} -ar 22050 -c:a aac low.aac"));
    let (low, mut he) = (folder.read("low.aac"), Vec::new());
    let mut rest = &low[..];
    // Each ADTS frame gets an empty SBR element before its end, and then padding that isn't zero.
    while let Some(header) = rest.first_chunk::<7>() {
        let word = u32::from_be_bytes([0, header[3], header[4], header[5]]);
        let (frame, after) = rest.split_at((word >> 5 & 8191) as usize);
        let bits: String = frame[7..].iter().map(|byte| format!("{byte:08b}")).collect();
        let bits = format!(
            "{}110001011010000000000001111010101",
            bits.trim_end_matches('0').strip_suffix("111").unwrap()
        );
        let body = bits
            .as_bytes()
            .as_chunks::<8>()
            .0
            .iter()
            .map(|byte| byte.iter().fold(0, |n, bit| n << 1 | bit & 1));
        let word = word & !(8191 << 5) | (body.len() as u32 + 7) << 5;
        he.extend(
            header[..3].iter().chain(&word.to_be_bytes()[1..]).chain(&header[6..]).copied().chain(body),
        );
        rest = after;
    }
    folder.write("he.aac", he);
    assert_eq!(
        [&levels(&folder, "low.aac")["sample_rate"], &levels(&folder, "he.aac")["sample_rate"]],
        [22_050, 44_100]
    );
}
