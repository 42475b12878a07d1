//! The chunks that follow a recording's samples and mark its gaps.

use super::header::chunk;
use crate::tape::Gap;

/// A labelled cue point at the start of each gap, which any editor shows.
///
/// A cue point's position has 32 bits. The gaps beyond that are lines of a `gaps` chunk: the frame and the label.
pub(in crate::audio) fn chunks(gaps: &[Gap]) -> Vec<u8> {
    let (mut count, mut points, mut labels, mut lines) = (0_u32, Vec::new(), Vec::new(), String::new());
    for gap in gaps {
        let Ok(frame) = u32::try_from(gap.frame.0) else {
            lines += &format!("{} {}\n", gap.frame.0, gap.label());
            continue;
        };
        count += 1;
        let (id, frame) = (count.to_le_bytes(), frame.to_le_bytes());
        points.extend([id, frame, *b"data", [0; 4], [0; 4], frame].as_flattened());
        let label = gap.label() + "\0";
        labels.extend(chunk(b"labl", &[&id, label.as_bytes()]));
    }
    let mut chunks = Vec::new();
    if count > 0 {
        chunks.extend(chunk(b"cue ", &[&count.to_le_bytes(), &points]));
        chunks.extend(chunk(b"LIST", &[b"adtl", &labels]));
    }
    if !lines.is_empty() {
        chunks.extend(chunk(b"gaps", &[lines.as_bytes()]));
    }
    chunks
}
