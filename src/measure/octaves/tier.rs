//! The mean power of the bands that one window length measures.

use super::plan::TierLayout;
use super::settings::OctavesRecipe;
use crate::backend::{Compute, Job, Values};
use crate::dsp::Grid;
use crate::measure::bands::even_hop;
use crate::measure::cursor::{Ends, Extent, WindowCursor};
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames};

pub(super) struct Tier {
    plan: TierLayout,
    channel: Channel,
    is_live: bool,
    cursor: WindowCursor,
    hop: Frames,
    /// Each row's sum over all windows.
    sums: Vec<f64>,
    window_count: usize,
    values: Values,
}

impl Tier {
    pub(super) fn new(plan: TierLayout, recipe: &OctavesRecipe, start: Frame) -> Self {
        let (size, hop, rows) =
            (Frames::of(plan.transform.size), even_hop(plan.transform), plan.band_of_row.len());
        let ends = if recipe.is_live { Ends::Inside } else { Ends::Overlapping };
        Self {
            plan,
            channel: recipe.channel,
            is_live: recipe.is_live,
            cursor: WindowCursor::new(Grid { size, hop }, ends, start, rows),
            hop,
            sums: vec![0.0; rows],
            window_count: 0,
            values: Values::default(),
        }
    }

    pub(super) fn size(&self) -> Frames {
        Frames::of(self.plan.transform.size)
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.cursor.needed_from()
    }

    pub(super) fn add(&mut self, compute: &Compute, tape: &Tape, extent: Extent) {
        let signal = Signal::from_tape(tape, self.channel).within(self.cursor.audio(extent));
        while let Some(windows) = self.cursor.next_run(extent) {
            let job = Job::new(self.plan.transform, signal, windows).reduced_to(&self.plan.rows);
            compute.run(&job, &mut self.values);
            for (index, powers) in self.values.columns().enumerate() {
                if !(self.is_live
                    && tape.has_gap_in(windows.part(index..index + 1).span(self.plan.transform.size)))
                {
                    // One window that overflows would otherwise spoil the band for good.
                    self.sums
                        .iter_mut()
                        .zip(powers)
                        .for_each(|(sum, power)| *sum += power.min(f32::MAX.into()));
                    self.window_count += 1;
                }
            }
        }
    }

    /// The index of each band that this tier adds to, and what it adds, which is unknown until a window fits.
    ///
    /// `heard` is the length of a finished span without its gaps.
    pub(super) fn parts(&self, heard: Option<Frames>) -> impl Iterator<Item = (usize, Option<f64>)> {
        let count = heard.map_or(self.window_count as f64, |heard| heard.0 as f64 / self.hop.0 as f64);
        let parts = self.sums.iter().map(move |sum| (count > 0.0).then(|| sum / count));
        self.plan.band_of_row.iter().copied().zip(parts)
    }
}
