//! The channels' products in each third of an octave.

use super::Products;
use crate::backend::{Compute, Job, Partner, Values};
use crate::dsp::{Grid, RowMap, Window};
use crate::measure::cursor::{Ends, Extent, WindowCursor};
use crate::measure::octaves::Band;
use crate::measure::octaves::settings::Fraction;
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate};

/// About how long a window is.
const WINDOW_SECONDS: f64 = 0.17;
/// A band with less than this share of the strongest one's power holds little but leakage: −70 dB.
const NEXT_TO_NOTHING: f64 = 1e-7;

pub(super) struct StereoBands {
    bands: Vec<(Band, Products)>,
    rows: RowMap,
    transform: Transform,
    cursor: WindowCursor,
    /// The frames in which a window's weight falls to 1/e. It may be infinite.
    memory: f64,
    values: Values,
}

impl StereoBands {
    pub(super) fn new(rate: SampleRate, memory_seconds: f64, start: Frame) -> Self {
        let size = FftSize::near(WINDOW_SECONDS, rate, 32, FftSize::MAX).get();
        let transform = Transform::plain(size, Window::Hann);
        let bands: Vec<_> =
            Band::all(Fraction::default()).into_iter().filter(|band| band.hz < rate.nyquist()).collect();
        let edges =
            bands.first().map(|lowest| lowest.from).into_iter().chain(bands.iter().map(|band| band.to));
        let edges: Vec<_> = edges.map(|edge| Hz(edge.0.min(rate.nyquist().0))).collect();
        let grid = Grid { size: Frames::of(size), hop: Frames::of(size / 4) };
        Self {
            bands: bands.into_iter().map(|band| (band, Products::default())).collect(),
            rows: RowMap::bands(transform.bins(rate), &edges, transform.noise_bins()),
            transform,
            cursor: WindowCursor::new(grid, Ends::Overlapping, start, size / 8),
            memory: memory_seconds * rate.hz(),
            values: Values::default(),
        }
    }

    pub(super) fn add(&mut self, compute: &Compute, tape: &Tape, extent: Extent) {
        let [left, right] = [0, 1]
            .map(|index| Signal::from_tape(tape, Channel::Index(index)).within(self.cursor.audio(extent)));
        while let Some(windows) = self.cursor.next_run(extent) {
            let partner = Partner { signal: right, lag: Frames(0) };
            compute.run(
                &Job::new(self.transform, left, windows).crossed_with(partner, windows.count),
                &mut self.values,
            );
            let count = windows.count as f64;
            let [left, right, cross] = [0, 1, 2].map(|part| {
                self.values.column(0).skip(part).step_by(4).map(|mean| mean * count).collect::<Vec<_>>()
            });
            let fade = (-count * windows.hop.0 as f64 / self.memory).exp();
            for ((_, sums), row) in self.bands.iter_mut().zip(self.rows.rows()) {
                *sums = sums.faded_into(
                    fade,
                    Products { left: row.power(&left), right: row.power(&right), cross: row.power(&cross) },
                );
            }
        }
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.cursor.needed_from()
    }

    /// The bands that have sound.
    pub(super) fn read(&self) -> Vec<(Band, Products)> {
        let strongest = self.bands.iter().map(|(_, sums)| sums.total()).fold(0.0, f64::max);
        self.bands.iter().copied().filter(|(_, sums)| sums.total() > NEXT_TO_NOTHING * strongest).collect()
    }
}
