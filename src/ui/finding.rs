//! The actions that start a search, judge its finds, and take annotations to and from tables.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::action::{Action, Purpose};
use super::review::{Review, Sought, is_same_label};
use super::scene::Scene;
use crate::annotation_table::{Files, Row, TableFormat, rows_of, save_clips};
use crate::engine::{BoxReading, BoxRequest, Command, Save, SearchRequest, Take};
use crate::measure::events::{Example, Examples, Measures, Query, Search};
use crate::units::{Frame, Span};
use crate::workspace::{Annotation, AnnotationId, Edit, Region, Verdict};

/// The most matches that a search keeps.
const MOST_MATCHES: usize = 20_000;

pub(super) fn files_of(take: &Take) -> Files {
    let name = take.location.as_ref().map_or(take.name.clone(), ToString::to_string);
    Files::new(&take.tape, &name, take.timeline.as_deref())
}

impl<'a> Scene<'a> {
    pub(super) fn review(&self) -> Option<&'a Review> {
        self.reviews.of(self.take?.tape.id())
    }

    pub(super) fn find_events(&self) -> Option<Action> {
        self.search(Sought::Events(self.tools.finding.clone()), "")
    }

    pub(super) fn find_like_selection(&self) -> Option<Action> {
        let own = Example { tape: Arc::clone(&self.take?.tape), region: self.selection()?.region() };
        let label =
            self.picked().map(|(_, annotation)| annotation.label.as_str()).filter(|label| !label.is_empty());
        let judged = self.judged(Verdict::Confirmed).chain(self.judged(Verdict::Rejected));
        let labels: HashSet<_> = judged.map(|(_, known)| known.label.trim().to_lowercase()).collect();
        let unused =
            (1..).map(|number| format!("Sound {number}")).find(|name| !labels.contains(&name.to_lowercase()));
        self.search(Sought::Like { own: Some(own), uses_label: false }, label.or(unused.as_deref())?)
    }

    /// The same search, which learns from what has been confirmed and rejected since.
    pub(super) fn search_again(&self) -> Option<Action> {
        let review = self.review()?;
        let Sought::Like { own, .. } = review.sought.clone() else { return None };
        self.search(Sought::Like { own, uses_label: true }, &review.options.label)
    }

    /// The boxes with that verdict on every open take, this one's first.
    fn judged(&self, verdict: Verdict) -> impl Iterator<Item = (&'a Take, &'a Annotation)> {
        let (workspace, own) = (self.workspace, self.take);
        let others = self
            .snapshot
            .takes
            .iter()
            .filter(move |take| own.is_none_or(|own| own.tape.id() != take.tape.id()));
        let all = own.into_iter().chain(others).flat_map(move |take| {
            workspace
                .work_on(take.tape.id())
                .into_iter()
                .flat_map(|work| work.annotations.values())
                .map(move |annotation| (take, annotation))
        });
        all.filter(move |(_, annotation)| annotation.verdict == verdict && !annotation.region.span.is_empty())
    }

    /// The labels of confirmed boxes by their lower case, each as it is spelled and with how many have it.
    pub(super) fn labels(&self) -> BTreeMap<String, (&'a str, usize)> {
        let mut labels = BTreeMap::new();
        for (_, Annotation { label, .. }) in
            self.judged(Verdict::Confirmed).filter(|(_, known)| !known.label.trim().is_empty())
        {
            labels.entry(label.trim().to_lowercase()).or_insert((label.trim(), 0)).1 += 1;
        }
        labels
    }

    pub(super) fn search(&self, sought: Sought, label: &str) -> Option<Action> {
        let (take, [left, right]) = (self.take?, self.viewing.edges().map(|edge| Frame(edge as i64)));
        let examples = |verdict| {
            let alike = self.judged(verdict).filter(|(take, known)| {
                is_same_label(&known.label, label) && known.region.span.start >= take.tape.span().start
            });
            Vec::from_iter(
                alike.map(|(take, known)| Example { tape: Arc::clone(&take.tape), region: known.region }),
            )
        };
        let (channel, mut title, mut wanted, mut unwanted) =
            (self.analysis().channel, "Events".to_owned(), Vec::new(), Vec::new());
        if let Sought::Like { own, uses_label } = &sought {
            (wanted, unwanted) = (
                if *uses_label { examples(Verdict::Confirmed) } else { Vec::new() },
                examples(Verdict::Rejected),
            );
            let is_new = |own: &&Example| {
                !wanted
                    .iter()
                    .any(|known| known.tape.id() == own.tape.id() && known.region.is_same_as(own.region))
            };
            wanted.splice(..0, own.as_ref().filter(is_new).cloned());
            title = format!("Like {} example{}", wanted.len(), if wanted.len() == 1 { "" } else { "s" });
            if !unwanted.is_empty() {
                title = format!("Like {}, unlike {}", wanted.len(), unwanted.len());
            }
        }
        let settings =
            if let Sought::Events(settings) = &sought { settings.clone() } else { Default::default() };
        let search = Search {
            first: Some(Span::new(left, right)).filter(|view| view.length() * 4 < take.tape.span().length()),
            borders: files_of(take).borders(),
            response: self.calibration_of(channel).response,
            ..Search::new(&take.tape, Query::Events(settings), channel)
        };
        let is_like = matches!(sought, Sought::Like { .. });
        let request = SearchRequest::new(move || {
            let examples = is_like.then(|| Examples::new(&wanted, &unwanted)).transpose()?;
            let query = examples.map(|examples| Query::Like {
                examples: Arc::new(examples),
                least: Review::SCORES[0] as f32,
                most: MOST_MATCHES,
            });
            Ok(Search { query: query.unwrap_or(search.query.clone()), ..search.clone() })
        });
        Some(Action::Review(Some(Box::new(Review::new(
            sought,
            title,
            label.to_owned(),
            request,
            &take.tape,
        )))))
    }

    /// Confirms or rejects those of `ids` that are proposed, as one step of undo.
    pub(super) fn judge(&self, ids: &[AnnotationId], verdict: Verdict) -> Option<Action> {
        let work = self.work()?;
        let proposed = ids
            .iter()
            .filter_map(|id| work.annotations.get_key_value(id))
            .filter(|(_, found)| found.verdict == Verdict::Proposed);
        let edits: Vec<_> = proposed
            .map(|(&id, found)| Edit::Annotation(work.id, id, Some(Annotation { verdict, ..found.clone() })))
            .collect();
        (!edits.is_empty()).then_some(Action::Edit(Edit::Several(edits)))
    }

    /// Judges the picked find, and goes on to the `next`. To reject an annotation is to delete it.
    pub(super) fn judge_picked(&self, verdict: Verdict, next: Option<AnnotationId>) -> Vec<Action> {
        let Some((id, annotation)) = self.picked() else { return Vec::new() };
        if annotation.verdict != Verdict::Proposed && verdict == Verdict::Rejected {
            return self.edit(id, None).map(Action::Edit).into_iter().collect();
        }
        let leave = if verdict == Verdict::Rejected { vec![Action::Pick(None)] } else { Vec::new() };
        self.judge(&[id], verdict).into_iter().chain(next.map_or(leave, |next| self.go_to(next))).collect()
    }

    pub(super) fn box_request(&self, region: Region, wants_picture: bool) -> Option<BoxRequest> {
        let take = self.take.filter(|take| {
            !region.span.is_empty() && region.channel.check(take.tape.format().channels).is_ok()
        })?;
        Some(BoxRequest {
            tape: take.tape.id(),
            region,
            response: self.calibration_of(region.channel).response,
            wants_picture,
        })
    }

    /// Those of a box that has been asked for.
    pub(super) fn measures(&self, region: Region) -> Option<Measures> {
        match self.snapshot.box_reading(&self.box_request(region, false)?)? {
            BoxReading::Measures(measures) => Some(*measures),
            BoxReading::Picture(_) => None,
        }
    }

    /// Saves these annotations as a table, or with no format as clips.
    pub(super) fn save_rows(&self, ids: &[AnnotationId], format: Option<TableFormat>) -> Option<Action> {
        let (work, files, calibration) =
            (self.work()?, files_of(self.take?), self.calibration_of(self.analysis().channel));
        let known = |id| self.review()?.measures.get(id).copied();
        let mut annotations: Vec<_> =
            ids.iter().filter_map(|id| Some((work.annotations.get(id)?.clone(), known(id)))).collect();
        annotations.sort_by_key(|(annotation, _)| annotation.region.span.start);
        let rows = move || -> Vec<Row> { rows_of(&files, &annotations, &calibration) };
        Some(match format {
            Some(format) => Action::save_bytes(format.ending(), move |_| format.bytes(&rows())),
            None => {
                let save = Save::Files(Box::new(move |folder| save_clips(&rows(), folder, false)));
                Action::choose(Purpose::Folder("Save the clips into a folder"), |path| {
                    Command::Save(save, path).into()
                })
            }
        })
    }
}
