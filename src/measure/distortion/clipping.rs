//! Tells a clipped tone from one that only touches full scale.

use std::f64::consts::TAU;

use super::figures::Line;
use crate::settings::Channel;
use crate::tape::{Encoding, Format, Tape};
use crate::units::{Frame, Frames, Span};

/// The seconds after which live clipping is forgotten.
const MEMORY: f64 = 2.0;
/// Only a sine that overshoots full scale has a fundamental above this, in dBFS.
const FULL_SCALE: f64 = 0.001;

pub(super) struct Clipping {
    format: Format,
    channel: Channel,
    is_live: bool,
    pub(super) seen: Frame,
    /// How many samples in a row each channel has just had at the format's extremes.
    rows: Vec<usize>,
    /// The longest such row, and when one as long last occurred.
    longest: (usize, Frame),
}

impl Clipping {
    pub(super) fn new(format: Format, channel: Channel, is_live: bool, start: Frame) -> Self {
        Self { format, channel, is_live, seen: start, rows: vec![0; format.channels], longest: (0, start) }
    }

    pub(super) fn add(&mut self, tape: &Tape, end: Frame) {
        let (floor, ceiling) = (self.format.encoding.floor(), self.format.encoding.ceiling());
        tape.visit(Span::new(self.seen, end), |at, planes| {
            if self.is_live && at > self.longest.1 + self.format.rate.frames_from_seconds(MEMORY) {
                self.longest.0 = 0;
            }
            for (index, (row, samples)) in self.rows.iter_mut().zip(planes.iter()).enumerate() {
                if matches!(self.channel, Channel::Index(own) if own != index) {
                    continue;
                }
                for (offset, &sample) in samples.iter().enumerate() {
                    *row = if sample <= floor || sample >= ceiling { *row + 1 } else { 0 };
                    if *row >= self.longest.0.max(1) {
                        self.longest = (*row, at + Frames::of(offset));
                    }
                }
            }
        });
        self.seen = self.seen.max(end);
    }

    /// Whether the audio stayed at an extreme for longer than the crest of a sine with this `fundamental` would.
    pub(super) fn has_occurred(&self, fundamental: Option<Line>) -> bool {
        let row = self.longest.0;
        let Some(Line { hz, level }) = fundamental else { return row > 2 };
        let bits = if let Encoding::Integer(bits) = self.format.encoding { bits.min(24) } else { 24 };
        // Rounding and dither flatten the top two steps.
        let crest_radians = 2.0 * (1.0 - 0.5_f64.powi(bits as i32 - 2)).acos();
        let crest_frames = 1.0 + crest_radians * self.format.rate.hz() / (TAU * hz.0);
        row as f64 > crest_frames || level.0 > FULL_SCALE
    }
}
