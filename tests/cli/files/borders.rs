//! Audio that starts or ends somewhere other than its header says.

use serde_json::json;

use crate::rig::{Folder, assert_near, noise, rms_dbfs};

#[test]
fn a_wav_with_only_its_data_length_too_small_is_read_to_its_real_end() {
    let folder = Folder::with(&noise(10_000));
    let mut bytes = folder.read("in.wav");
    let at = bytes.len() - 40_004;
    bytes[at..at + 4].copy_from_slice(&4000_u32.to_le_bytes());
    folder.write("small.wav", &bytes);
    let printed = folder.analyze_without_ffmpeg("small.wav", 0);
    assert_eq!(printed.json()["frames"], 10_000);
    assert!(printed.err.contains("promises 1000 frames"), "{}", printed.err);
    assert_eq!(folder.analyze_piped("", bytes.clone(), 0).json()["frames"], 10_000);

    bytes.extend(b"LIST\x04\0\0\0INFOid3 \x01\0\0\0x\0");
    let length = bytes.len() as u32 - 8;
    bytes[4..8].copy_from_slice(&length.to_le_bytes());
    folder.write("tagged.wav", bytes);
    assert_eq!(folder.analyze_without_ffmpeg("tagged.wav", 0).json()["frames"], 10_000);
}

#[test]
fn joined_wav_streams_and_flac_files_are_read_as_one() {
    let samples = noise(32_741);
    let folder = Folder::with(&samples);
    // Unable to seek, ffmpeg leaves the lengths open.
    for format in ["-seekable 0 -c:a pcm_f32le a.wav", "-seekable 0 -c:a pcm_s24le b.wav", "a.flac"] {
        let bytes = folder.read(folder.encoded(format)).repeat(3);
        folder.write("joined", &bytes);
        for printed in [folder.analyze_without_ffmpeg("joined", 0), folder.analyze_piped("", bytes, 0)] {
            let report = printed.json();
            assert_eq!((&report["frames"], &report["gaps"]), (&json!(3 * 32_741), &json!([])), "{format}");
            assert_near(&report["levels"][0]["rms_dbfs"], rms_dbfs(&samples), 1e-5);
        }
    }
}

#[test]
fn a_header_is_found_where_it_straddles_two_reads() {
    let folder = Folder::new();
    // A file is read 128 KiB at a time.
    for early in [4, 8] {
        folder.wav("in.wav", 48_000, 1, &[]);
        let mut header = folder.read("in.wav");
        let at = header.len() - 4;
        header[at..].fill(0xff);
        let frames = ((128 << 10) - early - header.len()) / 4;
        folder.write("joined", [header, 0.5_f32.to_le_bytes().repeat(frames)].concat().repeat(2));
        assert_eq!(folder.analyze_without_ffmpeg("joined", 0).json()["frames"], 2 * frames);
    }
}

#[test]
fn zeros_before_an_mp3_are_passed_over() {
    let folder = Folder::with(&noise(24_000));
    folder.write("z.mp3", [vec![0; 200_000], folder.read(folder.encoded("a.mp3"))].concat());
    let printed = folder.analyze_without_ffmpeg("z.mp3", 0);
    assert_eq!((&printed.json()["frames"], printed.err.as_str()), (&json!(24_000), ""));
}
