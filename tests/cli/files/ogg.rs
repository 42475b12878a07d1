//! Ogg files that have lost pages.

use std::ops::Range;

use serde_json::json;

use crate::rig::{Folder, assert_near, rms_dbfs, tone};

/// No packet is longer, in frames.
const PACKET: f64 = 1024.0;

/// Each page's bytes, and the timestamp at which it ends.
fn pages(file: &[u8]) -> Vec<(Range<usize>, f64)> {
    let starts: Vec<_> =
        (0..file.len()).filter(|&at| file[at..].starts_with(b"OggS\0")).chain([file.len()]).collect();
    let end = |at: usize| i64::from_le_bytes(*file[at + 6..].first_chunk().unwrap()) as f64;
    starts.windows(2).map(|pair| (pair[0]..pair[1], end(pair[0]))).collect()
}

#[test]
fn a_damaged_page_is_a_gap_in_its_own_place() {
    // The level tells the time: it falls by 6 dB a second.
    let fade = |(frame, sample): (usize, &f32)| sample * 0.5_f32.powf(frame as f32 / 48_000.0);
    let samples: Vec<_> = tone(1000.0, 0.5, 216_000).iter().enumerate().map(fade).collect();
    let folder = Folder::with(&samples);
    for (name, delay) in [("a.ogg", 0.0), ("a.opus", 312.0)] {
        let whole = folder.read(folder.encoded(name));
        let pages = pages(&whole);
        for lost in [2, 3, pages.len() - 2] {
            let mut bytes = whole.clone();
            bytes[pages[lost].0.end - 9] ^= 0xff;
            folder.write("bad", bytes);
            let [from, to] = [lost - 1, lost].map(|page| (pages[page].1 - delay).max(0.0));
            let report = folder.analyze_without_ffmpeg("bad", 0).json();
            assert_eq!(report["frames"], 216_000, "{name} {lost}");
            assert_eq!(report["gaps"].as_array().unwrap().len(), 1, "{name} {lost}");
            assert_near(&report["gaps"][0]["frame"], from, 0.0);
            assert_near(&report["gaps"][0]["lost_frames"], to - from, 2.0 * PACKET);

            let start = to as usize + 4800;
            let after = format!("bad --start {} --duration 0.1", start as f64 / 48_000.0);
            let level = &folder.analyze_without_ffmpeg(&after, 0).json()["levels"][0]["rms_dbfs"];
            assert_near(level, rms_dbfs(&samples[start..start + 4800]), 0.5);
        }
    }
}

#[test]
fn a_stream_without_its_last_page_brings_a_warning() {
    let folder = Folder::with(&tone(1000.0, 0.5, 144_000));
    for name in ["a.ogg", "a.opus"] {
        let whole = folder.read(folder.encoded(name));
        let page = &pages(&whole)[3].0;
        let (between, within) = (&whole[..page.start], &whole[..page.end - 9]);
        for bytes in [between, within, &[within, &whole].concat()] {
            folder.write("cut", bytes);
            let err = folder.analyze_without_ffmpeg("cut", 0).err;
            assert_eq!(err.matches("lacks its last page").count(), 1, "{name}: {err}");
        }
    }
}

#[test]
fn a_broadcast_that_is_joined_late_starts_with_no_gap() {
    let folder = Folder::with(&tone(1000.0, 0.5, 192_000));
    let whole = folder.read(folder.encoded("a.opus"));
    let pages = pages(&whole);
    folder.write("late", [&whole[..pages[2].0.start], &whole[pages[4].0.start..]].concat());
    let printed = folder.analyze_without_ffmpeg("late", 0);
    assert_eq!((&printed.json()["gaps"], printed.err.as_str()), (&json!([]), ""));
    assert_near(&printed.json()["frames"], 96_000.0, PACKET);
}
