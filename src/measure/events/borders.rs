//! Tells a border between two recordings from one at which a recording was only cut.

use super::background::{mean_of_noise, spread};
use crate::backend::{Compute, Job, Values};
use crate::dsp::{RowMap, Window};
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, Power, Span};
/// The seconds on each side whose backgrounds are compared, and the mean difference in dB that makes a break.
const SECONDS: f64 = 3.0;
const DIFFERENCE: f64 = 3.0;

/// Whether the background changes at `border`, with no sound running across it.
pub(super) fn is_break(tape: &Tape, border: Frame) -> bool {
    let (rate, cpu) = (tape.format().rate, Compute::cpu());
    let transform = Transform::plain(FftSize::near(0.02, rate, 64, 4096).get(), Window::Hann);
    let edges = (0..=12)
        .map(|step| Hz(rate.nyquist().0 * (0.9 * f64::from(step) / 12.0).powi(2) + rate.hz() / 256.0));
    let rows = RowMap::bands(transform.bins(rate), &Vec::from_iter(edges), 1.0);
    let levels = |span: Span| -> Option<Vec<f64>> {
        let span =
            Some(span.intersect(tape.span())).filter(|span| span.length().count() >= transform.size)?;
        let mut values = Values::default();
        cpu.run(
            &Job::new(transform, Signal::from_tape(tape, Channel::Loudest), spread(span, transform.size, 48))
                .reduced_to(&rows),
            &mut values,
        );
        let of_row = |row| {
            mean_of_noise(
                &mut Vec::from_iter(
                    values.singles()[row..].iter().step_by(12).map(|&power| f64::from(power)),
                ),
                8.0,
            )
        };
        Some((0..12).map(|row| Power(of_row(row)).db().0).collect())
    };
    let difference = |reach: Frames| {
        let (before, after) = (levels(Span::new(border - reach, border))?, levels(Span::at(border, reach))?);
        Some(before.iter().zip(after).map(|(before, after)| (before - after).abs()).sum::<f64>() / 12.0)
    };
    let reaches = [Frames::of(3 * transform.size), rate.frames_from_seconds(SECONDS)];
    reaches.into_iter().all(|reach| difference(reach).is_some_and(|db| db > DIFFERENCE))
}
