//! Which annotations the table has, and in what order.

use std::cmp::Ordering;

use crate::tape::TapeId;
use crate::ui::scene::Scene;
use crate::workspace::{Annotation, AnnotationId};

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display)]
pub(super) enum Heading {
    #[default]
    Start,
    Label,
    Length,
    Frequencies,
    Channel,
    Note,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Query {
    /// A row has each of these words in its label or its note, in any letter case.
    pub(super) filter: String,
    pub(super) order: Heading,
    pub(super) is_descending: bool,
}

/// They are worked out again only when the annotations or the query change.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) ids: Vec<AnnotationId>,
    made_from: Option<(TapeId, u64, Query)>,
}

impl Rows {
    pub(super) fn update(&mut self, scene: &Scene<'_>, query: &Query) {
        let Some((index, work)) = scene.index().zip(scene.work()) else { return *self = Self::default() };
        let source = Some((index.tape, index.revision, query.clone()));
        if self.made_from == source {
            return;
        }
        self.made_from = source;
        let filter = query.filter.to_lowercase();
        let is_wanted = |Annotation { label, note, .. }: &Annotation| {
            filter
                .split_whitespace()
                .all(|word| label.to_lowercase().contains(word) || note.to_lowercase().contains(word))
        };
        // Equal rows stay in order of time.
        let mut rows = work.in_order();
        rows.retain(|(_, annotation)| is_wanted(annotation));
        match query.order {
            Heading::Start => {}
            Heading::Label => rows.sort_by_cached_key(|(_, annotation)| text_key(&annotation.label)),
            Heading::Note => rows.sort_by_cached_key(|(_, annotation)| text_key(&annotation.note)),
            Heading::Length => rows.sort_by_key(|(_, annotation)| annotation.region.span.length()),
            Heading::Channel => rows.sort_by_key(|(_, annotation)| annotation.region.channel.number()),
            Heading::Frequencies => {
                rows.sort_by(|a, b| a.1.region.band.partial_cmp(&b.1.region.band).unwrap_or(Ordering::Equal))
            }
        }
        if query.is_descending {
            rows.reverse();
        }
        self.ids = rows.into_iter().map(|(id, _)| id).collect();
    }
}

/// Puts "Box 9" before "Box 10", and no text last.
fn text_key(text: &str) -> (bool, String, Option<u64>) {
    let stem = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (text.is_empty(), stem.to_lowercase(), text[stem.len()..].parse().ok())
}
