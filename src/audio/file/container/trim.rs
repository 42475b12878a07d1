//! The delay and padding that AAC and Opus encoders add. Symphonia removes those of MP3 and Vorbis.

use std::ops::Range;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::formats::FormatReader;
use symphonia::core::meta::RawValue;

use super::mp4::Edit;
use crate::audio::file::bytes::field;

/// The rate at which Opus counts frames.
const OPUS_RATE: u32 = 48_000;
/// The lower rates at which it can be decoded.
const OPUS_RATES: [u32; 4] = [8000, 12_000, 16_000, 24_000];

/// Every decoded frame.
pub(super) const WHOLE: Range<u64> = 0..u64::MAX;

/// Makes Opus decode at the rate of the original where it can, and returns the frames after the delay.
/// The decoder would remove no more of that delay than one packet holds.
pub(super) fn prepare_opus(codec: &mut AudioCodecParameters) -> Range<u64> {
    let head = codec.extra_data.take().unwrap_or_default();
    let is_big_endian = is_big_endian(&head);
    let delay =
        field(&head, 10).map_or(0, if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes });
    let original = field(&head, 12).map(if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes });
    let rate = original.filter(|rate| OPUS_RATES.contains(rate)).unwrap_or(OPUS_RATE);
    codec.with_sample_rate(rate);
    (u32::from(delay) / (OPUS_RATE / rate)).into()..u64::MAX
}

/// What Opus's header says to multiply every sample by (RFC 7845, section 5.1).
pub(super) fn opus_gain(codec: &AudioCodecParameters) -> f32 {
    let head = codec.extra_data.as_deref().unwrap_or_default();
    let steps =
        field(head, 16).map_or(0, if is_big_endian(head) { i16::from_be_bytes } else { i16::from_le_bytes });
    10_f32.powf(f32::from(steps) / (256.0 * 20.0))
}

/// MP4 stores Opus's header in the other byte order, with a version of 0.
fn is_big_endian(head: &[u8]) -> bool {
    head.get(8) == Some(&0)
}

/// The frames of an MP4 track that its edit selects, out of `length`.
pub(super) fn by_edit(edit: Edit, length: Option<u64>, frames_per_tick: f64, rate: f64) -> Range<u64> {
    let start = (edit.start as f64 * frames_per_tick).round() as u64;
    let end = edit.seconds.map(|seconds| start.saturating_add((seconds * rate).round() as u64));
    // The track's own length is the exact one, when the two agree to a millisecond.
    let exact = length.filter(|length| end.is_some_and(|end| end.abs_diff(*length) as f64 <= rate / 1000.0));
    start..exact.or(end).unwrap_or(u64::MAX)
}

/// The frames that Apple's `iTunSMPB` tag selects. Its words are 0, the delay, the padding and the length.
pub(super) fn by_tag(reader: &mut dyn FormatReader) -> Option<Range<u64>> {
    let mut metadata = reader.metadata();
    let tags = &metadata.skip_to_latest()?.media.tags;
    let RawValue::String(text) = &tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?.raw.value else {
        return None;
    };
    let word = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    let (delay, length) = (word(1)?, word(3).filter(|&length| length > 0)?);
    Some(delay..delay.checked_add(length)?)
}
