//! What a time axis counts from.

use std::sync::Arc;

use jiff::civil::Time;
use jiff::{SignedDuration, ZonedDateTime};

use super::ticks::{self, Tick};
use crate::clock::Clock;
use crate::units::{SampleRate, Span};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum TimeLabels {
    /// From the start of the take.
    #[default]
    Take,
    /// Back from this frame, which is the present.
    BeforeNow(f64),
    Clock {
        clock: Arc<Clock>,
        has_dates: bool,
    },
}

impl TimeLabels {
    /// The time of day, with dates if `audio` has more than one.
    pub(crate) fn of_clock(clock: Arc<Clock>, audio: Span) -> Self {
        Self::Clock { has_dates: clock.at(audio.start).date() != clock.at(audio.end).date(), clock }
    }

    pub(crate) fn without_dates(self) -> Self {
        match self {
            Self::Clock { clock, .. } => Self::Clock { clock, has_dates: false },
            other => other,
        }
    }

    pub(crate) fn text(&self, frame: f64, rate: SampleRate, decimals: usize) -> String {
        match self {
            Self::Take => ticks::minutes_and_seconds(frame / rate.hz(), decimals),
            Self::BeforeNow(now) => before_now((frame - now) / rate.hz(), decimals),
            Self::Clock { clock, has_dates } => {
                let time = rounded(clock.at_fraction(frame), decimals);
                let date = if *has_dates { time.strftime("%-d %b ").to_string() } else { String::new() };
                format!("{date}{:.decimals$}", time.time())
            }
        }
    }

    /// Ticks between two frames, which are at least `gap` apart as a fraction of that.
    pub(crate) fn ticks(&self, frames: [f64; 2], rate: SampleRate, gap: f64) -> Vec<Tick> {
        let [from, to] = frames.map(|frame| frame / rate.hz());
        match self {
            Self::Take => ticks::times(from, to, gap, ticks::minutes_and_seconds),
            Self::BeforeNow(now) => {
                ticks::times(from - now / rate.hz(), to - now / rate.hz(), gap, before_now)
            }
            Self::Clock { clock, has_dates } => clock_ticks(clock, frames, gap, *has_dates),
        }
    }
}

fn before_now(seconds: f64, decimals: usize) -> String {
    if seconds == 0.0 { "now".to_owned() } else { ticks::duration(seconds, decimals) }
}

fn rounded(time: ZonedDateTime, decimals: usize) -> ZonedDateTime {
    // Printing cuts off the rest.
    &time + SignedDuration::from_secs_f64(0.5 / 10_f64.powi(decimals as i32))
}

/// Each tick is the first round time with room for its label, since the clock may jump.
fn clock_ticks(clock: &Clock, [from, to]: [f64; 2], gap: f64, has_dates: bool) -> Vec<Tick> {
    let (room, mut frame, mut ticks) = ((to - from) * gap, from, Vec::new());
    let mut last_date = (!has_dates).then(|| clock.at_fraction(from).date());
    while frame < to {
        let (time, even) = (clock.at_fraction(frame), room / clock.rate().hz());
        let passing = clock.at_fraction(frame + room).duration_since(&time).as_secs_f64();
        let step = ticks::time_step(even.max(passing / 2.0));
        let at = clock.frame_at(next_multiple(&time, step)).max(frame);
        if at > to {
            break;
        }
        let decimals = ticks::decimals_for(step);
        let time = rounded(clock.at_fraction(at), decimals);
        let is_new_day = last_date.replace(time.date()) != Some(time.date());
        let of_day = if step >= 60.0 {
            time.strftime("%H:%M").to_string()
        } else {
            format!("{:.decimals$}", time.time())
        };
        let label = match is_new_day {
            true if of_day == "00:00" => time.strftime("%a %-d %b").to_string(),
            true => format!("{} {of_day}", time.strftime("%-d %b")),
            false => of_day,
        };
        ticks.push(Tick { position: (at - from) / (to - from), label });
        frame = at + 0.9 * room;
    }
    ticks
}

/// The first instant from `time` on at which the clock shows a multiple of `step` seconds.
fn next_multiple(time: &ZonedDateTime, step: f64) -> jiff::Timestamp {
    let days = time.date().duration_since(jiff::civil::Date::constant(2000, 1, 3)).as_secs_f64();
    let shown = days % step.max(86_400.0) + time.time().duration_since(Time::midnight()).as_secs_f64();
    let ahead = SignedDuration::from_secs_f64((shown / step - 1e-6).ceil() * step - shown);
    // Over longer steps, daylight saving mustn't move the ticks off their round hours.
    let on_the_wall =
        (time.datetime() + ahead).to_zoned_datetime(time.time_zone().clone()).ok().filter(|_| step > 3600.0);
    on_the_wall.unwrap_or_else(|| time + ahead).timestamp()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Timing;
    use crate::units::Frame;

    #[test]
    fn a_clock_axis_has_dates_and_round_hours_across_midnight_and_the_end_of_summer_time() {
        let timing = Timing {
            start: "2024-10-26 21:30".parse().ok(),
            zone: "Europe/Berlin".parse().ok(),
            ..Timing::default()
        };
        let (rate, hours) = (SampleRate(1), |hours: f64| 3600.0 * hours);
        let labels = TimeLabels::of_clock(
            timing.clock(rate, None).unwrap().into(),
            Span::new(Frame(0), Frame(200_000)),
        );
        let ticks = |from, to, gap| {
            let place = |tick: Tick| {
                format!("{} at {}", tick.label, (from + tick.position * (to - from) + 1e-9) as f32)
            };
            labels
                .ticks([hours(from), hours(to)], rate, gap)
                .into_iter()
                .map(place)
                .collect::<Vec<_>>()
                .join(", ")
        };
        assert_eq!(
            ticks(1.0, 7.0, 0.15),
            "26 Oct 23:00 at 1.5, Sun 27 Oct at 2.5, 01:00 at 3.5, 02:00 at 4.5, 02:00 at 5.5, 03:00 at 6.5"
        );
        assert_eq!(ticks(0.0, 17.0, 0.3), "Sun 27 Oct at 2.5, 06:00 at 9.5, 12:00 at 15.5");
        assert_eq!(labels.text(hours(2.5) - 0.04, rate, 1), "27 Oct 00:00:00.0");
    }
}
