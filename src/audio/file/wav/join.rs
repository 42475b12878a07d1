//! Finding the next file's header among samples whose length is in doubt.

use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, find};
use crate::audio::file::kind::{self, WAV_MARKERS};

/// A file's marker, its length and `WAVE`.
const START_BYTES: usize = 12;

pub(super) enum Ahead {
    /// This many blocks at most may be read as samples.
    Blocks(u64),
    /// A header, after this many bytes, which make no whole block.
    Header(u64),
}

/// Looks through up to `most` blocks of `block` bytes. It waits for more than one only if a header may start.
pub(super) fn look_ahead(bytes: &mut Bytes, block: usize, most: u64) -> Result<Ahead, AudioError> {
    let is_unsure = unfinished_start(bytes.peek(block)?).is_some_and(|at| at < block);
    let arrived = bytes.peek(if is_unsure { block + START_BYTES - 1 } else { block })?;
    let reach = most.saturating_mul(block as u64).saturating_add(START_BYTES as u64 - 1);
    let arrived = &arrived[..reach.min(arrived.len() as u64) as usize];
    let header = find(arrived.get(8..).unwrap_or_default(), *b"WA", |at| kind::is_wav(&arrived[at..]));
    Ok(match header {
        Some(at) if at < block => Ahead::Header(at as u64),
        _ => {
            let clear = header.or_else(|| unfinished_start(arrived)).unwrap_or(arrived.len());
            Ahead::Blocks(((clear / block) as u64).clamp(1, most))
        }
    })
}

/// Where the last few bytes begin to look like a header.
fn unfinished_start(arrived: &[u8]) -> Option<usize> {
    let fits = |at: usize, marker: &[u8; 4]| marker.iter().zip(&arrived[at..]).all(|(a, b)| a == b);
    (arrived.len().saturating_sub(START_BYTES - 1)..arrived.len())
        .find(|&at| WAV_MARKERS.iter().any(|marker| fits(at, marker)))
}
