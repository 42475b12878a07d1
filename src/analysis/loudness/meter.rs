//! Momentary, short-term and integrated loudness, range and correlation.

use std::collections::VecDeque;

use ebur128::{EbuR128, Error, Mode};

use super::gate::Gate;
use super::history::{History, Point};
use super::speakers::channel_map;
use super::{ABSOLUTE_GATE, Loudness, lufs_from_power, power_from_lufs};
use crate::tape::Format;
use crate::units::{Frame, Frames};

/// The windows move on in steps this long, so a burst's maximum reads at most 0.03 LU low. Asking `ebur128`
/// for whole windows that often would sum each sample 680 times.
const STEP_MS: u32 = 5;
/// The time from one gating block to the next, and the lengths of the two windows.
const BLOCK_MS: usize = 100;
const WINDOWS_MS: [usize; 2] = [400, 3000];

/// Sums of left times right, left squared and right squared.
#[derive(Clone, Copy, Default)]
struct Products([f64; 3]);

impl Products {
    fn of(left: &[f32], right: &[f32]) -> Self {
        let pairs = left.iter().zip(right).map(|(&left, &right)| (f64::from(left), f64::from(right)));
        Self(pairs.fold([0.0; 3], |[xy, xx, yy], (x, y)| [xy + x * y, xx + x * x, yy + y * y]))
    }

    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }

    fn correlation(self) -> Option<f64> {
        let [xy, xx, yy] = self.0;
        (xx * yy > 0.0).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
    }
}

#[derive(Clone, Copy, Default)]
struct Step {
    /// K-weighted, and summed over the channels by their weights.
    power: f64,
    products: Products,
}

/// A window that slides over the steps.
struct Sliding {
    steps: usize,
    /// A running sum. Its rounding errors are too small to move a maximum, but would hide silence.
    sum: f64,
    greatest: Option<f64>,
}

pub(super) struct Meter {
    weighted: EbuR128,
    step_frames: usize,
    block_steps: usize,
    /// The step under way, and the frames that it has.
    open: (Products, usize),
    /// The latest steps, newest first.
    steps: VecDeque<Step>,
    step_count: usize,
    /// Momentary and short-term.
    windows: [Sliding; 2],
    gate: Gate,
    products: Products,
    history: History,
}

impl Meter {
    pub(super) fn new(format: Format, start: Frame) -> Result<Self, Error> {
        let mut weighted = EbuR128::new(format.channels as u32, format.rate.0, Mode::LRA | Mode::HISTOGRAM)?;
        weighted.set_channel_map(&channel_map(format))?;
        let frames = |ms: usize| format.rate.0 as usize * ms / 1000;
        let step_frames = frames(STEP_MS as usize);
        let block_steps = frames(BLOCK_MS) / step_frames;
        Ok(Self {
            weighted,
            step_frames,
            block_steps,
            open: Default::default(),
            steps: VecDeque::new(),
            step_count: 0,
            windows: WINDOWS_MS.map(|ms| Sliding {
                steps: frames(ms) / step_frames,
                sum: 0.0,
                greatest: None,
            }),
            gate: Gate::new(),
            products: Products::default(),
            history: History::new(start, Frames::of(block_steps * step_frames)),
        })
    }

    /// Takes in each channel's samples from frame `start` on.
    pub(super) fn add(&mut self, start: Frame, planes: &[&[f32]]) -> Result<(), Error> {
        let (count, mut done, mut part) = (planes.first().map_or(0, |plane| plane.len()), 0, Vec::new());
        while done < count {
            let length = (self.step_frames - self.open.1).min(count - done);
            part.clear();
            part.extend(planes.iter().map(|plane| &plane[done..done + length]));
            self.weighted.add_frames_planar_f32(&part)?;
            if let [left, right, ..] = part[..] {
                self.open.0 = self.open.0.plus(Products::of(left, right));
            }
            (self.open.1, done) = (self.open.1 + length, done + length);
            if self.open.1 == self.step_frames {
                let power = power_from_lufs(self.weighted.loudness_window(STEP_MS)?);
                let (products, _) = std::mem::take(&mut self.open);
                self.add_step(Step { power, products }, start + Frames::of(done));
            }
        }
        Ok(())
    }

    fn add_step(&mut self, step: Step, end: Frame) {
        self.steps.push_front(step);
        self.step_count += 1;
        self.products = self.products.plus(step.products);
        for window in &mut self.windows {
            window.sum += step.power - self.steps.get(window.steps).map_or(0.0, |oldest| oldest.power);
            if self.step_count >= window.steps {
                window.greatest = Some(window.greatest.unwrap_or(0.0).max(window.sum / window.steps as f64));
            }
        }
        self.steps.truncate(self.windows[1].steps);
        if self.step_count.is_multiple_of(self.block_steps) {
            let powers = self.present_powers();
            powers[0].into_iter().for_each(|power| self.gate.add(power));
            let [momentary, short_term] = powers.map(|power| power.map(lufs_from_power));
            self.history.add(end, Point { momentary, short_term });
        }
    }

    /// The mean power in each window, once it has filled.
    fn present_powers(&self) -> [Option<f64>; 2] {
        self.windows.each_ref().map(|window| {
            let sum: f64 = self.steps.iter().take(window.steps).map(|step| step.power).sum();
            (self.step_count >= window.steps).then(|| sum / window.steps as f64)
        })
    }

    /// Everything but the true peak.
    pub(super) fn read(&self) -> Loudness {
        let [momentary, short_term] = self.present_powers().map(|power| power.map(lufs_from_power));
        let greatest = self.windows.each_ref().map(|window| window.greatest.map(lufs_from_power));
        let has_range = greatest[1].is_some_and(|greatest| greatest.0 >= ABSOLUTE_GATE);
        let latest = self.steps.iter().take(self.windows[0].steps).map(|step| step.products);
        Loudness {
            present: Point { momentary, short_term },
            greatest: Point { momentary: greatest[0], short_term: greatest[1] },
            integrated: self.gate.mean().map(lufs_from_power),
            range: self.weighted.loudness_range().ok().filter(|range| has_range && range.is_finite()),
            true_peak: None,
            correlation: self.products.plus(self.open.0).correlation(),
            present_correlation: latest.fold(Products::default(), Products::plus).correlation(),
            history: self.history.clone(),
        }
    }
}
