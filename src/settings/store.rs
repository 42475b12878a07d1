//! The window's settings, and the file that keeps them.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::calibration::{Calibration, Calibrations};
use super::distortion::DistortionSettings;
use super::generator::GeneratorSettings;
use super::loudness::LoudnessSettings;
use super::octaves::OctavesSettings;
use super::spectrum::SpectrumSettings;
use super::transfer::TransferSettings;
use super::{
    AnalysisSettings, Channel, DeviceChoice, DisplaySettings, HistorySettings, InputChoice, Invalid,
};
use crate::dsp::Note;
use crate::pending::PendingFile;
use crate::units::{Hz, SampleRate};

/// The version of the file's format.
const VERSION: i64 = 2;
const NOW_LOUDEST: &str = "The channel is now Loudest, in which nothing cancels and a silent channel dilutes nothing. \
    To go back, pick Mix under Channel.";

/// The input to capture, and its format where that isn't the input's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct InputSettings {
    pub(crate) choice: InputChoice,
    /// The input's name when it was picked, so that it can be named while it is away.
    pub(crate) name: Option<String>,
    pub(crate) rate: Option<SampleRate>,
    pub(crate) channels: Option<usize>,
}

impl InputSettings {
    fn check(&self) -> Result<(), Invalid> {
        let fits = self.rate.is_none_or(|rate| (SampleRate(1)..=SampleRate::MAX).contains(&rate))
            && self.channels.is_none_or(|count| (1..=Channel::MAX_COUNT).contains(&count));
        let refusal = || Invalid("an input has 1 to 64 channels, at 1 Hz to 1.536 MHz".to_owned());
        fits.then_some(()).ok_or_else(refusal)
    }
}

/// Everything that the window remembers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// The tuning of note names. No preset changes it.
    pub(crate) a4: Hz,
    pub(crate) device: DeviceChoice,
    pub(crate) input: InputSettings,
    pub(crate) analysis: AnalysisSettings,
    pub(crate) display: DisplaySettings,
    pub(crate) history: HistorySettings,
    pub(crate) generator: GeneratorSettings,
    pub(crate) spectrum: SpectrumSettings,
    pub(crate) octaves: OctavesSettings,
    pub(crate) loudness: LoudnessSettings,
    pub(crate) distortion: DistortionSettings,
    pub(crate) transfer: TransferSettings,
    /// Those of the inputs.
    pub(crate) calibrations: Calibrations,
    /// What the command line gave for the source that the window was launched with.
    #[serde(skip)]
    pub(crate) given_calibration: Calibration,
}

impl Default for Settings {
    fn default() -> Self {
        let (device, input, analysis, display, history, spectrum, octaves, loudness) = Default::default();
        let (distortion, transfer, calibrations, given_calibration) = Default::default();
        Self {
            a4: Note::A4,
            device,
            input,
            analysis,
            display,
            history,
            generator: GeneratorSettings::default(),
            spectrum,
            octaves,
            loudness,
            distortion,
            transfer,
            calibrations,
            given_calibration,
        }
    }
}

impl Settings {
    /// Takes over each value that differs between `before` and `after`.
    ///
    /// This is how a change made in the window is saved while a value from the command line is not.
    pub(crate) fn with_changes(&self, before: &Self, after: &Self) -> Self {
        let merged = || -> anyhow::Result<Self> {
            let mut table = Table::try_from(self)?;
            copy_changes(&mut table, &Table::try_from(before)?, Table::try_from(after)?);
            // A format belongs to its input, so the two are saved as one.
            let input = if before.input == after.input { &self.input } else { &after.input };
            Ok(Self { input: input.clone(), ..Self::from_table(table)? })
        };
        // Values that are only valid together, such as size and padding, are saved together.
        merged().unwrap_or_else(|_| after.clone())
    }

    fn from_table(table: Table) -> anyhow::Result<Self> {
        let settings: Self = table.try_into()?;
        Note::check_tuning(settings.a4).map_err(anyhow::Error::msg)?;
        settings.input.check()?;
        settings.analysis.check()?;
        settings.display.check()?;
        settings.history.check()?;
        settings.generator.check()?;
        settings.calibrations.check()?;
        Ok(settings)
    }
}

fn copy_changes(target: &mut Table, before: &Table, after: Table) {
    target.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (key, after) in after {
        match (target.get_mut(&key), before.get(&key), after) {
            (_, Some(before), after) if *before == after => {}
            (Some(Value::Table(target)), Some(Value::Table(before)), Value::Table(after)) => {
                copy_changes(target, before, after);
            }
            (_, _, after) => drop(target.insert(key, after)),
        }
    }
}

/// The settings file.
pub(crate) struct Store {
    path: PathBuf,
    saved: Settings,
    /// The settings from before the changes that couldn't be saved, which the next save includes.
    before_failure: Option<Settings>,
}

impl Store {
    /// The file in the user's configuration folder.
    pub(crate) fn default_path() -> Option<PathBuf> {
        Some(directories::ProjectDirs::from("", "", "hertzfall")?.config_dir().join("settings.toml"))
    }

    /// Reads the file. The message says what a migration has changed, or that a file was unusable and is kept aside.
    pub(crate) fn open(path: PathBuf) -> (Self, Option<String>) {
        let (saved, message) = match read(&path) {
            Ok(read) => read,
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.lines().next().unwrap_or_default();
                let fate = match keep_aside(&path) {
                    Ok(aside) => format!("The file is kept as {}.", aside.display()),
                    Err(error) => format!("{} could not be moved aside: {error}.", path.display()),
                };
                let message =
                    format!("The saved settings can't be used ({cause}), so these are the defaults. {fate}");
                (Settings::default(), Some(message))
            }
        };
        let store = Self { path, saved, before_failure: None };
        if message.as_deref() == Some(NOW_LOUDEST) {
            // If this fails, the migration and its notice only come again.
            let _ = store.write();
        }
        (store, message)
    }

    pub(crate) fn saved(&self) -> &Settings {
        &self.saved
    }

    /// Saves the values that differ between `before` and `after`. The file is replaced in one step.
    pub(crate) fn save_changes(&mut self, before: &Settings, after: &Settings) -> anyhow::Result<()> {
        let before = self.before_failure.take().unwrap_or_else(|| before.clone());
        if before == *after {
            return Ok(());
        }
        // Another window, or the user, may have changed the file since it was read.
        self.saved = read(&self.path)
            .as_ref()
            .map_or(&self.saved, |(settings, _)| settings)
            .with_changes(&before, after);
        let written = self.write().inspect_err(|_| self.before_failure = Some(before));
        written.with_context(|| self.path.display().to_string())
    }

    fn write(&self) -> anyhow::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(Path::new(".")))?;
        let pending = PendingFile::create(&self.path)?;
        let mut file = pending.writer()?;
        write!(file, "version = {VERSION}\n{}", toml::to_string(&self.saved)?)?;
        file.sync_all()?;
        Ok(pending.commit(true)?)
    }
}

/// The settings, and what the user should be told of their migration.
fn read(path: &Path) -> anyhow::Result<(Settings, Option<String>)> {
    let table: Table = match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(Default::default()),
        text => text?.parse()?,
    };
    match table.get("version").and_then(Value::as_integer) {
        Some(1) => Settings::from_table(table).map(from_version_1),
        Some(VERSION) => Ok((Settings::from_table(table)?, None)),
        Some(other) => anyhow::bail!("they have version {other}, and this program reads version {VERSION}"),
        None => anyhow::bail!("they have no version"),
    }
}

/// Version 1 holds the mix because that was the default. Only a calibration shows that it was meant.
fn from_version_1(mut settings: Settings) -> (Settings, Option<String>) {
    let channel = &mut settings.analysis.channel;
    let was_mix = *channel == Channel::Mix;
    if was_mix || *channel == Channel::Loudest {
        *channel =
            if settings.calibrations.has_any_for(Channel::Mix) { Channel::Mix } else { Channel::Loudest };
    }
    let notice = (was_mix && *channel == Channel::Loudest).then(|| NOW_LOUDEST.to_owned());
    (settings, notice)
}

/// Renames the file to a name that no earlier one has taken.
fn keep_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_extension(format!("unreadable-{number}.toml")));
    let aside = names.find(|name| !name.exists()).expect("there is no end to the numbers");
    fs::rename(path, &aside).map(|()| aside)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::{Pool, Scale, Weighting, Window};
    use crate::settings::calibration::Response;
    use crate::settings::generator::SignalKind;
    use crate::settings::octaves::Timing;
    use crate::settings::spectrum::Averaging;
    use crate::settings::{Mode, Palette, Precision, Step};

    fn version_1() -> Settings {
        let mut calibrations = Calibrations::default();
        calibrations.edit("pulseaudio:usb-mic", Channel::Mix, |mix| mix.spl_offset = Some(110.0));
        calibrations.edit("pulseaudio:usb-mic", Channel::Index(2), |third| {
            let response = Response::parse("mic.txt", b"*1000Hz -38.5\n20 -1.5 10\n20000 2 -30").ok();
            *third = Calibration { spl_offset: Some(123.4), response };
        });
        Settings {
            a4: Hz(415.3),
            device: DeviceChoice::Named("opencl:1:0".to_owned()),
            input: InputSettings {
                choice: InputChoice::Named("pulseaudio:usb-mic".to_owned()),
                name: Some("USB microphone".to_owned()),
                rate: Some(SampleRate(96_000)),
                channels: Some(4),
            },
            analysis: AnalysisSettings {
                fft_seconds: Some(0.5),
                fft: "4800".parse().ok(),
                step: Step::Hop(480),
                window: Window::Kaiser(12.5),
                pad: 2,
                precision: Precision::F64,
                channel: Channel::Index(2),
                crossovers: "120,2.5k".parse().unwrap(),
            },
            display: DisplaySettings {
                mode: Mode::MultiSharp,
                auto_range: true,
                tilt: "4.5".parse().unwrap(),
                scale: Scale::Erb,
                freq: "10,5k".parse().ok(),
                range: "-100,-10".parse().unwrap(),
                palette: Palette::Viridis,
                pool: Pool::Mean,
                seconds: 30.0,
                all_channels: true,
                pitch: true,
                persistence: true,
            },
            octaves: OctavesSettings {
                fraction: "12".parse().unwrap(),
                weighting: Weighting::A,
                timing: Timing::Slow,
            },
            loudness: LoudnessSettings { target: (-16.0).try_into().unwrap() },
            history: HistorySettings { seconds: 43_200.0, limit_bytes: 1 << 30 },
            spectrum: SpectrumSettings {
                averaging: Averaging::Linear,
                seconds: 10.0.try_into().unwrap(),
                percentiles: true,
                hold: true,
                smoothing: 12.try_into().unwrap(),
                weighting: Weighting::A,
                density: true,
            },
            distortion: DistortionSettings {
                harmonics: "5".parse().unwrap(),
                freq: "10,80k".parse().unwrap(),
            },
            transfer: TransferSettings {
                reference: Channel::Index(3),
                channel: Channel::Side,
                direct: false,
                seconds: 2.5.try_into().unwrap(),
                endless: true,
                smoothing: 6.try_into().unwrap(),
            },
            generator: GeneratorSettings {
                signal: SignalKind::TwoTone,
                hz: Hz(440.0),
                tones: [Hz(19_000.0), Hz(20_000.0)],
                sweep: Some([Hz(30.0), Hz(300.0)]),
                sweep_seconds: 5.0,
                impulse_seconds: 8.0,
                level: Default::default(),
                output: Some("pulseaudio:usb".to_owned()),
                channels: "2,64".parse().unwrap(),
            },
            calibrations,
            given_calibration: Calibration::default(),
        }
    }

    fn folder_with(contents: &[u8]) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        fs::write(&path, contents).unwrap();
        (folder, path)
    }

    #[test]
    fn a_version_1_file_with_every_key_opens_whole() {
        let text = include_str!("../../tests/fixtures/settings-v1.toml");
        let (_folder, path) = folder_with(text.as_bytes());
        let (store, message) = Store::open(path);
        assert_eq!((store.saved(), message), (&version_1(), None));
    }

    #[test]
    fn a_version_2_file_has_every_key() {
        let text = include_str!("../../tests/fixtures/settings-v2.toml");
        let mut settings = version_1();
        (settings.analysis.channel, settings.transfer.direct) = (Channel::Loudest, true);
        let (_folder, path) = folder_with(text.as_bytes());
        assert_eq!(Store::open(path).0.saved(), &settings);
        let mut written = Table::try_from(settings).unwrap();
        written.insert("version".to_owned(), 2.into());
        assert_eq!(text.parse(), Ok(written));
    }

    #[test]
    fn the_mix_of_version_1_becomes_the_loudest_with_one_notice_unless_it_has_a_calibration() {
        for (text, channel, is_told) in [
            ("version = 1\n[analysis]\nchannel = 'mix'", Channel::Loudest, true),
            (
                "version = 1\n[analysis]\nchannel = 'mix'\n[calibrations.usb.1]\nspl_offset = 99",
                Channel::Loudest,
                true,
            ),
            (
                "version = 1\n[analysis]\nchannel = 'mix'\n[calibrations.usb.mix]\nspl_offset = 99",
                Channel::Mix,
                false,
            ),
            ("version = 2\n[analysis]\nchannel = 'mix'", Channel::Mix, false),
        ] {
            let (_folder, path) = folder_with(text.as_bytes());
            for is_told in [is_told, false] {
                let (store, message) = Store::open(path.clone());
                assert_eq!((store.saved().analysis.channel, message.is_some()), (channel, is_told), "{text}");
            }
        }
    }

    #[test]
    fn changes_come_back_after_a_restart() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/settings.toml");
        for (before, after) in [(Settings::default(), version_1()), (version_1(), Settings::default())] {
            Store::open(path.clone()).0.save_changes(&before, &after).unwrap();
            assert_eq!(Store::open(path.clone()).0.saved(), &after);
        }
    }

    #[test]
    fn a_value_from_the_command_line_is_not_saved() {
        let mut launched = Settings::default();
        launched.input.choice = InputChoice::Demo;
        launched.display.scale = Scale::Mel;
        launched.given_calibration.spl_offset = Some(120.0);
        let mut edited = launched.clone();
        edited.display.palette = Palette::Gray;
        let mut expected = Settings::default();
        expected.display.palette = Palette::Gray;
        assert_eq!(Settings::default().with_changes(&launched, &edited), expected);
    }

    #[test]
    fn a_format_is_saved_with_its_input_and_other_windows_changes_survive() {
        let (_folder, path) = folder_with(b"version = 1");
        let (mut first, mut second) = (Store::open(path.clone()).0, Store::open(path.clone()).0);
        first.save_changes(&Settings::default(), &version_1()).unwrap();
        let mut launched = Settings::default();
        launched.input.choice = InputChoice::System;
        let mut edited = launched.clone();
        edited.input.rate = Some(SampleRate(8000));
        second.save_changes(&launched, &edited).unwrap();
        assert_eq!(Store::open(path).0.saved(), &Settings { input: edited.input, ..version_1() });
    }

    #[test]
    fn an_unusable_file_is_kept_aside_and_defaults_are_used() {
        let faults: [&[u8]; _] = [
            b"version = 1\na4 = 0",
            b"version = 1\n[display",
            b"\xff\xfe\0",
            b"version = 99",
            b"version = 1\n[input]\nrate = 0",
            b"version = 1\n[input]\nchannels = 65",
            b"version = 1\n[analysis]\npad = 0",
            b"version = 1\n[display]\nseconds = nan",
            b"version = 1\n[calibrations.usb.1]\nspl_offset = nan",
            b"version = 1\n[calibrations.usb.1.response]\nname = 'mic.txt'\npoints = []",
        ];
        let (folder, path) = folder_with(b"");
        for (number, fault) in (1..).zip(faults) {
            fs::write(&path, fault).unwrap();
            let (store, message) = Store::open(path.clone());
            let aside = format!("settings.unreadable-{number}.toml");
            assert_eq!(store.saved(), &Settings::default());
            assert!(message.unwrap().contains(&aside));
            assert_eq!(fs::read(folder.path().join(aside)).unwrap(), fault);
        }
    }
}
