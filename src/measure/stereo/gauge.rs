//! The measurement itself.

use std::collections::VecDeque;

use super::Products;
use super::bands::StereoBands;
use crate::backend::Compute;
use crate::measure::cursor::Extent;
use crate::measure::octaves::Band;
use crate::measure::{Gauge, Measurement};
use crate::tape::{Format, Tape};
use crate::units::{Db, Frame, Power, Span};

/// The time constants of live readings, in seconds.
const MEMORY: f64 = 0.3;
const BAND_MEMORY: f64 = 1.0;
/// How fast a live peak falls, in dB a second.
const PEAK_FALL: f64 = 12.0;
/// The most frames that are summed before the earlier ones fade.
const PIECE: usize = 1024;
/// The most frames that the goniometer gets: the newest ones, or some from all over a span.
const LIVE_POINTS: usize = 2048;
const SPAN_POINTS: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StereoRecipe {
    /// Whether readings are of the present, and not of all the audio.
    pub(crate) is_live: bool,
    pub(crate) has_bands: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Stereo {
    pub(crate) whole: Products,
    /// Left and right.
    pub(crate) levels: [Db; 2],
    pub(crate) peaks: [Db; 2],
    pub(crate) bands: Vec<(Band, Products)>,
    /// Frames for a goniometer.
    pub(crate) points: Vec<[f32; 2]>,
}

/// It needs two channels.
pub(crate) struct StereoGauge {
    is_live: bool,
    next: Frame,
    sums: Products,
    /// The frames in the sums, faded as they are.
    weight: f64,
    peaks: [f32; 2],
    bands: Option<StereoBands>,
    points: VecDeque<[f32; 2]>,
    /// The frames from one point of a span to the next, and those until the next is due.
    stride: usize,
    skip: usize,
}

impl StereoGauge {
    fn add_piece(&mut self, left: &[f32], right: &[f32], rate: f64) {
        let seconds = if self.is_live { left.len() as f64 / rate } else { 0.0 };
        let fade = (-seconds / MEMORY).exp();
        self.sums = self.sums.faded_into(fade, Products::of(left, right));
        self.weight = self.weight * fade + left.len() as f64;
        let fall = Db(-PEAK_FALL * seconds / 2.0).power().0 as f32;
        for (peak, samples) in self.peaks.iter_mut().zip([left, right]) {
            *peak = samples.iter().fold(*peak * fall, |peak, sample| sample.abs().max(peak));
        }

        while self.skip < left.len() {
            self.points.push_back([left[self.skip], right[self.skip]]);
            // An uneven stride keeps a steady tone from being caught at one phase.
            self.skip += self.stride + self.points.len() * 7919 % self.stride.min(97);
        }
        self.skip -= left.len();
        if self.is_live {
            self.points.drain(..self.points.len().saturating_sub(LIVE_POINTS));
        } else if self.points.len() > SPAN_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
    }
}

impl Measurement for StereoGauge {
    type Result = Stereo;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        for stretch in tape.stretches(Span::new(self.next, end)) {
            tape.visit(stretch, |_, planes| {
                let mut planes = planes.iter();
                let Some((left, right)) = planes.next().zip(planes.next()) else { return };
                for (left, right) in left.chunks(PIECE).zip(right.chunks(PIECE)) {
                    self.add_piece(left, right, tape.format().rate.hz());
                }
            });
        }
        self.next = end;
        if let Some(bands) = &mut self.bands {
            bands.add(compute, tape, Extent::SoFar(end));
        }
    }

    fn needed_from(&self) -> Frame {
        self.bands.as_ref().map_or(self.next, |bands| bands.needed_from().min(self.next))
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Stereo {
        self.add(compute, tape, end);
        if let Some(bands) = &mut self.bands {
            bands.add(compute, tape, Extent::Final(end));
        }
        self.read(compute, tape, end)
    }
}

impl Gauge for StereoGauge {
    type Settings = StereoRecipe;

    fn start(&StereoRecipe { is_live, has_bands }: &StereoRecipe, format: Format, start: Frame) -> Self {
        let memory = if is_live { BAND_MEMORY } else { f64::INFINITY };
        Self {
            is_live,
            next: start,
            sums: Products::default(),
            weight: 0.0,
            peaks: [0.0; 2],
            bands: has_bands.then(|| StereoBands::new(format.rate, memory, start)),
            points: VecDeque::new(),
            stride: 1,
            skip: 0,
        }
    }

    fn read(&mut self, _: &Compute, _: &Tape, _: Frame) -> Stereo {
        Stereo {
            whole: self.sums,
            levels: [self.sums.left, self.sums.right].map(|squares| Power(2.0 * squares / self.weight).db()),
            peaks: self.peaks.map(|peak| Db::from_amplitude(peak.into())),
            bands: self.bands.as_ref().map(StereoBands::read).unwrap_or_default(),
            points: self.points.iter().copied().collect(),
        }
    }
}
