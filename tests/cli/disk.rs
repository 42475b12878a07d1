//! A full disk, and a cache folder that can't be written or is shared.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::rig::{Folder, Printed, assert_near, band_total, decibels, noise, tone};

#[test]
fn a_full_disk_fails_with_its_cause_and_leaves_the_old_file() {
    let folder = Folder::with(&noise(48_000));
    for (call, name) in [
        ("export spectrogram in.wav --device cpu", "old.npy"),
        ("export bands in.wav --device cpu", "old.csv"),
        ("export spectrum in.wav --device cpu", "old.csv"),
        ("render in.wav --device cpu --size 320x200", "old.png"),
        ("generate sine --duration 100ms", "old.wav"),
    ] {
        folder.write(name, "precious");
        let mut command = Command::new("sh");
        // The limit is one block of 512 bytes. With its signal ignored, a write past it fails.
        command.args(["-c", &format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {call} --force -o {name}")]);
        command.arg(env!("CARGO_BIN_EXE_hertzfall")).current_dir(folder.path(""));
        let said = Printed::by(command, 1).err;
        assert!(said.contains(name) && said.contains("File too large"), "{call}: {said}");
        assert_eq!(folder.read(name), b"precious");
    }
    assert_eq!(folder.names(), ["in.wav", "old.csv", "old.npy", "old.png", "old.wav"]);
}

#[test]
fn results_that_find_the_disk_full_are_an_error() {
    let folder = Folder::with(&noise(4800));
    for call in
        ["analyze in.wav", "analyze in.wav --json", "export bands in.wav -o -", "monitor in.wav --json"]
    {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let output = folder.command(&format!("{call} --device cpu")).stdout(full).output().unwrap();
        let (status, said) = (output.status.code(), Printed::from(output).err);
        assert!(status == Some(1) && said.contains("No space left"), "{call}: {status:?}: {said}");
    }
}

#[test]
fn programs_are_built_with_a_cache_folder_that_is_shared_or_cannot_be_written() {
    let folder = Folder::with(&tone(1000.0, 0.5, 4800));
    let start = |cache| {
        let mut command = folder.command("analyze in.wav --json --measure bands --device opencl");
        command.env("HERTZFALL_CACHE_DIR", folder.path(cache));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let check = |child: std::process::Child| {
        let printed = Printed::from(child.wait_with_output().unwrap());
        assert_eq!(printed.err, "");
        assert_near(&band_total(&printed.json()), decibels(0.25), 0.01);
    };
    // Permissions don't stop root, but nobody can make a folder inside a file.
    ["alone", "shared", "shared", "in.wav/cache"].map(start).into_iter().for_each(check);
    let programs = |cache| fs::read_dir(folder.path(cache).join("programs")).unwrap().count();
    assert!(programs("alone") > 0);
    assert_eq!(programs("shared"), programs("alone"));
    check(start("shared"));
}
