//! The files of a take, by which a table's times are counted.

use std::collections::HashMap;
use std::sync::Arc;

use super::read::TableRow;
use crate::audio::timeline::{Placed, Timeline};
use crate::settings::Channel;
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, Hz, Span};
use crate::workspace::{Annotation, Region};
pub(crate) struct Files {
    pub(crate) tape: Arc<Tape>,
    /// Each one's path and frames, and the frames of all those before it. There is at least one.
    parts: Vec<(String, Span, Frames)>,
}

impl Files {
    /// Without a timeline, the take is the one file `name`.
    pub(crate) fn new(tape: &Arc<Tape>, name: &str, timeline: Option<&Timeline>) -> Self {
        let mut before = Frames(0);
        let part = |file: &Placed| {
            before = before + file.span.length();
            (file.member.location.to_string(), file.span, Frames(before.0 - file.span.length().0))
        };
        let parts = timeline
            .map_or(vec![(name.to_owned(), Span::new(Frame(0), tape.span().end), Frames(0))], |timeline| {
                timeline.files.iter().map(part).collect()
            });
        Self { tape: Arc::clone(tape), parts }
    }

    /// Where each file but the first starts.
    pub(crate) fn borders(&self) -> Vec<Frame> {
        self.parts[1..].iter().map(|part| part.1.start).collect()
    }

    /// The file that has `frame`, the seconds into that, and the seconds along all the files laid end to end.
    pub(super) fn place_of(&self, frame: Frame) -> (&str, f64, f64) {
        let (path, span, before) =
            &self.parts[self.parts.partition_point(|part| part.1.start <= frame).saturating_sub(1)];
        let seconds = |frames| self.tape.format().rate.seconds_from_frames(frames);
        (path, seconds(frame - span.start), seconds(*before + (frame - span.start)))
    }

    /// The annotation of each row that lies in the audio, with the row's index. A table that names just one file is taken
    /// for that of a single file, whatever it is called now, if `may_be_renamed`.
    pub(crate) fn annotations(&self, rows: &[TableRow], may_be_renamed: bool) -> Vec<(usize, Annotation)> {
        let (Format { rate, channels, .. }, mut by_name) = (self.tape.format(), HashMap::<_, Vec<_>>::new());
        self.parts.iter().for_each(|part| {
            by_name.entry(components(&part.0).next().unwrap_or_default()).or_default().push(part)
        });
        let is_only =
            may_be_renamed && self.parts.len() == 1 && rows.iter().all(|row| row.file == rows[0].file);
        let start_of = |row: &TableRow| {
            let start = rate.frames_from_seconds(row.start);
            let (part, offset) = match &row.file {
                None => {
                    let part =
                        &self.parts[self.parts.partition_point(|part| part.2 <= start).saturating_sub(1)];
                    (part, start.0 - part.2.0)
                }
                Some(file) => {
                    let shared = |part: &&&(String, Span, Frames)| {
                        components(&part.0).zip(components(file)).take_while(|(a, b)| a == b).count()
                    };
                    let named = by_name
                        .get(&components(file).next()?)
                        .and_then(|parts| parts.iter().rev().max_by_key(shared));
                    let part = named.copied().or(is_only.then(|| &self.parts[0]))?;
                    let along = Some(start.0 - part.2.0)
                        .filter(|along| row.may_be_along && (0..part.1.length().0).contains(along));
                    (
                        part,
                        row.offset
                            .map(|offset| rate.frames_from_seconds(offset).0)
                            .or(along)
                            .unwrap_or(start.0),
                    )
                }
            };
            let is_inside = offset < part.1.length().0 || offset == part.1.length().0 && row.end == row.start;
            Some(part.1.start + Frames(offset)).filter(|&start| is_inside && start >= self.tape.span().start)
        };
        let annotation = |row: &TableRow| {
            let span = Span::at(start_of(row)?, rate.frames_from_seconds(row.end - row.start));
            let band = row
                .band
                .map(|band| band.map(|hz| Hz(hz.0.min(rate.nyquist().0))))
                .filter(|[low, high]| low < high);
            let channel = row
                .channel
                .filter(|&number| number <= channels && channels > 1)
                .map_or(Channel::Loudest, |number| Channel::Index(number - 1));
            let region =
                Region { span: Span::new(span.start, span.end.min(self.tape.span().end)), band, channel };
            let is_heard = band.is_some() || row.band.is_none_or(|[low, high]| low == high);
            is_heard.then(|| Annotation {
                note: row.note.clone(),
                kind: row.kind,
                score: row.score,
                ..Annotation::new(region, row.label.clone())
            })
        };
        rows.iter().enumerate().filter_map(|(index, row)| Some((index, annotation(row)?))).collect()
    }
}

/// A path's parts from the last on, in lower case, whichever system wrote it.
pub(super) fn components(path: &str) -> impl Iterator<Item = String> {
    path.rsplit(['/', '\\']).map(str::to_lowercase)
}
