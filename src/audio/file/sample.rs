//! The forms in which one sample is stored.

use fearless_simd::{Level, dispatch};
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

use crate::tape::Encoding;

/// The power of a sample beyond this may overflow a single-precision transform.
const HUGE: f32 = 1e15;
const NOT_FINITE_WARNING: &str = "some samples are NaN or infinite, and are read as 0";
const HUGE_WARNING: &str =
    "some samples lie over 300 dB above full scale, where only f64 precision is reliable";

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

    /// The form that fills its bytes, and that symphonia knows as `codec`.
    pub(super) fn of_codec(codec: AudioCodecId) -> Option<Self> {
        let wide = |bytes: usize| {
            [false, true].map(|big| [Self::integer(8 * bytes as u32, bytes, big), Self::float(bytes, big)])
        };
        let forms = [1, 2, 3, 4, 8].into_iter().flat_map(wide).flatten().flatten();
        forms.chain([Self::SIGNED_BYTE, Self::A_LAW, Self::MU_LAW]).find(|form| form.codec == codec)
    }

    pub(super) fn is_at_low_end(self) -> bool {
        (self.bytes, self.encoding) == (4, Encoding::Integer(24))
    }

    /// Fills `out` from as many samples in `bytes`.
    pub(super) fn decode(self, bytes: &[u8], out: &mut [f32]) {
        dispatch!(Level::new(), _ => self.cast(bytes, out));
    }

    #[inline(always)]
    fn cast(self, bytes: &[u8], out: &mut [f32]) {
        let spare_bits = if self.is_at_low_end() { 8 } else { 0 };
        let scaled = |number: i32| number as f32 / 2_147_483_648.0;
        let short = |number: i16| f32::from(number) / 32_768.0;
        match self.codec {
            CODEC_ID_PCM_S16LE => each(bytes, out, |bytes| short(i16::from_le_bytes(bytes))),
            CODEC_ID_PCM_S16BE => each(bytes, out, |bytes| short(i16::from_be_bytes(bytes))),
            CODEC_ID_PCM_S24LE => each(bytes, out, |[a, b, c]| scaled(i32::from_le_bytes([0, a, b, c]))),
            CODEC_ID_PCM_S24BE => each(bytes, out, |[a, b, c]| scaled(i32::from_be_bytes([a, b, c, 0]))),
            CODEC_ID_PCM_S32LE => each(bytes, out, |bytes| scaled(i32::from_le_bytes(bytes) << spare_bits)),
            CODEC_ID_PCM_S32BE => each(bytes, out, |bytes| scaled(i32::from_be_bytes(bytes) << spare_bits)),
            CODEC_ID_PCM_F32LE => each(bytes, out, f32::from_le_bytes),
            CODEC_ID_PCM_F32BE => each(bytes, out, f32::from_be_bytes),
            CODEC_ID_PCM_F64LE => each(bytes, out, |bytes| f64::from_le_bytes(bytes) as f32),
            CODEC_ID_PCM_F64BE => each(bytes, out, |bytes| f64::from_be_bytes(bytes) as f32),
            _ => {
                let values = self.byte_values();
                each(bytes, out, |[byte]| values[usize::from(byte)]);
            }
        }
    }

    /// What each byte stands for. The laws are those of ITU-T G.711.
    fn byte_values(self) -> [f32; 256] {
        let parts =
            |code: u8| (if code < 128 { -1 } else { 1 }, i32::from(code >> 4 & 7), i32::from(code & 15));
        let number = |byte: u8| match self.codec {
            CODEC_ID_PCM_ALAW => match parts(byte ^ 0x55) {
                (sign, 0, step) => sign * (16 * step + 8),
                (sign, segment, step) => sign * ((16 * step + 264) << (segment - 1)),
            },
            CODEC_ID_PCM_MULAW => {
                let (sign, segment, step) = parts(!byte);
                -sign * (((8 * step + 132) << segment) - 132)
            }
            CODEC_ID_PCM_S8 => 256 * i32::from(byte.cast_signed()),
            _ => 256 * (i32::from(byte) - 128),
        };
        std::array::from_fn(|byte| number(byte as u8) as f32 / 32_768.0)
    }
}

#[inline(always)]
fn each<const N: usize>(bytes: &[u8], out: &mut [f32], value: impl Fn([u8; N]) -> f32) {
    for (slot, &bytes) in out.iter_mut().zip(bytes.as_chunks().0) {
        *slot = value(bytes);
    }
}

/// Replaces samples that aren't finite. Returns a warning of those, and of huge ones.
pub(super) fn mend(samples: &mut [f32]) -> Vec<&'static str> {
    // With no early exit, this test of the usual case vectorises.
    if samples.iter().fold(true, |all, sample| all & (sample.abs() < HUGE)) {
        return Vec::new();
    }
    let replaced =
        samples.iter_mut().filter(|sample| !sample.is_finite()).map(|sample| *sample = 0.0).count();
    let has_huge = samples.iter().any(|sample| sample.abs() >= HUGE);
    (replaced > 0).then_some(NOT_FINITE_WARNING).into_iter().chain(has_huge.then_some(HUGE_WARNING)).collect()
}
