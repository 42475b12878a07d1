//! `events` and `find`, on a file and on the same audio cut into a folder.

use std::fs;

use serde_json::Value;

use crate::rig::{Folder, assert_near, noise, tone};

/// Twelve seconds with a beep of 0.2 s at 1.9, 5.9 and 9.9 s: at 3 kHz, 800 Hz and 3 kHz. `night` has it in files of 6 s.
fn night() -> Folder {
    let mut samples: Vec<_> = noise(576_000).iter().map(|sample| 0.002 * sample).collect();
    for (start, hz, amplitude) in [(91_200, 3000.0, 0.1), (283_200, 800.0, 0.1), (475_200, 3000.0, 0.01)] {
        let fade = |index: usize| (index.min(9600 - index) as f32 / 240.0).min(1.0);
        tone(hz, amplitude, 9600)
            .iter()
            .enumerate()
            .for_each(|(index, wave)| samples[start + index] += wave * fade(index));
    }
    let folder = Folder::with(&samples);
    fs::create_dir(folder.path("night")).unwrap();
    for (name, part) in
        ["night/20260601_235954.wav", "night/20260602_000000.wav"].into_iter().zip(samples.chunks(288_000))
    {
        folder.wav(name, 48_000, 1, part);
    }
    folder
}

fn column(rows: &[Value], name: &str) -> Vec<Value> {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn events_are_measured_narrowed_and_the_same_across_files() {
    let folder = night();
    let (whole, cut) = (
        folder.run("events in.wav --json", 0).json_lines(),
        folder.run("events night --json", 0).json_lines(),
    );
    assert_eq!(whole.len(), 3);
    for (row, (start, hz, level)) in
        whole.iter().zip([(1.9, 3000.0, -20.0), (5.9, 800.0, -20.0), (9.9, 3000.0, -40.0)])
    {
        assert_near(&row["start_s"], start, 0.03);
        assert_near(&row["end_s"], start + 0.2, 0.03);
        assert_near(&row["peak_hz"], hz, 5.0);
        assert_near(&row["dbfs"], level, 1.2);
    }
    assert_eq!(column(&whole, "dbfs"), column(&cut, "dbfs"));
    assert_near(&cut[2]["start_s"], 3.9, 0.03);
    assert!(cut[2]["time"].as_str().unwrap().starts_with("2026-06-02T00:00:03."), "{}", cut[2]);
    let threshold = format!("--threshold {}", whole[2]["snr_db"].as_f64().unwrap() + 5.0);
    for (flags, count) in
        [("--freq 2k,4k", 2), ("--length 1s,5s", 0), ("--kind clipping,dropout", 0), (&threshold, 2)]
    {
        assert_eq!(
            folder.run(&format!("events in.wav --json {flags}"), 0).json_lines().len(),
            count,
            "{flags}"
        );
    }
}

#[test]
fn a_timelines_table_comes_back_from_every_format_and_as_clips() {
    let folder = night();
    let rows = folder.run("events night --json --clips clips", 0).json_lines();
    assert_eq!(fs::read_dir(folder.path("clips")).unwrap().count(), 3);
    for format in ["csv", "raven", "audacity"] {
        folder.run(&format!("events night -o table.txt --force --format {format}"), 0);
        let again = folder.run("events night --from table.txt --json", 0).json_lines();
        for name in ["file", "start_s", "end_s", "low_hz"] {
            assert_eq!(column(&again, name), column(&rows, name), "{format}");
        }
    }
    let printed = folder.run("events night/20260601_235954.wav --from table.txt --json", 0);
    assert!(printed.err.contains("1 of the table's 3 rows"), "{}", printed.err);
    folder.assert_refuses("events night --from table.txt -o table.txt --force", 2, "table.txt");
    folder.assert_refuses("events night --clips night --force", 2, "could replace the sources");
}

#[test]
fn find_ranks_the_like_first() {
    let folder = night();
    let find = |flags: &str| {
        folder.run(&format!("find in.wav --like in.wav --box 1.9,2.1,500,4k --json {flags}"), 0).json_lines()
    };
    let (likely, top) = (find(""), find("--top 5"));
    assert_eq!((likely.len(), top.len()), (2, 5));
    assert_eq!(likely, top[..2]);
    assert_near(&likely[0]["start_s"], 1.9, 0.02);
    assert_near(&likely[1]["start_s"], 9.9, 0.02);
    folder.run("find in.wav --like in.wav --box 1.9,2.1,500,4k --top 1 --clips clips", 0);
    let clip = fs::read_dir(folder.path("clips")).unwrap().next().unwrap().unwrap().path();
    let again = folder.run(&format!("find in.wav --json --like {}", clip.display()), 0).json_lines();
    assert_near(&again[1]["start_s"], 9.9, 0.03);
    folder.assert_refuses("find in.wav --like in.wav --box 20,21", 1, "beyond its end");
}
