//! Reading a source once through, in batches and in bounded memory.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};

use super::flags::TimeFlags;
use super::progress::ProgressReport;
use super::sources::Origin;
use super::{interrupt, terminal};
use crate::audio::{Feed, Retention, Status, Tags};
use crate::backend::Compute;
use crate::measure::levels::Levels;
use crate::measure::{Batches, Start};
use crate::settings::{AnalysisSettings, Channel};
use crate::tape::{Gap, GapCause, Tape, TapeId};
use crate::units::{Frame, Frames, Span};

/// The samples in a file's batch, over all channels: enough to fill a GPU or every core.
const FILE_BATCH: usize = 1 << 22;
/// The same for each thread of a picture, which is a quarter faster when its samples are still in the cache.
const PICTURE_BATCH: usize = 1 << 19;
/// The same where the samples needn't be held in memory, so that there are fewer pauses between batches.
const DIRECT_BATCH: usize = 1 << 22;
/// Up to this many times a batch's own samples may be transformed for it. The default settings take 4.
const BATCH_WORK: usize = 64;
/// The samples kept for a recorder whose disk has stalled, over all channels: 256 MiB.
const MAX_BACKLOG: usize = 1 << 26;
/// Where the selection ends without `--duration`.
const ENDLESS: Frame = Frame(i64::MAX / 2);
/// The length of a live batch, in seconds.
const LIVE_BATCH: f64 = 0.1;
/// How long a pipe may take to fill a batch, before what has arrived is passed on.
const PIPE_TIMEOUT: Duration = Duration::from_millis(100);
/// How often a waiting reader looks at the tape. Being woken for every packet would cost more.
const POLL: Duration = Duration::from_millis(2);
/// How long a live input may take to deliver its format.
const OPEN_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a live input may say nothing, once its time is up, before the rest counts as lost.
const END_TIMEOUT: Duration = Duration::from_secs(8);
const NOTHING_YET: &str = "there was no audio to measure yet";

/// A source that is being opened on its own thread. Live audio is kept from the moment that it opens.
pub(super) struct Opening {
    pub(super) origin: Origin,
    feed: Feed,
}

impl Opening {
    pub(super) fn start(origin: Origin) -> Self {
        let opened = origin.clone();
        Self { origin, feed: Feed::spawn(move || opened.open(), Retention::UntilRead, || {}) }
    }

    /// The same, but Ctrl-C ends a live input's reading as if its time were up, since it can't be read again.
    pub(super) fn start_until_interrupted(origin: Origin) -> Self {
        if matches!(origin, Origin::Input(..)) {
            interrupt::end_reading_first();
        }
        Self::start(origin)
    }

    /// Waits for the source's format, and checks that it has `channel`.
    pub(super) fn into_reader(self, time: TimeFlags, channel: Channel) -> anyhow::Result<Reader> {
        let takes = self.first_takes()?;
        let tape = Arc::clone(&takes[0]);
        let format = tape.format();
        channel.check(format.channels)?;

        let start = Frame(0) + format.rate.frames_from_seconds(time.start.unwrap_or(0.0));
        let length = time.duration.map(|seconds| format.rate.frames_from_seconds(seconds).max(Frames(1)));
        let live_batch = format.rate.frames_from_seconds(LIVE_BATCH).max(Frames(1));
        let (batch, due) = match self.origin {
            Origin::File(..) | Origin::Timeline(..) => (Frames::of(FILE_BATCH / format.channels), None),
            Origin::Input(..) => {
                let seconds = time.duration.map(|duration| time.start.unwrap_or(0.0) + duration);
                (live_batch, seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds)))
            }
        };
        Ok(Reader {
            name: self.feed.name().unwrap_or_else(|| self.origin.to_string()),
            feed: self.feed,
            mix_levels: (channel == Channel::Mix && format.channels > 1).then(|| Levels::new(format)),
            tape,
            later_takes: takes[1..].to_vec(),
            wanted: Span::new(start, length.map_or(ENDLESS, |length| start + length)),
            position: Frame(0),
            settled: Frame(0),
            batch,
            loads: true,
            is_live: matches!(self.origin, Origin::Input(..)),
            is_prompt: matches!(&self.origin, Origin::File(location, _) if location.is_stream()),
            due,
            interruption: None,
            waiting_for: None,
            progress: None,
        })
    }

    /// The takes so far, once there is one.
    fn first_takes(&self) -> anyhow::Result<Vec<Arc<Tape>>> {
        let started = Instant::now();
        loop {
            // The status is read first, so that a source that has ended has shown all its takes.
            let (status, takes) = (self.feed.status(), self.feed.new_takes());
            let is_late = matches!(self.origin, Origin::Input(..)) && started.elapsed() > OPEN_TIMEOUT;
            match status {
                _ if !takes.is_empty() => return Ok(takes),
                Status::Failed(error) => bail!(error),
                Status::Ended => bail!("there is no audio"),
                Status::Waiting(reason) => bail!(reason),
                _ if interrupt::has_ended_reading() => bail!(NOTHING_YET),
                _ if is_late => bail!("it did not open within {} seconds", OPEN_TIMEOUT.as_secs()),
                _ => thread::sleep(POLL),
            }
        }
    }
}

/// The part of a source that `--start` and `--duration` select.
pub(super) struct Reader {
    name: String,
    feed: Feed,
    tape: Arc<Tape>,
    later_takes: Vec<Arc<Tape>>,
    /// They are measured only for the warning that the mix cancels.
    mix_levels: Option<Levels>,
    wanted: Span,
    /// The end of the last batch.
    position: Frame,
    /// Where the last batch began, for as long as the file has not changed.
    settled: Frame,
    batch: Frames,
    /// Whether a batch is decoded before it is handed on, so that its gaps are known and its readers share it.
    loads: bool,
    is_live: bool,
    /// Whether a batch that is slow to fill is cut short.
    is_prompt: bool,
    /// When a live input should have delivered everything.
    due: Option<Instant>,
    /// The frame and the time of Ctrl-C. Audio from before it may still be on its way.
    interruption: Option<(Frame, Instant)>,
    /// Why the input is away, as last told to the user.
    waiting_for: Option<String>,
    progress: Option<ProgressReport>,
}

impl Reader {
    /// For a picture, whose pixels don't depend on where batches end.
    pub(super) fn for_picture(self) -> Self {
        let loads = !self.tape.is_read_directly();
        let samples =
            rayon::current_num_threads().clamp(2, 16) * if loads { PICTURE_BATCH } else { DIRECT_BATCH };
        let batch = if self.is_live { self.batch } else { Frames::of(samples / self.tape.format().channels) };
        Self { batch, loads, ..self.in_whole_batches() }
    }

    /// Shows how far it has got if that takes a while, in batches that `analysis` gets through quickly.
    pub(super) fn with_progress(self, analysis: &AnalysisSettings) -> Self {
        let rate = self.tape.format().rate;
        let work = analysis.transform(rate).length / analysis.grid(rate).hop.count();
        let batch = Frames::of((self.batch.count() / (work / BATCH_WORK).max(1)).max(1));
        Self { batch, progress: Some(ProgressReport::new(&self.name, rate)), ..self }
    }

    /// For results that come only at the end. A pipe then has a file's batches, and so its very sums.
    pub(super) fn in_whole_batches(self) -> Self {
        Self { is_prompt: false, ..self }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn id(&self) -> String {
        self.feed.id().unwrap_or_default()
    }

    pub(super) fn start(&self) -> Start {
        Start { format: self.tape.format(), frame: self.wanted.start }
    }

    /// The selected frames. With no `--duration`, they end beyond any audio.
    pub(super) fn wanted(&self) -> Span {
        self.wanted
    }

    /// The selected frames that have been read.
    pub(super) fn span(&self) -> Span {
        Span::new(self.wanted.start, self.position)
    }

    /// How many frames will be read, as far as `--duration` or the source tells. It may be wrong.
    pub(super) fn expected_length(&self) -> Option<Frames> {
        let stated = self.feed.expected_length().map_or(ENDLESS, |length| Frame(0) + length);
        let end = if self.tape.is_in_place() { self.tape.span().end } else { stated }.min(self.wanted.end);
        (end < ENDLESS).then(|| Span::new(self.wanted.start, end).length())
    }

    pub(super) fn gaps(&self) -> Vec<Gap> {
        self.tape.gaps_in(self.span())
    }

    /// Reads up to `end`, or as far as the audio goes, and waits for nothing after it.
    pub(super) fn read_to(&mut self, end: Frame, needed_from: Frame) -> anyhow::Result<()> {
        while self.position < end && self.next_batch_before(end, needed_from)?.is_some() {}
        Ok(())
    }

    fn next_batch_before(&mut self, end: Frame, needed_from: Frame) -> anyhow::Result<Option<Frame>> {
        loop {
            let (read, expected) = (self.span().length(), self.expected_length());
            if let Some(progress) = &mut self.progress {
                progress.show(read, expected);
            }
            self.tape.forget_before(needed_from.min(self.position));
            let from = self.position;
            match self.tape.lost_from() {
                // A measurement can't take back the audio that it has counted.
                Some(lost) => ensure!(lost >= self.settled, "the file changed while it was being read"),
                None => self.settled = from,
            }
            let target = (from + self.batch).min(self.wanted.end).min(end);
            // A file's next batch is decoded while this one is analysed.
            self.feed.want((target + self.batch).min(self.wanted.end));
            self.position =
                if self.is_prompt { self.wait_briefly_for(target) } else { self.wait_for(target) }?;
            if self.position == from {
                self.progress = None;
                ensure!(!self.span().is_empty() || !interrupt::has_ended_reading(), NOTHING_YET);
                let length = self.seconds(from);
                ensure!(!self.span().is_empty(), "--start is beyond the audio, which ends at {length:.3} s");
                return Ok(None);
            }
            if !self.span().is_empty() {
                if self.loads {
                    self.tape.load(Span::new(from, self.position).intersect(self.wanted));
                    self.tape.load_ahead(Span::at(self.position, self.batch).intersect(self.wanted));
                }
                if let Some(levels) = &mut self.mix_levels {
                    levels.add(&self.tape, Span::new(from, self.position).intersect(self.wanted));
                }
                return Ok(Some(self.position));
            }
        }
    }

    /// Waits until the tape reaches `target` or ends, and returns how far it got.
    fn wait_for(&mut self, target: Frame) -> anyhow::Result<Frame> {
        loop {
            match self.look_for(target)? {
                Some(reached) => return Ok(reached),
                None => thread::sleep(POLL),
            }
        }
    }

    /// The same, but after a short while any new frames will do.
    fn wait_briefly_for(&mut self, target: Frame) -> anyhow::Result<Frame> {
        let started = Instant::now();
        while self.look_for(target)?.is_none() && started.elapsed() < PIPE_TIMEOUT {
            thread::sleep(POLL);
        }
        self.wait_for(self.tape.span().end.max(self.position + Frames(1)).min(target))
    }

    /// Looks after the source while something else reads the tape, and has got to `position`.
    pub(super) fn keep_up_with(&mut self, position: Frame) -> anyhow::Result<()> {
        self.position = position;
        let backlog = Frames::of(MAX_BACKLOG / self.tape.format().channels);
        self.tape.forget_before(position.max(self.tape.span().end - backlog));
        self.look_for(self.wanted.end).map(drop)
    }

    pub(super) fn later_takes(&self) -> &[Arc<Tape>] {
        &self.later_takes
    }

    /// Goes on with a later take, for what is left of the duration.
    pub(super) fn move_to(&mut self, take: TapeId) {
        let Some(place) = self.later_takes.iter().position(|tape| tape.id() == take) else { return };
        let left = self.tape.format().rate.seconds_from_frames(self.wanted.end - self.tape.span().end);
        self.tape = self.later_takes.drain(..=place).next_back().unwrap_or_else(|| Arc::clone(&self.tape));
        self.wanted =
            Span::new(Frame(0), Frame(self.tape.format().rate.frames_from_seconds(left).0).min(ENDLESS));
        self.position = Frame(0);
    }

    pub(super) fn tags(&self) -> Tags {
        self.feed.tags()
    }

    /// How far the tape got, if it has reached `target` or ended.
    fn look_for(&mut self, target: Frame) -> anyhow::Result<Option<Frame>> {
        let is_finished = self.tape.is_finished();
        let (end, arrived) = self.tape.latest();
        self.pass_on_warnings();
        if interrupt::has_ended_reading() {
            let (last, at) = *self.interruption.get_or_insert_with(|| (self.tape.present(), Instant::now()));
            if end >= last || is_finished || at.elapsed() > Tape::LONGEST_HOLD {
                self.wanted = Span::new(self.wanted.start, self.wanted.end.min(end));
                return Ok(Some(end.min(target).min(self.wanted.end)));
            }
        }
        if end >= target {
            return Ok(Some(target));
        }
        if is_finished {
            self.later_takes.extend(self.feed.new_takes());
            return match self.feed.status() {
                Status::Failed(error) if self.later_takes.is_empty() => Err(error.into()),
                _ => Ok(Some(end)),
            };
        }
        if self.due.is_some_and(|due| Instant::now() > due) && arrived.elapsed() > END_TIMEOUT {
            self.tape.append_gap(self.wanted.end.max(target) - end, GapCause::Stalled);
        }
        Ok(None)
    }

    fn pass_on_warnings(&mut self) {
        [self.feed.new_warnings(), self.tape.new_warnings()]
            .concat()
            .iter()
            .for_each(|warning| self.warn(warning));
        match self.feed.status() {
            Status::Waiting(reason) if self.waiting_for.as_ref() != Some(&reason) => {
                self.warn(&reason);
                self.waiting_for = Some(reason);
            }
            Status::Waiting(_) => {}
            _ => self.waiting_for = None,
        }
    }

    /// Gives the closing warnings. It fails when a change of format cut the reading short, so call it once
    /// the results so far are out.
    pub(super) fn conclude(self, compute: &Compute) -> anyhow::Result<()> {
        self.give_last_warnings(compute);
        self.check(compute)
    }

    pub(super) fn give_last_warnings(&self, compute: &Compute) {
        compute.new_notices().iter().for_each(|notice| terminal::warn(notice));
        self.tape.new_warnings().iter().for_each(|warning| self.warn(warning));
        self.gaps().into_iter().for_each(|gap| self.warn_of_gap(gap));
        if let Some(loudest) = self.mix_levels.as_ref().and_then(Levels::cancelled_mix) {
            self.warn(&format!("the mix lies 5 dB or more below channel {loudest}; try --channel {loudest}"));
        }
    }

    /// Fails if the results so far aren't all that was asked for.
    pub(super) fn check(&self, compute: &Compute) -> anyhow::Result<()> {
        compute.check_users_kernels()?;
        self.check_format_held()
    }

    /// Fails when a change of format cut the reading short.
    pub(super) fn check_format_held(&self) -> anyhow::Result<()> {
        ensure!(
            self.later_takes.is_empty() || self.position == self.wanted.end,
            "the sample rate or channel layout changed at {:.3} s, and the results end there",
            self.seconds(self.position)
        );
        Ok(())
    }

    pub(super) fn warn_of_gap(&self, Gap { frame, lost_frames: Frames(lost), cause }: Gap) {
        if cause.is_a_loss() {
            self.warn(&format!("{lost} frames were lost at {:.3} s ({cause})", self.seconds(frame)));
        }
    }

    pub(super) fn warn(&self, message: &str) {
        let is_named =
            matches!(message.strip_prefix(&self.name), Some(rest) if self.is_live && rest.starts_with(' '));
        terminal::warn(&if is_named { message.to_owned() } else { format!("{}: {message}", self.name) });
    }

    fn seconds(&self, frame: Frame) -> f64 {
        self.tape.format().rate.seconds_from_frames(frame - Frame(0))
    }
}

impl Batches for Reader {
    type Error = anyhow::Error;

    fn tape(&self) -> &Arc<Tape> {
        &self.tape
    }

    fn next_batch(&mut self, needed_from: Frame) -> anyhow::Result<Option<Frame>> {
        self.next_batch_before(self.wanted.end, needed_from)
    }

    fn frames_left(&self) -> Option<Frames> {
        self.expected_length()
            .filter(|_| !self.is_live)
            .map(|length| Frames(length.0 - self.span().length().0))
    }

    fn end(&mut self, margin: Frames) -> Frame {
        if margin > Frames(0) {
            self.feed.want(self.position + margin);
            // A failure out there ends the tape, and spoils nothing that was selected.
            self.wait_for(self.position + margin).ok();
        }
        self.span().end
    }
}
