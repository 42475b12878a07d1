//! Finds the sounds of up to about half a minute.
//!
//! Cells gather until there is a quiet second, at which they are made into boxes.

use rayon::prelude::*;

use super::finder::Stretch;
use super::grouping;
use super::pieces::{Piece, pieces};
use super::tier::{Cell, Tier};
use crate::backend::Compute;
use crate::settings::Channel;
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, SampleRate, Span};
const QUIET_SECONDS: f64 = 1.0;

/// With no quiet second, the cells are cut at the quietest moment after this many seconds: in a file, and live.
const LONGEST_WAITS: [f64; 2] = [45.0, 6.0];

/// A cell above this share of what proves a sound keeps its moment from being quiet.
const BUSY: f32 = 0.6;

pub(super) struct Sounds {
    tiers: Vec<Tier>,
    /// Each tier's cells since the last cut, in order of time.
    cells: Vec<Vec<Cell>>,
    channel: Channel,
}

impl Sounds {
    pub(super) fn new(rate: SampleRate, channel: Channel, band: [Hz; 2], longest: f64) -> Self {
        let tiers = Tier::all(rate, band, longest);
        Self { cells: vec![Vec::new(); tiers.len()], tiers, channel }
    }

    /// Returns the sounds that have become complete. See [`super::finder::Finder::advance`].
    pub(super) fn advance(
        &mut self,
        compute: &Compute,
        tape: &Tape,
        stretch: Stretch,
        until: Frame,
    ) -> Vec<Piece> {
        let (rate, has_ended) = (tape.format().rate, stretch.ends_at(until));
        if stretch.is_open && stretch.span.length() < rate.frames_from_seconds(2.0) {
            return Vec::new();
        }
        let signals: Vec<_> = self
            .channel
            .parts(tape.format().channels)
            .map(|channel| (channel, Signal::from_tape(tape, channel)))
            .collect();
        let mut known = until;
        for (tier, cells) in self.tiers.iter_mut().zip(&mut self.cells) {
            cells.extend(tier.cells(compute, &signals, rate, stretch, until));
            known = known.min(stretch.span.end - tier.hop() * 3);
        }
        let mut busy: Vec<_> =
            self.cells.iter().flatten().filter(|cell| cell.proof > BUSY).map(|cell| cell.frame).collect();
        busy.sort();
        let (mut batches, mut busy) = (Vec::new(), &busy[..]);
        let (quiet, wait) = (
            rate.frames_from_seconds(QUIET_SECONDS).max(Frames(2)),
            rate.frames_from_seconds(LONGEST_WAITS[usize::from(stretch.is_open)]),
        );
        while let Some(&first) = busy.first() {
            let last = busy
                .array_windows()
                .find(|&&[before, after]| after - before >= quiet)
                .map_or(busy[busy.len() - 1], |pair| pair[0]);
            let (cut, needed) = match last - first < wait {
                true => (last + Frames(quiet.0 / 2), last + quiet),
                false => (
                    self.quietest(Span::new(first + Frames(wait.0 * 2 / 3), first + wait)),
                    first + wait + quiet,
                ),
            };
            if needed > known && !has_ended {
                break;
            }
            self.take_before(first - Frames(quiet.0 / 2));
            batches.push(self.take_before(cut));
            busy = &busy[busy.partition_point(|&frame| frame < cut)..];
        }
        self.take_before(if has_ended {
            until + quiet
        } else {
            busy.first().map_or(known, |&first| first.min(known)) - Frames(quiet.0 / 2)
        });
        let sounds_of = |cells: &Vec<Vec<Cell>>| {
            grouping::sounds(
                self.tiers.par_iter().zip(cells).map(|(tier, cells)| pieces(tier, cells, rate)).collect(),
                rate,
            )
        };
        let found = batches.par_iter().flat_map_iter(sounds_of).collect();
        if has_ended {
            self.tiers.iter_mut().for_each(Tier::start_stretch);
        }
        found
    }

    fn take_before(&mut self, frame: Frame) -> Vec<Vec<Cell>> {
        self.cells
            .iter_mut()
            .map(|cells| cells.drain(..cells.partition_point(|cell| cell.frame < frame)).collect())
            .collect()
    }

    /// The middle of the hundredth of `span` that has the least sound.
    fn quietest(&self, span: Span) -> Frame {
        let (mut sums, step) = ([0.0; 100], (span.length().0 / 100).max(1));
        for cell in self.cells.iter().flatten().filter(|cell| cell.frame >= span.start) {
            if let Some(sum) = sums.get_mut(((cell.frame - span.start).0 / step) as usize) {
                *sum += cell.ratio.ln();
            }
        }
        let least =
            (0..).zip(sums).min_by(|a: &(i64, f32), b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
        span.start + Frames(least * step + step / 2)
    }
}
