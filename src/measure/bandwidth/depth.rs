//! The bits that samples really use, whatever they are stored in.

use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Span};

/// The most bits that a float holds exactly, at every level.
const BITS: u32 = 24;
const FULL_SCALE: f32 = (1 << (BITS - 1)) as f32;

pub(super) struct Depth {
    /// The mix and the side stand for every channel, since they have finer steps than any.
    channel: Channel,
    seen: Frame,
    /// Every bit that any sample has set, until one is no 24-bit integer.
    bits: Option<i32>,
}

impl Depth {
    pub(super) fn new(channel: Channel, start: Frame) -> Self {
        Self { channel, seen: start, bits: Some(0) }
    }

    pub(super) fn add(&mut self, tape: &Tape, end: Frame) {
        // Once the lowest bit is in use, only a fraction could change the answer, and that is seen as soon.
        if self.bits.is_some_and(|bits| bits & 1 == 0) {
            tape.visit(Span::new(self.seen, end), |_, planes| {
                let is_own = |number: usize| self.channel.number().is_none_or(|own| own == number);
                for (_, samples) in (1..).zip(planes.iter()).filter(|&(number, _)| is_own(number)) {
                    let steps = samples.iter().map(|sample| sample * FULL_SCALE);
                    let (bits, are_whole) = steps.fold((0, true), |(bits, are_whole), x| {
                        (bits | x as i32, are_whole & (x as i32 as f32 == x))
                    });
                    self.bits = self.bits.filter(|_| are_whole).map(|earlier| earlier | bits);
                }
            });
        }
        self.seen = end;
    }

    /// `None` for silence, and for samples that are finer than 24 bits.
    pub(super) fn bits(&self) -> Option<u32> {
        self.bits.filter(|&bits| bits != 0).map(|bits| BITS.saturating_sub(bits.trailing_zeros()).max(1))
    }
}
