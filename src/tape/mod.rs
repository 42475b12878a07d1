//! The samples of a take, which are the only history that the program keeps.

mod chunk;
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
mod spliced;
mod spool;
mod store;
mod summary;

use std::collections::{BTreeMap, VecDeque};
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
pub(crate) use spliced::Splice;
pub(crate) use store::{Faults, Store, StoredTake};
pub(crate) use summary::{Envelope, Outline};

use self::chunk::{Block, Chunk};
use self::size::{ByteCount, CHUNK, number_of, span_of};
use self::spool::Spool;
use self::summary::Summary;
use crate::clock::Clock;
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
    outline: OnceLock<Outline>,
}

#[derive(Debug)]
struct State {
    /// The frames that can be read.
    kept: Span,
    /// The full chunks that hold them, unless they are read in place. The last ends where the tail starts.
    chunks: VecDeque<Chunk>,
    /// By the chunk's number, on a tape that may be drawn as a waveform.
    summaries: Option<BTreeMap<usize, Arc<[Summary]>>>,
    /// No chunk with a lower number is in memory.
    in_memory_from: usize,
    /// The chunk being filled, which is zero beyond the end. It is freed once nothing can be read or added.
    tail: Vec<f32>,
    gaps: Vec<Gap>,
    /// When the newest frame reached the program.
    arrived: Instant,
    clock: Option<Arc<Clock>>,
    /// Whether an input keeps telling it the time.
    follows_input: bool,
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
        if let (Some(summaries), Chunk::Memory(block)) = (&mut self.summaries, &chunk) {
            summaries
                .insert(number_of(self.kept.end) - 1, Summary::of_chunk(block.samples.chunks_exact(CHUNK)));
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
            clock: None,
            follows_input: false,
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
        self.state.get_mut().summaries = Some(BTreeMap::new());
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

    pub(crate) fn clock(&self) -> Option<Arc<Clock>> {
        self.state.read().clock.clone()
    }

    pub(crate) fn set_clock(&self, clock: Option<Clock>) {
        self.state.write().clock = clock.map(Arc::new);
    }

    /// The frame of this moment. For a live take whose blocks are held up, that is beyond its end.
    pub(crate) fn present(&self) -> Frame {
        const USUAL_LAG: f64 = 0.15;
        let state = self.state.read();
        let clock = state.clock.as_ref().filter(|_| state.follows_input);
        let behind = clock.map(|clock| clock.error(state.kept.end, jiff::Timestamp::now()));
        state.kept.end
            + self.format.rate.frames_from_seconds(behind.filter(|&behind| behind > USUAL_LAG).unwrap_or(0.0))
    }

    /// Notes the wall clock at the tape's present end.
    pub(crate) fn set_time(&self, time: SystemTime) {
        let Ok(time) = jiff::ZonedDateTime::try_from(time) else { return };
        let State { clock, kept, follows_input, .. } = &mut *self.state.write();
        *follows_input = true;
        let clock = clock.get_or_insert_with(|| Arc::new(Clock::starting_now(self.format.rate)));
        if clock.error(kept.end, time.timestamp()).abs() > Clock::TOLERANCE {
            Arc::make_mut(clock).set(kept.end, &time);
        }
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

    /// The parts of `span` between its gaps. Some may be empty.
    pub(crate) fn stretches(&self, span: Span) -> Vec<Span> {
        let gaps = self.gaps_in(span);
        let starts = [span.start].into_iter().chain(gaps.iter().map(|gap| gap.span().end));
        let ends = gaps.iter().map(|gap| gap.frame).chain([span.end]);
        starts.zip(ends).map(|(start, end)| Span::new(start, end)).collect()
    }

    /// The first frame from `frame` on that lies in no gap.
    pub(crate) fn next_heard(&self, mut frame: Frame) -> Frame {
        let gaps = &self.state.read().gaps;
        for gap in &gaps[gaps.partition_point(|gap| gap.span().end <= frame)..] {
            if gap.frame > frame {
                break;
            }
            frame = gap.span().end;
        }
        frame
    }

    /// The start of the first gap that doesn't end by `frame`.
    pub(crate) fn next_gap(&self, frame: Frame) -> Option<Frame> {
        let gaps = &self.state.read().gaps;
        gaps.get(gaps.partition_point(|gap| gap.span().end <= frame)).map(|gap| gap.frame)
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
        let first = number_of(state.kept.start);
        if let Some(summaries) = &mut state.summaries {
            summaries.extract_if(..first, |_, _| true).for_each(drop);
        }
        if let Some(in_place) = &self.in_place {
            return in_place.forget_before(state.kept.start);
        }
        let stale = first - state.first_chunk();
        state.chunks.drain(..stale);
        if state.kept.is_empty() && state.finished {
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
                Chunk::Missing => {}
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
