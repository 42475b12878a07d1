//! What all takes share: the limits on their age, their memory and their space on disk.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use bytesize::ByteSize;
use parking_lot::Mutex;

use super::decoded::DecodedChunks;
use super::size::ByteCount;
use super::spool::{Disk, PAGE, Spool};
use super::{Format, GapCause, StoredTake, Tape};
use crate::settings::{HistorySettings, cache_folder};
use crate::threads::spawn;

/// The memory for the newest chunks of all takes. Holds may add as much to the spool's limit.
const MEMORY_BUDGET: u64 = 256 << 20;
/// The seconds kept while the history is off, which the live view and the meters need.
const SECONDS_WHEN_OFF: f64 = 30.0;
/// How often the spool gives back the space of audio that has aged out.
const TRIM_INTERVAL: Duration = Duration::from_millis(250);
const SLOW_DISK_NOTICE: &str = "The disk can't keep up, so parts of the history are lost.";

/// The space that the full chunks of all takes use, files included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) memory_bytes: u64,
    pub(crate) disk_bytes: u64,
    /// What the disk has left, if that can be told.
    pub(crate) free_bytes: Option<u64>,
}

/// A handle to the keeper of all takes. A thread of its own does all the writing, so capture never waits for a disk.
#[derive(Clone, Debug)]
pub(crate) struct History {
    shared: Arc<Shared>,
    writer: Thread,
}

#[derive(Debug)]
struct Shared {
    settings: Mutex<HistorySettings>,
    memory_budget: u64,
    file_spool_limit: AtomicU64,
    disk: Disk,
    live: Takes,
    files: Takes,
    /// The one spool of all live takes. Each file has its own, which goes when the file does.
    live_spool: Arc<Spool>,
    /// What has been decoded of the files that are read in place.
    decoded: Arc<DecodedChunks>,
    /// Locked by whoever writes or trims spools.
    writing: Mutex<()>,
    notices: Mutex<Notices>,
    free_bytes: Mutex<Option<u64>>,
}

/// The takes of one kind.
#[derive(Debug, Default)]
struct Takes {
    tapes: Mutex<Vec<Weak<Tape>>>,
    memory: ByteCount,
}

#[derive(Debug, Default)]
struct Notices {
    new: Vec<String>,
    /// Those given since the history was last changed or cleared.
    given: Vec<String>,
}

impl Takes {
    fn start(&self, format: Format, spool: Arc<Spool>) -> Arc<Tape> {
        let tape = Arc::new(Tape {
            memory: self.memory.clone(),
            spool: Some(spool),
            ..Tape::new(format).with_summaries()
        });
        let mut tapes = self.tapes.lock();
        tapes.retain(|tape| tape.strong_count() > 0);
        tapes.push(Arc::downgrade(&tape));
        tape
    }

    fn oldest_first(&self) -> Vec<Arc<Tape>> {
        self.tapes.lock().iter().filter_map(Weak::upgrade).collect()
    }
}

impl History {
    /// The most that the spools of all files may take together.
    pub(crate) const FILE_SPOOL_LIMIT: u64 = 16 << 30;

    pub(crate) fn new(settings: HistorySettings) -> Self {
        Self::on(Disk::in_folder(cache_folder()), MEMORY_BUDGET, settings)
    }

    fn on(disk: Disk, memory_budget: u64, settings: HistorySettings) -> Self {
        let files = Takes::default();
        let shared = Arc::new(Shared {
            decoded: DecodedChunks::new(memory_budget / 2, files.memory.clone()),
            file_spool_limit: Self::FILE_SPOOL_LIMIT.into(),
            settings: Mutex::new(settings),
            memory_budget,
            live: Takes::default(),
            files,
            live_spool: Spool::new(disk.clone()),
            disk,
            writing: Mutex::default(),
            notices: Mutex::default(),
            free_bytes: Mutex::default(),
        });
        let weak = Arc::downgrade(&shared);
        let writer = spawn("spool", move || {
            while weak.upgrade().map(|shared| shared.tidy()).is_some() {
                thread::park_timeout(TRIM_INTERVAL);
            }
        });
        Self { shared, writer: writer.thread().clone() }
    }

    /// Changes the limits. What lies beyond the new ones is forgotten.
    pub(crate) fn set(&self, settings: HistorySettings) {
        if mem::replace(&mut *self.shared.settings.lock(), settings) != settings {
            self.shared.age();
            self.start_afresh();
        }
    }

    /// Forgets everything captured so far in all live takes, held or not. Capture goes on.
    pub(crate) fn clear(&self) {
        self.shared.live.oldest_first().iter().for_each(|tape| tape.forget_before(tape.span().end));
        self.start_afresh();
    }

    /// Gives a disk that has failed another chance.
    fn start_afresh(&self) {
        self.shared.live_spool.forget_failure();
        self.shared.notices.lock().given.clear();
        self.writer.unpark();
    }

    pub(crate) fn usage(&self) -> Usage {
        let free_bytes = *self.shared.free_bytes.lock();
        Usage { memory_bytes: self.shared.memory(), disk_bytes: self.shared.disk.bytes.get(), free_bytes }
    }

    /// The seconds of `format` that fit in memory and in this much of the disk.
    pub(crate) fn seconds_in(disk_bytes: u64, format: Format) -> f64 {
        disk_bytes.saturating_add(MEMORY_BUDGET) as f64 / bytes_per_second(format)
    }

    /// What it takes of the disk to keep this much of `format`.
    pub(crate) fn disk_bytes_for(seconds: f64, format: Format) -> u64 {
        ((seconds * bytes_per_second(format)).ceil() as u64).saturating_sub(MEMORY_BUDGET)
    }

    /// What the user should be told, since the last call.
    pub(crate) fn new_notices(&self) -> Vec<String> {
        mem::take(&mut self.shared.notices.lock().new)
    }

    /// Starts a take that shares the limits with the other live ones.
    pub(crate) fn start_live(&self, format: Format) -> Arc<Tape> {
        self.shared.live.start(format, Arc::clone(&self.shared.live_spool))
    }

    /// Starts a take that is kept whole for as long as its tape lives.
    pub(crate) fn start_file(&self, format: Format) -> Arc<Tape> {
        self.shared.files.start(format, Spool::new(self.shared.disk.clone()))
    }

    /// A take that is read in place, in the memory that files share.
    pub(crate) fn open_in_place(&self, format: Format, take: StoredTake) -> Arc<Tape> {
        Arc::new(Tape::new(format).with_summaries().reading(take, Arc::clone(&self.shared.decoded)))
    }

    /// Why a file's take can't grow, in words for the user.
    pub(crate) fn obstacle(&self, file: &Tape) -> Option<String> {
        let limit = self.shared.file_spool_limit.load(Ordering::Relaxed);
        let spooled = self.shared.disk.bytes.get().saturating_sub(self.shared.live_spool.length());
        let too_much = || {
            format!(
                "the open files' decoded audio has reached its limit of {}. WAV and FLAC have no such limit",
                ByteSize(limit)
            )
        };
        let needs_disk = file.spool.as_ref().is_some_and(|spool| spool.length() > 0);
        file.spool_failure().or_else(|| (needs_disk && spooled >= limit).then(too_much))
    }

    /// Applies the limits after a take has grown. This never touches the disk.
    pub(crate) fn grew(&self) {
        self.shared.age();
        self.shared.shed_backlog();
        if self.shared.memory() > self.shared.memory_budget {
            self.writer.unpark();
        }
    }

    /// Whether a source that can wait should let the disk catch up.
    pub(crate) fn is_behind(&self) -> bool {
        let budget = self.shared.memory_budget;
        self.shared.memory() > budget + budget / 8 && self.shared.next_to_spill().is_some()
    }
}

fn bytes_per_second(format: Format) -> f64 {
    format.rate.hz() * (format.channels * size_of::<f32>()) as f64
}

/// A take that should give up some memory.
enum Spill {
    Live(Arc<Tape>),
    File(Arc<Tape>),
}

impl Shared {
    fn memory(&self) -> u64 {
        self.live.memory.get() + self.files.memory.get()
    }

    fn notify(&self, notice: String) {
        let mut notices = self.notices.lock();
        if !notices.given.contains(&notice) {
            notices.given.push(notice.clone());
            notices.new.push(notice);
        }
    }

    /// Forgets the live audio that is older than the time limit and not held.
    fn age(&self) {
        let settings = *self.settings.lock();
        let mut seconds_left = if settings.is_off() { SECONDS_WHEN_OFF } else { settings.seconds };
        for tape in self.live.oldest_first().iter().rev() {
            let (rate, span) = (tape.format().rate, tape.span());
            let aged = span.end - rate.frames_from_seconds(seconds_left);
            tape.forget_before(tape.held_from().map_or(aged, |held| held.min(aged)));
            seconds_left = (seconds_left - rate.seconds_from_frames(span.length())).max(0.0);
        }
    }

    /// Bounds the live audio that waits for a slow disk, by making a gap of the oldest of it.
    fn shed_backlog(&self) {
        while self.live.memory.get() > self.memory_budget + self.memory_budget / 2 {
            let oldest = |tape: Arc<Tape>| Some((tape.oldest_in_memory()?.0, tape));
            let Some((number, tape)) = self.live.oldest_first().into_iter().find_map(oldest) else { return };
            tape.lose(number, GapCause::Overrun);
            self.notify(SLOW_DISK_NOTICE.to_owned());
        }
    }

    /// Brings the memory and the spool within their limits.
    fn tidy(&self) {
        let _writing = self.writing.lock();
        while self.shorten_to_fit(0) {}
        while let Some(spill) = self.next_to_spill() {
            match spill {
                Spill::File(tape) => tape.spill(),
                Spill::Live(tape) => self.spill_live(&tape),
            }
        }
        self.live_spool.trim();
        let free_bytes = self.disk.free_bytes();
        *self.free_bytes.lock() = free_bytes;
    }

    /// The oldest take in memory, while that is over budget. Live takes and files are each sure of half.
    fn next_to_spill(&self) -> Option<Spill> {
        let oldest = |takes: &Takes, can_spill: fn(&Tape) -> bool| {
            let is_over = self.memory() > self.memory_budget && takes.memory.get() > self.memory_budget / 2;
            let tapes = is_over.then(|| takes.oldest_first())?;
            tapes.into_iter().find(|tape| can_spill(tape) && tape.oldest_in_memory().is_some())
        };
        let live = oldest(&self.live, |_| true).map(Spill::Live);
        live.or_else(|| oldest(&self.files, |tape| tape.spool_failure().is_none()).map(Spill::File))
    }

    /// Moves a live take's oldest chunk in memory to the spool, or else shortens the history to make room for it.
    fn spill_live(&self, tape: &Tape) {
        if self.shorten_to_fit(tape.format().channels as u64 * PAGE) {
            return;
        }
        tape.spill();
        if let Some(cause) = tape.spool_failure() {
            self.notify(format!("The history is shorter than asked, because {cause}."));
        }
    }

    /// Forgets the oldest live chunk if the spool has no room for `more` bytes, and says whether it had to.
    fn shorten_to_fit(&self, more: u64) -> bool {
        let oldest = |tape: Arc<Tape>| Some((tape.end_of_oldest()?, tape));
        let tapes = self.live.oldest_first();
        let Some((end, tape)) = tapes.iter().cloned().find_map(oldest) else { return false };
        let is_held = tape.held_from().is_some_and(|held| held < end);
        if self.live_spool.used() + more <= self.room(is_held) {
            return false;
        }
        // Earlier takes are down to less than a chunk each, and go first.
        for earlier in tapes.iter().take_while(|earlier| earlier.id() != tape.id()) {
            earlier.forget_before(earlier.held_from().unwrap_or(earlier.span().end));
        }
        tape.forget_before(end);
        true
    }

    /// The bytes that the live spool may hold, given whether its oldest chunk is held.
    fn room(&self, is_held: bool) -> u64 {
        let settings = *self.settings.lock();
        let excess = if is_held { self.memory_budget } else { 0 };
        let allowed = if settings.is_off() { 0 } else { settings.limit_bytes.saturating_add(excess) };
        self.live_spool.failure().map_or(allowed, |failure| allowed.min(failure.room))
    }
}

#[cfg(test)]
impl History {
    pub(crate) fn limit_file_spools(&self, bytes: u64) {
        self.shared.file_spool_limit.store(bytes, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests;
