//! The forms in which one sample is stored.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

use crate::tape::Encoding;

/// How one PCM sample is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub(super) codec: AudioCodecId,
    pub(super) bytes: usize,
    pub(super) encoding: Encoding,
}

impl Sample {
    pub(super) const SIGNED_BYTE: Self = Self::byte(CODEC_ID_PCM_S8, Encoding::Integer(8));
    pub(super) const UNSIGNED_BYTE: Self = Self::byte(CODEC_ID_PCM_U8, Encoding::Integer(8));
    pub(super) const A_LAW: Self = Self::byte(CODEC_ID_PCM_ALAW, Encoding::ALaw);
    pub(super) const MU_LAW: Self = Self::byte(CODEC_ID_PCM_MULAW, Encoding::MuLaw);

    pub(super) const fn byte(codec: AudioCodecId, encoding: Encoding) -> Self {
        Self { codec, bytes: 1, encoding }
    }

    /// An integer of `bits` in `bytes`. Only 24 bits in 4 bytes sit at the low end, as ALSA stores them.
    pub(super) fn integer(bits: u32, bytes: usize, is_big_endian: bool) -> Option<Self> {
        let codecs = match bytes {
            1 => [CODEC_ID_PCM_U8; 2],
            2 => [CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE],
            3 => [CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE],
            4 => [CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE],
            _ => return None,
        };
        Some(Self { codec: codecs[usize::from(is_big_endian)], bytes, encoding: Encoding::Integer(bits) })
    }

    pub(super) fn float(bytes: usize, is_big_endian: bool) -> Option<Self> {
        let codecs = match bytes {
            4 => [CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE],
            8 => [CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE],
            _ => return None,
        };
        Some(Self { codec: codecs[usize::from(is_big_endian)], bytes, encoding: Encoding::Float })
    }

    pub(super) fn is_at_low_end(self) -> bool {
        (self.bytes, self.encoding) == (4, Encoding::Integer(24))
    }
}
