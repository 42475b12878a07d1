//! Several files as one take.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{DEVICES, Folder, RATE, noise, tone};

/// A folder with `card`, whose files hold mono noise of so many seconds at 1 kHz.
fn card(files: &[(&str, f64)]) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("card")).unwrap();
    for (name, seconds) in files {
        folder.wav(&format!("card/{name}.wav"), 1000, 1, &noise((seconds * 1000.0) as usize));
    }
    folder
}

fn takes(folder: &Folder, flags: &str, status: i32) -> Vec<Value> {
    folder
        .run(&format!("analyze card --timeline --json --measure levels --device cpu {flags}"), status)
        .json_lines()
}

#[test]
fn a_signal_that_is_cut_into_files_gives_the_picture_and_the_numbers_of_the_whole() {
    let samples: Vec<f32> = tone(440.0, 0.3, 2 * 480_000)
        .iter()
        .zip(noise(2 * 480_000))
        .map(|(tone, noise)| tone + noise / 9.0)
        .collect();
    let folder = card(&[]);
    folder.wav("20241231_235955.wav", RATE, 2, &samples);
    // Each name has its file's start, cut to a whole second.
    for (name, frames) in [
        ("20241231_235955", 0..130_001),
        ("20241231_235957", 130_001..131_000),
        ("20241231_235957_2", 131_000..300_007),
        ("20250101_000001", 300_007..480_000),
    ] {
        folder.wav(&format!("card/{name}.wav"), RATE, 2, &samples[2 * frames.start..2 * frames.end]);
    }
    for device in DEVICES {
        let [whole, cut] = ["20241231_235955.wav", "card --timeline"].map(|source| {
            let mut report = folder.analyze(&format!(
                "{source} --measure levels,bands,loudness,peaks,octaves --device {device}"
            ));
            report["source"].take();
            folder.run(
                &format!("render {source} -o out.png --force --title Night --size 900x500 --device {device}"),
                0,
            );
            (
                report,
                folder.read("out.png"),
                folder.run(&format!("export bands {source} -o - --device {device}"), 0).out,
            )
        });
        assert_eq!(whole.0, cut.0);
        assert!(whole.1 == cut.1 && whole.2 == cut.2);
        assert!(cut.2.lines().last().unwrap().ends_with(",2025-01-01T00:00:04.984000"));
    }
}

#[test]
fn time_between_files_is_unrecorded_and_has_no_rows() {
    let folder = card(&[("20240601_210000", 5.0), ("20240601_211000", 5.0)]);
    let found = &takes(&folder, "", 0)[0];
    assert_eq!(found["gaps"], json!([{ "frame": 5000, "lost_frames": 595_000, "cause": "unrecorded" }]));
    assert_eq!([&found["frames"], &found["warnings"]], [&json!(605_000), &json!([])]);
    let rows = folder.run("export bands card --timeline -o - --fft 100 --hop 100 --crossovers 50,200", 0).out;
    assert!(
        (100..105).contains(&rows.lines().count()) && rows.contains(",2024-06-01T21:10:01.000000"),
        "{rows}"
    );
    assert!(!folder.run("export bands card --timeline -o - --start-time none", 0).out.contains("time"));
}

#[test]
fn an_hour_that_comes_twice_is_placed_by_its_zone() {
    let folder = card(&[
        ("20241027_013000", 3600.0),
        ("20241027_023000", 3600.0),
        ("20241027_023000_2", 3600.0),
        ("20241027_033000", 1.0),
    ]);
    let found = takes(&folder, "--zone Europe/Berlin --start 2h", 0);
    assert_eq!((found.len(), &found[0]["gaps"], &found[0]["frames"]), (1, &json!([]), &json!(3_601_000)));
    assert_eq!(found[0]["start_time"], "2024-10-27T02:30:00+01:00");
}

#[test]
fn files_without_times_follow_each_other_in_natural_order() {
    let folder = card(&[("take 10", 1.0)]);
    folder.wav("card/Take 9.wav", 1000, 1, &[0.0; 2000]);
    let found = &takes(&folder, "--duration 2 --start-time 2024-06-01", 0)[0];
    assert_eq!(
        [&found["levels"][0]["peak_dbfs"], &found["start_time"]],
        [&Value::Null, &json!("2024-06-01T00:00:00")]
    );
}

#[test]
fn files_that_do_not_fit_are_separate_takes_and_a_bad_one_is_named() {
    let folder =
        card(&[("a_20240601_210000", 60.0), ("a_20240601_210100", 60.0), ("b_20240601_210030", 60.0)]);
    folder.wav("card/c_20240601_220000.wav", 2000, 1, &noise(100));
    folder.write("card/a_20240601_210200.wav", "RIFF");
    folder.write("card/CONFIG.TXT", "Gain: medium");
    let found = takes(&folder, "", 1);
    assert_eq!(found.iter().map(|take| take["frames"].clone()).collect::<Vec<_>>(), [120_000, 60_000, 100]);
    let warnings = found[0]["warnings"].to_string();
    for part in [
        "a_20240601_210200.wav is left out",
        "b_20240601_210030.wav is a separate take, because the times overlap",
        "the rate",
    ] {
        assert!(warnings.contains(part), "{warnings}");
    }
    assert_eq!(takes(&folder, "--start-time 2024-06-01T21:05", 1)[2]["start_time"], "2024-06-01T22:05:00");
    folder.assert_refuses(
        "export bands card/a_20240601_210000.wav card/b_20240601_210030.wav --timeline -o -",
        2,
        "overlap",
    );
}
