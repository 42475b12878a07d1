//! Files as users really have them. ffmpeg encodes the compressed ones.

mod borders;
mod ogg;

use std::fs;

use serde_json::json;

use crate::export::array;
use crate::rig::{Folder, Printed, RATE, assert_near, band_total, decibels, noise, rms_dbfs, tone};

#[test]
fn lossless_formats_give_the_same_levels_and_count_clipping_at_their_depth() {
    let samples: Vec<_> = tone(1000.0, 1.0, 4800).iter().map(|x| (x * 32_767.0).round() / 32_768.0).collect();
    let folder = Folder::with(&samples);
    let formats = [
        "-sample_fmt s16 a.flac",
        "a.aiff",
        "a.caf",
        "-c:a alac -sample_fmt s16p -af channelmap=0:mono a.m4a",
        "-c:a flac -sample_fmt s16 a.mka",
    ];
    for format in formats {
        folder.encode(format);
        let printed = folder.run(&format!("analyze --json {}", format.rsplit(' ').next().unwrap()), 0);
        let (report, levels) = (printed.json(), &printed.json()["levels"][0]);
        assert_eq!(
            (&report["frames"], &levels["clipped"], printed.err.as_str()),
            (&json!(4800), &json!(100), ""),
            "{format}"
        );
        assert_near(&levels["rms_dbfs"], rms_dbfs(&samples), 1e-9);
    }
}

#[test]
fn an_mp3_is_read_to_its_end_whatever_its_header_says() {
    // A loud start makes a length estimated from the first packets far too short.
    let folder = Folder::with(&[noise(48_000), vec![0.0; 192_000]].concat());
    folder.encode("-q:a 0 whole.mp3");
    folder.encode("-q:a 0 -write_xing 0 bare.mp3");
    folder.write("twice.mp3", folder.read("whole.mp3").repeat(2));
    assert_eq!(folder.analyze("whole.mp3")["frames"], 240_000);
    assert_near(&folder.analyze("bare.mp3")["frames"], 241_152.0, 1152.0);
    assert_near(&folder.analyze("twice.mp3")["frames"], 481_152.0, 1152.0);
}

#[test]
fn damage_in_mid_file_becomes_a_gap_of_the_right_length() {
    let samples = noise(240_000);
    let folder = Folder::with(&samples);
    folder.encode("in.flac");
    let mut bytes = folder.read("in.flac");
    let middle = bytes.len() / 2;
    bytes[middle..middle + 64].fill(0x55);
    folder.write("in.flac", bytes);

    let printed = folder.run("analyze --json in.flac", 0);
    let (report, gap) = (printed.json(), &printed.json()["gaps"][0]);
    assert_eq!((&report["frames"], &gap["cause"]), (&json!(240_000), &json!("damaged")));
    assert!(printed.err.contains("frames were lost"));
    let [start, lost] = ["frame", "lost_frames"].map(|key| gap[key].as_u64().unwrap() as usize);
    let intact = rms_dbfs(&[&samples[..start], &samples[start + lost..]].concat());
    assert_near(&report["levels"][0]["rms_dbfs"], intact, 1e-5);
    assert_near(&band_total(&report), intact, 0.001);

    let rows = folder.run("export bands in.flac -o -", 0).csv_rows();
    folder.run("export bands in.flac -o out.npy", 0);
    let (_, values) = array::<f64>(&folder, "out.npy");
    for (index, row) in rows.iter().enumerate() {
        let touches_gap = index * 1024 + 2048 > start && index * 1024 < start + lost + 2048;
        assert_eq!(
            (row[2].is_none(), values[index * 4 + 2] == f64::NEG_INFINITY),
            (touches_gap, touches_gap)
        );
    }
}

#[test]
fn a_chained_ogg_is_read_until_its_rate_changes() {
    let folder = Folder::with(&tone(440.0, 0.5, 96_000));
    ["first.ogg", "second.ogg", "-ar 32000 third.ogg"].iter().for_each(|link| folder.encode(link));
    folder.write("all.ogg", ["first.ogg", "second.ogg", "third.ogg"].map(|name| folder.read(name)).concat());
    let printed = folder.run("analyze --json all.ogg", 1);
    assert_eq!((&printed.json()["frames"], &printed.json()["gaps"]), (&json!(192_000), &json!([])));
    assert!(printed.err.contains("changed at 4.000 s"), "{}", printed.err);
    assert_eq!(folder.analyze("all.ogg --duration 3")["frames"], 144_000);
}

#[test]
fn a_file_cut_short_is_read_to_its_end_with_a_warning() {
    let folder = Folder::with(&[0.5; 10_000]);
    let bytes = folder.read("in.wav");
    folder.write("in.wav", &bytes[..bytes.len() - 4 * 3000 - 1]);
    let printed = folder.run("analyze --json in.wav", 0);
    assert_eq!(printed.json()["frames"], 6999);
    assert!(printed.err.contains("promises 10000 frames"), "{}", printed.err);
}

#[test]
fn samples_that_are_not_finite_are_read_as_zero_with_a_warning() {
    let printed = Folder::with(&[f32::NAN, 100.0, f32::INFINITY, -100.0]).run("analyze --json in.wav", 0);
    assert_near(&printed.json()["levels"][0]["rms_dbfs"], 40.0, 1e-9);
    assert_near(&band_total(&printed.json()), 40.0, 0.001);
    assert_eq!(printed.err.matches("NaN or infinite").count(), 1);
}

#[test]
fn huge_samples_bring_a_warning_and_read_right_in_double_precision() {
    let printed = Folder::with(&[1e30; 2]).run("analyze --json in.wav --precision f64", 0);
    assert_near(&band_total(&printed.json()), 600.0 + decibels(2.0), 0.001);
    assert!(printed.err.contains("f64"));
}

#[test]
fn a_file_that_can_not_be_read_gets_a_message_that_says_why() {
    let folder = Folder::with(&[]);
    folder.write("empty.wav", "");
    folder.write("text.wav", "Not a sound.\n".repeat(99));
    folder.write("random.mp3", bytemuck::cast_slice(&noise(500_000)));
    folder.write("cut.wav", "RIFF\0\0\0\0WAVE");
    folder.write("picture.wav", b"\x89PNG\r\n\x1a\n");
    folder.wav("fast.wav", 1_536_001, 1, &[0.0; 4]);
    folder.wav("wide.wav", RATE, 65, &[0.0; 65]);
    fs::create_dir(folder.path("bare")).unwrap();
    let cases = [
        ("missing.wav", "missing.wav: there is no such file"),
        ("empty.wav", "is empty"),
        ("in.wav", "no audio frames"),
        ("text.wav", "not an audio file"),
        ("random.mp3", "not an audio file"),
        ("cut.wav", "ends before any audio"),
        ("picture.wav", "not an audio file; it holds PNG"),
        ("fast.wav", "1.536 MHz"),
        ("wide.wav", "limit of 1 to 64"),
        ("bare", "no audio files"),
    ];
    for (name, cause) in cases {
        folder.assert_refuses(&format!("analyze {name}"), 1, cause);
    }
}

#[test]
fn the_limits_themselves_are_accepted() {
    let folder = Folder::new();
    folder.wav("in.wav", 1_536_000, 64, &noise(64));
    folder.encode("-c:a pcm_s24be in.aiff");
    for name in ["in.wav", "in.aiff"] {
        let report = folder.analyze(&format!("{name} --channel 64"));
        assert_near(&band_total(&report), rms_dbfs(&noise(64)[63..]), 0.001);
    }
}

#[test]
fn two_frames_and_rates_of_220_hz_and_500_khz_give_right_numbers() {
    let folder = Folder::new();
    for (rate, samples) in [(RATE, vec![0.5, -0.25]), (220, noise(2200)), (500_000, noise(50_000))] {
        folder.wav("in.wav", rate, 1, &samples);
        let report = folder.analyze("in.wav");
        assert_eq!((&report["sample_rate"], &report["frames"]), (&json!(rate), &json!(samples.len())));
        assert_near(&report["levels"][0]["rms_dbfs"], rms_dbfs(&samples), 1e-6);
        assert_near(&band_total(&report), rms_dbfs(&samples), 0.001);
    }
}

#[test]
fn a_large_cover_or_tag_leaves_an_mp3_its_true_length() {
    let folder = Folder::with(&tone(440.0, 0.5, 24_000));
    let audio = folder.read(folder.encoded("-id3v2_version 0 a.mp3"));
    // The worst cover is one that holds MPEG frames.
    let cover = audio.repeat(3_000_000 / audio.len());
    let length = cover.len() as u32;
    let frame = [b"APIC".as_slice(), &length.to_be_bytes(), &[0; 2], &cover].concat();
    let digits = [21, 14, 7, 0].map(|shift| (frame.len() >> shift) as u8 & 0x7f);
    let id3 = [b"ID3\x03\0\0".as_slice(), &digits, &frame].concat();
    let ape = [&cover, b"APETAGEX\xd0\x07\0\0".as_slice(), &(length + 32).to_le_bytes(), &[0; 16]].concat();
    for parts in [[&id3, &audio], [&audio, &ape]] {
        folder.write("tagged.mp3", parts.map(Vec::as_slice).concat());
        let printed = folder.analyze_without_ffmpeg("tagged.mp3", 0);
        assert_eq!((&printed.json()["frames"], printed.err.as_str()), (&json!(24_000), ""));
    }
}

#[test]
fn damage_to_lossy_audio_becomes_a_gap_that_keeps_the_rest_in_its_place() {
    let folder = Folder::with(&noise(240_000));
    for format in ["a.mp3", "-write_xing 0 b.mp3", "a.aac", "a.m4a", "a.ogg", "a.opus"] {
        let name = folder.encoded(format);
        let whole = folder.analyze_without_ffmpeg(name, 0).json()["frames"].as_f64().unwrap();
        let mut bytes = folder.read(name);
        let middle = bytes.len() / 2;
        bytes[middle..middle + 1000].fill(0x55);
        folder.write(name, bytes);
        let report = folder.analyze_without_ffmpeg(name, 0).json();
        assert_eq!(report["gaps"][0]["cause"], "damaged", "{name}");
        // An Ogg page, which is lost whole, lasts a second.
        assert_near(&report["gaps"][0]["frame"], 120_000.0, 48_000.0);
        assert_near(&report["frames"], whole, 1152.0);
    }
}

#[test]
fn every_container_that_is_cut_short_brings_a_warning() {
    let folder = Folder::with(&noise(96_000));
    for format in
        ["a.aiff", "a.au", "a.caf", "a.w64", "a.flac", "a.mp3", "a.mka", "-movflags faststart a.m4a"]
    {
        let name = folder.encoded(format);
        let bytes = folder.read(name);
        folder.write(name, &bytes[..bytes.len() / 2]);
        let printed = folder.run(&format!("analyze --json --measure levels {name}"), 0);
        assert_near(&printed.json()["frames"], 44_000.0, 8000.0);
        assert!(printed.err.starts_with("warning"), "{name}: {}", printed.err);
    }
}

#[test]
fn a_wav_whose_recorder_died_is_read_to_its_real_end_with_a_warning() {
    let folder = Folder::with(&noise(10_000));
    for length in [0, 4000, 0x7fff_ffff, u32::MAX] {
        let mut bytes = folder.read("in.wav");
        let at = bytes.len() - 40_004;
        bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
        bytes[4..8].copy_from_slice(&length.saturating_add(at as u32 - 4).to_le_bytes());
        folder.write("dead.wav", bytes);
        let printed = folder.analyze_without_ffmpeg("dead.wav", 0);
        assert_near(&printed.json()["levels"][0]["rms_dbfs"], rms_dbfs(&noise(10_000)), 1e-6);
        assert!(printed.err.contains("but the file holds 10000"), "{}", printed.err);
    }
}

#[test]
fn a_recording_s_marked_gaps_come_back_as_gaps_unless_they_hold_sound() {
    let (folder, mut bytes) = (Folder::new(), include_bytes!("../fixtures/recording-v1.wav").to_vec());
    folder.write("a.wav", &bytes);
    let report = folder.analyze("a.wav");
    assert_eq!(report["gaps"], json!([{"frame": 100, "lost_frames": 20, "cause": "overrun"}]));
    assert_eq!(report["frames"], 220);
    // The samples start at byte 82, and a frame has 8.
    bytes[82 + 110 * 8..][..4].copy_from_slice(&0.5_f32.to_le_bytes());
    folder.write("a.wav", bytes);
    assert_eq!(folder.analyze("a.wav")["gaps"], json!([]));
}

#[test]
fn what_follows_a_wav_s_samples_is_not_read_as_audio() {
    let folder = Folder::with(&[0.5; 100]);
    for trailer in [b"LIST\x04\0\0\0INFO".as_slice(), b"TAGA title, and so on", b"\0"] {
        folder.write("a.wav", [&folder.read("in.wav"), trailer].concat());
        let printed = folder.analyze_without_ffmpeg("a.wav", 0);
        assert_eq!((&printed.json()["frames"], printed.err.as_str()), (&json!(100), ""));
    }
}

#[test]
fn a_folder_gives_its_audio_by_content_and_one_bad_file_stops_nothing() {
    let folder = Folder::new();
    for name in ["a.MP3", "c", "d é 音.wav"] {
        folder.wav(name, RATE, 1, &[0.5; 10]);
    }
    for name in ["b.flac", "notes.txt", "._a.wav"] {
        folder.write(name, "Not a sound.");
    }
    let printed = folder.run("analyze --json .", 1);
    let sources: Vec<_> =
        printed.json_lines().iter().map(|line| line["source"].as_str().unwrap()[2..].to_owned()).collect();
    assert_eq!(sources, ["a.MP3", "c", "d é 音.wav"]);
    assert!(printed.err.lines().count() == 1 && printed.err.contains("b.flac"), "{}", printed.err);
}

#[cfg(unix)]
#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let (folder, name) = (Folder::new(), "-red\x1b[31m\n.wav");
    folder.wav(name, RATE, 1, &[f32::NAN, 0.5]);
    let mut command = folder.command("analyze --");
    command.args([name, "gone\x1b[2J"]);
    let Printed { out, err } = Printed::by(command, 1);
    assert!(out.starts_with(r"-red\u{1b}[31m\n.wav") && err.lines().count() == 2, "{out}{err}");
    assert!(!(out + &err).contains('\x1b'));
}
