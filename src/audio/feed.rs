//! The capture thread, which drains a source into tapes.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use parking_lot::Mutex;

use super::file::Tracks;
use super::{Access, AudioError, Event, Source, Status, Tags};
use crate::tape::{Format, History, Tape};
use crate::threads::spawn;
use crate::units::{Frame, Frames};

/// How far a source that can wait runs ahead of its reader.
const READ_AHEAD: Frames = Frames(1 << 18);
/// How long a source that can wait gives the disk before it looks again.
const DISK_PAUSE: Duration = Duration::from_millis(2);

/// How long a feed's tapes keep their frames.
#[derive(Clone, Debug)]
pub(crate) enum Retention {
    /// Within the limits that all of a history's live takes share.
    History(History),
    /// Whole, whatever the history's limits, for as long as the tape lives.
    Whole(History),
    /// Until the reader forgets them. A source that can wait stays near the frame given to [`Feed::want`].
    UntilRead,
}

impl Retention {
    fn start(&self, format: Format) -> Arc<Tape> {
        match self {
            Self::History(history) => history.start_live(format),
            Self::Whole(history) => history.start_file(format),
            Self::UntilRead => Arc::new(Tape::new(format)),
        }
    }

    /// A finished tape of all the source's audio, if that needn't be copied.
    fn in_place(&self, source: &dyn Source, format: Format) -> Option<Arc<Tape>> {
        match self {
            Self::History(_) => None,
            Self::Whole(history) => {
                Some(history.open_in_place(format, source.in_place(format, Access::Anywhere)?))
            }
            Self::UntilRead => Some(Arc::new(Tape::in_place(format, source.in_place(format, Access::Once)?))),
        }
    }

    fn history(&self) -> Option<&History> {
        match self {
            Self::History(history) | Self::Whole(history) => Some(history),
            Self::UntilRead => None,
        }
    }
}

/// A source running on its own thread. Dropping the feed stops it.
///
/// The thread is not joined, because closing a stream hangs while its sound server is frozen.
pub(crate) struct Feed {
    shared: Arc<Shared>,
    thread: Thread,
}

#[derive(Default)]
struct Shared {
    stop: AtomicBool,
    wanted: AtomicI64,
    report: Mutex<Report>,
}

#[derive(Default)]
struct Report {
    id: Option<String>,
    name: Option<String>,
    expected_length: Option<Frames>,
    tracks: Tracks,
    tags: Tags,
    status: Status,
    new_takes: Vec<Arc<Tape>>,
    new_warnings: Vec<String>,
}

impl Feed {
    /// Opens a source on a new thread, which calls `wake` after everything that happens.
    pub(crate) fn spawn(
        open: impl FnOnce() -> Result<Box<dyn Source>, AudioError> + Send + 'static,
        retention: Retention,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let shared = Arc::new(Shared::default());
        let mut pump = Pump { shared: Arc::clone(&shared), retention, tape: None };
        let thread = spawn("capture", move || match open() {
            // The outcome is reported first, since dropping the source may hang.
            Ok(mut source) => {
                let outcome = pump.run(source.as_mut(), &wake);
                pump.finish(outcome, &wake);
            }
            Err(error) => pump.finish(Err(error), &wake),
        });
        Self { shared, thread: thread.thread().clone() }
    }

    /// The source's name, once it is open.
    pub(crate) fn name(&self) -> Option<String> {
        self.shared.report.lock().name.clone()
    }

    /// The source's id, once it is open.
    pub(crate) fn id(&self) -> Option<String> {
        self.shared.report.lock().id.clone()
    }

    /// The length that the source expects, once it is open.
    pub(crate) fn expected_length(&self) -> Option<Frames> {
        self.shared.report.lock().expected_length
    }

    pub(crate) fn tracks(&self) -> Tracks {
        self.shared.report.lock().tracks.clone()
    }

    pub(crate) fn tags(&self) -> Tags {
        self.shared.report.lock().tags.clone()
    }

    pub(crate) fn status(&self) -> Status {
        self.shared.report.lock().status.clone()
    }

    /// The takes that have started since the last call.
    pub(crate) fn new_takes(&self) -> Vec<Arc<Tape>> {
        mem::take(&mut self.shared.report.lock().new_takes)
    }

    /// The warnings since the last call.
    pub(crate) fn new_warnings(&self) -> Vec<String> {
        mem::take(&mut self.shared.report.lock().new_warnings)
    }

    /// Says that the reader needs the frames before `end`.
    pub(crate) fn want(&self, end: Frame) {
        self.shared.wanted.store(end.0, Ordering::Release);
        self.thread.unpark();
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.shared.stop.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

/// The capture thread's side of a feed.
struct Pump {
    shared: Arc<Shared>,
    retention: Retention,
    tape: Option<Arc<Tape>>,
}

impl Pump {
    fn run(&mut self, source: &mut dyn Source, wake: &dyn Fn()) -> Result<(), AudioError> {
        self.shared.report.lock().id = Some(source.id());
        self.shared.report.lock().name = Some(source.name());
        self.shared.report.lock().expected_length = source.expected_length();
        self.shared.report.lock().tracks = source.tracks();
        self.shared.report.lock().tags = source.tags();
        while !self.shared.stop.load(Ordering::Acquire) {
            self.check_spool()?;
            if !source.is_live() && self.is_ahead_of_reader() {
                thread::park();
                continue;
            }
            if !source.is_live() && self.retention.history().is_some_and(History::is_behind) {
                thread::park_timeout(DISK_PAUSE);
                continue;
            }
            match source.next()? {
                Event::End => break,
                Event::Idle => continue,
                Event::Format(format) => {
                    let in_place =
                        self.tape.is_none().then(|| self.retention.in_place(source, format)).flatten();
                    let is_whole = in_place.is_some();
                    let tape = in_place.unwrap_or_else(|| self.retention.start(format));
                    // A file's start time is that of its first take.
                    tape.set_clock(source.clock(format).filter(|_| source.is_live() || self.tape.is_none()));
                    self.start_take(tape);
                    if is_whole {
                        break;
                    }
                }
                event => self.record(event),
            }
            wake();
        }
        Ok(())
    }

    /// A live take gets shorter when its spool fails, but a take that must be whole can't go on.
    fn check_spool(&self) -> Result<(), AudioError> {
        if let (Retention::Whole(history), Some(tape)) = (&self.retention, &self.tape)
            && let Some(cause) = history.obstacle(tape)
        {
            return Err(AudioError::Failed(format!("the rest of the file can't be loaded, because {cause}")));
        }
        Ok(())
    }

    fn is_ahead_of_reader(&self) -> bool {
        let wanted = Frame(self.shared.wanted.load(Ordering::Acquire));
        matches!(self.retention, Retention::UntilRead)
            && self.tape.as_ref().is_some_and(|tape| tape.span().end - READ_AHEAD > wanted)
    }

    fn start_take(&mut self, tape: Arc<Tape>) {
        tracing::info!(format = %tape.format(), is_in_place = tape.is_in_place(), "a take starts");
        // A reader that finds a take finished can then tell whether another follows.
        self.shared.report.lock().new_takes.push(Arc::clone(&tape));
        if let Some(earlier) = self.tape.replace(tape) {
            earlier.finish();
        }
    }

    fn record(&mut self, event: Event<'_>) {
        match (event, &self.tape) {
            (Event::Frames { samples, arrived }, Some(tape)) => {
                tape.append(samples, arrived);
                self.shared.report.lock().status = Status::Running;
            }
            (Event::Gap { lost, cause }, Some(tape)) => {
                tracing::debug!(frames = lost.0, %cause, "gap");
                tape.append_gap(lost, cause);
            }
            (Event::Clock(time), Some(tape)) => tape.set_time(time),
            (Event::Waiting(reason), _) => self.shared.report.lock().status = Status::Waiting(reason),
            (Event::Warning(warning), _) => self.shared.report.lock().new_warnings.push(warning),
            (Event::Frames { .. } | Event::Gap { .. } | Event::Clock(_), None)
            | (Event::Format(_) | Event::Idle | Event::End, _) => {}
        }
        if let Some(history) = self.retention.history() {
            history.grew();
        }
    }

    fn finish(&self, outcome: Result<(), AudioError>, wake: &dyn Fn()) {
        self.shared.report.lock().status = outcome.map_or_else(Status::Failed, |()| Status::Ended);
        if let Some(tape) = &self.tape {
            tape.finish();
        }
        wake();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Instant;

    use super::*;
    use crate::settings::HistorySettings;
    use crate::tape::{Gap, GapCause};
    use crate::units::Span;

    static BLOCK: [f32; 1 << 16] = [0.5; 1 << 16];

    /// An offline source that plays back a list of events.
    struct Script(std::vec::IntoIter<Result<Event<'static>, AudioError>>);

    impl Source for Script {
        fn name(&self) -> String {
            "script".to_owned()
        }

        fn is_live(&self) -> bool {
            false
        }

        fn next(&mut self) -> Result<Event<'_>, AudioError> {
            self.0.next().unwrap_or(Ok(Event::End))
        }
    }

    fn format(rate: u32) -> Result<Event<'static>, AudioError> {
        Ok(Event::Format(Format::float(rate, 1)))
    }

    fn frames(count: usize) -> Result<Event<'static>, AudioError> {
        Ok(Event::Frames { samples: &BLOCK[..count], arrived: Instant::now() })
    }

    /// A feed of `events`, and a function that waits for it to wake its reader so many times.
    fn feed(events: Vec<Result<Event<'static>, AudioError>>, retention: Retention) -> (Feed, impl Fn(usize)) {
        let (wake, woken) = mpsc::channel();
        let open = move || Ok(Box::new(Script(events.into_iter())) as Box<dyn Source>);
        let wait = move |times| (0..times).for_each(|_| woken.recv_timeout(Duration::from_secs(30)).unwrap());
        (Feed::spawn(open, retention, move || _ = wake.send(())), wait)
    }

    #[test]
    fn each_format_starts_a_take_that_gets_the_frames_and_gaps_after_it() {
        let gap = Ok(Event::Gap { lost: Frames(5), cause: GapCause::Overrun });
        let warning = Ok(Event::Warning("careful".to_owned()));
        let (feed, wait) =
            feed(vec![format(100), frames(10), gap, warning, format(200), frames(7)], Retention::UntilRead);
        wait(7);
        let takes = feed.new_takes();
        let ends: Vec<_> = takes.iter().map(|tape| (tape.span().end, tape.is_finished())).collect();
        assert_eq!(ends, [(Frame(15), true), (Frame(7), true)]);
        assert_eq!(
            takes[0].gaps(),
            [Gap { frame: Frame(10), lost_frames: Frames(5), cause: GapCause::Overrun }]
        );
        assert_eq!((feed.status(), feed.new_warnings()), (Status::Ended, vec!["careful".to_owned()]));
    }

    #[test]
    fn a_failure_keeps_the_last_seconds_before_it() {
        let error = AudioError::Failed("broken".to_owned());
        let history = History::new(HistorySettings { seconds: 2.0, ..Default::default() });
        let (feed, wait) =
            feed(vec![format(100), frames(500), Err(error.clone())], Retention::History(history));
        wait(3);
        assert_eq!(feed.status(), Status::Failed(error));
        assert_eq!(feed.new_takes()[0].span(), Span::new(Frame(300), Frame(500)));
    }

    /// Loads 64 chunks into a history of one second with memory for 4, on a disk that may fill.
    fn load_file(full_at: Option<u64>, limit_bytes: u64) -> (Status, Span) {
        let (history, _folder) = History::small(HistorySettings { seconds: 1.0, limit_bytes: 0 }, 4, full_at);
        history.limit_file_spools(limit_bytes);
        let events = std::iter::once(format(100)).chain((0..64).map(|_| frames(BLOCK.len())));
        let (feed, wait) = feed(events.collect(), Retention::Whole(history));
        while matches!(feed.status(), Status::Opening | Status::Running) {
            wait(1);
        }
        (feed.status(), feed.new_takes()[0].span())
    }

    #[test]
    fn a_file_loads_whole_whatever_the_historys_limits() {
        assert_eq!(load_file(None, 16 << 20), (Status::Ended, Span::new(Frame(0), Frame(64 << 16))));
    }

    #[test]
    fn a_full_disk_ends_a_load_and_keeps_its_start() {
        let (status, span) = load_file(Some(8), u64::MAX);
        let message = "the rest of the file can't be loaded, because the disk is full";
        assert_eq!(status, Status::Failed(AudioError::Failed(message.to_owned())));
        assert!(span.covers(Span::new(Frame(0), Frame(12 << 16))), "{span:?}");
    }

    #[test]
    fn a_load_ends_at_the_limit_of_the_files_spools() {
        let (status, span) = load_file(None, 2 << 20);
        assert!(matches!(status, Status::Failed(error) if error.to_string().contains("limit of 2.0 MiB")));
        assert!((12 << 16..20 << 16).contains(&span.end.0), "{span:?}");
    }

    #[test]
    fn an_offline_source_waits_for_its_reader() {
        let events = std::iter::once(format(100)).chain((0..8).map(|_| frames(BLOCK.len())));
        let (feed, wait) = feed(events.collect(), Retention::UntilRead);
        // The fifth block is the first to pass the read-ahead.
        wait(6);
        thread::sleep(Duration::from_millis(50));
        let tape = feed.new_takes().remove(0);
        assert_eq!(tape.span().end, Frame(5 << 16));
        feed.want(Frame(8 << 16));
        wait(4);
        assert_eq!((tape.span().end, feed.status()), (Frame(8 << 16), Status::Ended));
    }
}
