//! A window to press keys in, and what it writes to standard error.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

use crate::support::display::Display;
use crate::support::sound_server::{Process, environment, wait_until};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_hertzfall");
/// Five times the 2 s in which the program should end.
const QUIT_TIMEOUT: Duration = Duration::from_secs(10);
/// Long enough for PoCL to build a program on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(120);

/// The program on a small display of its own, since drawing in software takes a core.
pub(crate) struct Window {
    pub(crate) process: Process,
    display: Display,
    /// Holds a stand-in for the file dialog.
    tools: TempDir,
    lines: Receiver<String>,
    /// The lines that no expectation has matched.
    unclaimed: Vec<String>,
    /// The top left pixel while nothing dims the window.
    usual_corner: Vec<u8>,
}

impl Window {
    /// Starts the program, with its settings, its cache and its sound server's socket in `home`.
    pub(crate) fn start(
        home: &Path,
        flags: &str,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        let (display, tools) = (Display::start_with("-screen 0 800x500x24"), TempDir::new().unwrap());
        let zenity = tools.path().join("zenity");
        fs::write(&zenity, "#!/bin/sh\ncat \"$0.answer\"\n").unwrap();
        fs::set_permissions(zenity, PermissionsExt::from_mode(0o755)).unwrap();

        let mut command = display.command("sh");
        // With this signal ignored, a write past the limit on a file's size fails, as on a full disk.
        command.args(["-c", "trap '' XFSZ; exec \"$0\" \"$@\"", PROGRAM]).args(flags.split_whitespace());
        command.envs(environment(home)).env("HERTZFALL_CACHE_DIR", home.join("cache")).current_dir(home);
        command.env("PATH", format!("{}:{}", tools.path().display(), env::var("PATH").unwrap()));
        let mut child = prepare(&mut command).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

        let (said, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            let lines = said.lines().map_while(Result::ok);
            lines.inspect(|line| println!("{line}")).try_for_each(|line| sender.send(line))
        });
        Self {
            process: Process(child),
            display,
            tools,
            lines,
            unclaimed: Vec::new(),
            usual_corner: Vec::new(),
        }
    }

    /// Starts the program, and waits until its window fills the display and takes keys.
    pub(crate) fn open(home: &Path, flags: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut window = Self::start(home, flags, prepare);
        let take_over = "search --onlyvisible --name Hertzfall windowsize 800 500 windowfocus";
        wait_until("the window opens", || window.display.xdotool(take_over));
        wait_until("the window is drawn", || window.corner() != [0; 3]);
        window.usual_corner = window.corner();
        window
    }

    fn corner(&self) -> Vec<u8> {
        self.display.top_left(1, 1)
    }

    pub(crate) fn standard_input(&mut self) -> ChildStdin {
        self.process.0.stdin.take().unwrap()
    }

    pub(crate) fn press(&self, key: &str) {
        assert!(self.display.xdotool(&format!("key {key}")));
    }

    /// Presses a key that asks for a file, and chooses `name` in the home folder.
    pub(crate) fn press_and_choose(&self, key: &str, name: &str) {
        fs::write(self.tools.path().join("zenity.answer"), name).unwrap();
        self.press(key);
    }

    /// Lets no file grow beyond this many bytes, or `unlimited`.
    pub(crate) fn limit_files(&self, bytes: &str) {
        let arguments = [format!("--pid={}", self.process.0.id()), format!("--fsize={bytes}:")];
        assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
    }

    /// Waits for a line that holds `text`. Each line meets only one expectation.
    #[track_caller]
    pub(crate) fn expect(&mut self, text: &str) -> String {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            if let Some(index) = self.unclaimed.iter().position(|line| line.contains(text)) {
                return self.unclaimed.remove(index);
            }
            match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => self.unclaimed.push(line),
                Err(error) => panic!("no line says {text:?}: {error}"),
            }
        }
    }

    /// Lets no line that has been written so far meet an expectation.
    pub(crate) fn forget(&mut self) {
        self.unclaimed.clear();
        self.lines.try_iter().for_each(drop);
    }

    /// Opens and closes the list of keys, which dims the rest of the window.
    pub(crate) fn assert_responds(&self) {
        self.press("F1");
        wait_until("the list of keys opens", || self.corner() != self.usual_corner);
        self.press("F1");
        wait_until("the list of keys closes", || self.corner() == self.usual_corner);
    }

    /// Waits for a question, which dims the rest of the window, and agrees to it.
    pub(crate) fn answer_yes(&self) {
        wait_until("the question is asked", || self.corner() != self.usual_corner);
        self.press("Return");
    }

    pub(crate) fn wait_for_end(&mut self) -> ExitStatus {
        wait_until("the program ends", || self.process.0.try_wait().unwrap().is_some());
        self.process.0.wait().unwrap()
    }

    /// Quits as a user would, and gives the lines that met no expectation.
    #[track_caller]
    pub(crate) fn quit(self) -> String {
        self.quit_by(|window| window.press("ctrl+q"))
    }

    #[track_caller]
    pub(crate) fn quit_by(mut self, ask: impl FnOnce(&Self)) -> String {
        let asked = Instant::now();
        ask(&self);
        let status = self.wait_for_end();
        println!("quitting took {:?}", asked.elapsed());
        assert!(status.success() && asked.elapsed() < QUIT_TIMEOUT, "{status}");
        self.unclaimed.extend(self.lines.iter());
        let rest = self.unclaimed.join("\n");
        assert!(!rest.contains("panicked"));
        rest
    }
}

/// The settings file in `home`, whose folder is made.
pub(crate) fn settings_file(home: &Path) -> PathBuf {
    fs::create_dir_all(home.join("hertzfall")).unwrap();
    home.join("hertzfall/settings.toml")
}
