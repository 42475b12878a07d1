//! A private PulseAudio or PipeWire server with its stock clock, and sinks that stand in for sound cards.

// Each test program uses its own part of this.
#![allow(dead_code, clippy::unwrap_used)]

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;

/// Tells a test that has been run again where its server is to live.
const FOLDER_VARIABLE: &str = "HERTZFALL_TEST_SERVER";
/// Tells it which server to start.
const KIND_VARIABLE: &str = "HERTZFALL_TEST_SERVER_KIND";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    PulseAudio,
    PipeWire,
}

/// Builds `tests/support/NAME.c` as a library in `folder`.
pub(crate) fn compile(name: &str, folder: &Path) -> PathBuf {
    let library = folder.join(format!("{name}.so"));
    let source = format!("{}/tests/support/{name}.c", env!("CARGO_MANIFEST_DIR"));
    let mut gcc = Command::new("gcc");
    gcc.args(["-shared", "-fPIC", &source, "-Wl,--as-needed", "-lasound", "-o"]).arg(&library);
    assert!(gcc.status().expect("gcc is installed").success());
    library
}

/// Waits for something that should take a few seconds at most, and panics if it never happens.
pub(crate) fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !happened() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) fn with_sound_server(test: impl FnOnce(&mut SoundServer)) {
    with_server(Kind::PulseAudio, test);
}

pub(crate) fn for_each_server(test: impl Fn(&mut SoundServer)) {
    with_server(Kind::PulseAudio, &test);
    with_server(Kind::PipeWire, &test);
}

/// Runs the calling test again in a process of its own, whose environment leads to the server that `test` gets.
pub(crate) fn with_server(kind: Kind, test: impl FnOnce(&mut SoundServer)) {
    let kind_name = format!("{kind:?}");
    if let Some(folder) = std::env::var_os(FOLDER_VARIABLE) {
        if std::env::var(KIND_VARIABLE).unwrap() == kind_name {
            test(&mut SoundServer::start_in(kind, folder.into(), None));
        }
        return;
    }
    let folder = TempDir::new().unwrap();
    // If the test hangs, `timeout` ends it and everything that it started.
    let output = Command::new("timeout")
        .args(["--signal=KILL", "120"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "--include-ignored", "--nocapture", thread::current().name().unwrap()])
        .envs(environment(folder.path()))
        .env(FOLDER_VARIABLE, folder.path())
        .env(KIND_VARIABLE, &kind_name)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains("1 passed"), "on {kind_name}: {report}");
    print!("{report}");
}

/// The variables that make `folder` a program's home, and the only place where it looks for a sound server.
pub(crate) fn environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    let inside = |prefix: &str, name: &str| format!("{prefix}{}", folder.join(name).display()).into();
    vec![
        ("PULSE_SERVER", inside("unix:", "pulse/native")),
        ("PULSE_COOKIE", inside("", "cookie")),
        ("DBUS_SESSION_BUS_ADDRESS", inside("unix:path=", "no-bus")),
        ("DBUS_SYSTEM_BUS_ADDRESS", inside("unix:path=", "no-bus")),
        ("PIPEWIRE_REMOTE", "pipewire-0".into()),
        ("PIPEWIRE_RUNTIME_DIR", folder.into()),
        ("PULSE_RUNTIME_PATH", inside("", "pulse")),
        ("XDG_STATE_HOME", folder.into()),
        ("HOME", folder.into()),
        ("XDG_RUNTIME_DIR", folder.into()),
        ("XDG_CONFIG_HOME", folder.into()),
        ("HERTZFALL_DATA_DIR", inside("", "data")),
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
    /// Its `channel_map`, if it was given one.
    map: Option<String>,
}

impl Card {
    /// The same card, for a player whose audio has another rate.
    pub(crate) fn at_rate(&self, rate: u32) -> Self {
        Self { rate, ..self.clone() }
    }
}

/// The server, which starts with no devices. Dropping it ends it and its players.
pub(crate) struct SoundServer {
    players: Vec<Process>,
    /// Each of the server's programs, by its name.
    daemons: Vec<(&'static str, Process)>,
    kind: Kind,
    played: usize,
    folder: PathBuf,
    _owned_folder: Option<TempDir>,
}

impl SoundServer {
    pub(crate) fn start() -> Self {
        Self::start_as(Kind::PulseAudio)
    }

    /// Starts a server for child processes, which find it through [`Self::env`].
    pub(crate) fn start_as(kind: Kind) -> Self {
        let folder = TempDir::new().unwrap();
        Self::start_in(kind, folder.path().to_owned(), Some(folder))
    }

    fn start_in(kind: Kind, folder: PathBuf, owned_folder: Option<TempDir>) -> Self {
        let mut server = Self {
            players: Vec::new(),
            daemons: Vec::new(),
            kind,
            played: 0,
            folder,
            _owned_folder: owned_folder,
        };
        server.restart();
        server
    }

    /// The variables that lead a program to this server, and to an empty home folder.
    pub(crate) fn env(&self) -> Vec<(&'static str, OsString)> {
        environment(&self.folder)
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    pub(crate) fn home(&self) -> &Path {
        &self.folder
    }

    /// Ends the server as a crash would.
    pub(crate) fn kill(&mut self) {
        self.daemons.clear();
        self.players.clear();
    }

    /// Starts the server afresh, with no devices.
    pub(crate) fn restart(&mut self) {
        self.kill();
        fs::create_dir_all(self.folder.join("pulse")).unwrap();
        match self.kind {
            Kind::PulseAudio => self.start_pulseaudio(),
            Kind::PipeWire => self.start_pipewire(),
        }
        wait_until("the server answers", || self.command("pactl").arg("info").status().unwrap().success());
    }

    fn start_pulseaudio(&mut self) {
        let options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes --realtime=no \
                       --high-priority=no -L";
        let protocol = "module-native-protocol-unix auth-anonymous=1";
        self.start_daemon("pulseaudio", options.split(' ').chain([protocol]));
    }

    fn start_pipewire(&mut self) {
        // In place of WirePlumber 0.4's own files, these leave the machine's sound cards and Bluetooth alone.
        let policy = r#"load_module("metadata") device_defaults.enable()
                        stream_defaults.enable() load_script("suspend-node.lua")"#;
        for (part, script) in [("main", policy), ("bluetooth", "")] {
            let folder = self.folder.join(format!("wireplumber/{part}.lua.d"));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("90-enable-all.lua"), script).unwrap();
        }
        self.start_daemon("pipewire", []);
        wait_until("PipeWire answers", || self.command("pw-metadata").status().unwrap().success());
        self.start_daemon("wireplumber", []);
        self.start_daemon("pipewire-pulse", []);
    }

    fn start_daemon<'a>(&mut self, program: &'static str, arguments: impl IntoIterator<Item = &'a str>) {
        let daemon = self.command(program).args(arguments).spawn();
        self.daemons.push((program, Process(daemon.unwrap_or_else(|_| panic!("{program} is installed")))));
    }

    /// Sends a signal to all of the server.
    pub(crate) fn signal(&self, signal: &str) {
        self.daemons.iter().for_each(|(_, daemon)| daemon.signal(signal));
    }

    pub(crate) fn signal_program(&self, program: &str, signal: &str) {
        self.daemons.iter().find(|daemon| daemon.0 == program).unwrap().1.signal(signal);
    }

    /// The source of each record stream.
    pub(crate) fn recorded_sources(&self) -> Vec<String> {
        let rows = |kind| -> Vec<Vec<String>> {
            let listing = self.pactl(&["list", "short", kind]);
            listing.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect()
        };
        let (streams, sources) = (rows("source-outputs"), rows("sources"));
        let name = |stream: &Vec<String>| {
            sources.iter().find(|source| source[0] == stream[1]).map(|source| source[1].clone())
        };
        streams.iter().map(|stream| name(stream).unwrap_or_default()).collect()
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
        if self.kind == Kind::PipeWire {
            return self.add_sink_with(name, rate, channels, "format=s16le media.class=Audio/Source/Virtual");
        }
        let options = format!("source_name={name} description={name} format=s16le");
        self.add_card("module-null-source", name, rate, channels, &options)
    }

    fn add_card(&self, module: &str, name: &str, rate: u32, channels: usize, options: &str) -> Card {
        let module =
            self.pactl(&["load-module", module, &format!("rate={rate} channels={channels} {options}")]);
        wait_until("the card is listed", || self.pactl(&["list", "short", "sources"]).contains(name));
        let map =
            options.split(' ').find_map(|option| option.strip_prefix("channel_map=")).map(str::to_owned);
        Card { module, name: name.to_owned(), rate, channels, map }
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
        self.play_as("paplay", sink, samples);
    }

    /// The same, as the program called `application`.
    pub(crate) fn play_as(&mut self, application: &str, sink: &Card, samples: &[f32]) {
        self.played += 1;
        let file = self.folder.join(format!("{}.raw", self.played));
        fs::write(&file, bytemuck::cast_slice::<f32, u8>(samples)).unwrap();
        let map = sink.map.as_ref().map_or("--no-remap".to_owned(), |map| format!("--channel-map={map}"));
        let Card { rate, channels, .. } = sink;
        let options = format!(
            "--raw --format=float32ne {map} --rate={rate} --channels={channels} --client-name={application}"
        );
        self.start_player(sink, &options.split(' ').collect::<Vec<_>>(), &file);
    }

    pub(crate) fn stop_players(&mut self) {
        self.players.clear();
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
