//! The positions of a decoded track's channels.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_ALAC, CODEC_ID_FLAC};
use symphonia::core::formats::FormatReader;

use crate::audio::file::codec;
use crate::tape::Layout;

/// The mask in the tag by which FLAC names a layout other than its usual one (RFC 9639, section 8.6.2).
pub(super) fn tagged_mask(reader: &mut dyn FormatReader) -> Option<u32> {
    let mut metadata = reader.metadata();
    let latest = metadata.skip_to_latest()?;
    let mut tags =
        latest.media.tags.iter().chain(latest.per_track.iter().flat_map(|track| &track.metadata.tags));
    let tag =
        tags.find(|tag| tag.raw.key.to_ascii_uppercase().ends_with("WAVEFORMATEXTENSIBLE_CHANNEL_MASK"))?;
    u32::from_str_radix(tag.raw.value.to_string().trim().to_lowercase().strip_prefix("0x")?, 16).ok()
}

/// `None` if neither the tag nor the codec names a layout.
pub(super) fn of(codec: AudioCodecId, channels: &Channels, tagged_mask: Option<u32>) -> Option<Layout> {
    let is_defined = [CODEC_ID_FLAC, CODEC_ID_ALAC].contains(&codec) || codec::lossy_name(codec).is_some();
    match (tagged_mask.filter(|_| codec == CODEC_ID_FLAC), channels) {
        (Some(0), _) | (_, Channels::Ambisonic(_)) => Some(Layout::AUX),
        (Some(mask), _) => Layout::from_mask(mask),
        // For PCM, symphonia takes the first loudspeakers in order where a container names none.
        (None, Channels::Positioned(mask)) if is_defined || !(mask.bits() + 1).is_power_of_two() => {
            Layout::from_mask(mask.bits() as u32)
        }
        _ => None,
    }
}
