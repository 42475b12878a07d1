//! Starts that can't succeed.

use std::process::Command;

use crate::rig::{PROGRAM, Window};
use crate::support::display::Display;
use crate::support::sound_server::environment;

/// What the program said before it ended with status 1.
#[track_caller]
fn refusal(command: &mut Command) -> String {
    let home = tempfile::tempdir().unwrap();
    let output = command.envs(environment(home.path())).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && !said.contains("panicked"), "{}: {said}", output.status);
    said
}

#[test]
fn a_device_that_was_asked_for_and_is_missing_is_an_error() {
    assert!(refusal(Command::new(PROGRAM).args(["--device", "Voodoo 2"])).contains("Voodoo 2"));
}

#[test]
fn with_no_display_the_message_points_to_the_commands_that_need_none() {
    let said = refusal(Command::new(PROGRAM).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert!(said.contains("there is no display") && said.contains("`hertzfall render`"), "{said}");
}

#[test]
fn with_no_opengl_the_message_points_to_the_commands_that_need_none() {
    let display = Display::start_with("-extension GLX");
    let said = refusal(display.command(PROGRAM).env("__EGL_VENDOR_LIBRARY_FILENAMES", ""));
    assert!(said.contains("OpenGL isn't usable") && said.contains("`hertzfall render`"), "{said}");
}

#[test]
fn a_file_that_cannot_be_read_is_named_in_the_window_when_the_desktop_opens_it() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("bad.wav"), "junk").unwrap();
    let mut window = Window::open(home.path(), "--from-desktop --device cpu bad.wav", |command| command);
    window.expect("not an audio file");
    window.quit();
}
