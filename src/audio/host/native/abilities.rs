//! The formats in which a device can really capture or play.

use std::thread;
use std::time::Duration;

use cpal::traits::DeviceTrait;
use cpal::{Device, Error, ErrorKind, SampleFormat, SupportedStreamConfig, SupportedStreamConfigRange};

use super::mode::{Direction, Mode};
use crate::audio::host::catalog::{ascending, rates_to_offer};
use crate::invalid::Invalid;
use crate::settings::Channel;
use crate::tape::{Encoding, Format};
use crate::units::SampleRate;

/// How long a stream that was just dropped may need to let go of a sound card.
const HANDOVER: Duration = Duration::from_millis(200);
/// The rate that a card with no format of its own gets, or else the nearest that it has.
const USUAL_RATE: u32 = 48_000;

pub(super) struct Abilities {
    pub(super) own: SupportedStreamConfig,
    modes: Vec<Mode>,
}

impl Abilities {
    pub(super) fn of(device: &Device, direction: Direction) -> Result<Self, Error> {
        let (own, ranges) = match direction {
            Direction::Input => (device.default_input_config(), device.supported_input_configs()?.collect()),
            Direction::Output => {
                (device.default_output_config(), device.supported_output_configs()?.collect())
            }
            // Loopback opens only in the format in which the system mixes.
            Direction::Loopback => (device.default_output_config(), Vec::new()),
        };
        let ranges = ranges.into_iter().chain(own.iter().map(only));
        let modes = ranges.filter(|range| !range.sample_format().is_dsd()).map(Mode::plain);
        #[cfg(target_os = "linux")]
        let modes = modes.chain(super::alsa::packed_modes(device, direction));
        let modes: Vec<_> = modes.collect();
        Ok(Self { own: own.or_else(|error| nearest_to_usual(&modes).ok_or(error))?, modes })
    }

    /// The same, but a busy device is asked a second time.
    pub(super) fn once_free(device: &Device, direction: Direction) -> Result<Self, Error> {
        match Self::of(device, direction) {
            Err(error) if error.kind() == ErrorKind::DeviceBusy => {
                thread::sleep(HANDOVER);
                Self::of(device, direction)
            }
            outcome => outcome,
        }
    }

    pub(super) fn own_format(&self) -> Result<Format, Invalid> {
        let own =
            Format::new(SampleRate(self.own.sample_rate()), self.own.channels().into(), Encoding::Float)?;
        Ok(Format { encoding: self.best_mode(own).map_or(own.encoding, Mode::encoding), ..own })
    }

    /// The mode that keeps the most at this rate and channel count. Floats keep everything.
    pub(super) fn best_mode(&self, format: Format) -> Option<&Mode> {
        let fits = |mode: &&Mode| {
            usize::from(mode.range.channels()) == format.channels && mode.range.contains_rate(format.rate.0)
        };
        let merit =
            |mode: &&Mode| (mode.range.sample_format() == SampleFormat::F32, mode.bits(), !mode.is_packed);
        self.modes.iter().filter(fits).max_by_key(merit)
    }

    pub(super) fn rates(&self) -> Vec<SampleRate> {
        let supports = |rate: SampleRate| self.modes.iter().any(|mode| mode.range.contains_rate(rate.0));
        rates_to_offer(SampleRate(self.own.sample_rate()), supports)
    }

    pub(super) fn channel_counts(&self) -> Vec<usize> {
        let counts = self.modes.iter().map(|mode| usize::from(mode.range.channels()));
        ascending(counts.filter(|&count| count <= Channel::MAX_COUNT))
    }
}

/// The range that holds `config` and nothing else.
fn only(config: &SupportedStreamConfig) -> SupportedStreamConfigRange {
    let rate = config.sample_rate();
    SupportedStreamConfigRange::new(
        config.channels(),
        rate,
        rate,
        *config.buffer_size(),
        config.sample_format(),
    )
}

/// The format that is nearest to stereo at the usual rate.
fn nearest_to_usual(modes: &[Mode]) -> Option<SupportedStreamConfig> {
    let configs = modes.iter().filter_map(|Mode { range, .. }| {
        range.try_with_sample_rate(USUAL_RATE.min(range.max_sample_rate()).max(range.min_sample_rate()))
    });
    configs.min_by_key(|config| (config.channels().abs_diff(2), config.sample_rate().abs_diff(USUAL_RATE)))
}
