//! The levels of every window of some samples.

use crate::backend::{Compute, Job, Values};
use crate::dsp::Bins;
use crate::measure::cursor::{Ends, Extent, WindowCursor};
use crate::settings::AnalysisSettings;
use crate::tape::Signal;
use crate::units::{Frame, Frames, SampleRate};

/// Levels in dBFS by window and bin. A full-scale sine on a bin reads 0, and silence −300.
///
/// Window `k` is centred on sample `k · hop`, with zeros beyond both ends of the samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrogram {
    bins: Bins,
    hop: Frames,
    levels: Vec<f32>,
}

impl Spectrogram {
    pub(super) fn of(
        samples: &[f32],
        settings: &AnalysisSettings,
        rate: SampleRate,
        compute: &Compute,
    ) -> Self {
        let (transform, grid, signal) =
            (settings.transform(rate), settings.grid(rate), Signal::from_slice(samples));
        let mut cursor = WindowCursor::new(grid, Ends::Centred, Frame(0), transform.bin_count());
        let (mut levels, mut values) = (Vec::new(), Values::default());
        while let Some(windows) = cursor.next_run(Extent::Final(signal.span().end)) {
            compute.run(&Job::new(transform, signal, windows).in_decibels(), &mut values);
            values.columns().for_each(|column| levels.extend(column.map(|level| level as f32)));
        }
        Self { bins: transform.bins(rate), hop: grid.hop, levels }
    }

    /// The number of windows: one more than the whole hops in the samples.
    pub fn window_count(&self) -> usize {
        self.levels.len() / self.bin_count()
    }

    /// The number of bins in a window, from DC up to Nyquist.
    pub fn bin_count(&self) -> usize {
        self.bins.length / 2 + 1
    }

    /// Every level, one window after another.
    pub fn levels(&self) -> &[f32] {
        &self.levels
    }

    /// The levels of each window in turn.
    pub fn windows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.levels.chunks_exact(self.bin_count())
    }

    /// The frequency of a bin.
    pub fn hz(&self, bin: usize) -> f64 {
        bin as f64 * self.bins.spacing().0
    }

    /// The time of a window's centre.
    pub fn seconds(&self, window: usize) -> f64 {
        self.bins.rate.seconds_from_frames(self.hop * window as i64)
    }
}
