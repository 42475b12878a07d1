//! Noticing files that end before their headers say, where their decoders give no sign of it.

use super::bytes::{Bytes, field};
use crate::audio::AudioError;

const WARNING: &str = "the file is shorter than its header says; it is read to its real end";

/// A warning, when this is an AIFF, AU, CAF or Wave64 file that was cut short.
pub(super) fn warning(bytes: &Bytes) -> Result<Option<String>, AudioError> {
    let first = bytes.at(0, 24)?;
    // All ones stand for a length that the writer didn't know.
    let word = |offset| {
        field(&first, offset).map(u32::from_be_bytes).filter(|&word| word != u32::MAX).map(u64::from)
    };
    let promised = match first.first_chunk() {
        // The length should leave out the first 8 bytes, but some writers count them.
        Some(b"FORM") => word(4),
        Some(b".snd") => word(4).zip(word(8)).map(|(header, samples)| header + samples),
        Some(b"riff") => field(&first, 16).map(i64::from_le_bytes).and_then(|length| length.try_into().ok()),
        Some(b"caff") => Some(caf_end(bytes)?),
        _ => None,
    };
    Ok((promised > bytes.length()).then(|| WARNING.to_owned()))
}

/// Where the last chunk should end. Each has an id and a length, which is -1 when it runs to the file's end.
fn caf_end(bytes: &Bytes) -> Result<u64, AudioError> {
    let mut end = 8;
    while let Some(Ok(content)) = field(&bytes.at(end, 12)?, 4).map(i64::from_be_bytes).map(u64::try_from) {
        end += 12 + content;
    }
    Ok(end)
}
