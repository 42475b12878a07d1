//! Recordings on a machine that sleeps or loses power.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};

use crate::record::{ended, frames, signal, wait_for_frames};
use crate::rig::{Folder, Printed};
use crate::sound_server::{Process, SoundServer, compile, wait_until};

/// The program with `system_shim.c` in it.
fn shimmed(folder: &Folder, server: &SoundServer, arguments: &str) -> Command {
    let mut command = folder.command(arguments);
    command.envs(server.env()).env("LD_PRELOAD", compile("system_shim", server.home()));
    command.env("SHIM_SLEEP", folder.path("slept")).env("SHIM_SYNCS", folder.path("syncs"));
    command
}

fn synced(folder: &Folder) -> Vec<String> {
    let log = std::fs::read_to_string(folder.path("syncs")).unwrap_or_default();
    log.lines().map(|path| path.rsplit('/').next().unwrap().to_owned()).collect()
}

#[test]
fn an_hours_sleep_is_a_gap_of_an_hour() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    server.add_sink("speaker", 1000, 1);
    let child = shimmed(&folder, &server, "record --input speaker -o out.wav").stderr(Stdio::piped()).spawn();
    wait_for_frames(&folder, 1000);
    folder.write("slept", "");
    wait_for_frames(&folder, 3_602_000);
    let child = child.unwrap();
    signal(&child, "INT");
    assert!(ended(child, 0).contains("(asleep)"));

    let report = folder.run("analyze out.wav --json --measure levels --device cpu", 0).json();
    let [gap] = &report["gaps"].as_array().unwrap()[..] else { panic!("{}", report["gaps"]) };
    assert_eq!(gap["cause"], "asleep");
    assert!((gap["lost_frames"].as_i64().unwrap() - 3_600_000).abs() < 50, "{gap}");
    assert!(frames(&folder) < 3_630_000);
}

#[test]
fn a_growing_recording_is_synced_again_and_again() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    let _recorder = Process(
        shimmed(&folder, &server, "record --input demo -o out.wav").stderr(Stdio::null()).spawn().unwrap(),
    );
    wait_until("it is synced twice", || {
        synced(&folder).iter().filter(|name| *name == "out.wav").count() >= 2
    });
}

#[test]
fn a_finished_file_is_synced_before_it_gets_its_name_and_the_name_after() {
    let (folder, server) = (Folder::with(&[0.5; 4800]), SoundServer::start());
    let folder_name = folder.path("").file_name().unwrap().to_string_lossy().into_owned();
    for call in ["export bands in.wav --device cpu -o out.csv", "render in.wav --device cpu -o out.png"] {
        folder.write("syncs", "");
        Printed::by(shimmed(&folder, &server, call), 0);
        let names = synced(&folder);
        assert!(
            matches!(&names[..], [file, name] if file.ends_with(".part") && *name == folder_name),
            "{names:?}"
        );
    }
}

/// Stands in for logind. It passes on each request, with the end of a pipe that closes when the request ends.
struct Login(Sender<(String, UnixStream)>);

#[zbus::interface(name = "org.freedesktop.login1.Manager")]
impl Login {
    fn inhibit(&self, what: &str, who: &str, _why: &str, mode: &str) -> zbus::zvariant::OwnedFd {
        let (ours, theirs) = UnixStream::pair().unwrap();
        self.0.send((format!("{who} {mode} {what}"), ours)).unwrap();
        std::os::fd::OwnedFd::from(theirs).into()
    }
}

#[test]
fn the_machine_is_kept_awake_while_recording() {
    let (folder, server) = (Folder::new(), SoundServer::start());
    let address = format!("unix:path={}", folder.path("bus").display());
    let mut daemon = Command::new("dbus-daemon");
    daemon.args(["--session", "--nofork", "--address", &address]).stderr(Stdio::null());
    let _bus = Process(daemon.spawn().expect("dbus-daemon is installed"));
    wait_until("the bus listens", || UnixStream::connect(folder.path("bus")).is_ok());
    let (sender, requests) = mpsc::channel();
    let builder = zbus::blocking::connection::Builder::address(address.as_str()).unwrap();
    let builder = builder.name("org.freedesktop.login1").unwrap();
    let _login = builder.serve_at("/org/freedesktop/login1", Login(sender)).unwrap().build().unwrap();

    let mut command = folder.command("record --input demo -o out.wav");
    command.envs(server.env()).env("DBUS_SYSTEM_BUS_ADDRESS", &address);
    let _recorder = Process(command.stderr(Stdio::null()).spawn().unwrap());
    let mut held = Vec::new();
    wait_until("both requests come", || {
        held.extend(requests.try_iter());
        held.len() == 2
    });
    wait_for_frames(&folder, frames(&folder) + 24_000);
    for ((request, mut pipe), expected) in
        held.into_iter().zip(["Hertzfall block idle", "Hertzfall block sleep"])
    {
        assert_eq!(request, expected);
        pipe.set_nonblocking(true).unwrap();
        assert!(pipe.read(&mut [0]).is_err(), "{request} has ended");
    }
}
