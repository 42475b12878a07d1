//! Test signals, written to files and played through a private sound server.

use hound::WavReader;

use crate::rig::{Folder, assert_near, rms_dbfs};

fn samples(folder: &Folder) -> Vec<f32> {
    WavReader::open(folder.path("out.wav")).unwrap().samples().map(Result::unwrap).collect()
}

#[test]
fn every_signal_has_its_level_on_the_chosen_channels_and_silence_on_the_rest() {
    let folder = Folder::new();
    for signal in ["sine", "two-tone", "square", "white", "pink", "sweep", "impulse"] {
        let flags = "-o out.wav --force --rate 8k --duration 4 --level -12.5dBFS --channel 1,3";
        assert_eq!(folder.run(&format!("generate {signal} {flags}"), 0).err, "");
        let samples = samples(&folder);
        assert!(samples.len() == 3 * 32_000 && samples.chunks(3).all(|x| x[0] == x[2] && x[1] == 0.0));
        let first: Vec<f32> = samples.into_iter().step_by(3).collect();
        if signal == "impulse" {
            let sounding: Vec<_> = first.into_iter().filter(|&x| x != 0.0).collect();
            assert_eq!(sounding, [10_f64.powf(-12.5 / 20.0) as f32]);
        } else {
            assert_near(&rms_dbfs(&first).into(), -12.5, if signal == "sweep" { 0.02 } else { 0.001 });
        }
    }
}

#[test]
fn the_default_is_ten_seconds_of_997_hz_at_minus_20_dbfs_with_no_fade() {
    let folder = Folder::new();
    folder.run("generate sine -o out.wav", 0);
    let report = folder.analyze("out.wav --measure levels --device cpu");
    assert_eq!([&report["sample_rate"], &report["channels"], &report["frames"]], [48_000, 1, 480_000]);
    assert_near(&report["levels"][0]["rms_dbfs"], -20.0, 0.001);
    let sine = |n: usize| 0.1 * (std::f64::consts::TAU * (997 * n % 48_000) as f64 / 48_000.0).sin();
    assert!(samples(&folder).iter().enumerate().all(|(n, &x)| (f64::from(x) - sine(n)).abs() < 4e-9));
}

#[test]
fn what_cannot_be_generated_is_refused_and_a_loud_file_is_not_clamped() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("sine", "--output"),
        ("sine -o out.flac", "FILE.wav"),
        ("sine -o out.wav --hz 24k", "24 kHz, the Nyquist frequency"),
        ("sine -o out.wav --hz 1,2", "one frequency"),
        ("sweep -o out.wav --hz 50,50", "must differ"),
        ("pink -o out.wav --hz 50", "no --hz"),
        ("sine -o out.wav --level nan", "-200 to 40"),
        ("sine -o out.wav --channels 2 --channel 3", "no channel 3"),
    ] {
        folder.assert_refuses(&format!("generate {arguments}"), 2, cause);
    }
    assert_eq!(folder.names(), [""; 0]);
    let warning = folder.run("generate sine -o out.wav --hz 12k --level 6 --duration 10ms", 0).err;
    assert!(warning.contains("+6.00 dBFS") && samples(&folder)[1] > 1.99, "{warning}");
    folder.assert_refuses("generate sine -o out.wav", 1, "--force");
}

#[cfg(target_os = "linux")]
mod played {
    use std::process::{Child, Command, Stdio};

    use super::*;
    use crate::rig::Printed;
    use crate::sound_server::{SoundServer, wait_until};

    fn on(server: &SoundServer, folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.command(arguments);
        command.envs(server.env()).stderr(Stdio::piped());
        command
    }

    fn start(server: &SoundServer, folder: &Folder, arguments: &str) -> Child {
        let child = on(server, folder, arguments).spawn().unwrap();
        wait_until("it plays", || !server.pactl(&["list", "short", "sink-inputs"]).is_empty());
        child
    }

    fn interrupt(child: &Child) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
        );
    }

    #[track_caller]
    fn ended(mut child: Child, status: i32) -> String {
        wait_until("it ends", || child.try_wait().unwrap().is_some());
        let output = child.wait_with_output().unwrap();
        let (code, said) = (output.status.code(), Printed::from(output).err);
        assert_eq!(code, Some(status), "{said}");
        said
    }

    #[test]
    fn the_analyzer_reads_the_level_through_a_sound_server_and_ctrl_c_fades_out() {
        let (folder, server) = (Folder::new(), SoundServer::start());
        server.add_sink("other", 8000, 2);
        server.add_sink_with("speaker", 48_000, 4, "format=s24le channel_map=aux0,aux1,aux2,aux3");
        let generator = start(&server, &folder, "generate sine --play SPEAK --level -17.3 --channel 2");
        let recorder = on(&server, &folder, "record --input speaker -o out.wav").spawn().unwrap();
        let analyze =
            "analyze --json --measure levels --device cpu --input speaker --start 0.3 --duration 0.5";
        let levels = &Printed::by(on(&server, &folder, analyze), 0).json()["levels"];
        println!("read {}", levels[1]["rms_dbfs"]);
        assert_near(&levels[1]["rms_dbfs"], -17.3, 0.01);
        assert!([0, 2, 3].iter().all(|&index| levels[index]["rms_dbfs"].is_null()));

        interrupt(&generator);
        ended(generator, 0);
        interrupt(&recorder);
        ended(recorder, 0);
        let mut right: Vec<f32> = samples(&folder).into_iter().skip(1).step_by(4).collect();
        right.truncate(right.iter().rposition(|&x| x != 0.0).unwrap());
        // The last cycle lies in the last thirtieth of the fade.
        assert!(right[right.len() - 48..].iter().all(|x| x.abs() < 0.001));
    }

    #[test]
    fn a_duration_ends_the_sound_and_an_output_that_cannot_play_it_is_named() {
        let (folder, server) = (Folder::new(), SoundServer::start());
        server.add_sink_with("speaker", 8000, 1, "format=s16le");
        let interface = server.add_sink("interface", 8000, 2);
        // A user who has never run a PulseAudio program has no cookie.
        std::fs::remove_file(server.home().join("cookie")).unwrap();
        for (arguments, status, said) in [
            ("pink --play default --duration 0.1", 0, "on speaker"),
            ("pink --play default --level -6", 2, "clip above -9.1 dBFS"),
            ("sine --play tuba", 1, "no output matches \"tuba\"; the outputs are speaker"),
            ("sine --play speaker --channel 2", 1, "\"speaker\": there is no channel 2"),
            ("sine --play speaker --hz 4k", 1, "Nyquist"),
        ] {
            let err = Printed::by(on(&server, &folder, &format!("generate {arguments}")), status).err;
            assert!(err.contains(said), "{arguments}: {err}");
        }
        // The server would rather move the stream to the speaker.
        let generator = start(&server, &folder, "generate sine --play interface");
        server.remove(&interface);
        assert!(ended(generator, 1).contains("can't play on \"interface\""));
    }
}
