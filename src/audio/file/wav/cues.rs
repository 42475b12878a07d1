//! A WAV file's cue points, among which Hertzfall's recordings mark their gaps.

use std::collections::BTreeMap;
use std::iter;

use crate::audio::cue::{Cue, CueExtras};
use crate::audio::file::bytes::field;
use crate::tape::Gap;
use crate::units::{Frame, Frames, Span};

/// A cue point's length, and the offset of its frame.
const POINT_BYTES: usize = 24;
const POINT_FRAME: usize = 20;

#[derive(Default)]
pub(in crate::audio::file) struct Marks {
    /// Last first.
    pub(in crate::audio::file) gaps: Vec<Gap>,
    /// In order of time.
    pub(in crate::audio::file) cues: Vec<Cue>,
}

/// What is marked in the runs of chunks before and after the samples.
pub(in crate::audio::file) fn read(runs: [&[u8]; 2]) -> Marks {
    let contents = |id: [u8; 4]| {
        runs.into_iter().flat_map(chunks).filter(move |chunk| chunk.0 == id).map(|chunk| chunk.1)
    };
    let points = contents(*b"cue ").flat_map(|cues| cues.get(4..).unwrap_or(&[]).chunks_exact(POINT_BYTES));
    let mut cues: BTreeMap<u32, Cue> = points.filter_map(point).collect();
    for (kind, content) in contents(*b"LIST").filter_map(|list| list.strip_prefix(b"adtl")).flat_map(chunks) {
        let Some(cue) = number(content, 0).and_then(|id| cues.get_mut(&id)) else { continue };
        match &kind {
            b"labl" => cue.label = text(&content[4..]),
            b"note" => cue.note = text(&content[4..]),
            b"ltxt" => cue.span = Span::at(cue.span.start, Frames(number(content, 4).unwrap_or(0).into())),
            _ => {}
        }
    }

    let mut marks = Marks::default();
    let extras = contents(*b"anno").filter_map(|json| serde_json::from_slice::<Vec<CueExtras>>(json).ok());
    for CueExtras { point, band, channel, far } in extras.flatten() {
        let is_in_reach = |(span, ..): &(Span, _, _)| {
            0 <= span.start.0 && span.start <= span.end && span.end.0 < i64::MAX / 2
        };
        let far =
            far.filter(is_in_reach).map(|(span, label, note)| Cue { span, label, note, ..Cue::default() });
        let band = band.filter(|[low, high]| 0.0 <= low.0 && low <= high);
        marks.cues.extend(far.or_else(|| cues.remove(&point)).map(|cue| Cue { band, channel, ..cue }));
    }
    for cue in cues.into_values() {
        match Gap::from_label(cue.span.start, &cue.label) {
            Some(gap) => marks.gaps.push(gap),
            None => marks.cues.push(cue),
        }
    }
    let lines = contents(*b"gaps").filter_map(|text| str::from_utf8(text).ok()).flat_map(str::lines);
    marks.gaps.extend(lines.filter_map(far_gap));
    marks.gaps.sort_by_key(|gap| -gap.frame.0);
    marks.cues.sort_by_key(|cue| cue.span.start);
    marks
}

fn number(bytes: &[u8], offset: usize) -> Option<u32> {
    field(bytes, offset).map(u32::from_le_bytes)
}

/// A cue point's id and place. Some programs fill in only the first of its two positions.
fn point(bytes: &[u8]) -> Option<(u32, Cue)> {
    let frame = number(bytes, POINT_FRAME).filter(|&frame| frame > 0).or(number(bytes, 4))?;
    Some((number(bytes, 0)?, Cue { span: Span::at(Frame(frame.into()), Frames(0)), ..Cue::default() }))
}

/// Older programs write Windows-1252.
fn text(bytes: &[u8]) -> String {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    str::from_utf8(bytes)
        .map_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned(), str::to_owned)
}

/// A gap that lies beyond a cue point's reach, from its line of text.
fn far_gap(line: &str) -> Option<Gap> {
    let (frame, label) = line.split_once(' ')?;
    let frame = frame.parse().ok().filter(|frame| (0..i64::MAX / 2).contains(frame))?;
    Gap::from_label(Frame(frame), label)
}

/// Each chunk's id and content.
pub(super) fn chunks(mut rest: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    iter::from_fn(move || {
        let (id, length) = (field(rest, 0)?, u32::from_le_bytes(field(rest, 4)?) as usize);
        let (content, after) = rest[8..].split_at_checked(length)?;
        rest = after.get(length % 2..).unwrap_or(&[]);
        Some((id, content))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::record::marks;
    use crate::fuzz::seeds;
    use crate::settings::Channel;
    use crate::tape::GapCause;
    use crate::units::{Frames, Hz};

    #[test]
    fn marks_are_read_back_on_both_sides_of_32_bits_and_damage_yields_no_empty_gap() {
        for seed in seeds("HERTZFALL_CASES", 200) {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut gap = |number: i64| Gap {
                frame: Frame((number << 31) + random.i64(0..1 << 30)),
                lost_frames: Frames(random.i64(1..1 << 30)),
                cause: random.choice([GapCause::Asleep, GapCause::Idle, GapCause::Overrun]).unwrap(),
            };
            let marked: Vec<_> = (0..5).map(&mut gap).collect();
            let mut cue = |number: i64| Cue {
                span: Span::at(Frame((number << 31) + random.i64(0..1 << 30)), Frames(random.i64(0..3))),
                band: random.bool().then_some([Hz(20.5), Hz(4e4)]),
                channel: Channel::Index(random.usize(..4)),
                label: random.choice(["", "Blåmes", "7 frames lost (overrun)"]).unwrap().to_owned(),
                note: random.choice(["", "two\nlines"]).unwrap().to_owned(),
            };
            let cues: Vec<_> = (0..4).map(&mut cue).collect();
            let mut trailer = marks::chunks(&marked, &cues);
            let found = read([&[], &trailer]);
            assert!(found.gaps.iter().eq(marked.iter().rev()) && found.cues == cues, "seed {seed}");
            let place = random.usize(..trailer.len());
            trailer[place] = random.u8(..);
            let found = read([&trailer, &[]]);
            assert!(found.gaps.iter().all(|gap| !gap.span().is_empty()), "seed {seed}");
            assert!(
                found.cues.iter().all(|cue| Frame(0) <= cue.span.start && cue.span.start <= cue.span.end),
                "seed {seed}"
            );
        }
    }
}
