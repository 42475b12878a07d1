//! The samples of a take, which are the only history that the program keeps.

mod chunk;
mod clock;
mod decoded;
mod envelopes;
mod format;
mod history;
mod hold;
mod id;
mod in_place;
mod layout;
mod loading;
mod signal;
mod size;
mod spilling;
mod spool;
mod store;
mod summary;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::AtomicI64;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

pub(crate) use format::{Encoding, Format, Gap, GapCause};
pub(crate) use history::{History, Usage};
pub(crate) use hold::Hold;
pub(crate) use id::TapeId;
pub(crate) use layout::{Layout, Position};
use parking_lot::{Mutex, RwLock};
pub(crate) use signal::Signal;
pub(crate) use store::{Faults, Store, StoredTake};
pub(crate) use summary::Envelope;

use self::chunk::{Block, Chunk};
use self::clock::Clock;
use self::size::{ByteCount, CHUNK, number_of, span_of};
use self::spool::Spool;
use self::summary::Summary;
use crate::units::{Frame, Frames, Span};

/// One take: audio of one format on one clock. One thread appends while any number read.
#[derive(Debug)]
pub(crate) struct Tape {
    id: TapeId,
    format: Format,
    state: RwLock<State>,
    /// The first frame of each [`Hold`].
    holds: Mutex<Vec<Arc<AtomicI64>>>,
    /// Counts the full chunks in memory.
    memory: ByteCount,
    /// Where a [`History`] moves older chunks.
    spool: Option<Arc<Spool>>,
    in_place: Option<in_place::InPlace>,
    /// What an earlier run found of each chunk's channels, until the samples have been read again.
    outline: OnceLock<Box<[Envelope]>>,
}

#[derive(Debug)]
struct State {
    /// The frames that can be read.
    kept: Span,
    /// The full chunks that hold them. The last ends where the tail starts.
    chunks: VecDeque<Chunk>,
    /// One entry for each of those, on a tape that may be drawn as a waveform.
    summaries: Option<VecDeque<Option<Arc<[Summary]>>>>,
    /// No chunk with a lower number is in memory.
    in_memory_from: usize,
    /// The chunk being filled, which is zero beyond the end. It is freed once nothing can be read or added.
    tail: Vec<f32>,
    gaps: Vec<Gap>,
    /// When the newest frame reached the program.
    arrived: Instant,
    clock: Clock,
    finished: bool,
}

impl State {
    fn tail_length(&self) -> usize {
        self.kept.end.0 as usize % CHUNK
    }

    /// Moves the end on by `count` frames, which must fit the tail.
    fn advance(&mut self, count: usize, memory: &ByteCount) {
        self.kept.end += Frames::of(count);
        if self.tail_length() == 0 {
            self.push(Chunk::Memory(Arc::new(Block::new(self.tail.as_slice().into(), memory))));
            self.tail.fill(0.0);
        }
    }

    fn push(&mut self, chunk: Chunk) {
        if let Some(summaries) = &mut self.summaries {
            summaries.push_back(match &chunk {
                Chunk::Memory(block) => Some(Summary::of_chunk(block.samples.chunks_exact(CHUNK))),
                Chunk::Missing | Chunk::Disk(_) | Chunk::InPlace => None,
            });
        }
        self.chunks.push_back(chunk);
    }

    /// The number of the oldest chunk, where chunk 0 starts the take.
    fn first_chunk(&self) -> usize {
        self.kept.end.0 as usize / CHUNK - self.chunks.len()
    }
}

impl Tape {
    /// How long blocks may be held up. Whatever stops at [`Self::present`] waits no longer for them.
    pub(crate) const LONGEST_HOLD: Duration = Duration::from_secs(3);

    pub(crate) fn new(format: Format) -> Self {
        let state = State {
            kept: Span::default(),
            chunks: VecDeque::new(),
            summaries: None,
            in_memory_from: 0,
            tail: vec![0.0; CHUNK * format.channels],
            gaps: Vec::new(),
            arrived: Instant::now(),
            clock: Clock::new(format.rate),
            finished: false,
        };
        Self {
            id: TapeId::next(),
            format,
            state: RwLock::new(state),
            holds: Mutex::default(),
            memory: ByteCount::default(),
            spool: None,
            in_place: None,
            outline: OnceLock::new(),
        }
    }

    /// This tape, still empty, with summaries of the chunks that it will get.
    pub(crate) fn with_summaries(mut self) -> Self {
        self.state.get_mut().summaries = Some(VecDeque::new());
        self
    }

    pub(crate) fn id(&self) -> TapeId {
        self.id
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// The frames that can be read, gaps included.
    pub(crate) fn span(&self) -> Span {
        self.state.read().kept
    }

    /// The wall clock at `frame` of a live take.
    pub(crate) fn time_at(&self, frame: Frame) -> SystemTime {
        self.state.read().clock.time_at(frame)
    }

    /// The frame of this moment. For a live take whose blocks are held up, that is beyond its end.
    pub(crate) fn present(&self) -> Frame {
        const USUAL_LAG: Duration = Duration::from_millis(150);
        let state = self.state.read();
        let behind = state
            .clock
            .time_at(state.kept.end)
            .elapsed()
            .ok()
            .filter(|behind| state.clock.is_set && *behind > USUAL_LAG);
        state.kept.end + self.format.rate.frames_from_seconds(behind.unwrap_or_default().as_secs_f64())
    }

    /// Notes the wall clock at the tape's present end.
    pub(crate) fn set_time(&self, time: SystemTime) {
        let mut state = self.state.write();
        let end = state.kept.end;
        state.clock.set(end, time);
    }

    /// The end of the tape, and when the frame before it reached the program.
    pub(crate) fn latest(&self) -> (Frame, Instant) {
        let state = self.state.read();
        (state.kept.end, state.arrived)
    }

    /// Every gap since the take began, in order.
    pub(crate) fn gaps(&self) -> Vec<Gap> {
        self.state.read().gaps.clone()
    }

    /// The parts of gaps that lie in `span`, in order.
    pub(crate) fn gaps_in(&self, span: Span) -> Vec<Gap> {
        let gaps = &self.state.read().gaps;
        let from_first = &gaps[gaps.partition_point(|gap| gap.span().end <= span.start)..];
        let part = |gap: &Gap| {
            let lost = gap.span().intersect(span);
            Gap { frame: lost.start, lost_frames: lost.length(), cause: gap.cause }
        };
        from_first.iter().take_while(|gap| gap.frame < span.end).map(part).collect()
    }

    /// The length of `span` without its gaps.
    pub(crate) fn heard_in(&self, span: Span) -> Frames {
        Frames(span.length().0 - self.gaps_in(span).iter().map(|gap| gap.lost_frames.0).sum::<i64>())
    }

    /// Whether any frame of `span` was lost.
    pub(crate) fn has_gap_in(&self, span: Span) -> bool {
        !self.gaps_in(span).is_empty()
    }

    /// Whether the take is over. Ask this before [`Self::span`] to be sure that the span is final.
    pub(crate) fn is_finished(&self) -> bool {
        self.state.read().finished
    }

    pub(crate) fn finish(&self) {
        self.state.write().finished = true;
    }

    /// Appends whole frames of interleaved samples.
    pub(crate) fn append(&self, mut samples: &[f32], arrived: Instant) {
        let channels = self.format.channels;
        while samples.len() >= channels {
            let mut state = self.state.write();
            let offset = state.tail_length();
            let count = (samples.len() / channels).min(CHUNK - offset);
            let (part, rest) = samples.split_at(count * channels);
            for (channel, plane) in state.tail.chunks_exact_mut(CHUNK).enumerate() {
                let frames = part.chunks_exact(channels);
                plane[offset..].iter_mut().zip(frames).for_each(|(slot, frame)| *slot = frame[channel]);
            }
            state.advance(count, &self.memory);
            state.arrived = arrived;
            samples = rest;
        }
    }

    /// Appends `lost` missing frames, which read as zeros. A gap that continues the last one lengthens it.
    pub(crate) fn append_gap(&self, lost: Frames, cause: GapCause) {
        let mut state = self.state.write();
        let frame = state.kept.end;
        match state.gaps.last_mut() {
            Some(last) if last.span().end == frame && last.cause == cause => {
                last.lost_frames = last.lost_frames + lost;
            }
            _ => state.gaps.push(Gap { frame, lost_frames: lost, cause }),
        }
        let mut left = lost.count();
        while left > 0 {
            let count = left.min(CHUNK - state.tail_length());
            if count == CHUNK {
                state.push(Chunk::Missing);
                state.kept.end += Frames::of(CHUNK);
            } else {
                state.advance(count, &self.memory);
            }
            left -= count;
        }
        state.arrived = Instant::now();
    }

    /// Lets go of the frames before `frame`.
    pub(crate) fn forget_before(&self, frame: Frame) {
        let mut state = self.state.write();
        state.kept.start = frame.clamp(state.kept.start, state.kept.end);
        let stale = state.kept.start.0 as usize / CHUNK - state.first_chunk();
        state.chunks.drain(..stale);
        if let Some(summaries) = &mut state.summaries {
            summaries.drain(..stale);
        }
        if let Some(in_place) = &self.in_place {
            in_place.forget_before(state.kept.start);
        } else if state.kept.is_empty() && state.finished {
            state.tail = Vec::new();
        } else if state.kept.is_empty() && state.tail_length() > 0 {
            state.tail.fill(0.0);
        }
    }

    /// `span`, cut at the borders of chunks. Each piece is visited in one go.
    pub(crate) fn pieces(span: Span) -> impl Iterator<Item = Span> {
        let numbers =
            if span.is_empty() { 0..0 } else { number_of(span.start)..number_of(span.end - Frames(1)) + 1 };
        numbers.map(move |number| span_of(number).intersect(span))
    }

    /// Shows `visit` each stored piece of `span` in order: its first frame, and each channel's samples.
    ///
    /// Frames that aren't kept, and long gaps, are left out.
    pub(crate) fn visit(&self, span: Span, visit: impl FnMut(Frame, Planes<'_>)) {
        self.visit_channels(span, 0..self.format.channels, visit);
    }

    /// Like [`Self::visit`], but shows only those of `channels` that the tape has, and reads no others from disk.
    fn visit_channels(&self, span: Span, channels: Range<usize>, mut visit: impl FnMut(Frame, Planes<'_>)) {
        let channels = channels.start.min(self.format.channels)..channels.end.min(self.format.channels);
        if let Some(in_place) = &self.in_place {
            return self.visit_in_place(in_place, span, channels, visit);
        }
        let planes = channels.start * CHUNK..channels.end * CHUNK;
        let (mut next, mut from_disk) = (span.start, Vec::new());
        loop {
            let state = self.state.read();
            let rest = Span::new(next, span.end).intersect(state.kept);
            if rest.is_empty() {
                return;
            }
            let (number, offset) = (rest.start.0 as usize / CHUNK, rest.start.0 as usize % CHUNK);
            let count = rest.length().count().min(CHUNK - offset);
            next = rest.start + Frames::of(count);
            let Some(chunk) = state.chunks.get(number - state.first_chunk()).cloned() else {
                visit(
                    rest.start,
                    Planes { samples: &state.tail[planes.clone()], stride: CHUNK, offset, count },
                );
                continue;
            };
            // Full chunks never change, so the writer need not wait for this reader.
            drop(state);
            match chunk {
                Chunk::Missing | Chunk::InPlace => {}
                Chunk::Memory(block) => {
                    visit(
                        rest.start,
                        Planes { samples: &block.samples[planes.clone()], stride: CHUNK, offset, count },
                    );
                }
                Chunk::Disk(spooled) => {
                    match spooled.read(channels.clone(), offset..offset + count, &mut from_disk) {
                        Ok(()) => {
                            visit(rest.start, Planes { samples: &from_disk, stride: count, offset: 0, count })
                        }
                        Err(_) => self.lose(number, GapCause::Damaged),
                    }
                }
            }
        }
    }
}

/// A run of frames, channel by channel.
#[derive(Clone, Copy)]
pub(crate) struct Planes<'a> {
    samples: &'a [f32],
    /// The distance between channels in `samples`.
    stride: usize,
    offset: usize,
    count: usize,
}

impl<'a> Planes<'a> {
    pub(crate) fn frame_count(self) -> usize {
        self.count
    }

    /// The samples of each channel in turn.
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = &'a [f32]> {
        self.samples.chunks_exact(self.stride).map(move |plane| &plane[self.offset..][..self.count])
    }
}

#[cfg(test)]
impl Tape {
    /// A finished tape of interleaved float samples.
    pub(crate) fn of(rate: u32, channels: usize, samples: &[f32]) -> Self {
        let tape = Self::new(Format::float(rate, channels));
        tape.append(samples, Instant::now());
        tape.finish();
        tape
    }
}

#[cfg(test)]
mod tests;
