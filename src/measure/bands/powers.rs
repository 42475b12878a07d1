//! The low, mid and high powers of windows, with a microphone's response undone.

use crate::backend::{Compute, Job, Values};
use crate::calibration::ResponseCurve;
use crate::dsp::{Pool, RowMap, Windows};
use crate::measure::loudest::Greatest;
use crate::settings::{Crossovers, Transform};
use crate::tape::Signal;
use crate::units::{Hz, SampleRate};

/// The most bins that one job may give, which bounds its memory.
const BINS_PER_JOB: usize = 1 << 20;

/// A backend sums a band's bins with one weight. So with a response, it gives the bins and they are summed here.
pub(crate) struct BandPowers {
    transform: Transform,
    rate: SampleRate,
    rows: RowMap,
    /// One for each bin, if there is a response.
    gains: Option<Vec<f64>>,
    values: Values,
}

impl BandPowers {
    pub(crate) fn new(transform: Transform, rate: SampleRate, crossovers: Crossovers) -> Self {
        Self {
            transform,
            rate,
            rows: crossovers.rows(transform, rate),
            gains: None,
            values: Values::default(),
        }
    }

    pub(crate) fn correct(&mut self, response: Option<&ResponseCurve>) {
        let (spacing, bins) = (self.transform.bins(self.rate).spacing(), 0..self.transform.bin_count());
        self.gains =
            response.map(|response| bins.map(|bin| response.gain(Hz(bin as f64 * spacing.0))).collect());
    }

    /// The powers of each of `windows`.
    pub(crate) fn each(&mut self, compute: &Compute, signal: Signal<'_>, windows: Windows) -> Vec<[f64; 3]> {
        let most = self.gains.as_ref().map_or(windows.count, |gains| BINS_PER_JOB / gains.len()).max(1);
        let mut powers = Vec::with_capacity(windows.count);
        for first in (0..windows.count).step_by(most) {
            let part = windows.part(first..windows.count.min(first + most));
            self.run(compute, Job::new(self.transform, signal, part), &mut powers);
        }
        powers
    }

    /// Their mean, unless there are no windows.
    pub(crate) fn mean(
        &mut self,
        compute: &Compute,
        signal: Signal<'_>,
        windows: Windows,
    ) -> Option<[f64; 3]> {
        let mut powers = Vec::new();
        self.run(
            compute,
            Job::new(self.transform, signal, windows).pooled(windows.count, Pool::Mean),
            &mut powers,
        );
        powers.pop()
    }

    /// Each channel's bins are summed on their own.
    fn run(&mut self, compute: &Compute, job: Job<'_>, out: &mut Vec<[f64; 3]>) {
        let each = job.signal.parts().into_iter().map(|signal| self.of_one(compute, Job { signal, ..job }));
        out.extend(each.reduce(Vec::greater).unwrap_or_default());
    }

    fn of_one(&mut self, compute: &Compute, job: Job<'_>) -> Vec<[f64; 3]> {
        compute.run(&Job { rows: self.gains.is_none().then_some(&self.rows), ..job }, &mut self.values);
        let mut bins = Vec::new();
        Vec::from_iter(self.values.columns().map(|mut column| match &self.gains {
            None => [(); 3].map(|()| column.next().unwrap_or_default()),
            Some(gains) => {
                bins.clear();
                bins.extend(column.zip(gains).map(|(power, gain)| power * gain));
                std::array::from_fn(|band| self.rows.rows()[band].power(&bins))
            }
        }))
    }
}
