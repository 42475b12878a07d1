//! Noticing files that were joined or cut, whose headers give the length of something else.

use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, field};
use crate::audio::file::kind::{self, Kind};

/// An MP3's length header lies within this many bytes of its start.
const XING_WITHIN: usize = 64;

/// Whether the length in the header is likely to be that of the whole file.
pub(super) fn is_credible(bytes: &Bytes, kind: Kind) -> Result<bool, AudioError> {
    let Some(length) = bytes.length() else { return Ok(false) };
    let first = bytes.at(bytes.position(), 2 * XING_WITHIN as u64)?;
    Ok(match kind {
        Kind::Bare => {
            let present = kind::end_before_tags(bytes)?.unwrap_or(length).saturating_sub(bytes.position());
            xing_bytes(&first).is_some_and(|promised| promised.abs_diff(present) <= present / 50)
        }
        _ => true,
    })
}

/// Where the length header is in an MP3 frame that has one.
pub(super) fn xing_offset(frame: &[u8]) -> Option<usize> {
    frame.windows(4).take(XING_WITHIN).position(|marker| marker == b"Xing" || marker == b"Info")
}

/// The bytes of audio by that header, which follow its marker, its flags and its count of frames.
fn xing_bytes(frame: &[u8]) -> Option<u64> {
    Some(u32::from_be_bytes(field(frame, xing_offset(frame)? + 12)?).into())
}
