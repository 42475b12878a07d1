//! Follows the bands that one window length measures.

use std::collections::VecDeque;

use super::plan::Plan;
use super::{Powers, Setup};
use crate::analysis::FAST;
use crate::analysis::bands::even_hop;
use crate::analysis::sweep::{Ends, Extent, Sweep};
use crate::backend::{Compute, Job, Values};
use crate::dsp::Grid;
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, SampleRate};

/// A sound level meter's "Slow" time constant, in seconds.
const SLOW: f64 = 1.0;
/// Live, a long window moves on by about this many seconds, so that its bars move smoothly,
const LIVE_HOP: f64 = 0.04;
/// unless more windows than this would overlap.
const MOST_OVERLAPS: usize = 32;

pub(super) struct Tier {
    plan: Plan,
    channel: Channel,
    is_live: bool,
    sweep: Sweep,
    hop: Frames,
    /// How far Fast and Slow move towards each window's power.
    steps: [f64; 2],
    first_band: usize,
    /// Each band's state, with the sum over all windows for its Leq.
    bands: Vec<Powers>,
    window_count: usize,
    /// Each window's centre and the Fast power of all its bands, until the other tiers have caught up.
    pub(super) totals: VecDeque<(Frame, f64)>,
    values: Values,
}

impl Tier {
    pub(super) fn new(plan: Plan, setup: &Setup, rate: SampleRate, start: Frame) -> Self {
        let size = plan.transform.size;
        let live_hop = ((LIVE_HOP * rate.hz()) as usize).next_power_of_two().max(size / MOST_OVERLAPS);
        let (hop, ends) = match setup.is_live {
            true => (even_hop(plan.transform).min(Frames::of(live_hop)), Ends::Inside),
            false => (even_hop(plan.transform), Ends::Overlapping),
        };
        let [first_band, last_band] =
            [plan.band_of_row.first(), plan.band_of_row.last()].map(|band| band.copied().unwrap_or(0));
        Self {
            channel: setup.channel,
            is_live: setup.is_live,
            sweep: Sweep::new(Grid { size: Frames::of(size), hop }, ends, start, plan.band_of_row.len()),
            hop,
            steps: [FAST, SLOW].map(|seconds| 1.0 - (-rate.seconds_from_frames(hop) / seconds).exp()),
            first_band,
            bands: vec![Powers::default(); last_band + 1 - first_band],
            window_count: 0,
            totals: VecDeque::new(),
            values: Values::default(),
            plan,
        }
    }

    pub(super) fn size(&self) -> Frames {
        Frames::of(self.plan.transform.size)
    }

    pub(super) fn needed_from(&self) -> Frame {
        self.sweep.needed_from()
    }

    pub(super) fn add(&mut self, compute: &mut Compute, tape: &Tape, extent: Extent) {
        let signal = Signal::from_tape(tape, self.channel).within(self.sweep.audio(extent));
        let mut powers = vec![0.0; self.bands.len()];
        while let Some(windows) = self.sweep.next_run(extent) {
            let job = Job::new(self.plan.transform, signal, windows).reduced_to(&self.plan.rows);
            compute.run(&job, &mut self.values);
            for index in 0..windows.count {
                let read = windows.part(index..index + 1).span(self.plan.transform.size);
                if !(self.is_live && tape.has_gap_in(read)) {
                    powers.fill(0.0);
                    for (power, band) in self.values.column(index).zip(&self.plan.band_of_row) {
                        powers[band - self.first_band] += power;
                    }
                    self.follow(&powers);
                }
                let total = self.bands.iter().map(|band| band.fast).sum();
                self.totals.push_back((read.start + Frames(self.size().0 / 2), total));
            }
        }
    }

    fn follow(&mut self, powers: &[f64]) {
        // Live sound was there before the meter was, so nothing has to rise from silence.
        let [fast, slow] = if self.is_live && self.window_count == 0 { [1.0; 2] } else { self.steps };
        for (band, &power) in self.bands.iter_mut().zip(powers) {
            // One window that overflows would otherwise spoil the band for good.
            let power = power.min(f32::MAX.into());
            band.fast += fast * (power - band.fast);
            band.slow += slow * (power - band.slow);
            band.leq += power;
            band.maximum = band.maximum.max(band.fast);
        }
        self.window_count += 1;
    }

    /// The index of each band that this tier adds to, and what it adds, which is unknown until a window fits.
    ///
    /// `heard` is the length of a finished span without its gaps.
    pub(super) fn parts(&self, heard: Option<Frames>) -> impl Iterator<Item = (usize, Option<Powers>)> {
        let count = heard.map_or(self.window_count as f64, |heard| heard.0 as f64 / self.hop.0 as f64);
        let part = move |band: &Powers| (count > 0.0).then(|| Powers { leq: band.leq / count, ..*band });
        (self.first_band..).zip(self.bands.iter().map(part))
    }
}
