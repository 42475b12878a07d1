//! What may be overwritten, and what is left after a failure.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::rig::{Folder, Printed, noise};

#[test]
fn an_existing_file_is_replaced_only_with_force() {
    let folder = Folder::with(&[0.5; 100]);
    folder.write("out.csv", "precious");
    folder.assert_refuses("export bands in.wav -o out.csv", 1, "--force");
    assert_eq!(folder.read("out.csv"), b"precious");
    folder.run("export bands in.wav -o out.csv --force", 0);
    assert!(folder.read("out.csv").starts_with(b"seconds,"));
    assert_eq!(folder.names(), ["in.wav", "out.csv"]);
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert_eq!(permissions("out.csv"), permissions("in.wav"));
}

#[cfg(unix)]
#[test]
fn an_input_is_never_replaced_under_any_name() {
    let folder = Folder::with(&[0.5; 100]);
    let audio = folder.read("in.wav");
    fs::hard_link(folder.path("in.wav"), folder.path("hard.csv")).unwrap();
    std::os::unix::fs::symlink("in.wav", folder.path("soft.csv")).unwrap();
    for name in ["./in.wav", "hard.csv", "soft.csv"] {
        folder.assert_refuses(&format!("export bands in.wav --force -o {name}"), 2, "never replaced");
        assert_eq!(folder.read(name), audio);
    }
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::with(&[0.5; 100]);
    folder.write("old.npy", "precious");
    folder.assert_refuses("export spectrogram in.wav -o old.npy --force --start 9", 1, "--start");
    folder.assert_refuses("export bands in.wav -o nowhere/new.csv", 1, "can't write nowhere/new.csv");
    assert_eq!(folder.names(), ["in.wav", "old.npy"]);
    assert_eq!(folder.read("old.npy"), b"precious");
}

#[test]
fn a_closed_pipe_ends_an_export_quietly() {
    let folder = Folder::with(&noise(480_000));
    let mut command = folder.command("export spectrogram in.wav -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), Printed::from(output).err.as_str()), (Some(0), ""));
}

#[test]
fn a_closed_pipe_ends_an_analysis_quietly() {
    let folder = Folder::with(&[0.5; 100]);
    for call in ["analyze in.wav in.wav", "analyze in.wav --json"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = folder.command(call).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), Printed::from(output).err.as_str()), (Some(0), ""));
    }
}
