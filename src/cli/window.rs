//! `hertzfall` with no command: the window, with flags that override its saved settings for one run.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;

use super::WrongCall;
use super::flags::{AnalysisFlags, InputFlags, Lanes};
use crate::audio::file;
use crate::dsp::{Pool, Scale};
use crate::settings::{
    DeviceChoice, FrequencyRange, InputSettings, Invalid, Launch, LevelRange, Palette, Settings, parse_bytes,
    parse_history,
};

#[derive(Args, Debug)]
pub(super) struct Window {
    /// An audio file to open, in place of the live input
    #[arg(conflicts_with = "input")]
    file: Option<PathBuf>,
    /// How much audio to keep, such as 12h, or off [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = parse_history)]
    history: Option<f64>,
    /// The most disk space for the history [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    history_limit: Option<u64>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    display: DisplayFlags,
}

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Picture")]
struct DisplayFlags {
    /// How frequencies are spaced [default: log]
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "log|linear|mel|erb")]
    scale: Option<Scale>,
    /// The frequencies shown, such as 20,20k [default: 20 Hz to Nyquist]
    #[arg(long, value_name = "LOW,HIGH")]
    freq: Option<FrequencyRange>,
    /// The levels at the ends of the palette, in dBFS [default: -120,0]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    range: Option<LevelRange>,
    /// The colours that stand for levels [default: magma]
    #[arg(long, ignore_case = true, value_name = "NAME")]
    palette: Option<Palette>,
    /// What a pixel shows of the bins and windows that it covers [default: max]
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "max|mean")]
    pool: Option<Pool>,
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
        if let Some(path) = self.file.as_ref().filter(|path| path.is_file() || !path.exists()) {
            file::open(path).with_context(|| path.display().to_string())?;
        }
        open(Launch { file: self.file.clone(), overrides: &|settings| self.apply(settings) })?;
        Ok(ExitCode::SUCCESS)
    }

    fn apply(&self, settings: &mut Settings) -> anyhow::Result<()> {
        let Settings { device, input, analysis, display, history } = settings;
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
        let flags = self.display;
        display.scale = flags.scale.unwrap_or(display.scale);
        display.freq = flags.freq.or(display.freq);
        display.range = flags.range.unwrap_or(display.range);
        display.palette = flags.palette.unwrap_or(display.palette);
        display.pool = flags.pool.unwrap_or(display.pool);
        self.analysis.apply(analysis);
        Ok(analysis.check().and(history.check()).map_err(|Invalid(reason)| WrongCall(reason))?)
    }
}
