//! Momentary, short-term and integrated loudness, range and correlation.

use std::collections::VecDeque;

use super::Loudness;
use super::gate::Gate;
use super::history::{History, Point};
use super::reading::lufs_from_power;
use super::segments::{Products, Segment, Segmenter};
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, Span};

/// The windows move on in steps this long, so a burst's maximum reads at most 0.03 LU low.
const STEP_MS: usize = 5;
/// The time from one gating block to the next, and the lengths of the two windows.
const BLOCK_MS: usize = 100;
const WINDOWS_MS: [usize; 2] = [400, 3000];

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
    segmenter: Segmenter,
    step_frames: usize,
    block_frames: usize,
    frame_count: usize,
    /// The sums of the step under way, and the energy of the block.
    open: Segment,
    open_block: f64,
    /// The latest steps, and the latest blocks' powers, newest first.
    steps: VecDeque<Step>,
    blocks: VecDeque<f64>,
    step_count: usize,
    /// Momentary and short-term.
    windows: [Sliding; 2],
    gates: [Gate; 2],
    products: Products,
    history: History,
}

impl Meter {
    pub(super) fn new(format: Format, start: Frame) -> Self {
        let frames = |ms: usize| format.rate.0 as usize * ms / 1000;
        let (step_frames, block_frames) = (frames(STEP_MS), frames(BLOCK_MS));
        Self {
            segmenter: Segmenter::new(format, [step_frames, block_frames]),
            step_frames,
            block_frames,
            frame_count: 0,
            open: Segment::default(),
            open_block: 0.0,
            steps: VecDeque::new(),
            blocks: VecDeque::new(),
            step_count: 0,
            windows: WINDOWS_MS.map(|ms| Sliding {
                steps: frames(ms) / step_frames,
                sum: 0.0,
                greatest: None,
            }),
            gates: [Gate::new(), Gate::new()],
            products: Products::default(),
            history: History::new(start, Frames::of(block_frames)),
        }
    }

    /// Takes in `stretch`, which has no gap.
    pub(super) fn add(&mut self, tape: &Tape, stretch: Span) {
        let mut end = stretch.start;
        for Segment { length, energy, products } in self.segmenter.add(tape, stretch) {
            end += Frames::of(length);
            self.frame_count += length;
            self.open.energy += energy;
            self.open.products = self.open.products.plus(products);
            self.open_block += energy;
            if self.frame_count.is_multiple_of(self.step_frames) {
                let Segment { energy, products, .. } = std::mem::take(&mut self.open);
                self.add_step(Step { power: energy / self.step_frames as f64, products });
            }
            if self.frame_count.is_multiple_of(self.block_frames) {
                self.end_block(end);
            }
        }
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
    fn end_block(&mut self, end: Frame) {
        self.blocks.push_front(std::mem::take(&mut self.open_block) / self.block_frames as f64);
        self.blocks.truncate(WINDOWS_MS[1] / BLOCK_MS);
        let [momentary, short_term] = WINDOWS_MS.map(|ms| ms / BLOCK_MS).map(|count| {
            (self.blocks.len() >= count).then(|| self.blocks.iter().take(count).sum::<f64>() / count as f64)
        });
        for (gate, power) in self.gates.iter_mut().zip([momentary, short_term]) {
            power.into_iter().for_each(|power| gate.add(power));
        }
        self.history.add(
            end,
            Point { momentary: momentary.map(lufs_from_power), short_term: short_term.map(lufs_from_power) },
        );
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
        let latest = self.steps.iter().take(self.windows[0].steps).map(|step| step.products);
        Loudness {
            present: self.present(),
            greatest: Point { momentary: greatest[0], short_term: greatest[1] },
            integrated: self.gates[0].mean().map(lufs_from_power),
            range: self.gates[1].range(),
            true_peak: None,
            correlation: self.products.plus(self.open.products).correlation(),
            present_correlation: latest.fold(Products::default(), Products::plus).correlation(),
            history: self.history.clone(),
        }
    }
}
