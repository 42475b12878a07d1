//! Standard input that is slow, can't seek, or is really a file.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::rig::{Folder, noise};

#[test]
fn a_slow_pipe_gives_a_file_s_rows_while_it_is_still_open() {
    let folder = Folder::with(&noise(48_000));
    let mut command = folder.command("export bands - -o - --device cpu");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap())));

    let bytes = folder.read("in.wav");
    input.write_all(&bytes[..50_001]).unwrap();
    let mut rows: Vec<_> = (0..5).map(|_| lines.recv_timeout(Duration::from_secs(30)).unwrap()).collect();
    input.write_all(&bytes[50_001..]).unwrap();
    drop(input);
    rows.extend(lines);
    assert!(child.wait().unwrap().success());
    assert_eq!(rows, folder.run("export bands in.wav -o - --device cpu", 0).out.lines().collect::<Vec<_>>());
}

#[test]
fn a_healthy_file_that_needs_seeking_is_not_called_damaged() {
    let folder = Folder::with(&noise(48_000));
    for (format, kind) in [("a.m4a", "MP4"), ("-seekable 0 a.aiff", "AIFF"), ("a.caf", "CAF")] {
        let err = folder.analyze_piped("", folder.read(folder.encoded(format)), 1).err;
        assert!(err.contains(&format!("this kind of {kind} can't be read from a pipe")), "{err}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ffmpeg_reads_the_file_behind_dev_stdin() {
    let folder = Folder::with(&noise(4800));
    let file = std::fs::File::open(folder.path(folder.encoded("a.au"))).unwrap();
    let output = folder.command("analyze --json /dev/stdin").stdin(file).output().unwrap();
    assert_eq!(crate::rig::Printed::from(output).json()["frames"], 4800);
}
