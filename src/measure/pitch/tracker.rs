//! Chooses between the main register and the deep one.

use super::Pitch;
use super::periods::{DEEP, MAIN};
use super::register::Register;
use crate::backend::Compute;
use crate::dsp::{Grid, Windows};
use crate::tape::{Signal, Tape};
use crate::units::{Frames, Hz, SampleRate};

/// The deep register gives pitches below this one, which overlaps the main one a little.
const HANDOVER: Hz = Hz(50.0);

/// A deep pitch has at least this confidence, and leaves at most this share of what the main pitch doesn't explain.
const DEEP_CONFIDENCE: f64 = 0.75;

const DEEP_REST: f64 = 0.5;

const HOP_SECONDS: f64 = 0.01;

pub(super) struct Tracker {
    grid: Grid,
    main: Register,
    deep: Register,
}

impl Tracker {
    pub(super) fn new(rate: SampleRate) -> Self {
        let hop = rate.frames_from_seconds(HOP_SECONDS).max(Frames(1));
        let [main, deep] = [MAIN, DEEP].map(|range| Register::new(range, rate, hop));
        Self { grid: Grid { size: deep.length(), hop }, main, deep }
    }

    /// Where the points lie. Each of its windows is all the audio that one point depends on.
    pub(super) fn grid(&self) -> Grid {
        self.grid
    }

    /// The grid with about a point for each pixel. Its points are among those of every finer one.
    pub(super) fn grid_for(&self, frames_per_pixel: f64) -> Grid {
        let stride = 1 << ((frames_per_pixel / self.grid.hop.0 as f64) as i64).max(1).ilog2();
        Grid { hop: self.grid.hop * stride, ..self.grid }
    }

    /// The pitch at each of `points`, which are windows of one of this tracker's grids. `signal` is of `tape`.
    pub(super) fn track(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        signal: Signal<'_>,
        points: Windows,
    ) -> Vec<Option<Pitch>> {
        let start = points.start + Frames(self.grid.size.0 / 2 - self.main.length().0 / 2);
        let main = self.main.track(compute, tape, signal, Windows { start, ..points });
        let deep = self.deep.track(compute, tape, signal, points);
        let choose = |(main, deep): (Option<Pitch>, Option<Pitch>)| {
            // Every note repeats at its subharmonics too, so the deep pitch has to explain more.
            let is_better = |deep: &Pitch| {
                main.is_none_or(|main| {
                    main.hz < HANDOVER || 1.0 - deep.confidence < DEEP_REST * (0.98 - main.confidence)
                })
            };
            deep.filter(|deep| deep.hz < HANDOVER && deep.confidence >= DEEP_CONFIDENCE)
                .filter(is_better)
                .or(main)
        };
        main.into_iter().zip(deep).map(choose).collect()
    }
}
