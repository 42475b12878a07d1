use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tempfile::TempDir;

use super::*;
use crate::settings::Channel;
use crate::tape::size::CHUNK;
use crate::tape::{Gap, Signal};
use crate::units::{Frame, Frames, Span};

/// At this rate a chunk is a second.
const RATE: u32 = CHUNK as u32;
const SECOND: i64 = CHUNK as i64;

impl History {
    /// A history in a temporary folder, with so many pages of memory and of disk.
    pub(crate) fn small(settings: HistorySettings, memory: u64, disk: Option<u64>) -> (Self, TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let disk =
            Disk { full_at: disk.map(|pages| pages * PAGE), ..Disk::in_folder(Some(folder.path().into())) };
        (Self::on(disk, memory * PAGE, settings), folder)
    }

    /// The pages in memory and on disk, once the writer has caught up.
    fn pages(&self) -> (u64, u64) {
        self.shared.tidy();
        (self.usage().memory_bytes / PAGE, self.usage().disk_bytes / PAGE)
    }

    /// Appends so many seconds, letting the writer catch up after each.
    fn feed(&self, tape: &Tape, seconds: usize) {
        for _ in 0..seconds {
            append(tape, SECOND);
            self.grew();
            self.shared.tidy();
        }
    }

    fn start_fed(&self, channels: usize, seconds: usize) -> Arc<Tape> {
        let tape = self.start_live(Format::float(RATE, channels));
        self.feed(&tape, seconds);
        tape
    }
}

fn limits(seconds: f64, pages: u64) -> HistorySettings {
    HistorySettings { seconds, limit_bytes: pages * PAGE }
}

fn seconds(range: Range<i64>) -> Span {
    Span::new(Frame(range.start * SECOND), Frame(range.end * SECOND))
}

/// A sample that no other frame or channel has.
fn sample(frame: i64, channel: usize) -> f32 {
    f32::from_bits(0x3000_0000 + 4 * frame as u32 + channel as u32)
}

fn append(tape: &Tape, frames: i64) {
    let (end, channels) = (tape.span().end.0, tape.format().channels);
    let samples =
        (end..end + frames).flat_map(|frame| (0..channels).map(move |channel| sample(frame, channel)));
    tape.append(&samples.collect::<Vec<_>>(), Instant::now());
}

/// Checks every sample of `span` that the tape shows, and returns the number of frames.
fn check(tape: &Tape, span: Span) -> i64 {
    let mut frames = 0;
    tape.visit(span, |at, planes| {
        for (channel, plane) in planes.iter().enumerate() {
            assert!(
                plane.iter().zip(at.0..).all(|(&found, frame)| found == sample(frame, channel)),
                "{at:?}"
            );
        }
        frames += planes.frame_count() as i64;
    });
    frames
}

fn assert_keeps(tape: &Tape, range: Range<i64>) {
    let span = seconds(range);
    assert_eq!((tape.span(), check(tape, span)), (span, span.length().0));
}

#[test]
fn samples_read_back_exactly_through_a_spool_that_has_no_name() {
    let (history, folder) = History::small(limits(60.0, 100), 6, None);
    let tape = history.start_fed(3, 6);
    assert_eq!(history.pages(), (6, 12));
    assert_keeps(&tape, 0..6);
    let (mut out, start) = ([0.0; 4096], SECOND - 1000);
    Signal::from_tape(&tape, Channel::Index(2)).read(Frame(start), &mut out);
    assert!(out.iter().zip(start..).all(|(&found, frame)| found == sample(frame, 2)));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(history.shared.live_spool.raw_file().metadata().unwrap().mode() & 0o777, 0o600);
    }
}

#[test]
fn memory_and_spool_hold_their_budgets() {
    let (history, _folder) = History::small(limits(60.0, 7), 4, None);
    let tape = history.start_fed(2, 12);
    assert_eq!(history.pages(), (4, 6));
    assert_eq!(history.shared.live_spool.raw_file().metadata().unwrap().len(), 6 * PAGE);
    assert_keeps(&tape, 7..12);
    history.set(limits(60.0, 0));
    assert_eq!(history.pages(), (4, 0));
    assert_keeps(&tape, 10..12);
}

#[test]
fn takes_share_the_limits_and_the_oldest_goes_first() {
    for settings in [limits(6.0, 100), limits(60.0, 4)] {
        let (history, _folder) = History::small(settings, 2, None);
        let first = history.start_fed(1, 4);
        first.finish();
        let second = history.start_fed(1, 3);
        assert_keeps(&first, 1..4);
        assert_keeps(&second, 0..3);
        history.feed(&second, 4);
        assert!(first.span().is_empty());
        assert_keeps(&second, 1..7);
    }
}

#[test]
fn clearing_empties_the_spool_despite_holds_and_capture_goes_on() {
    let (history, _folder) = History::small(limits(60.0, 100), 2, None);
    let tape = history.start_fed(1, 5);
    let _hold = tape.hold(Frame(0));
    append(&tape, 100);
    history.clear();
    assert_eq!(history.pages(), (0, 0));
    assert_eq!(history.shared.live_spool.raw_file().metadata().unwrap().len(), 0);
    assert!(tape.span().is_empty() && tape.state.read().tail.iter().all(|&sample| sample == 0.0));
    history.feed(&tape, 4);
    assert_eq!(check(&tape, seconds(0..10)), 4 * SECOND);
}

#[test]
fn off_keeps_half_a_minute_in_memory_alone() {
    let (history, _folder) = History::small(limits(60.0, 100), 32, None);
    let tape = history.start_fed(1, 35);
    assert_eq!(history.pages(), (32, 3));
    history.set(limits(0.0, 100));
    history.feed(&tape, 1);
    assert_eq!(history.pages(), (30, 0));
    assert_keeps(&tape, 6..36);
}

#[test]
fn a_full_disk_shortens_the_history_with_one_notice_despite_holds() {
    let (history, _folder) = History::small(limits(60.0, 100), 4, Some(5));
    let tape = history.start_fed(2, 0);
    let _hold = tape.hold(Frame(0));
    history.feed(&tape, 9);
    assert_eq!(history.pages(), (4, 4));
    assert_keeps(&tape, 5..9);
    assert_eq!(history.new_notices(), ["The history is shorter than asked, because the disk is full."]);
}

#[test]
fn an_unwritable_folder_leaves_the_history_in_memory() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let history = History::on(Disk::in_folder(Some(file.path().join("cache"))), 2 * PAGE, limits(60.0, 100));
    assert_keeps(&history.start_fed(1, 5), 3..5);
    let notices = history.new_notices();
    assert!(matches!(&notices[..], [notice] if notice.contains("can't be written")), "{notices:?}");
}

#[test]
fn a_stalled_disk_costs_a_gap_and_not_the_capture() {
    let (history, _folder) = History::small(limits(60.0, 100), 2, None);
    let tape = history.start_fed(1, 3);
    append(&tape, 10);
    tape.append_gap(Frames(5), GapCause::Stalled);
    let stall = history.shared.writing.lock();
    for _ in 0..5 {
        append(&tape, SECOND);
        history.grew();
    }
    assert_eq!(history.usage().memory_bytes, 3 * PAGE);
    drop(stall);
    let gap = |frame, lost, cause| Gap { frame: Frame(frame), lost_frames: Frames(lost), cause };
    let expected = [
        gap(SECOND, 2 * SECOND + 10, GapCause::Overrun),
        gap(3 * SECOND + 10, 5, GapCause::Stalled),
        gap(3 * SECOND + 15, 2 * SECOND - 15, GapCause::Overrun),
    ];
    assert_eq!((tape.gaps(), check(&tape, seconds(0..8))), (expected.into(), 4 * SECOND));
    assert_eq!(history.new_notices(), [SLOW_DISK_NOTICE]);
}

#[test]
fn a_chunk_that_cant_be_read_back_becomes_a_gap() {
    let (history, _folder) = History::small(limits(60.0, 100), 2, None);
    let tape = history.start_fed(1, 4);
    history.shared.live_spool.raw_file().set_len(PAGE).unwrap();
    assert_eq!(check(&tape, seconds(0..4)), 3 * SECOND);
    assert_eq!(
        tape.gaps(),
        [Gap { frame: Frame(SECOND), lost_frames: Frames(SECOND), cause: GapCause::Damaged }]
    );
}

#[test]
fn a_hold_outlasts_the_limits_by_a_bounded_excess() {
    let (history, _folder) = History::small(limits(3.0, 2), 2, None);
    let tape = history.start_fed(1, 2);
    let hold = tape.hold(Frame(0));
    history.feed(&tape, 4);
    assert_keeps(&tape, 0..6);
    history.feed(&tape, 1);
    assert_keeps(&tape, 1..7);
    hold.advance(Frame(3 * SECOND));
    history.feed(&tape, 1);
    assert_keeps(&tape, 3..8);
    drop(hold);
    history.grew();
    assert_keeps(&tape, 5..8);
}

#[test]
fn a_file_outlasts_clearing_and_is_freed_with_its_tape() {
    let (history, _folder) = History::small(limits(0.0, 0), 4, None);
    let (live, file) = (history.start_fed(1, 4), history.start_file(Format::float(RATE, 1)));
    history.feed(&file, 7);
    assert_eq!(history.pages(), (4, 5));
    assert_keeps(&live, 2..4);
    history.clear();
    assert_keeps(&file, 0..7);
    drop(file);
    assert_eq!(history.pages(), (0, 0));
}

#[test]
fn readers_never_see_the_samples_of_a_chunk_that_reused_a_page() {
    let (history, _folder) = History::small(limits(60.0, 2), 2, None);
    let tape = history.start_fed(1, 4);
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    check(&tape, Span::at(tape.span().start, Frames(4096)));
                }
            });
        }
        history.feed(&tape, 20);
        done.store(true, Ordering::Relaxed);
    });
    history.feed(&tape, 4);
    assert_keeps(&tape, 24..28);
}
