//! Recording into a folder, from a private sound server or the demo.

use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::record::{ended, signal};
use crate::rig::{Folder, Printed, RATE, assert_near};
use crate::sound_server::{SoundServer, wait_until};

fn start(folder: &Folder, server: &SoundServer, flags: &str) -> Child {
    let mut command = folder.command(&format!("record --out-dir night {flags}"));
    let child = command.envs(server.env()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("there is a file", || !files(folder).is_empty());
    child
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("night")).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| format!("night/{}", entry.unwrap().file_name().display())).collect();
    names.sort();
    names
}

/// The samples of all the files in turn, as ffmpeg reads them.
fn rejoined(folder: &Folder) -> Vec<f32> {
    let read = |name: String| {
        Command::new("ffmpeg")
            .arg("-i")
            .arg(folder.path(&name))
            .args(["-f", "f32le", "-"])
            .output()
            .unwrap()
            .stdout
    };
    files(folder)
        .into_iter()
        .flat_map(read)
        .collect::<Vec<_>>()
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(f32::from_le_bytes)
        .collect()
}

fn takes(folder: &Folder) -> Vec<Value> {
    folder.run("analyze night --timeline --json --measure levels --device cpu", 0).json_lines()
}

/// Counts from 1 in steps of the least bit of 24.
fn counting(frames: usize) -> Vec<f32> {
    (1..=frames).map(|count| count as f32 / 8_388_608.0).collect()
}

#[test]
fn a_counting_signal_rejoins_bit_for_bit_from_files_that_start_on_the_clock() {
    for flags in ["", "--format flac --bits 24"] {
        let (folder, mut server, played) = (Folder::new(), SoundServer::start(), counting(120_000));
        let sink = server.add_sink("speaker", RATE, 1);
        let child = start(&folder, &server, &format!("--input speaker --split 1s {flags}"));
        server.play(&sink, &played);
        wait_until("it is all recorded", || rejoined(&folder).contains(&played[played.len() - 1]));
        signal(&child, "INT");
        assert!(ended(child, 0).contains("the disk has room for"));
        let all = rejoined(&folder);
        assert!(all.iter().skip_while(|&&sample| sample == 0.0).take(played.len()).eq(&played));
        let [take] = &takes(&folder)[..] else { panic!("there are several takes") };
        assert!(take["frames"] == all.len() && !take["gaps"].to_string().contains("unrecorded"), "{take}");
        let start =
            folder.analyze(&format!("{} --measure levels --device cpu", files(&folder)[2]))["start_time"]
                .take();
        let start: jiff::Timestamp = start.as_str().unwrap().parse().unwrap();
        assert!(!(100..900).contains(&start.subsec_millisecond()), "{start}");
    }
}

#[test]
fn a_kill_costs_at_most_the_last_second_of_wav_and_of_flac() {
    for flags in ["--bits 24", "--format flac --bits 24"] {
        let (folder, server) = (Folder::new(), SoundServer::start());
        server.add_microphone("microphone", RATE, 1);
        let mut child = start(&folder, &server, flags);
        wait_until("two seconds are stored", || rejoined(&folder).len() >= 2 * RATE as usize);
        let killed = jiff::Timestamp::now();
        child.kill().unwrap();
        child.wait().unwrap();
        let take = &takes(&folder)[0];
        assert!(take["frames"].as_u64().unwrap() + u64::from(RATE) > rejoined(&folder).len() as u64);
        let start: jiff::Timestamp = take["start_time"].as_str().unwrap().parse().unwrap();
        assert!(
            take["frames"].as_f64().unwrap() / f64::from(RATE)
                > killed.duration_since(start).as_secs_f64() - 1.0,
            "{take}"
        );
    }
}

#[test]
fn it_carries_on_through_a_change_of_rate_and_a_restart_of_the_server() {
    let (folder, mut server) = (Folder::new(), SoundServer::start());
    let card = server.add_sink("speaker", RATE, 1);
    let child = start(&folder, &server, "--input speaker");
    server.remove(&card);
    server.add_sink("speaker", 44_100, 1);
    wait_until("a new file starts", || files(&folder).len() >= 2);
    server.restart();
    let sink = server.add_sink("speaker", 44_100, 1);
    server.play(&sink, &[0.5; 30 * 44_100]);
    wait_until("the sound is recorded", || rejoined(&folder).ends_with(&[0.5; 4410]));
    signal(&child, "TERM");
    assert!(ended(child, 0).contains("44.1 kHz"));
    let takes = takes(&folder);
    let later = takes.iter().find(|take| take["sample_rate"] == 44_100).unwrap();
    assert!(takes.len() == 2 && later["gaps"].to_string().contains("disconnected"), "{takes:?}");
}

#[test]
fn a_recording_is_named_after_its_input_and_brings_its_calibration_back() {
    let folder = Folder::new();
    folder.write("mic.txt", "10 6\n24000 6");
    folder.run(
        "record --input demo --duration 1 --format flac --bits 16 --spl-offset 120 --calibration mic.txt",
        0,
    );
    let name =
        folder.names().into_iter().find(|name| name.starts_with("Demo") && name.ends_with(".flac")).unwrap();
    let [carried, plain] = ["", "--uncalibrated"]
        .map(|flag| folder.analyze(&format!("{name} --measure bands --device cpu {flag}")));
    assert_near(&carried["bands"][1]["db_spl"], plain["bands"][1]["dbfs"].as_f64().unwrap() + 114.0, 0.01);
}

#[test]
fn bits_are_lost_and_files_are_deleted_only_on_request() {
    let folder = Folder::new();
    folder.assert_refuses("record --input demo --out-dir night --format flac", 2, "16 or 24");
    folder.assert_refuses("record --input demo --out-dir night --keep 50", 2, "needs a unit");
    folder.assert_refuses("record --input demo -o a.wav --keep 1GB", 2, "--keep");
    folder.run("record --input demo --out-dir night --split 1 --duration 2.6", 0);
    let first = files(&folder);
    fs::copy(folder.path(&first[0]), folder.path("night/20200101_000000.wav")).unwrap();
    Printed::by(folder.command("record --input demo --out-dir night --duration 0.2 --keep 1kB"), 0);
    let left = files(&folder);
    assert!(
        first.len() >= 3
            && left.len() == 2
            && left[0] == "night/20200101_000000.wav"
            && !first.contains(&left[1]),
        "{left:?}"
    );
}
