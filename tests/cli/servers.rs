//! What must be true of live audio on PulseAudio and on PipeWire alike.

use std::f64::consts::TAU;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::rig::{Folder, Printed, RATE, assert_near, decibels, tone};
use crate::sound_server::{Kind, Process, SoundServer, wait_until};

/// Runs a test once on each server.
macro_rules! on_both_servers {
    ($($test:ident),+) => {
        mod on_pulseaudio {
            $(#[test] fn $test() { super::$test(super::SoundServer::start_as(super::Kind::PulseAudio)) })+
        }
        mod on_pipewire {
            $(#[test] fn $test() { super::$test(super::SoundServer::start_as(super::Kind::PipeWire)) })+
        }
    };
}

on_both_servers!(
    a_tone_at_40_khz_reads_its_level,
    each_position_of_5_1_has_its_weight,
    each_position_of_7_1_has_its_weight,
    one_of_two_players_is_heard_alone,
    mixers_show_the_programs_name_and_icon,
    no_stream_ever_appears_on_another_source
);

fn hertzfall(server: &SoundServer, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hertzfall"));
    command.envs(server.env()).current_dir(server.home()).args(arguments.split(' '));
    command
}

fn report(server: &SoundServer, arguments: &str) -> Value {
    Printed::by(hertzfall(server, &format!("analyze --json --device cpu {arguments}")), 0).json()
}

/// Measures until no audio was lost. On a busy machine, PipeWire drops cycles for every program, some as zeros.
fn unbroken_report(server: &SoundServer, arguments: &str, is_steady: impl Fn(&Value) -> bool) -> Value {
    let mut found = Value::Null;
    wait_until("the audio is unbroken", || {
        found = report(server, arguments);
        server.kind() == Kind::PulseAudio || found["gaps"] == json!([]) && is_steady(&found)
    });
    found
}

fn sine(hz: f64, amplitude: f64, rate: u32, frame: u32) -> f32 {
    (amplitude * (TAU * hz * f64::from(frame) / f64::from(rate)).sin()) as f32
}

fn a_tone_at_40_khz_reads_its_level(mut server: SoundServer) {
    let sink = server.add_sink("bats", 192_000, 1);
    server.play(&sink, &(0..192_000 * 40).map(|n| sine(40_000.0, 0.25, 192_000, n)).collect::<Vec<_>>());
    // Changing the graph's rate takes PipeWire a moment, which is left out.
    let arguments = "--input bats --start 0.5 --duration 0.5 --measure peaks";
    let is_steady = |report: &Value| report["peaks"][1]["dbfs"].as_f64().is_none_or(|second| second < -80.0);
    let report = unbroken_report(&server, arguments, is_steady);
    assert_eq!(report["sample_rate"], 192_000);
    assert_near(&report["peaks"][0]["hz"], 40_000.0, 1.0);
    assert_near(&report["peaks"][0]["dbfs"], 20.0 * 0.25_f64.log10(), 0.1);
}

fn each_position_of_5_1_has_its_weight(server: SoundServer) {
    let map = "front-left,front-right,rear-left,rear-right,front-center,lfe";
    assert_weights(server, map, &[1.0, 1.0, 1.41, 1.41, 1.0, 0.0]);
}

fn each_position_of_7_1_has_its_weight(server: SoundServer) {
    let map = "front-left,front-right,rear-left,rear-right,front-center,lfe,side-left,side-right";
    assert_weights(server, map, &[1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 1.41, 1.41]);
}

/// Plays a tone on each channel in turn. The weights are those of ITU-R BS.1770-4, tables 3 and 4.
fn assert_weights(mut server: SoundServer, map: &str, weights: &[f64]) {
    let channels = weights.len();
    let sink = server.add_sink_with("room", RATE, channels, &format!("format=float32le channel_map={map}"));
    let record = "record --input room --duration 0.6 -o room.wav --force";
    for (channel, &weight) in weights.iter().enumerate() {
        let frame = |n| {
            (0..channels).map(move |other| if other == channel { sine(1000.0, 0.1, RATE, n) } else { 0.0 })
        };
        server.stop_players();
        server.play(&sink, &(0..RATE).flat_map(frame).collect::<Vec<_>>().repeat(10));
        for source in ["--input room --duration 0.6", "room.wav"] {
            // A full-scale 1 kHz sine in one front channel reads −3.01 LUFS. The level tells how much of it came.
            let mut found = None;
            wait_until("the tone is unbroken", || {
                if source == "room.wav" {
                    Printed::by(hertzfall(&server, record), 0);
                }
                let report = report(&server, &format!("{source} --measure levels,loudness --channel 1"));
                let levels =
                    report["levels"].as_array().unwrap().iter().map(|level| level["rms_dbfs"].as_f64());
                let is_alone =
                    |(other, level): (usize, Option<f64>)| match level.filter(|&level| level > -90.0) {
                        Some(level) => other == channel && (level + 20.0).abs() < 0.01,
                        None => other != channel,
                    };
                found = Some(report["loudness"]["integrated_lufs"].as_f64());
                report["gaps"] == json!([]) && levels.enumerate().all(is_alone)
            });
            let found = found.unwrap().map_or(0.0, |lufs| 10_f64.powf((lufs + 23.01) / 10.0));
            assert!((found - weight).abs() < 0.02, "channel {channel} of {source} weighs {found}");
        }
    }
}

fn one_of_two_players_is_heard_alone(mut server: SoundServer) {
    let sink = server.add_sink("speaker", RATE, 1);
    server.play_as("Radio", &sink, &tone(100.0, 0.5, 60 * 48_000));
    server.play_as("Birds", &sink, &tone(8000.0, 0.25, 60 * 48_000));
    wait_until("both are listed", || {
        let devices = Printed::by(hertzfall(&server, "devices --json"), 0).json();
        let mut ids: Vec<_> =
            devices["applications"].as_array().unwrap().iter().map(|app| app["id"].clone()).collect();
        ids.sort_by_key(Value::to_string);
        ids == ["app:Birds", "app:Radio"]
    });
    // One cycle of zeros would take 0.09 dB from the birds.
    let is_steady = |report: &Value| {
        report["bands"][2]["dbfs"].as_f64().is_some_and(|high| high > decibels(0.0625) - 0.05)
    };
    let bands = |input: &str| {
        let arguments = format!("--input {input} --start 0.5 --duration 1 --measure bands");
        unbroken_report(&server, &arguments, is_steady)["bands"].clone()
    };
    let alone = bands("app:birds");
    assert_near(&alone[2]["dbfs"], decibels(0.0625), 0.05);
    assert!(alone[0]["dbfs"].as_f64().is_none_or(|low| low < -70.0), "{alone}");
    // The output still gets both.
    let both = bands("speaker");
    assert_near(&both[0]["dbfs"], decibels(0.25), 0.05);
    assert_near(&both[2]["dbfs"], decibels(0.0625), 0.05);
    let refusal = Printed::by(hertzfall(&server, "analyze --input app:tuba --duration 1"), 1).err;
    assert!(refusal.contains("tuba") && refusal.contains("app:Radio"), "{refusal}");
}

fn mixers_show_the_programs_name_and_icon(server: SoundServer) {
    server.add_sink("speaker", RATE, 2);
    let calls = [
        ("source-outputs", "record --input speaker -o out.wav"),
        ("sink-inputs", "generate sine --play default"),
    ];
    for (streams, call) in calls {
        let _program = Process(hertzfall(&server, call).stderr(Stdio::null()).spawn().unwrap());
        wait_until("the stream is listed", || {
            let listing = server.pactl(&["list", streams]);
            listing.contains("application.name = \"Hertzfall\"")
                && listing.contains("icon_name = \"hertzfall\"")
        });
        if server.kind() == Kind::PipeWire {
            let listing = server.pactl(&["list", streams]);
            let (_, latency) = listing.split_once("node.latency = \"").unwrap();
            assert!(latency.split('/').next().unwrap().parse::<u32>().unwrap() >= 1024, "{listing}");
            assert!(!listing.contains("force-rate"), "{listing}");
        }
    }
}

fn no_stream_ever_appears_on_another_source(mut server: SoundServer) {
    let private = server.add_sink("private", RATE, 1);
    server.pactl(&["set-default-source", "private.monitor"]);
    server.play(&private, &vec![-0.75; 60 * 48_000]);
    let mut wire = server.add_sink("wire", RATE, 1);
    let mut subscribe = Command::new("pactl");
    let mut events = Process(
        subscribe
            .arg("subscribe")
            .envs(server.env())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    wait_until("the events are heard", || {
        server.pactl(&["list", "short", "clients"]).matches("pactl").count() == 2
    });

    let folder = Folder::new();
    let mut record = folder.command("record --input wire -o out.wav");
    let recorder = Process(record.envs(server.env()).stderr(Stdio::null()).spawn().unwrap());
    for _ in 0..2 {
        wait_until("a stream is on the wire", || server.recorded_sources() == ["wire.monitor"]);
        server.remove(&wire);
        wait_until("the stream ends", || server.recorded_sources().is_empty());
        crate::record::wait_for_frames(&folder, crate::record::frames(&folder) + RATE);
        wire = server.add_sink("wire", RATE, 1);
    }
    wait_until("a stream is on the wire", || server.recorded_sources() == ["wire.monitor"]);
    drop(recorder);
    assert!(crate::record::samples(&folder).iter().all(|&sample| sample == 0.0));

    // The three streams that were seen on the wire are all that were ever made.
    let lines = BufReader::new(events.0.stdout.take().unwrap()).lines();
    server.kill();
    assert_eq!(lines.map_while(Result::ok).filter(|line| line.contains("'new' on source-output")).count(), 3);
}

#[test]
fn a_rate_above_the_graphs_takes_the_graph_along_as_far_as_the_source_goes() {
    let mut server = SoundServer::start_as(Kind::PipeWire);
    let sink = server.add_sink("speaker", RATE, 1);
    server.add_microphone("microphone", RATE, 1);
    let printed =
        Printed::by(hertzfall(&server, "analyze --json --input microphone --rate 192k --duration 0.2"), 0);
    assert_eq!(printed.json()["sample_rate"], 48_000);
    assert!(printed.err.contains("can't be captured at 192 kHz: it runs at 48 kHz"), "{}", printed.err);

    server.play(
        &sink.at_rate(96_000),
        &(0..96_000 * 40).map(|n| sine(30_000.0, 0.25, 96_000, n)).collect::<Vec<_>>(),
    );
    let is_steady = |report: &Value| report["peaks"][1]["dbfs"].as_f64().is_none_or(|second| second < -80.0);
    let report = unbroken_report(
        &server,
        "--input speaker --rate 96k --start 0.5 --duration 0.5 --measure peaks",
        is_steady,
    );
    assert_near(&report["peaks"][0]["hz"], 30_000.0, 1.0);
    assert_near(&report["peaks"][0]["dbfs"], 20.0 * 0.25_f64.log10(), 0.1);
}

#[test]
fn a_graph_that_the_user_has_locked_gives_its_true_rate() {
    let server = SoundServer::start_as(Kind::PipeWire);
    server.add_sink("bats", 192_000, 1);
    let mut lock = Command::new("pw-metadata");
    lock.envs(server.env()).args(["-n", "settings", "0", "clock.force-rate", "44100"]);
    assert!(lock.output().unwrap().status.success());
    let printed =
        Printed::by(hertzfall(&server, "analyze --json --input bats --duration 0.2 --device cpu"), 0);
    assert_eq!(printed.json()["sample_rate"], 44_100);
    assert!(printed.err.contains("clock.force-rate"), "{}", printed.err);
}
