//! Live input, from a private sound server or the demo.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::record::signal;
use crate::rig::{Folder, Printed, RATE, assert_near, decibels, tone};
use crate::sound_server::{SoundServer, wait_until};

fn on(server: &SoundServer, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hertzfall"));
    command.envs(server.env()).args(arguments.split(' '));
    command
}

#[test]
fn devices_lists_inputs_outputs_and_both_backends() {
    let server = SoundServer::start();
    server.add_sink("speaker", 44_100, 2);
    let devices = Printed::by(on(&server, "devices --json"), 0).json();
    let monitor = &devices["inputs"][0];
    assert_eq!(
        (&monitor["id"], &monitor["sample_rate"]),
        (&json!("pulseaudio:speaker.monitor"), &json!(44_100))
    );
    assert_eq!(devices["outputs"][0]["id"], "pulseaudio:speaker");
    assert_eq!(devices["compute"][0]["id"], "cpu");
    let table = Printed::by(on(&server, "devices"), 0).out;
    assert!(
        table.contains("speaker.monitor") && table.contains(devices["compute"][1]["id"].as_str().unwrap())
    );
}

#[test]
fn a_played_tone_is_measured_for_exactly_the_duration() {
    let mut server = SoundServer::start();
    let sink = server.add_sink("speaker", RATE, 1);
    server.play(&sink, &tone(1000.0, 0.5, 60 * 48_000));
    wait_until("the tone plays", || server.pactl(&["list", "short", "sinks"]).contains("RUNNING"));
    let report = Printed::by(on(&server, "analyze --json --input SPEAK --start 0.5 --duration 1"), 0).json();
    assert_eq!((&report["frames"], &report["gaps"]), (&json!(48_000), &json!([])));
    assert_near(&report["bands"][1]["dbfs"], decibels(0.25), 0.01);
    assert!(Printed::by(on(&server, "analyze --input tuba --duration 1"), 1).err.contains("tuba"));
}

#[test]
fn an_input_that_never_comes_back_still_ends_at_the_duration() {
    let mut server = SoundServer::start();
    server.add_sink("speaker", RATE, 1);
    let mut command = on(&server, "export bands --input system --duration 5 --hop 4800 --device cpu -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().skip(1).map(Result::unwrap);
    assert_eq!(rows.next().unwrap(), "0.0,-300.0,-300.0,-300.0");
    server.kill();
    wait_until("the export ends", || child.try_wait().unwrap().is_some());
    assert_eq!(rows.last().unwrap(), "5.0,,,");
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && Printed::from(output).err.contains("frames were lost"));
}

/// Runs a live command until it has had a second of audio, interrupts it, and gives what it printed.
fn interrupted(folder: &Folder, arguments: &str) -> Printed {
    let mut server = SoundServer::start();
    let sink = server.add_sink("speaker", RATE, 1);
    server.play(&sink, &tone(1000.0, 0.5, 60 * 48_000));
    let mut command =
        folder.command(&format!("{arguments} --input speaker --start 0.2 --duration 1h --device cpu"));
    let child = command.envs(server.env()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it listens", || !server.recorded_sources().is_empty());
    Printed::by(on(&server, "analyze --input speaker --duration 1.5 --device cpu"), 0);
    assert!(!folder.path("out.csv").exists());
    signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let printed = Printed::from(output);
    assert_eq!(printed.err, "error: interrupted\n");
    printed
}

#[test]
fn ctrl_c_gives_a_live_analysis_so_far() {
    let report = interrupted(&Folder::new(), "analyze --json").json();
    assert!((48_000..48_000 * 60).contains(&report["frames"].as_u64().unwrap()));
    assert_near(&report["bands"][1]["dbfs"], decibels(0.25), 0.01);
}

#[test]
fn ctrl_c_gives_a_live_export_so_far() {
    let folder = Folder::new();
    interrupted(&folder, "export bands --hop 4800 -o out.csv");
    assert_eq!(folder.names(), ["out.csv"]);
    let table = String::from_utf8(folder.read("out.csv")).unwrap();
    let mid: f64 = table.lines().nth(8).unwrap().split(',').nth(2).unwrap().parse().unwrap();
    assert!((mid - decibels(0.25)).abs() < 0.01, "{table}");
}

#[test]
fn ctrl_c_leaves_no_part_of_an_export_from_a_pipe() {
    let folder = Folder::new();
    let mut command = folder.command("export bands - --device cpu -o out.csv");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _open = child.stdin.take();
    wait_until("the export starts", || !folder.names().is_empty());
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(folder.names(), [""; 0]);
}
