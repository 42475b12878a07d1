//! The settings that decide how a picture looks.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Tilt, parse_hz, parse_pair};
use crate::dsp::{FrequencyAxis, Pool, Scale};
use crate::invalid::Invalid;
use crate::units::{Hz, SampleRate};

/// The colours that stand for levels.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Palette {
    #[default]
    Magma,
    Inferno,
    Viridis,
    Cividis,
    Turbo,
    Gray,
}

/// How a picture is made from transforms.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mode {
    /// One window length throughout
    #[default]
    Standard,
    /// Long windows for low frequencies, and short ones for high
    Multi,
    /// Power moved to its true time and frequency
    Sharp,
    /// Multi and sharp together
    #[strum(to_string = "Multi-sharp")]
    MultiSharp,
}

impl Mode {
    pub(crate) fn next(self) -> Self {
        let all = <Self as clap::ValueEnum>::value_variants();
        all[(self as usize + 1) % all.len()]
    }

    pub(crate) fn is_multi(self) -> bool {
        matches!(self, Self::Multi | Self::MultiSharp)
    }

    pub(crate) fn is_sharp(self) -> bool {
        matches!(self, Self::Sharp | Self::MultiSharp)
    }
}

/// The levels in dBFS at the two ends of a palette.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 2]")]
pub(crate) struct LevelRange([f64; 2]);

impl LevelRange {
    pub(crate) const LIMITS: [f64; 2] = [-300.0, 200.0];

    pub(crate) fn get(self) -> [f64; 2] {
        self.0
    }

    /// A chart's axis, which may be in dB SPL and so lie beyond the limits.
    pub(crate) fn of_axis([low, high]: [f64; 2]) -> Self {
        Self([low, high.max(low + 1.0)])
    }

    /// The same levels on a scale that reads `offset` higher, for labels.
    pub(crate) fn raised(self, offset: f64) -> Self {
        Self(self.0.map(|db| db + offset))
    }

    /// Where `db` lies, from 0 at the low end to 1 at the high end.
    pub(crate) fn position_from_db(self, db: f64) -> f64 {
        ((db - self.0[0]) / (self.0[1] - self.0[0])).clamp(0.0, 1.0)
    }
}

impl Default for LevelRange {
    fn default() -> Self {
        Self([-120.0, 0.0])
    }
}

impl TryFrom<[f64; 2]> for LevelRange {
    type Error = Invalid;

    fn try_from([low, high]: [f64; 2]) -> Result<Self, Invalid> {
        let [least, most] = Self::LIMITS;
        if least <= low && low + 1.0 <= high && high <= most {
            return Ok(Self([low, high]));
        }
        Err(Invalid(format!("the range is two levels from {least} to {most} dB, at least 1 dB apart")))
    }
}

impl FromStr for LevelRange {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let level = |text: &str| {
            let number = text.to_lowercase().replace('−', "-");
            let number = number.trim().trim_end_matches("fs").trim_end_matches("db").trim().parse::<f64>();
            number.map_err(|_| Invalid(format!("{text:?} is not a level such as -120")))
        };
        parse_pair(text, level)?.try_into()
    }
}

/// The lowest and highest frequency of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Hz; 2]")]
pub(crate) struct FrequencyRange([Hz; 2]);

impl FrequencyRange {
    pub(crate) const AUDIBLE: Self = Self([Hz(20.0), Hz(20_000.0)]);

    pub(crate) fn get(self) -> [Hz; 2] {
        self.0
    }
}

impl TryFrom<[Hz; 2]> for FrequencyRange {
    type Error = Invalid;

    fn try_from([low, high]: [Hz; 2]) -> Result<Self, Invalid> {
        if 0.0 <= low.0 && low.0 + 0.001 <= high.0 && high.0.is_finite() {
            return Ok(Self([low, high]));
        }
        Err(Invalid("a frequency range is two ascending frequencies".to_owned()))
    }
}

impl FromStr for FrequencyRange {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        parse_pair(text, parse_hz)?.try_into()
    }
}

/// How levels, frequencies and time are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DisplaySettings {
    pub(crate) mode: Mode,
    pub(crate) scale: Scale,
    /// `None` is the scale's own range, up to Nyquist.
    pub(crate) freq: Option<FrequencyRange>,
    pub(crate) range: LevelRange,
    /// Whether the range follows what is in view. `range` then serves until there is some.
    pub(crate) auto_range: bool,
    pub(crate) tilt: Tilt,
    pub(crate) palette: Palette,
    pub(crate) pool: Pool,
    /// The time across the live view, in seconds.
    pub(crate) seconds: f64,
    /// Whether each channel has a lane of its own.
    pub(crate) all_channels: bool,
    /// Whether the pitch is drawn over the picture.
    pub(crate) pitch: bool,
    /// Whether the side spectrum shows how often each level occurs.
    pub(crate) persistence: bool,
    /// Whether the colours show each level's height over the steady sound at its frequency.
    pub(crate) subtract_background: bool,
}

impl Default for DisplaySettings {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            scale: Scale::default(),
            freq: None,
            range: LevelRange::default(),
            auto_range: false,
            tilt: Tilt::default(),
            palette: Palette::default(),
            pool: Pool::default(),
            seconds: 12.0,
            all_channels: false,
            pitch: false,
            persistence: false,
            subtract_background: false,
        }
    }
}

impl DisplaySettings {
    /// The shortest and the longest time across the view.
    pub(crate) const SECONDS: [f64; 2] = [0.002, 7.0 * 86_400.0];
    /// Nyquist at the highest supported rate.
    pub(crate) const HIGHEST_HZ: f64 = 768_000.0;
    /// Where a log axis that was asked to reach 0 Hz starts.
    pub(crate) const LOWEST_LOG_HZ: f64 = 0.1;

    /// The fewest frames that a view can be zoomed to. At any rate, single samples then stand apart.
    pub(crate) fn shortest_view(rate: SampleRate) -> f64 {
        Self::SECONDS[0] * rate.hz().min(48_000.0)
    }

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        let fits = (Self::SECONDS[0]..=Self::SECONDS[1]).contains(&self.seconds);
        if fits { Ok(()) } else { Err(Invalid("the time span runs from 2 ms to a week".to_owned())) }
    }

    /// Shows `range`. A range that reaches Nyquist at `rate` does so at every other rate too.
    pub(crate) fn show_frequencies(&mut self, FrequencyRange([low, high]): FrequencyRange, rate: SampleRate) {
        let own = Self { freq: None, ..*self }.axis(rate);
        let high = if high < own.high { high } else { Hz(high.0.max(Self::HIGHEST_HZ)) };
        self.freq = (low != own.low || high < own.high).then_some(FrequencyRange([low, high]));
    }

    /// The frequency axis for audio at `rate`. A range that lies wholly above Nyquist gives way to the default.
    pub(crate) fn axis(&self, rate: SampleRate) -> FrequencyAxis {
        let nyquist = rate.nyquist().0;
        let least = if self.scale == Scale::Log { Self::LOWEST_LOG_HZ } else { 0.0 };
        let chosen = self.freq.map(|range| [range.0[0].0.max(least), range.0[1].0.min(nyquist)]);
        let own = [if self.scale == Scale::Linear { 0.0 } else { (nyquist / 4.0).min(20.0) }, nyquist];
        let [low, high] = chosen.filter(|[low, high]| low < high).unwrap_or(own).map(Hz);
        FrequencyAxis { scale: self.scale, low, high }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_stays_between_zero_and_nyquist() {
        let ends = |scale, freq: &str| {
            let axis = DisplaySettings { scale, freq: freq.parse().ok(), ..Default::default() }
                .axis(SampleRate(48_000));
            [axis.low.0, axis.high.0]
        };
        assert_eq!(ends(Scale::Log, ""), [20.0, 24_000.0]);
        assert_eq!(ends(Scale::Linear, ""), [0.0, 24_000.0]);
        assert_eq!(ends(Scale::Log, "0,96k"), [0.1, 24_000.0]);
        assert_eq!(ends(Scale::Mel, "30k,96k"), [20.0, 24_000.0]);
    }

    #[test]
    fn a_level_range_takes_units_and_either_minus_sign() {
        assert_eq!("−100 dBFS, -10dB".parse(), Ok(LevelRange([-100.0, -10.0])));
        assert!("0,-120".parse::<LevelRange>().is_err());
        assert!("nan,0".parse::<LevelRange>().is_err());
    }
}
