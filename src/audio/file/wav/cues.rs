//! The chunks with which Hertzfall's recordings mark their gaps.

use std::collections::HashMap;
use std::iter;

use crate::audio::file::bytes::field;
use crate::tape::Gap;
use crate::units::Frame;

/// A cue point's length, and the offset of its frame.
const POINT_BYTES: usize = 24;
const POINT_FRAME: usize = 20;

/// The gaps marked in the chunks after the samples, last first.
pub(super) fn gaps(trailer: &[u8]) -> Vec<Gap> {
    let contents = |id: [u8; 4]| chunks(trailer).filter(move |chunk| chunk.0 == id).map(|chunk| chunk.1);
    let points = contents(*b"cue ").flat_map(|cues| cues.get(4..).unwrap_or(&[]).chunks_exact(POINT_BYTES));
    let frames: HashMap<[u8; 4], _> = points
        .filter_map(|point| Some((field(point, 0)?, u32::from_le_bytes(field(point, POINT_FRAME)?))))
        .collect();
    let notes = contents(*b"LIST").filter_map(|list| list.strip_prefix(b"adtl")).flat_map(chunks);
    let gap = |(_, label): (_, &[u8])| {
        let (point, text) = label.split_first_chunk::<4>()?;
        Gap::from_label(
            Frame((*frames.get(point)?).into()),
            str::from_utf8(text).ok()?.trim_end_matches('\0'),
        )
    };
    let mut gaps: Vec<_> = notes.filter(|(id, _)| id == b"labl").filter_map(gap).collect();
    let lines = contents(*b"gaps").filter_map(|text| str::from_utf8(text).ok()).flat_map(str::lines);
    gaps.extend(lines.filter_map(far_gap));
    gaps.sort_by_key(|gap| -gap.frame.0);
    gaps
}

/// A gap that lies beyond a cue point's reach, from its line of text.
fn far_gap(line: &str) -> Option<Gap> {
    let (frame, label) = line.split_once(' ')?;
    let frame = frame.parse().ok().filter(|frame| (0..i64::MAX / 2).contains(frame))?;
    Gap::from_label(Frame(frame), label)
}

/// Each chunk's id and content.
fn chunks(mut rest: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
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
    use crate::tape::GapCause;
    use crate::units::Frames;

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
            let mut trailer = marks::chunks(&marked);
            assert!(gaps(&trailer).iter().eq(marked.iter().rev()), "seed {seed}");
            let place = random.usize(..trailer.len());
            trailer[place] = random.u8(..);
            assert!(gaps(&trailer).iter().all(|gap| !gap.span().is_empty()), "seed {seed}");
        }
    }
}
