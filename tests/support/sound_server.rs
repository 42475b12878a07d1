//! A private PulseAudio server, with sinks that stand in for sound cards.

// Each test program uses its own part of this.
#![allow(dead_code, clippy::unwrap_used)]

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Tells a test that has been run again where its server is to live.
const FOLDER_VARIABLE: &str = "HERTZFALL_TEST_SERVER";

/// Waits for something that should take a few seconds at most, and panics if it never happens.
pub(crate) fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !happened() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Runs the calling test again in a process of its own, whose environment leads to the server that `test` gets.
pub(crate) fn with_sound_server(test: impl FnOnce(&mut SoundServer)) {
    if let Some(folder) = std::env::var_os(FOLDER_VARIABLE) {
        return test(&mut SoundServer::start_in(folder.into(), None));
    }
    let folder = TempDir::new().unwrap();
    // If the test hangs, `timeout` ends it and everything that it started.
    let output = Command::new("timeout")
        .args(["--signal=KILL", "120"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "--include-ignored", "--nocapture", thread::current().name().unwrap()])
        .envs(environment(folder.path()))
        .env(FOLDER_VARIABLE, folder.path())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
    print!("{report}");
}

/// The variables that make `folder` a program's home, and the only place where it looks for a sound server.
pub(crate) fn environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    let inside = |prefix: &str, name: &str| format!("{prefix}{}", folder.join(name).display()).into();
    vec![
        ("PULSE_SERVER", inside("unix:", "native")),
        ("PULSE_COOKIE", inside("", "cookie")),
        ("DBUS_SESSION_BUS_ADDRESS", inside("unix:path=", "no-bus")),
        ("HOME", folder.into()),
        ("XDG_RUNTIME_DIR", folder.into()),
        ("XDG_CONFIG_HOME", folder.into()),
    ]
}

/// A process that ends when this is dropped.
pub(crate) struct Process(pub(crate) Child);

impl Process {
    /// Sends a signal: `STOP` freezes the process and `CONT` thaws it.
    pub(crate) fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A sound card of the server's.
#[derive(Clone, Debug)]
pub(crate) struct Card {
    module: String,
    name: String,
    rate: u32,
    channels: usize,
}

/// The server, which starts with no devices. Dropping it ends it and its players.
pub(crate) struct SoundServer {
    players: Vec<Process>,
    daemon: Option<Process>,
    folder: PathBuf,
    _owned_folder: Option<TempDir>,
}

impl SoundServer {
    /// Starts a server for child processes, which find it through [`Self::env`].
    pub(crate) fn start() -> Self {
        let folder = TempDir::new().unwrap();
        Self::start_in(folder.path().to_owned(), Some(folder))
    }

    fn start_in(folder: PathBuf, owned_folder: Option<TempDir>) -> Self {
        let mut server = Self { players: Vec::new(), daemon: None, folder, _owned_folder: owned_folder };
        server.restart();
        server
    }

    /// The variables that lead a program to this server, and to an empty home folder.
    pub(crate) fn env(&self) -> Vec<(&'static str, OsString)> {
        environment(&self.folder)
    }

    pub(crate) fn home(&self) -> &Path {
        &self.folder
    }

    /// Ends the server as a crash would.
    pub(crate) fn kill(&mut self) {
        self.daemon = None;
        self.players.clear();
    }

    /// Starts the server afresh, with no devices.
    pub(crate) fn restart(&mut self) {
        self.kill();
        let socket = self.folder.join("native");
        let daemon = self
            .command("pulseaudio")
            .args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"])
            .args(["--realtime=no", "--high-priority=no", "-L"])
            .arg(format!("module-native-protocol-unix socket={} auth-anonymous=1", socket.display()))
            .spawn();
        self.daemon = Some(Process(daemon.expect("pulseaudio is installed")));
        wait_until("the server answers", || self.command("pactl").arg("info").status().unwrap().success());
    }

    pub(crate) fn signal(&self, signal: &str) {
        self.daemon.as_ref().unwrap().signal(signal);
    }

    /// Runs `pactl`, and gives what it prints.
    pub(crate) fn pactl(&self, arguments: &[&str]) -> String {
        let output = Command::new("pactl").envs(self.env()).args(arguments).output().unwrap();
        assert!(output.status.success(), "pactl {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Plugs in a float output. What it plays reaches the input `pulseaudio:NAME.monitor`, "System audio (NAME)".
    pub(crate) fn add_sink(&self, name: &str, rate: u32, channels: usize) -> Card {
        self.add_sink_with(name, rate, channels, "format=float32le")
    }

    /// Plugs in an output with more of `module-null-sink`'s options, such as `format` or `channel_map`.
    pub(crate) fn add_sink_with(&self, name: &str, rate: u32, channels: usize, options: &str) -> Card {
        let options =
            format!("sink_name={name} sink_properties=device.description={name} norewinds=1 {options}");
        self.add_card("module-null-sink", name, rate, channels, &options)
    }

    /// Plugs in a silent 16-bit microphone, with the id `pulseaudio:NAME`.
    pub(crate) fn add_microphone(&self, name: &str, rate: u32, channels: usize) -> Card {
        let options = format!("source_name={name} description={name} format=s16le");
        self.add_card("module-null-source", name, rate, channels, &options)
    }

    fn add_card(&self, module: &str, name: &str, rate: u32, channels: usize, options: &str) -> Card {
        let module =
            self.pactl(&["load-module", module, &format!("rate={rate} channels={channels} {options}")]);
        Card { module, name: name.to_owned(), rate, channels }
    }

    /// Unplugs a card.
    pub(crate) fn remove(&self, card: &Card) {
        self.pactl(&["unload-module", &card.module]);
    }

    /// Starts to play a sound file.
    pub(crate) fn play_file(&mut self, sink: &Card, file: &Path) {
        self.start_player(sink, &[], file);
    }

    /// Starts to play interleaved samples in the sink's own rate and layout.
    pub(crate) fn play(&mut self, sink: &Card, samples: &[f32]) {
        let file = self.folder.join(format!("{}.raw", self.players.len()));
        fs::write(&file, bytemuck::cast_slice::<f32, u8>(samples)).unwrap();
        let (rate, channels) = (format!("--rate={}", sink.rate), format!("--channels={}", sink.channels));
        self.start_player(sink, &["--raw", "--format=float32ne", "--no-remap", &rate, &channels], &file);
    }

    fn start_player(&mut self, sink: &Card, options: &[&str], file: &Path) {
        let player = self.command("paplay").args(["--device", &sink.name]).args(options).arg(file).spawn();
        self.players.push(Process(player.expect("pulseaudio-utils is installed")));
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.env()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}
