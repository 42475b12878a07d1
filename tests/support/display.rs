//! A private X server, and the real window on it.

// Each test program uses its own part of this.
#![allow(dead_code, clippy::unwrap_used)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::sound_server::Process;

/// The size at which the window opens.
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
    /// A screen of the default size. Its pointer is in a corner, where it draws no crosshair over the picture.
    pub(crate) fn start() -> Self {
        let display = Self::start_with(&format!("-screen 0 {WIDTH}x{HEIGHT}x24"));
        assert!(display.xdotool("mousemove 0 0"));
        display
    }

    /// A server with these of Xvfb's options.
    pub(crate) fn start_with(options: &str) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
            .args(options.split(' '))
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

    /// A screen of the default size.
    pub(crate) fn screenshot(&self) -> Screenshot {
        Screenshot(self.top_left(WIDTH, HEIGHT))
    }

    /// The red, green and blue of the pixels in the screen's corner.
    pub(crate) fn top_left(&self, width: usize, height: usize) -> Vec<u8> {
        let arguments = format!("-silent -window root -crop {width}x{height}+0+0 -depth 8 rgb:-");
        let output = self.command("import").args(arguments.split(' ')).output();
        let pixels = output.expect("imagemagick is installed").stdout;
        assert_eq!(pixels.len(), 3 * width * height);
        pixels
    }

    /// Runs `xdotool`, and says whether it succeeded.
    pub(crate) fn xdotool(&self, arguments: &str) -> bool {
        let output = self.command("xdotool").args(arguments.split(' ')).output();
        output.expect("xdotool is installed").status.success()
    }
}
