//! Work that outlasts a kill and a full disk, as the commands then find it.

use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use crate::rig::{PROGRAM, Window};
use crate::support::sound_server::{environment, wait_until};

fn run(home: &Path, arguments: &str) -> String {
    let mut command = Command::new(PROGRAM);
    let output =
        command.envs(environment(home)).current_dir(home).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn marker_count(home: &Path) -> usize {
    run(home, "export annotations a.wav -o -").matches(",user,Marker ").count()
}

fn add_marker(window: &Window) {
    window.press("m Return");
}

/// A window that shows `a.wav`, in which one marker has been saved.
fn window_with_a_marker(home: &Path) -> Window {
    run(home, "generate sweep -o a.wav --duration 2");
    let window = Window::open(home, "a.wav --device cpu", |command| command);
    wait_until("the file is shown", || home.join("data/workspace/store.sqlite").exists());
    add_marker(&window);
    wait_until("the marker is saved", || marker_count(home) == 1);
    window
}

#[test]
fn markers_outlast_a_kill() {
    let folder = TempDir::new().unwrap();
    let home = folder.path();
    let mut window = window_with_a_marker(home);
    add_marker(&window);
    window.assert_responds();
    thread::sleep(Duration::from_secs(1));
    window.process.signal("KILL");
    window.wait_for_end();
    assert_eq!(marker_count(home), 2);
}

#[test]
fn a_full_disk_is_named_and_the_edits_are_saved_once_there_is_room() {
    let folder = TempDir::new().unwrap();
    let home = folder.path();
    let mut window = window_with_a_marker(home);
    window.limit_files("300");
    add_marker(&window);
    let message = window.expect("store.sqlite can't be saved");
    assert!(message.contains("the disk is full"), "{message}");
    add_marker(&window);
    window.assert_responds();
    assert_eq!(marker_count(home), 1);
    window.limit_files("unlimited");
    wait_until("the markers are saved", || marker_count(home) == 3);
    window.quit();
}
