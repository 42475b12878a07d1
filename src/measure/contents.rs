//! The level and the strongest frequency inside a box of time and frequency.

use super::Gauge;
use super::bands::even_hop;
use super::cursor::{Ends, Extent, WindowCursor};
use super::loudest::{Greatest, HasChannel};
use super::mean::Mean;
use super::peaks::Lobe;
use crate::backend::{Compute, Job, Values};
use crate::calibration::ResponseCurve;
use crate::dsp::{Grid, Pool, RowMap};
use crate::measure::Measurement;
use crate::settings::{Channel, Transform};
use crate::tape::{Format, Signal, Tape};
use crate::units::{Db, Frame, Frames, Hz, Power};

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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContentsRecipe {
    pub(crate) channel: Channel,
    pub(crate) band: [Hz; 2],
    pub(crate) transform: Transform,
    pub(crate) response: Option<ResponseCurve>,
}

impl HasChannel for ContentsRecipe {
    fn channel_mut(&mut self) -> &mut Channel {
        &mut self.channel
    }
}

/// Sums the spectra of every window that overlaps a box, as the bands of a span are summed.
pub(crate) struct ContentsGauge {
    recipe: ContentsRecipe,
    cursor: WindowCursor,
    sums: Mean,
    count: usize,
    values: Values,
}

impl ContentsGauge {
    fn sum(&mut self, compute: &Compute, tape: &Tape, extent: Extent) {
        let signal = Signal::from_tape(tape, self.recipe.channel).within(self.cursor.audio(extent));
        while let Some(windows) = self.cursor.next_run(extent) {
            let job = Job::new(self.recipe.transform, signal, windows);
            compute.run(&job.pooled(windows.count, Pool::Mean), &mut self.values);
            self.sums.add_mean(self.values.column(0), windows.count);
            self.count += windows.count;
        }
    }
}

impl Measurement for ContentsGauge {
    /// `None` until all of the box has been read.
    type Result = Option<Contents>;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.sum(compute, tape, Extent::SoFar(end));
    }

    fn needed_from(&self) -> Frame {
        self.cursor.needed_from()
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Option<Contents> {
        self.sum(compute, tape, Extent::Final(end));
        let ContentsRecipe { band, transform, response, .. } = self.recipe;
        let bins = transform.bins(tape.format().rate);
        let gain = |bin: u32| {
            response.as_ref().map_or(1.0, |curve| curve.gain(Hz(f64::from(bin) * bins.spacing().0)))
        };
        let powers: Vec<f64> = (0..).zip(self.sums.powers()).map(|(bin, power)| power * gain(bin)).collect();

        let heard = tape.heard_in(self.cursor.audio(Extent::Final(end)));
        let mean = RowMap::bands(bins, &band, transform.noise_bins()).rows()[0].power(&powers);
        let covered = even_hop(transform) * self.count as i64;
        let level = (heard > Frames(0)).then(|| Power(mean * covered.0 as f64 / heard.0 as f64).db());

        let [low, high] = band.map(|hz| hz.0 / bins.spacing().0);
        let inside = powers.iter().enumerate().take(high as usize + 1).skip(low.ceil() as usize);
        let peak = inside.filter(|(_, power)| **power > 0.0).max_by(|a, b| a.1.total_cmp(b.1));
        let refined = |bin| Lobe::new(transform).fit(&powers, bin, 0.0).map_or(bin as f64, |(tone, _)| tone);
        Some(Contents {
            level,
            strongest: peak.map(|(bin, _)| Hz(refined(bin).clamp(low, high) * bins.spacing().0)),
        })
    }
}

impl Gauge for ContentsGauge {
    type Settings = ContentsRecipe;

    fn start(recipe: &ContentsRecipe, _: Format, start: Frame) -> Self {
        let transform = recipe.transform;
        let grid = Grid { size: Frames::of(transform.size), hop: even_hop(transform) };
        Self {
            recipe: recipe.clone(),
            cursor: WindowCursor::new(grid, Ends::Overlapping, start, transform.length),
            sums: Mean::decaying(transform.bin_count(), 1.0),
            count: 0,
            values: Values::default(),
        }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Option<Contents> {
        None
    }
}
