//! Round values for axes, and their labels.

use crate::dsp::FrequencyAxis;
use crate::settings::LevelRange;
use crate::units::Hz;

/// A labelled place on an axis.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tick {
    /// From 0 at the low end to 1 at the high end.
    pub(crate) position: f64,
    pub(crate) label: String,
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
pub(crate) fn round_step(least: f64) -> f64 {
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * decade)
}

/// The multiples of `step` from `low` to `high`.
fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    ((low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64).map(move |n| n as f64 * step)
}

/// How many decimals it takes to tell values `step` apart.
pub(crate) fn decimals_for(step: f64) -> usize {
    (-step.log10() - 1e-9).ceil().clamp(0.0, 9.0) as usize
}

/// A number with a typographic minus sign, which is as wide as a digit.
pub(crate) fn typeset(number: impl ToString) -> String {
    number.to_string().replace('-', "−")
}

/// A frequency as an axis writes it: `50`, `1.5k`.
pub(crate) fn short_hz(hz: Hz) -> String {
    let (value, unit) = if hz.0 < 1000.0 { (hz.0, "") } else { (hz.0 / 1000.0, "k") };
    format!("{}{unit}", (value * 1000.0).round() / 1000.0)
}

/// A frequency with the decimals that tell it from one `step` away, as `440.0 Hz` or, from 10 kHz up, `41.25 kHz`.
pub(crate) fn frequency(hz: Hz, step: f64) -> String {
    match hz.0 {
        ..10_000.0 => format!("{:.*} Hz", decimals_for(step), hz.0),
        _ => format!("{:.*} kHz", decimals_for(step / 1000.0), hz.0 / 1000.0),
    }
}

/// Frequency ticks that are at least `gap` apart, as a fraction of the axis.
pub(crate) fn frequencies(axis: FrequencyAxis, gap: f64) -> Vec<Tick> {
    let hz_across = |from: f64| axis.hz_from_position(from + gap).0 - axis.hz_from_position(from).0;
    let (bottom, top) = (hz_across(0.0), hz_across(1.0 - gap));
    if top < 4.0 * bottom {
        let step = round_step(top);
        let label = |hz: f64| match step < 100.0 {
            true => format!("{hz:.*}", decimals_for(step)),
            false => short_hz(Hz(hz)),
        };
        let tick = |hz| Tick { position: axis.position_from_hz(Hz(hz)), label: label(hz) };
        return multiples(step, axis.low.0, axis.high.0).map(tick).collect();
    }
    // The roundest values get their places first, and the others need more room.
    let mut ticks: Vec<Tick> = Vec::new();
    for (digit, room) in [(1.0, 1.0), (5.0, 1.0), (2.0, 1.0), (3.0, 1.5), (7.0, 1.5), (1.5, 1.5), (4.0, 1.5)]
    {
        for hz in (-1..=6).rev().map(|power| Hz(digit * 10_f64.powi(power))) {
            let position = axis.position_from_hz(hz);
            let is_clear = ticks.iter().all(|tick| (tick.position - position).abs() >= room * gap);
            if axis.low <= hz && hz <= axis.high && is_clear {
                ticks.push(Tick { position, label: short_hz(hz) });
            }
        }
    }
    ticks.sort_by(|a, b| a.position.total_cmp(&b.position));
    ticks
}

/// Level ticks that are at least `gap` apart, as a fraction of the axis.
pub(crate) fn levels(range: LevelRange, gap: f64) -> Vec<Tick> {
    let [low, high] = range.get();
    let least = (high - low) * gap;
    // Only a whole turn of phase is this wide.
    let steps: &[f64] = if high - low >= 360.0 {
        &[45.0, 90.0, 180.0]
    } else {
        &[1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 40.0, 60.0]
    };
    let step = steps.iter().copied().find(|&step| step >= least);
    let tick = |db: f64| Tick { position: range.position_from_db(db), label: typeset(db) };
    multiples(step.unwrap_or(round_step(least)), low, high).map(tick).collect()
}

/// Ticks between two plain numbers that are at least `gap` apart, as a fraction of the axis.
pub(crate) fn numbers(from: f64, to: f64, gap: f64) -> Vec<Tick> {
    let step = round_step((to - from) * gap);
    let label = |value: f64| typeset(format!("{value:.*}", decimals_for(step)));
    multiples(step, from, to)
        .map(|value| Tick { position: (value - from) / (to - from), label: label(value) })
        .collect()
}

/// The least round number of seconds that is at least `least`.
pub(super) fn time_step(least: f64) -> f64 {
    const STEPS: [f64; 15] =
        [10., 15., 30., 60., 120., 300., 600., 900., 1800., 3600., 7200., 10_800., 21_600., 43_200., 86_400.];
    match least {
        ..=5.0 => round_step(least),
        _ => STEPS.into_iter().find(|&step| step >= least).unwrap_or(86_400.0 * round_step(least / 86_400.0)),
    }
}

/// Ticks between two times in seconds. `label` gets a time and the decimals that it needs.
pub(crate) fn times(from: f64, to: f64, gap: f64, label: impl Fn(f64, usize) -> String) -> Vec<Tick> {
    let step = time_step((to - from) * gap);
    let tick =
        |time: f64| Tick { position: (time - from) / (to - from), label: label(time, decimals_for(step)) };
    multiples(step, from, to).map(tick).collect()
}

/// A time as `0:41`, `12:05.25` or `1:02:03`.
pub(crate) fn minutes_and_seconds(seconds: f64, decimals: usize) -> String {
    let per_second = 10_i64.pow(decimals as u32);
    let count = (seconds.abs() * per_second as f64).round() as i64;
    let (whole, sign) = (count / per_second, if seconds < 0.0 && count > 0 { "−" } else { "" });
    let fraction = if decimals > 0 { format!(".{:0decimals$}", count % per_second) } else { String::new() };
    match whole / 3600 {
        0 => format!("{sign}{}:{:02}{fraction}", whole / 60, whole % 60),
        hours => format!("{sign}{hours}:{:02}:{:02}{fraction}", whole / 60 % 60, whole % 60),
    }
}

/// A length of time, or a time from now, as `250 ms`, `−5.89 s` or `−2:30`.
pub(crate) fn duration(seconds: f64, decimals: usize) -> String {
    match seconds.abs() {
        ..1.0 if decimals >= 3 => typeset(format!("{:.*} ms", decimals - 3, seconds * 1000.0)),
        ..60.0 => typeset(format!("{seconds:.decimals$} s")),
        _ => minutes_and_seconds(seconds, decimals),
    }
}

/// A long time, rounded down, as `40 minutes`, `11.5 hours` or `6 days`.
pub(crate) fn rough_duration(seconds: f64) -> String {
    match seconds {
        259_200.0.. => format!("{} days", (seconds / 86_400.0).floor()),
        3600.0.. => format!("{:.1} hours", (seconds / 360.0).floor() / 10.0),
        120.0.. => format!("{} minutes", (seconds / 60.0).floor()),
        _ => format!("{} seconds", seconds.floor()),
    }
}

/// A frequency's label, such as "2k", as "2 kHz".
pub(crate) fn with_unit(label: &str) -> String {
    label.strip_suffix('k').map_or_else(|| format!("{label} Hz"), |thousands| format!("{thousands} kHz"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::Scale;

    fn labels(ticks: Vec<Tick>) -> String {
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn frequency_ticks_are_round_from_the_whole_range_to_a_fraction_of_a_hertz() {
        let ticks = |scale, low, high| {
            labels(frequencies(FrequencyAxis { scale, low: Hz(low), high: Hz(high) }, 0.09))
        };
        assert_eq!(ticks(Scale::Log, 20.0, 24e3), "20 50 100 200 500 1k 2k 5k 10k 20k");
        assert_eq!(ticks(Scale::Linear, 0.0, 24e3), "0 5k 10k 15k 20k");
        assert_eq!(ticks(Scale::Log, 49.85, 50.45), "49.9 50.0 50.1 50.2 50.3 50.4");
    }

    #[test]
    fn every_axis_is_labelled_without_crowding() {
        let mut random = fastrand::Rng::with_seed(2);
        for scale in [Scale::Log, Scale::Linear, Scale::Mel, Scale::Erb].repeat(200) {
            let low = 10_f64.powf(random.f64() * 5.0 - 1.0);
            let axis =
                FrequencyAxis { scale, low: Hz(low), high: Hz(low + 10_f64.powf(random.f64() * 7.0 - 2.0)) };
            let ticks = frequencies(axis, 0.06);
            assert!(ticks.len() >= 3, "{axis:?}");
            let apart =
                |pair: &[Tick]| pair[1].position - pair[0].position > 0.055 && pair[0].label != pair[1].label;
            assert!(ticks.windows(2).all(apart), "{axis:?}");
        }
    }

    #[test]
    fn times_are_labelled_from_milliseconds_to_hours() {
        assert_eq!(labels(times(-0.004, -0.001, 0.3, duration)), "−4 ms −3 ms −2 ms −1 ms");
        assert_eq!(labels(times(59.9, 60.1, 0.4, minutes_and_seconds)), "0:59.9 1:00.0 1:00.1");
        assert_eq!(labels(times(0.0, 7200.0, 0.3, minutes_and_seconds)), "0:00 1:00:00 2:00:00");
    }
}
