//! Annotations that come from elsewhere than the user's hand: a table's rows, and finds on a live input.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::action::Action;
use super::finding::files_of;
use super::screen::Screen;
use crate::annotation_table::read_table;
use crate::engine::{Command, Snapshot, Take};
use crate::plot::TimeLabels;
use crate::workspace::{Annotation, AnnotationId, Edit, Verdict};

/// The least time between two notices that a sound has come again.
const NOTICE_INTERVAL: Duration = Duration::from_secs(60);

impl Screen {
    /// Opens the audio among `paths`, and imports the tables.
    pub(super) fn take_dropped(&mut self, paths: Vec<PathBuf>) -> Vec<Action> {
        let is_table = |path: &PathBuf| {
            path.extension().is_some_and(|own| {
                ["txt", "csv", "tsv"].iter().any(|ending| own.eq_ignore_ascii_case(ending))
            })
        };
        let (tables, audio): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_table);
        let mut actions = Vec::new();
        for path in tables {
            match read_table(&path) {
                Ok(rows) => self.tools.arrivals.tables.push((audio.first().cloned(), rows)),
                Err(reason) => actions.push(Action::refuse(&reason)),
            }
        }
        actions.extend((!audio.is_empty()).then(|| Action::open_all(audio)));
        actions
    }

    pub(super) fn import_tables(&mut self, take: &Take) {
        let is_read = take.tape.is_finished() || !take.is_file || take.timeline.is_some();
        let members =
            || take.timeline.iter().flat_map(|timeline| &timeline.files).map(|file| &file.member.location);
        let is_own = |path: &PathBuf| take.location.iter().chain(members()).any(|own| own.path == *path);
        let is_due = |(path, _): &mut (Option<PathBuf>, _)| is_read && path.as_ref().is_none_or(is_own);
        while let Some(work) = self.workspace.work_on(take.tape.id())
            && let Some((_, rows)) = self.tools.arrivals.tables.extract_if(.., is_due).next()
        {
            // A table rounds its times and frequencies.
            let key = |own: &Annotation| {
                (
                    own.region.span,
                    own.label.clone(),
                    own.region.band.map(|[low, _]| low.0.round() as i64).filter(|&low| low > 0),
                )
            };
            let known: HashSet<_> = work.in_order().into_iter().map(|(_, own)| key(own)).collect();
            let placed = files_of(take).annotations(&rows, true);
            let (beyond, count) = (rows.len() - placed.len(), placed.len());
            let new = placed
                .into_iter()
                .filter(|(_, row)| !known.contains(&key(row)))
                .take(Annotation::MAX_COUNT.saturating_sub(work.annotations.len()));
            let edits: Vec<_> =
                new.map(|(_, row)| Edit::Annotation(work.id, AnnotationId::new(), Some(row))).collect();
            let left_out = [(beyond, "beyond the audio"), (count - edits.len(), "here already")];
            if left_out.iter().any(|&(count, _)| count > 0) || rows.is_empty() {
                let reasons: String = left_out
                    .iter()
                    .filter(|(count, _)| *count > 0)
                    .map(|(count, reason)| format!(" Rows {reason}: {count}."))
                    .collect();
                self.commands.push(Command::Notify(format!(
                    "Imported {} of the table's {} rows.{reasons}",
                    edits.len(),
                    rows.len()
                )));
            }
            self.workspace.edit(Edit::Several(edits));
            self.tools.tab = Some("Events".to_owned());
        }
    }

    /// Tells of what has just been heard, and keeps it if the user has asked for that.
    pub(super) fn follow_searches(&mut self, snapshot: &Snapshot) {
        for (tape, id, hit) in self.reviews.follow(snapshot, &self.workspace) {
            let (Some(review), Some(take), Some(work)) =
                (self.reviews.of(tape), snapshot.find_take(tape), self.workspace.work_on(tape))
            else {
                continue;
            };
            if review.is_like() && self.tools.arrivals.told_at.is_none_or(|at| at.elapsed() > NOTICE_INTERVAL)
            {
                let labels = take
                    .tape
                    .clock()
                    .map(|clock| TimeLabels::of_clock(clock, take.tape.span()))
                    .unwrap_or_default();
                let time = labels.text(hit.region.span.start.0 as f64, work.rate, 0);
                self.commands.push(Command::Notify(format!("“{}” came again at {time}.", hit.label)));
                self.tools.arrivals.told_at = Some(Instant::now());
            }
            if review.options.keeps_from.is_some_and(|frame| hit.region.span.end > frame) {
                self.workspace.edit(Edit::Annotation(
                    work.id,
                    id,
                    Some(Annotation { verdict: Verdict::Confirmed, ..hit }),
                ));
            }
        }
    }
}
