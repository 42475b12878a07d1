//! Zooming and panning, within the audio and below Nyquist.

use crate::dsp::{FrequencyAxis, Scale};
use crate::settings::DisplaySettings;
use crate::units::{Hz, SampleRate, Span};

/// The narrowest range of frequencies that can be zoomed to.
const NARROWEST_HZ: f64 = 0.05;

/// A change of view along one axis: magnify by `factor` around `anchor`, then move on by `shift`.
/// Both are fractions of the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Move {
    pub(crate) factor: f64,
    pub(crate) anchor: f64,
    pub(crate) shift: f64,
}

impl Move {
    pub(crate) const NONE: Self = Self { factor: 1.0, anchor: 0.5, shift: 0.0 };

    pub(crate) fn is_none(self) -> bool {
        self.factor == 1.0 && self.shift == 0.0
    }

    /// The new view's two ends as positions in the old, with its width between `widths`. It is kept inside
    /// `limits` or, if it is the wider, around them.
    fn ends(self, widths: [f64; 2], limits: [f64; 2]) -> [f64; 2] {
        let width = (1.0 / self.factor).min(widths[1]).max(widths[0]);
        let stops = [limits[0], limits[1] - width];
        let start =
            (self.anchor * (1.0 - width) + self.shift).clamp(stops[0].min(stops[1]), stops[0].max(stops[1]));
        [start, start + width]
    }

    /// The frames at the edges of a view after this move. It never gets longer than `longest`, or than the audio.
    pub(crate) fn in_time(
        self,
        [left, right]: [f64; 2],
        audio: Span,
        longest: f64,
        rate: SampleRate,
    ) -> [f64; 2] {
        let length = right - left;
        let widths = [DisplaySettings::shortest_view(rate), longest.max(audio.length().0 as f64)];
        let limits = [audio.start, audio.end].map(|frame| (frame.0 as f64 - left) / length);
        self.ends(widths.map(|frames| frames / length), limits).map(|position| left + position * length)
    }

    /// The lowest and highest frequency of `axis` after this move.
    pub(crate) fn in_frequency(self, axis: FrequencyAxis, rate: SampleRate) -> [Hz; 2] {
        let lowest = if axis.scale == Scale::Log { DisplaySettings::LOWEST_LOG_HZ } else { 0.0 };
        let limits = [Hz(lowest), rate.nyquist()].map(|hz| axis.position_from_hz(hz));
        let widths = [(NARROWEST_HZ / (axis.high.0 - axis.low.0)).min(1.0), limits[1] - limits[0]];
        self.ends(widths, limits).map(|position| Hz(axis.hz_from_position(position).0.max(lowest)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Frame;

    const RATE: SampleRate = SampleRate(48_000);

    #[test]
    fn zooming_keeps_the_frame_under_the_pointer_beyond_32_bits() {
        let (audio, base) = (Span::new(Frame(0), Frame(1 << 34)), 2_f64.powi(33));
        let zoom = |factor| {
            Move { factor, anchor: 0.25, shift: 0.0 }.in_time([base, base + 4096.0], audio, 0.0, RATE)
        };
        assert_eq!(zoom(4.0), [base + 768.0, base + 1792.0]);
        assert_eq!(zoom(1e9), [base + 1000.0, base + 1096.0]);
        assert_eq!(zoom(1e-9), [0.0, 2_f64.powi(34)]);
    }

    #[test]
    fn the_frequency_axis_goes_below_20_hz_and_stops_at_nyquist() {
        let axis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0), high: Hz(2000.0) };
        let pan = |shift| {
            Move { shift, ..Move::NONE }.in_frequency(axis, RATE).map(|hz| (hz.0 * 1e6).round() / 1e6)
        };
        assert_eq!([pan(-0.5), pan(-9.0), pan(9.0)], [[2.0, 200.0], [0.1, 10.0], [240.0, 24_000.0]]);
    }
}
