//! The level and the strongest frequency inside a box of time and frequency.

use super::bands::even_hop;
use super::loudest::{Greatest, PerChannel};
use super::peaks::Lobe;
use super::sweep::{Ends, Extent, Sweep};
use crate::backend::{Compute, Job, Values};
use crate::dsp::{Grid, Pool, RowMap};
use crate::settings::calibration::Response;
use crate::settings::{Channel, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Db, Frames, Hz, Power, Span};

/// A box on one channel of a take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Selection {
    /// The tape's id.
    pub(crate) tape: u64,
    pub(crate) channel: Channel,
    pub(crate) span: Span,
    pub(crate) band: [Hz; 2],
}

/// What a box holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contents {
    /// The RMS level of its frequencies. `None` when it lies wholly in a gap.
    pub(crate) level: Option<Db>,
    /// `None` in silence, and in a box narrower than a bin.
    pub(crate) strongest: Option<Hz>,
}

impl Greatest for Contents {
    fn greater(self, other: Self) -> Self {
        if other.level > self.level { other } else { self }
    }
}

/// Sums the spectra of every window that overlaps a box, as the bands of a span are summed.
pub(crate) struct Survey {
    pub(crate) subject: (Selection, Transform),
    pub(crate) contents: Option<Contents>,
    hop: Frames,
    sweep: Sweep,
    /// Each signal, and the sum of each of its bins.
    sums: PerChannel<(Channel, Vec<f64>)>,
    values: Values,
}

impl Survey {
    pub(crate) fn new(subject @ (selection, transform): (Selection, Transform), channels: usize) -> Self {
        let grid = Grid { size: Frames::of(transform.size), hop: even_hop(transform) };
        let sweep = Sweep::new(grid, Ends::Overlapping, selection.span.start, transform.length);
        let sums =
            PerChannel::new(selection.channel, channels, |part| (part, vec![0.0; transform.bin_count()]));
        Self { subject, contents: None, hop: grid.hop, sweep, sums, values: Values::default() }
    }

    /// Does a few milliseconds of the work. Returns whether more is left.
    pub(crate) fn step(&mut self, tape: &Tape, response: Option<&Response>, compute: &mut Compute) -> bool {
        let (selection, transform) = self.subject;
        let Some(windows) = self.sweep.next_run(Extent::Final(selection.span.end)) else {
            if self.contents.is_none() {
                response.inspect(|response| self.correct(tape, response));
                self.contents = Some(self.sums.greatest(|(_, sums)| self.conclude(tape, sums)));
            }
            return false;
        };
        for (channel, sums) in self.sums.iter_mut() {
            let job = Job::new(transform, Signal::from_tape(tape, *channel).within(selection.span), windows);
            compute.run(&job.pooled(windows.count, Pool::Mean), &mut self.values);
            sums.iter_mut()
                .zip(self.values.column(0))
                .for_each(|(sum, mean)| *sum += mean * windows.count as f64);
        }
        true
    }

    fn correct(&mut self, tape: &Tape, response: &Response) {
        let spacing = self.subject.1.bins(tape.format().rate).spacing();
        for (_, sums) in self.sums.iter_mut() {
            (0..).zip(sums).for_each(|(bin, sum)| *sum *= response.gain(Hz(f64::from(bin) * spacing.0)));
        }
    }

    fn conclude(&self, tape: &Tape, sums: &[f64]) -> Contents {
        let (selection, transform) = self.subject;
        let (bins, heard) =
            (transform.bins(tape.format().rate), tape.heard_in(selection.span.intersect(tape.span())));
        let sum = RowMap::bands(bins, &selection.band, transform.noise_bins()).rows()[0].power(sums);
        let level = (heard > Frames(0)).then(|| Power(sum * self.hop.0 as f64 / heard.0 as f64).db());
        let [low, high] = selection.band.map(|hz| hz.0 / bins.spacing().0);
        let inside = sums.iter().enumerate().take(high as usize + 1).skip(low.ceil() as usize);
        let peak = inside.filter(|(_, sum)| **sum > 0.0).max_by(|a, b| a.1.total_cmp(b.1));
        let refined = |bin| Lobe::new(transform).fit(sums, bin, 0.0).map_or(bin as f64, |(tone, _)| tone);
        Contents {
            level,
            strongest: peak.map(|(bin, _)| Hz(refined(bin).clamp(low, high) * bins.spacing().0)),
        }
    }
}
