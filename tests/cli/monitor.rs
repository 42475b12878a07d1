//! `monitor`, presets, completions and the man page.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::rig::{Folder, assert_near, band_total, tone};

#[test]
fn each_line_reads_its_own_interval() {
    let folder = Folder::with(&[tone(1000.0, 0.1, 48_000), tone(100.0, 0.01, 60_000)].concat());
    let lines = folder.run("monitor in.wav --json --interval 500ms", 0).json_lines();
    let seconds: Vec<_> = lines.iter().map(|line| line["seconds"].as_f64().unwrap()).collect();
    assert_eq!(seconds, [0.25, 0.75, 1.25, 1.75, 2.125]);
    for (line, band, level) in [(0, 1, -20.0), (3, 0, -40.0), (4, 0, -40.0)] {
        assert_near(&lines[line]["levels"][0]["rms_dbfs"], level, 0.001);
        assert_near(&lines[line]["bands"][band]["dbfs"], level, 0.001);
        assert!(lines[line]["bands"][2]["dbfs"].as_f64().is_none_or(|high| high < -120.0));
        assert_eq!(lines[line]["gaps"], Value::Array(Vec::new()));
    }
    let plain = folder.run("monitor in.wav --start 1.5 --duration 100ms", 0).out;
    assert!(plain.starts_with("    1.550 s  low  -40.0") && plain.lines().count() == 1, "{plain}");
}

#[test]
fn intervals_longer_than_a_batch_or_shorter_than_a_hop_read_the_same() {
    let folder = Folder::with(&tone(1000.0, 0.1, 144_000));
    for (flags, count) in [("--interval 1h", 1), ("--interval 5ms --duration 1s", 200), ("--duration 2ms", 1)]
    {
        let lines = folder.run(&format!("monitor in.wav --json {flags}"), 0).json_lines();
        assert_eq!(lines.len(), count);
        lines.iter().for_each(|line| assert_near(&band_total(line), -20.0, 0.01));
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_a_closed_pipe_end_it_cleanly() {
    for is_interrupted in [true, false] {
        let folder = Folder::new();
        let mut command = folder.command("monitor --input demo --json --device cpu");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut out, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        out.read_line(&mut text).unwrap();
        if is_interrupted {
            assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
            out.read_to_string(&mut text).unwrap();
        }
        drop(out);
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
        assert!(text.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["bands"].is_array()));
    }
}

#[test]
fn a_preset_sets_the_analysis_and_other_flags_override_it() {
    let folder = Folder::with(&tone(1000.0, 0.1, 48_000));
    let settings = &folder.analyze("in.wav --preset Measurement")["settings"];
    assert_eq!((&settings["fft"], &settings["window"]), (&32_768.into(), &"flat-top".into()));
    let settings = &folder.analyze("in.wav --fft 512 --preset measurement")["settings"];
    assert_eq!((&settings["fft"], &settings["precision"]), (&512.into(), &"f64".into()));
    folder.assert_refuses("analyze in.wav --preset jazz", 2, "ultrasound");
}

#[test]
fn completions_are_a_script_that_bash_accepts() {
    let folder = Folder::new();
    folder.write("script", folder.run("completions BASH", 0).out);
    let complete = "source ./script; COMP_WORDS=(hertzfall mon); COMP_CWORD=1; _hertzfall hertzfall mon hertzfall; \
                    echo ${COMPREPLY[@]}";
    let offered = Command::new("bash").current_dir(folder.path("")).args(["-c", complete]).output().unwrap();
    assert_eq!(offered.stdout, b"monitor\n");
    for shell in ["zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}"), 0).out.contains("crossovers"));
    }
}

#[test]
fn every_command_has_a_man_page_and_examples() {
    let folder = Folder::new();
    assert!(folder.run("man", 0).out.contains(".TH hertzfall 1"));
    folder.run("man --out-dir .", 0);
    let pages = folder.names();
    assert!(pages.contains(&"hertzfall-monitor.1".to_owned()), "{pages:?}");
    for page in pages {
        let command = page.trim_start_matches("hertzfall").trim_start_matches('-').trim_end_matches(".1");
        assert!(folder.run(&format!("{command} --help"), 0).out.contains("Examples:\n  "), "{page}");
    }
}
