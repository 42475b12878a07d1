//! An AudioMoth's triggered recordings, in which one block stands for each quiet stretch that was dropped.

use std::ops::Range;

use super::super::bytes::Bytes;
use crate::audio::AudioError;

/// Blocks are aligned in the file, and not in its samples.
pub(in crate::audio::file) const BLOCK_BYTES: u64 = 512;
/// The most blocks that one can stand for, which is over twelve hours at any rate.
const MOST_BLOCKS: u64 = 1 << 27;
/// An AudioMoth's file up to this length is searched whatever its comment says.
const ALWAYS_SEARCHED: u64 = 4 << 20;
const SEARCHED_AT_ONCE: u64 = 1 << 20;

/// The frames that `block` stands for, if it is such a one: 32 samples of ±1 that spell a count, and then zeros.
pub(super) fn dropped_frames(block: &[u8]) -> Option<u64> {
    let (bits, rest) = block.get(..BLOCK_BYTES as usize)?.split_at(64);
    let bit = |count: u64, (place, sample): (usize, &[u8; 2])| match i16::from_le_bytes(*sample) {
        1 => Some(count | 1 << place),
        -1 => Some(count),
        _ => None,
    };
    let count = bits.as_chunks().0.iter().enumerate().try_fold(0, bit)?;
    ((1..=MOST_BLOCKS).contains(&count) && rest.iter().all(|&byte| byte == 0))
        .then_some(count * BLOCK_BYTES / 2)
}

/// Whether 16-bit mono samples, which `bytes` has reached, are worth searching for such blocks.
///
/// Searching every file would mean reading a whole card to list it. So a long one needs a block near one of its ends,
/// or a comment or a name that tells of a trigger.
pub(super) fn is_likely(bytes: &mut Bytes, end: u64, comment: &str, name: &str) -> Result<bool, AudioError> {
    let (comment, name) = (comment.to_lowercase(), name.to_lowercase());
    let is_audiomoth = comment.starts_with("recorded at ");
    let is_told =
        ["threshold", "trigger"].iter().any(|word| comment.contains(word)) || name.ends_with("t.wav");
    let Some(length) = bytes.length() else { return Ok(is_audiomoth) };
    if is_audiomoth && (is_told || length <= ALWAYS_SEARCHED) {
        return Ok(true);
    }
    let has_one =
        |blocks: &[u8]| blocks.chunks(BLOCK_BYTES as usize).any(|block| dropped_frames(block).is_some());
    let unaligned = (bytes.position().next_multiple_of(BLOCK_BYTES) - bytes.position()) as usize;
    let last = bytes.at((end.min(length) / BLOCK_BYTES).saturating_sub(2) * BLOCK_BYTES, 2 * BLOCK_BYTES)?;
    Ok(has_one(&last) || has_one(bytes.peek(1)?.get(unaligned..).unwrap_or_default()))
}

/// The offset of each such block among `samples`, with the frames that it stands for.
pub(super) fn search(bytes: &Bytes, samples: Range<u64>) -> Result<Vec<(u64, u64)>, AudioError> {
    let mut found = Vec::new();
    for start in (samples.start.next_multiple_of(BLOCK_BYTES)..samples.end).step_by(SEARCHED_AT_ONCE as usize)
    {
        let part = bytes.at(start, SEARCHED_AT_ONCE.min(samples.end - start))?;
        let blocks = (start..).step_by(BLOCK_BYTES as usize).zip(part.chunks(BLOCK_BYTES as usize));
        found.extend(blocks.filter_map(|(offset, block)| Some((offset, dropped_frames(block)?))));
    }
    Ok(found)
}
