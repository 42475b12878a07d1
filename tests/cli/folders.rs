//! Several sources in one call: subfolders, each source's warnings, and the summary.

use std::fs;

use serde_json::Value;

use crate::rig::{Folder, RATE, tone};

fn collection() -> Folder {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("all/disc/.hidden")).unwrap();
    for (name, amplitude) in [("all/a.wav", 0.5), ("all/disc/b.wav", 0.25), ("all/disc/.hidden/c.wav", 0.1)] {
        folder.wav(name, RATE, 1, &tone(1000.0, amplitude, 24_000));
    }
    folder
}

#[test]
fn subfolders_are_read_on_request_and_otherwise_warned_of() {
    let folder = collection();
    let sources =
        |lines: &[Value]| lines.iter().map(|line| line["source"].to_string()).collect::<Vec<_>>().join(" ");
    let shallow = folder.run("analyze all --json --measure levels", 0);
    assert_eq!(sources(&shallow.json_lines()), r#""all/a.wav""#);
    assert!(shallow.err.contains("all: 1 subfolder was passed over; --recursive"), "{}", shallow.err);
    let deep = folder.run("analyze all -r --json --measure levels", 0);
    assert_eq!(
        (sources(&deep.json_lines()).as_str(), deep.err.as_str()),
        (r#""all/a.wav" "all/disc/b.wav""#, "")
    );
}

#[test]
fn each_source_lists_the_warnings_that_it_gave() {
    let folder = collection();
    folder.write("gap.wav", include_bytes!("../fixtures/recording-v1.wav"));
    let printed = folder.run("analyze gap.wav all/a.wav --json --measure levels", 0);
    let given: Vec<_> = printed.err.lines().map(|line| line.strip_prefix("warning: ").unwrap()).collect();
    let [first, second] = &printed.json_lines()[..] else { panic!("{}", printed.out) };
    assert!(given[0].contains("frames were lost"));
    assert_eq!([&first["warnings"], &second["warnings"]], [&Value::from(given), &Value::Array(Vec::new())]);
}

#[test]
fn several_files_end_with_a_row_for_each() {
    let folder = collection();
    folder.write("all/broken.wav", "no audio");
    let out = folder.run("analyze all --recursive --device cpu", 1).out;
    let rows: Vec<_> =
        out.split_once("Summary").unwrap().1.lines().skip(1).filter(|row| !row.is_empty()).collect();
    let expected = [["all/a.wav", "-6.02"], ["all/broken.wav", "not read"], ["all/disc/b.wav", "-12.04"]];
    assert_eq!(rows.len(), 3, "{out}");
    assert!(
        rows.iter().zip(expected).all(|(row, cells)| cells.iter().all(|cell| row.contains(cell))),
        "{out}"
    );
    assert!(!folder.run("analyze all/a.wav --device cpu", 0).out.contains("Summary"));
}
