//! `hertzfall` with no command: the window, with flags that override its saved settings for one run.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;

use super::calibration::CalibrationFlags;
use super::exit::{UsageError, end_process};
use super::flags::{AnalysisFlags, DisplayFlags, FileFlags, InputFlags, Lanes, TuningFlag};
use super::{interrupt, terminal};
use crate::audio::file;
use crate::engine::{Launch, Sources};
use crate::settings::{DeviceChoice, InputSettings, Look, Settings, parse_bytes, parse_history};

#[derive(Args, Debug)]
pub(super) struct Window {
    /// Audio files, a folder of them, or - for standard input, in place of the live input
    #[arg(value_name = "SOURCE", conflicts_with = "input")]
    pub(super) paths: Vec<PathBuf>,
    /// Tell of a file that can't be read in the window, since no terminal is watching
    #[arg(long, hide = true)]
    from_desktop: bool,
    #[command(flatten)]
    reading: FileFlags,
    /// How much audio to keep, such as 12h, or off [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = parse_history)]
    history: Option<f64>,
    /// The most disk space for the history [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    history_limit: Option<u64>,
    #[command(flatten)]
    tuning: TuningFlag,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    display: DisplayFlags,
    #[command(flatten)]
    calibration: CalibrationFlags,
}

impl Window {
    pub(super) fn run(
        &self,
        open: impl FnOnce(Launch<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<ExitCode> {
        // A saved device that is missing is only named, but one that was asked for is an error.
        if !matches!(self.analysis.device(), None | Some(DeviceChoice::Auto)) {
            self.analysis.open_device()?;
        }
        let locations: Vec<_> = self.paths.iter().map(|path| self.reading.location(path.clone())).collect();
        for location in locations.iter().filter(|location| !location.is_stream() && !self.from_desktop) {
            match location.path.metadata() {
                // Of several files, one that can't be read is named in the window.
                Ok(found) if found.is_dir() || locations.len() > 1 => {}
                _ => drop(file::open(location).with_context(|| location.to_string())?),
            }
        }
        let sources = Sources {
            locations,
            is_recursive: self.reading.recursive,
            is_timeline: self.reading.timeline,
            timing: self.reading.timing(),
        };
        let overrides = &|settings: &mut Settings| self.apply(settings);
        open(Launch {
            sources: Some(sources).filter(|sources| !sources.locations.is_empty()),
            overrides,
            is_look_given: self.is_look_given(),
            note: terminal::note,
            warn: terminal::warn,
            on_interrupt: interrupt::divert,
        })?;
        end_process(0)
    }

    fn is_look_given(&self) -> bool {
        let mut look = Look::default().for_ultrasound();
        self.analysis.apply(&mut look.analysis);
        let is_refused = self.display.apply(&mut look.display, self.calibration.spl_offset).is_err();
        self.analysis.preset.is_some() || is_refused || look.for_ultrasound() != look
    }

    fn apply(&self, settings: &mut Settings) -> anyhow::Result<()> {
        settings.given_calibration = self.calibration.read()?;
        if self.analysis.preset.is_some() {
            settings.set_look(settings.look().with_preset(self.analysis.preset));
        }
        let Settings { a4, device, input, analysis, display, history, .. } = settings;
        *a4 = self.tuning.a4.unwrap_or(*a4);
        history.seconds = self.history.unwrap_or(history.seconds);
        history.limit_bytes = self.history_limit.unwrap_or(history.limit_bytes);
        display.all_channels =
            self.analysis.channel.map_or(display.all_channels, |lanes| lanes == Lanes::All);
        if let Some(choice) = self.analysis.device() {
            *device = choice;
        }
        if let Some(choice) = self.input.input.clone() {
            *input = InputSettings { choice, ..Default::default() };
        }
        let format = self.input.format();
        (input.rate, input.channels) = (format.rate.or(input.rate), format.channels.or(input.channels));

        self.display.apply(display, self.calibration.spl_offset)?;
        self.analysis.apply(analysis);
        Ok(analysis.check().and(history.check()).map_err(UsageError::from)?)
    }
}
