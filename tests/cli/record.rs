//! Recording from a private sound server or the demo, and what each way of ending leaves.

use std::fs;
use std::process::{Child, Command, Stdio};

use hound::WavReader;

use crate::rig::{Folder, Printed, RATE, assert_near, noise};
use crate::sound_server::{SoundServer, wait_until};

/// The bytes before a recording's first sample.
fn header_bytes(folder: &Folder) -> usize {
    folder.read("out.wav").windows(4).position(|id| id == b"data").unwrap() + 8
}

/// Starts to record to `out.wav`, and waits until the file has some audio.
fn start(folder: &Folder, server: &SoundServer, flags: &str) -> Child {
    // Tests that run under `nohup` would pass on their deafness to hang-ups.
    let mut command = Command::new("env");
    command.args(["--default-signal=HUP", env!("CARGO_BIN_EXE_hertzfall"), "record", "-o", "out.wav"]);
    command.args(flags.split_whitespace()).current_dir(folder.path(""));
    let child = command.envs(server.env()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_frames(folder, 1);
    child
}

pub(crate) fn frames(folder: &Folder) -> u32 {
    WavReader::open(folder.path("out.wav")).map_or(0, |wav| wav.duration())
}

pub(crate) fn wait_for_frames(folder: &Folder, count: u32) {
    wait_until("the recording grows", || frames(folder) >= count);
}

pub(crate) fn samples(folder: &Folder) -> Vec<f32> {
    WavReader::open(folder.path("out.wav")).unwrap().samples().map_while(Result::ok).collect()
}

pub(crate) fn signal(child: &Child, signal: &str) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// What the program said, once it has ended with `status`.
#[track_caller]
pub(crate) fn ended(mut child: Child, status: i32) -> String {
    wait_until("the recording ends", || child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    let (code, said) = (output.status.code(), Printed::from(output).err);
    assert_eq!(code, Some(status), "{said}");
    said
}

/// Checks that the program reads all of `out.wav` with no warning but of the gaps that it marks.
#[track_caller]
fn assert_opens(folder: &Folder) {
    let printed = folder.run("analyze out.wav --json --measure levels --device cpu", 0);
    assert_eq!(printed.json()["frames"].as_u64(), Some(frames(folder).into()));
    assert_eq!(
        printed.err.lines().count(),
        printed.json()["gaps"].as_array().unwrap().len(),
        "{}",
        printed.err
    );
}

#[test]
fn what_was_played_is_in_the_file_bit_for_bit_after_ctrl_c() {
    let (folder, mut server) = (Folder::new(), SoundServer::start());
    let sink = server.add_sink("speaker", RATE, 2);
    let child = start(&folder, &server, "--input speaker");
    let played = noise(2 * 24_000);
    server.play(&sink, &played);
    let heard = || samples(&folder).into_iter().skip_while(|&x| x == 0.0).take(played.len());
    wait_until("it is all recorded", || heard().count() == played.len());
    signal(&child, "INT");
    ended(child, 0);
    assert!(heard().eq(played.iter().copied()));
    assert_eq!(folder.names(), ["out.wav"]);
}

#[test]
fn the_default_input_is_recorded_for_exactly_the_duration_in_the_format_asked_for() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    server.add_microphone("microphone", RATE, 2);
    ended(start(&folder, &server, "--duration 250ms --rate 16k --channels 1"), 0);
    let spec = WavReader::open(folder.path("out.wav")).unwrap().spec();
    assert_eq!((spec.sample_rate, spec.channels, frames(&folder)), (16_000, 1, 4000));
}

#[test]
fn a_killed_recording_opens_with_all_but_its_last_second() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    server.add_microphone("microphone", RATE, 1);
    let mut child = start(&folder, &server, "--duration 1min");
    let stored =
        || (fs::metadata(folder.path("out.wav")).unwrap().len() as usize - header_bytes(&folder)) / 4;
    wait_until("two seconds are stored", || stored() >= 2 * RATE as usize);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!((frames(&folder) + RATE) as usize >= stored());
    assert_opens(&folder);
}

#[test]
fn a_gap_is_known_after_a_hang_up_and_after_a_kill() {
    for (ending, status) in [("HUP", Some(0)), ("KILL", None)] {
        let (folder, mut server) = (Folder::new(), SoundServer::start());
        let sink = server.add_sink("speaker", RATE, 1);
        server.play(&sink, &vec![0.5; 60 * 48_000]);
        wait_until("it plays", || server.pactl(&["list", "short", "sinks"]).contains("RUNNING"));
        let mut child = start(&folder, &server, "--input speaker");
        server.pactl(&["suspend-sink", "speaker", "1"]);
        wait_for_frames(&folder, frames(&folder) + RATE);
        server.pactl(&["suspend-sink", "speaker", "0"]);
        wait_until("the sound is back", || samples(&folder).ends_with(&[0.5; 48_000]));
        signal(&child, ending);
        assert_eq!(child.wait().unwrap().code(), status);

        let report = folder.run("analyze out.wav --json --measure levels --device cpu", 0).json();
        assert_eq!(report["gaps"][0]["cause"], "stalled", "{ending}");
        // A steady 0.5 has the power of a sine of amplitude 0.707. With the gap as silence it would be 1 dB lower.
        assert_near(&report["levels"][0]["rms_dbfs"], -3.01, 0.3);
    }
}

#[test]
fn under_nohup_a_hang_up_ends_nothing() {
    let folder = Folder::new();
    let mut command = Command::new("nohup");
    command.args([env!("CARGO_BIN_EXE_hertzfall"), "record", "--input", "demo", "-o", "out.wav"]);
    let child =
        command.current_dir(folder.path("")).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_frames(&folder, 1);
    signal(&child, "HUP");
    wait_for_frames(&folder, frames(&folder) + RATE);
    signal(&child, "TERM");
    ended(child, 0);
}

#[test]
fn of_two_recordings_to_one_name_only_one_goes_ahead() {
    for flags in ["", " --force"] {
        let (folder, server) = (Folder::new(), SoundServer::start());
        server.add_microphone("microphone", RATE, 1);
        let start = || {
            let mut command = folder.command(&format!("record -o out.wav{flags}"));
            command.envs(server.env()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let mut both = [start(), start()];
        wait_until("one gives up", || both.iter_mut().any(|child| child.try_wait().unwrap().is_some()));
        both.sort_by_key(|child| fs::exists(format!("/proc/{}", child.id())).unwrap());
        let [loser, winner] = both;
        assert!(ended(loser, 1).contains("out.wav"));
        wait_for_frames(&folder, 4800);
        signal(&winner, "INT");
        ended(winner, 0);
        assert_opens(&folder);
    }
}

#[test]
fn a_full_disk_leaves_every_whole_frame_that_fitted() {
    let folder = Folder::new();
    let mut command = Command::new("sh");
    // The limit is 100 blocks of 512 bytes. With its signal ignored, a write past it fails.
    command.args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$0\" record --input demo -o out.wav"]);
    command.arg(env!("CARGO_BIN_EXE_hertzfall")).current_dir(folder.path(""));
    assert!(Printed::by(command, 1).err.contains("can't write out.wav"));
    let frame_bytes = 4 * usize::from(WavReader::open(folder.path("out.wav")).unwrap().spec().channels);
    let fitted = (51_200 - header_bytes(&folder)) / frame_bytes;
    assert_eq!(frames(&folder) as usize, fitted);
    assert_eq!(folder.read("out.wav").len(), header_bytes(&folder) + fitted * frame_bytes);
    assert_opens(&folder);
}

#[test]
fn an_input_that_goes_away_leaves_a_gap_of_full_length_and_a_warning() {
    let (folder, mut server) = (Folder::new(), SoundServer::start());
    server.add_microphone("microphone", RATE, 1);
    let child = start(&folder, &server, "--duration 5");
    server.kill();
    assert!(ended(child, 0).contains("frames were lost"));
    assert_eq!(frames(&folder), 5 * RATE);
}

#[test]
fn a_change_of_rate_ends_the_recording_with_what_there_was() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    let card = server.add_sink("speaker", RATE, 1);
    let child = start(&folder, &server, "--input speaker");
    let before = frames(&folder);
    server.remove(&card);
    server.add_sink("speaker", 44_100, 1);
    assert!(ended(child, 1).contains("sample rate or channel layout changed"));
    assert!(frames(&folder) >= before);
    assert_opens(&folder);
}

#[test]
fn an_existing_file_is_replaced_only_with_force_and_an_input_that_opens() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    folder.write("out.wav", "precious");
    folder.assert_refuses("record --input demo -o out.wav", 1, "--force");
    folder.assert_refuses("record --input demo -o out.mp3", 2, "FILE.wav");
    folder.assert_refuses("record --input demo -o nowhere/out.wav", 1, "can't write nowhere/out.wav");
    let mut command = folder.command("record --input tuba -o out.wav --force");
    command.envs(server.env());
    assert!(Printed::by(command, 1).err.contains("tuba"));
    assert_eq!(folder.read("out.wav"), b"precious");
    folder.run("record --input demo -o out.wav --force --duration 10ms", 0);
    assert_eq!(frames(&folder), 480);
}

#[test]
fn an_rf64_file_from_another_program_reads_like_its_wav() {
    let folder = Folder::with(&noise(5001));
    folder.encode("-c:a pcm_f32le -rf64 always out.wav");
    assert!(folder.read("out.wav").starts_with(b"RF64"));
    let [wav, rf64] =
        ["in", "out"].map(|name| folder.run(&format!("analyze {name}.wav --json --device cpu"), 0));
    assert_eq!((&rf64.json()["levels"], rf64.err.as_str()), (&wav.json()["levels"], ""));
    assert_eq!(rf64.json()["frames"], 5001);
}
