//! Start times in each form that recorders write, and recorders' own forms of audio.

use serde_json::json;

use crate::rig::{Folder, RATE, assert_near, chunk, noise, tone};

/// A 16-bit mono WAV file, with `before` and `after` its samples.
fn wav(rate: u32, before: &[u8], samples: &[i16], after: &[u8]) -> Vec<u8> {
    let format =
        chunk(b"fmt ", &[&[1, 0, 1, 0], &rate.to_le_bytes(), &(2 * rate).to_le_bytes(), &[2, 0, 16, 0]]);
    let data = chunk(b"data", &[&samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>()]);
    chunk(b"RIFF", &[b"WAVE", &format, before, &data, after])
}

fn integers(samples: &[f32]) -> Vec<i16> {
    samples.iter().map(|sample| (sample * 32_767.0) as i16).collect()
}

fn guano(lines: &str) -> Vec<u8> {
    chunk(b"guan", &[b"GUANO|Version: 1.0\n", lines.as_bytes()])
}

fn comment(text: &str) -> Vec<u8> {
    chunk(b"LIST", &[b"INFO", &chunk(b"ICMT", &[text.as_bytes(), &[0]])])
}

fn bext(date_and_time: &str, samples: u64) -> Vec<u8> {
    chunk(b"bext", &[&[0; 320], date_and_time.as_bytes(), &samples.to_le_bytes(), &[0; 256]])
}

#[test]
fn each_form_of_stamp_is_read_with_and_without_a_zone() {
    let (folder, named) = (Folder::new(), "20200101_000000.wav");
    let moth = |zone: &str| comment(&format!("Recorded at 21:30:05 01/06/2024 {zone}by AudioMoth 24F3"));
    let both = [moth("(UTC) "), guano("Timestamp: 2024-06-01T21:30:05\n")].concat();
    for (name, chunks, zone) in [
        (named, guano("Timestamp:  2024-06-01 21:30:05+0100\n"), Some("+01:00")),
        (named, guano("Timestamp: 2024-06-01T21:30:05Z\n"), Some("+00:00")),
        (named, both, None),
        (named, moth("(UTC) "), Some("+00:00")),
        (named, moth("(UTC-3:30) "), Some("-03:30")),
        (named, [moth(""), bext("2020-01-0100:00:00", 0)].concat(), None),
        (named, bext("2024-06-0121:30:05", 77_405 * u64::from(RATE)), None),
        (named, bext("2024:06:0121.30.05", 12_345_678), None),
        ("A1_20240601_213005.WAV", Vec::new(), None),
        ("20240601T213005+0530.wav", Vec::new(), Some("+05:30")),
    ] {
        for is_after in [false, true] {
            let (before, after) = if is_after { (&[][..], &chunks[..]) } else { (&chunks[..], &[][..]) };
            folder.write(name, wav(RATE, before, &[100; 480], after));
            for (flag, otherwise) in [("", ""), ("--zone Europe/Berlin", "+02:00")] {
                let found = folder.analyze(&format!("{name} --measure levels --device cpu {flag}"));
                assert_eq!(
                    found["start_time"],
                    format!("2024-06-01T21:30:05{}", zone.unwrap_or(otherwise)),
                    "{chunks:?}"
                );
            }
        }
    }
}

#[test]
fn a_typed_start_comes_first_and_an_ambiguous_name_gives_none() {
    let folder = Folder::new();
    folder.wav("03-04-2024_21-30-05.wav", RATE, 1, &noise(96_000));
    let analyze = |flags: &str| {
        folder.analyze(&format!("03-04-2024_21-30-05.wav --measure levels --device cpu {flags}"))
    };
    let found = analyze("");
    assert!(
        found["start_time"].is_null()
            && found["warnings"][0].as_str().unwrap().contains("3 April 2024 or 4 March 2024")
    );
    let found = analyze("--start-time 2024-12-31T23:59:59 --zone -04:00 --start 1.5");
    assert_eq!(
        [&found["start_time"], &found["warnings"]],
        [&json!("2025-01-01T00:00:00.5-04:00"), &json!([])]
    );
    folder.assert_refuses("analyze a.wav --zone Atlantis", 2, "Europe/Berlin");
}

#[test]
fn a_triggered_file_has_its_true_length_under_any_name() {
    let (folder, sound) = (Folder::new(), integers(&noise(256 * 20)));
    let dropped = |blocks: u32| {
        (0..256).map(move |place| if place < 32 { (blocks >> place & 1) as i16 * 2 - 1 } else { 0 })
    };
    // An AudioMoth's header has 488 bytes, so 12 samples come before the first whole block.
    let header = comment(&format!("{:423}", "Recorded at 21:30:00 01/06/2024 (UTC) by AudioMoth 24F3"));
    let samples: Vec<_> = [7; 12]
        .into_iter()
        .chain(dropped(1000))
        .chain(sound.clone())
        .chain(dropped(5))
        .chain(sound)
        .collect();
    folder.write("bats.wav", wav(RATE, &header, &samples, &[]));
    let found = folder.analyze("bats.wav --measure levels --device cpu");
    let gap = |frame: u32, blocks: u32| json!({ "frame": frame, "lost_frames": 256 * blocks, "cause": "unrecorded" });
    assert_eq!(found["frames"], 12 + 256 * 1045);
    assert_eq!(
        [&found["gaps"], &found["warnings"]],
        [&json!([gap(12, 1000), gap(12 + 256 * 1020, 5)]), &json!([])]
    );
}

#[test]
fn a_time_expanded_file_has_its_true_frequencies() {
    let folder = Folder::new();
    folder.write("bat.wav", wav(RATE, &[], &integers(&tone(4500.0, 0.5, 96_000)), &guano("TE: 10\n")));
    let found = folder.analyze("bat.wav --measure peaks --device cpu");
    assert_eq!(found["sample_rate"], 480_000);
    assert_near(&found["peaks"][0]["hz"], 45_000.0, 1.0);
}
