//! Momentary, short-term and integrated loudness, range and correlation.

use std::collections::VecDeque;

use ebur128::{EbuR128, Error, Mode};

use super::Loudness;
use super::gate::Gate;
use super::history::{History, Point};
use super::reading::{ABSOLUTE_GATE, lufs_from_power, power_from_lufs};
use super::speakers::channel_map;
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
    block_frames: usize,
    frame_count: usize,
    /// Of the step under way.
    open: Products,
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
        let block_frames = frames(BLOCK_MS);
        Ok(Self {
            weighted,
            step_frames,
            block_frames,
            frame_count: 0,
            open: Products::default(),
            steps: VecDeque::new(),
            step_count: 0,
            windows: WINDOWS_MS.map(|ms| Sliding {
                steps: frames(ms) / step_frames,
                sum: 0.0,
                greatest: None,
            }),
            gate: Gate::new(),
            products: Products::default(),
            history: History::new(start, Frames::of(block_frames)),
        })
    }

    /// Takes in each channel's samples from frame `start` on.
    pub(super) fn add(&mut self, start: Frame, planes: &[&[f32]]) -> Result<(), Error> {
        let (count, mut done, mut part) = (planes.first().map_or(0, |plane| plane.len()), 0, Vec::new());
        while done < count {
            let [in_step, in_block] =
                [self.step_frames, self.block_frames].map(|whole| whole - self.frame_count % whole);
            let length = in_step.min(in_block).min(count - done);
            part.clear();
            part.extend(planes.iter().map(|plane| &plane[done..done + length]));
            self.weighted.add_frames_planar_f32(&part)?;
            if let [left, right, ..] = part[..] {
                self.open = self.open.plus(Products::of(left, right));
            }
            (self.frame_count, done) = (self.frame_count + length, done + length);
            if length == in_step {
                let power = power_from_lufs(self.weighted.loudness_window(STEP_MS)?);
                let products = std::mem::take(&mut self.open);
                self.add_step(Step { power, products });
            }
            if length == in_block {
                self.end_block(start + Frames::of(done))?;
            }
        }
        Ok(())
    }

    fn add_step(&mut self, step: Step) {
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
    }

    /// Gating blocks have a grid of their own, since at 44.1 kHz steps don't add up to 100 ms.
    fn end_block(&mut self, end: Frame) -> Result<(), Error> {
        if self.frame_count / self.block_frames >= WINDOWS_MS[0] / BLOCK_MS {
            self.gate.add(power_from_lufs(self.weighted.loudness_momentary()?));
        }
        self.history.add(end, self.present());
        Ok(())
    }

    /// The loudness in each window, once it has filled.
    fn present(&self) -> Point {
        let [momentary, short_term] = self.windows.each_ref().map(|window| {
            let sum: f64 = self.steps.iter().take(window.steps).map(|step| step.power).sum();
            (self.step_count >= window.steps).then(|| lufs_from_power(sum / window.steps as f64))
        });
        Point { momentary, short_term }
    }

    /// Everything but the true peak.
    pub(super) fn read(&self) -> Loudness {
        let greatest = self.windows.each_ref().map(|window| window.greatest.map(lufs_from_power));
        let has_range = greatest[1].is_some_and(|greatest| greatest.0 >= ABSOLUTE_GATE);
        let latest = self.steps.iter().take(self.windows[0].steps).map(|step| step.products);
        Loudness {
            present: self.present(),
            greatest: Point { momentary: greatest[0], short_term: greatest[1] },
            integrated: self.gate.mean().map(lufs_from_power),
            range: self.weighted.loudness_range().ok().filter(|range| has_range && range.is_finite()),
            true_peak: None,
            correlation: self.products.plus(self.open).correlation(),
            present_correlation: latest.fold(Products::default(), Products::plus).correlation(),
            history: self.history.clone(),
        }
    }
}
