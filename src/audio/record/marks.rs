//! The chunks that follow a recording's samples, and mark its gaps and its annotations.

use super::header::chunk;
use crate::audio::cue::{Cue, CueExtras};
use crate::tape::Gap;
use crate::units::{Frame, Frames, Span};

/// A labelled cue point for each gap and each cue, which any editor shows.
///
/// A cue point's position has 32 bits. The gaps beyond that are lines of a `gaps` chunk: the frame and the label.
pub(in crate::audio) fn chunks(gaps: &[Gap], cues: &[Cue]) -> Vec<u8> {
    let (mut points, mut far_gaps, mut extras) = (Points::default(), String::new(), Vec::new());
    for gap in gaps {
        if points.add(Span::at(gap.frame, Frames(0)), &gap.label(), "").is_none() {
            far_gaps += &format!("{} {}\n", gap.frame.0, gap.label());
        }
    }
    for Cue { span, band, channel, label, note } in cues {
        let point = points.add(*span, label, note);
        let far = point.is_none().then(|| (*span, label.clone(), note.clone()));
        extras.push(CueExtras { point: point.unwrap_or(0), band: *band, channel: *channel, far });
    }
    let mut chunks = Vec::new();
    if points.count > 0 {
        chunks.extend(chunk(b"cue ", &[&points.count.to_le_bytes(), &points.positions]));
        chunks.extend(chunk(b"LIST", &[b"adtl", &points.texts]));
    }
    if !far_gaps.is_empty() {
        chunks.extend(chunk(b"gaps", &[far_gaps.as_bytes()]));
    }
    if !extras.is_empty() {
        chunks.extend(chunk(b"anno", &[&serde_json::to_vec(&extras).unwrap_or_default()]));
    }
    chunks
}

/// The same in at most `room` bytes. What doesn't fit is left out from the end, the gaps first.
pub(super) fn chunks_within(mut gaps: &[Gap], mut cues: &[Cue], room: usize) -> Vec<u8> {
    loop {
        match chunks(gaps, cues) {
            all if all.len() <= room => return all,
            _ if gaps.is_empty() => cues = &cues[..cues.len() * 9 / 10],
            _ => gaps = &gaps[..gaps.len() * 9 / 10],
        }
    }
}

/// A gap that continues the last one lengthens it.
pub(super) fn add_gaps(gaps: &mut Vec<Gap>, new: &[Gap]) {
    for &gap in new {
        match gaps.last_mut() {
            Some(last) if (last.span().end, last.cause) == (gap.frame, gap.cause) => {
                last.lost_frames = last.lost_frames + gap.lost_frames;
            }
            _ => gaps.push(gap),
        }
    }
}

/// Leaves what lies in a file of this `length`.
pub(super) fn cut_gaps(gaps: &mut Vec<Gap>, length: Frames) {
    gaps.iter_mut()
        .for_each(|gap| gap.lost_frames = gap.span().intersect(Span::at(Frame(0), length)).length());
    gaps.retain(|gap| gap.lost_frames > Frames(0));
}

/// The contents of the `cue ` chunk and of the `adtl` list.
#[derive(Default)]
struct Points {
    count: u32,
    positions: Vec<u8>,
    texts: Vec<u8>,
}

impl Points {
    /// Returns the point's id, unless the span lies beyond its reach.
    fn add(&mut self, span: Span, label: &str, note: &str) -> Option<u32> {
        let [frame, length] =
            [u32::try_from(span.start.0).ok()?, u32::try_from(span.length().0).ok()?].map(u32::to_le_bytes);
        self.count += 1;
        let id = self.count.to_le_bytes();
        self.positions.extend([id, frame, *b"data", [0; 4], [0; 4], frame].as_flattened());
        self.texts.extend(chunk(b"labl", &[&id, label.as_bytes(), &[0]]));
        if !note.is_empty() {
            self.texts.extend(chunk(b"note", &[&id, note.as_bytes(), &[0]]));
        }
        if !span.is_empty() {
            self.texts.extend(chunk(b"ltxt", &[&id, &length, b"rgn ", &[0; 8]]));
        }
        Some(self.count)
    }
}
