//! Telling the chunks that follow the samples from more samples.

use std::iter;

use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, field};
use crate::audio::file::kind;

/// No chunks after the samples are taken to be longer than this.
pub(super) const LONGEST_TRAILER: u64 = 16 << 20;
/// How much of a file's end is searched for chunks that its header doesn't lead to.
const SEARCHED_BYTES: u64 = 1 << 20;

/// Where the chunks begin that exactly fill a regular file's end, after the bytes that have been read.
pub(super) fn start(bytes: &Bytes) -> Result<Option<u64>, AudioError> {
    let from = bytes.length().unwrap_or(0).saturating_sub(SEARCHED_BYTES).max(bytes.position());
    let tail = bytes.at(from, SEARCHED_BYTES)?;
    let after_chunk = |&at: &usize| {
        let chunk = tail.get(at..).filter(|chunk| is_chunk(chunk, SEARCHED_BYTES))?;
        (at + 8).checked_add(u32::from_le_bytes(field(chunk, 4)?).checked_next_multiple_of(2)? as usize)
    };
    let fills_the_end = |&at: &usize| iter::successors(Some(at), after_chunk).any(|end| end == tail.len());
    Ok((0..tail.len()).find(fills_the_end).map(|at| from + at as u64))
}

/// Whether these bytes are a chunk, a tag or next to nothing, rather than more samples.
pub(super) fn ends_the_samples(next: &[u8]) -> bool {
    next.len() < 8 || kind::is_tag(next) || is_chunk(next, LONGEST_TRAILER)
}

/// Whether these bytes are an id, and a length below `longest` in either byte order.
pub(super) fn is_chunk(next: &[u8], longest: u64) -> bool {
    let Some(length) = field(next, 4).map(u32::from_le_bytes) else { return false };
    let has_id = next[..4].iter().all(|&byte| byte.is_ascii_alphanumeric() || b" _".contains(&byte));
    has_id && u64::from(length.min(length.swap_bytes())) < longest
}
