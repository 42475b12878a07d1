//! What the window has to say, as lines for standard error that a bug report can quote.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use crate::audio::Status;
use crate::engine::{NoticeId, Snapshot, Take};
use crate::units::{Frame, Frames};

/// Follows the snapshots, and tells each thing once.
pub(super) struct Log {
    note: fn(&str),
    warn: fn(&str),
    /// The last notice that has been told.
    notice: NoticeId,
    /// The last line about the input.
    input: String,
    take: Option<Take>,
    /// The start and length of each of that take's gaps that has been told.
    gaps: BTreeSet<(Frame, Frames)>,
    device: String,
    saved: Option<(PathBuf, Instant)>,
}

impl Log {
    pub(super) fn new(note: fn(&str), warn: fn(&str)) -> Self {
        Self {
            note,
            warn,
            notice: NoticeId::default(),
            input: String::new(),
            take: None,
            gaps: BTreeSet::new(),
            device: String::new(),
            saved: None,
        }
    }

    pub(super) fn follow(&mut self, snapshot: &Snapshot) {
        let Snapshot { notices, compute, outputs, .. } = snapshot;
        self.follow_input(snapshot);
        for notice in notices {
            if notice.id > self.notice {
                (self.warn)(&notice.text);
                self.notice = notice.id;
            }
        }
        // The CPU also stands in for moments, whenever the chosen device builds a program.
        if !compute.is_switching && compute.in_use == compute.chosen && compute.chosen != self.device {
            self.device.clone_from(&compute.chosen);
            (self.note)(&format!("analysing on {}", self.device));
        }
        if let Some((path, _)) = outputs.saved.as_ref().filter(|_| outputs.saved != self.saved) {
            (self.note)(&format!("saved {}", path.display()));
            self.saved.clone_from(&outputs.saved);
        }
    }

    fn follow_input(&mut self, Snapshot { take, status, .. }: &Snapshot) {
        let id = |take: &Option<Take>| take.as_ref().map(|take| take.tape.id());
        let is_new_take = id(take) != id(&self.take);
        self.tell_gaps(is_new_take);
        if is_new_take {
            self.take.clone_from(take);
            self.gaps.clear();
        }
        let (tell, line) = match (status, take) {
            (Some(Status::Running), Some(take)) => {
                (self.note, format!("capturing {} ({})", take.name, take.tape.format()))
            }
            (Some(Status::Waiting(reason)), _) => (self.warn, reason.to_string()),
            (Some(Status::Failed(error)), _) => (self.warn, error.to_string()),
            _ => return,
        };
        if line != self.input || is_new_take && *status == Some(Status::Running) {
            tell(&line);
            self.input = line;
        }
    }

    /// A gap is told once its length is known: when audio follows it, or the take is over.
    fn tell_gaps(&mut self, is_over: bool) {
        let Some(Take { tape, name, .. }) = &self.take else { return };
        let (end, rate) = (tape.span().end, tape.format().rate);
        for gap in tape.gaps().into_iter().filter(|gap| is_over || gap.span().end < end) {
            if gap.cause.is_a_loss() && self.gaps.insert((gap.frame, gap.lost_frames)) {
                let at = rate.seconds_from_frames(gap.frame - Frame(0));
                (self.warn)(&format!("{name}: {} at {at:.3} s", gap.label()));
            }
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.tell_gaps(true);
    }
}
