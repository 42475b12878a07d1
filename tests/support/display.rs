//! A private X server, and the real window on it.

// Each test program uses its own part of this.
#![allow(dead_code, clippy::unwrap_used)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::sound_server::Process;

pub(crate) const WIDTH: usize = 1440;
pub(crate) const HEIGHT: usize = 900;

/// An X server with one screen that the window fills. Dropping it ends it.
pub(crate) struct Display {
    name: String,
    _server: Process,
}

/// The screen's red, green and blue, row by row from the top.
pub(crate) struct Screenshot(Vec<u8>);

impl Screenshot {
    pub(crate) fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.0[3 * (y * WIDTH + x)..][..3].try_into().unwrap()
    }
}

impl Display {
    pub(crate) fn start() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"])
            .arg(format!("{WIDTH}x{HEIGHT}x24"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), _server: Process(server) }
    }

    /// A command that runs on this display, at a scale of 100%.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    pub(crate) fn screenshot(&self) -> Screenshot {
        let output =
            self.command("import").args(["-silent", "-window", "root", "-depth", "8", "rgb:-"]).output();
        let pixels = output.expect("imagemagick is installed").stdout;
        assert_eq!(pixels.len(), 3 * WIDTH * HEIGHT);
        Screenshot(pixels)
    }
}
