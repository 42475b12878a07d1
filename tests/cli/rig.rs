//! A folder to run the program in, and the audio to give it.

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::process::{self, Output};
use std::time::Duration;
use std::{fs, iter};

use assert_cmd::Command;
use hound::{SampleFormat, WavSpec, WavWriter};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const RATE: u32 = 48_000;
/// Both backends. OpenCL needs a driver, such as PoCL.
pub(crate) const DEVICES: [&str; 2] = ["cpu", "opencl"];
/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(150);

/// A temporary working folder.
pub(crate) struct Folder(TempDir);

/// What a run printed.
pub(crate) struct Printed {
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds `in.wav`: these mono samples at 48 kHz.
    pub(crate) fn with(samples: &[f32]) -> Self {
        let folder = Self::new();
        folder.wav("in.wav", RATE, 1, samples);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The names of everything in the folder, in order.
    pub(crate) fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Writes interleaved float samples.
    pub(crate) fn wav(&self, name: &str, sample_rate: u32, channels: u16, samples: &[f32]) {
        let spec = WavSpec { channels, sample_rate, bits_per_sample: 32, sample_format: SampleFormat::Float };
        self.wav_as(name, spec, samples);
    }

    pub(crate) fn wav_as<S: hound::Sample + Copy>(&self, name: &str, spec: WavSpec, samples: &[S]) {
        let mut writer = WavWriter::create(self.path(name), spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
    }

    /// Encodes `in.wav` with ffmpeg, whose last argument names the result.
    pub(crate) fn encode(&self, arguments: &str) {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.current_dir(self.0.path()).args(["-v", "error", "-y", "-i", "in.wav"]);
        ffmpeg.args(arguments.split(' ')).assert().success();
    }

    /// The program, with `arguments` split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> process::Command {
        let mut command = process::Command::new(env!("CARGO_BIN_EXE_hertzfall"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env("HERTZFALL_DATA_DIR", self.path("data"));
        command
    }

    /// Runs the program, which must end with `status`.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &str, status: i32) -> Printed {
        Printed::by(self.command(arguments), status)
    }

    /// Checks that the program prints no results, says `cause` and ends with `status`.
    #[track_caller]
    pub(crate) fn assert_refuses(&self, arguments: &str, status: i32, cause: &str) {
        let Printed { out, err } = self.run(arguments, status);
        assert!(out.is_empty() && err.contains(cause), "{arguments}: {out}{err}");
    }

    #[track_caller]
    pub(crate) fn analyze(&self, arguments: &str) -> Value {
        self.run(&format!("analyze --json {arguments}"), 0).json()
    }
}

impl Printed {
    #[track_caller]
    pub(crate) fn by(command: process::Command, status: i32) -> Self {
        let outcome = Command::from_std(command).timeout(TIMEOUT).assert().code(status);
        Self::from(outcome.get_output().clone())
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The rows of CSV after its header, with `None` for an empty cell.
    pub(crate) fn csv_rows(&self) -> Vec<Vec<Option<f64>>> {
        csv::Reader::from_reader(self.out.as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

impl From<Output> for Printed {
    fn from(output: Output) -> Self {
        Self {
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// A cosine at 48 kHz, so that 0 Hz and Nyquist work too.
pub(crate) fn tone(hz: f64, amplitude: f64, frames: usize) -> Vec<f32> {
    (0..frames).map(|n| (amplitude * (TAU * hz * n as f64 / f64::from(RATE)).cos()) as f32).collect()
}

pub(crate) fn noise(frames: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    iter::repeat_with(|| random.f32() - 0.5).take(frames).collect()
}

pub(crate) fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

/// The RMS level by its definition.
pub(crate) fn rms_dbfs(samples: &[f32]) -> f64 {
    decibels(2.0 * samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64)
}

/// The level of a report's three bands together.
pub(crate) fn band_total(report: &Value) -> Value {
    let levels = report["bands"].as_array().unwrap().iter().filter_map(|band| band["dbfs"].as_f64());
    decibels(levels.map(|level| 10_f64.powf(level / 10.0)).sum()).into()
}

#[track_caller]
pub(crate) fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(found.as_f64().is_some_and(|x| (x - expected).abs() <= tolerance), "{found} is not {expected}");
}

/// A RIFF chunk, padded to an even length.
pub(crate) fn chunk(id: &[u8; 4], fields: &[&[u8]]) -> Vec<u8> {
    let content = fields.concat();
    [id.as_slice(), &(content.len() as u32).to_le_bytes(), &content, &[0][..content.len() % 2]].concat()
}
