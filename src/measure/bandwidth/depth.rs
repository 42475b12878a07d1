//! The bits that samples really use, whatever they are stored in.

use rayon::prelude::*;

use crate::settings::Channel;
use crate::tape::{Encoding, Tape};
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
        let lowest = match tape.format().encoding {
            Encoding::Integer(stored) => 1 << BITS.saturating_sub(stored),
            _ => 1,
        };
        if self.bits.is_some_and(|bits| bits & (2 * lowest - 1) == 0) {
            let pieces = Vec::from_iter(Tape::pieces(Span::new(self.seen, end).intersect(tape.span())));
            let found = pieces.into_par_iter().with_min_len(2).map(|piece| self.bits_in(tape, piece));
            self.bits = found
                .try_reduce(|| 0, |one, other| Some(one | other))
                .zip(self.bits)
                .map(|(new, old)| new | old);
        }
        self.seen = end;
    }

    fn bits_in(&self, tape: &Tape, piece: Span) -> Option<i32> {
        let (mut bits, mut are_whole) = (0, true);
        tape.visit(piece, |_, planes| {
            let is_own = |number: usize| self.channel.number().is_none_or(|own| own == number);
            for (_, samples) in (1..).zip(planes.iter()).filter(|&(number, _)| is_own(number)) {
                let steps = samples.iter().map(|sample| sample * FULL_SCALE);
                (bits, are_whole) = steps.fold((bits, are_whole), |(bits, are_whole), x| {
                    (bits | x as i32, are_whole & (x as i32 as f32 == x))
                });
            }
        });
        are_whole.then_some(bits)
    }

    /// `None` for silence, and for samples that are finer than 24 bits.
    pub(super) fn bits(&self) -> Option<u32> {
        self.bits.filter(|&bits| bits != 0).map(|bits| BITS.saturating_sub(bits.trailing_zeros()).max(1))
    }
}
