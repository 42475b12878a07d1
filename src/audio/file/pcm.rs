//! Samples that come in blocks of one length: the frames of PCM, or the blocks of ADPCM.

use symphonia::core::audio::Channels;
use symphonia::core::audio::conv::FromSample;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::bytes::Bytes;
use super::codec;
use super::decoder::Decoded;
use super::refusal::failed;
use super::sample::Sample;
use crate::audio::AudioError;
use crate::tape::Format;
use crate::units::Frames;

pub(super) struct Blocks {
    pub(super) format: Format,
    /// The length of a block.
    pub(super) bytes: u64,
    pub(super) frames: u64,
    decoder: Box<dyn AudioDecoder>,
}

impl Blocks {
    pub(super) fn pcm(sample: Sample, format: Format) -> Result<Self, AudioError> {
        // Decoded as one channel, the samples stay interleaved.
        let mut parameters = parameters(sample.codec, format, 1);
        if sample.is_at_low_end() {
            parameters.with_bits_per_coded_sample(24);
        }
        let bytes = (sample.bytes * format.channels) as u64;
        Ok(Self { format, bytes, frames: 1, decoder: codec::decoder(&parameters).map_err(codec::describe)? })
    }

    /// Four-bit ADPCM, when it is of a kind that symphonia decodes.
    pub(super) fn adpcm(codec: AudioCodecId, bytes: u64, format: Format) -> Option<Self> {
        let (header_bytes, header_frames) = if codec == CODEC_ID_ADPCM_MS { (7, 2) } else { (4, 1) };
        let channels = format.channels as u64;
        let frames = bytes.checked_sub(header_bytes * channels)? * 2 / channels + header_frames;
        let mut parameters = parameters(codec, format, format.channels as u16);
        parameters.with_frames_per_block(frames).with_max_frames_per_packet(frames);
        Some(Self { format, bytes, frames, decoder: codec::decoder(&parameters).ok()? })
    }

    /// Decodes the blocks that have arrived, up to `most`. It waits for one, and gives `None` at the end.
    pub(super) fn read(
        &mut self,
        source: &mut Bytes,
        most: u64,
        samples: &mut Vec<f32>,
    ) -> Result<Option<Decoded>, AudioError> {
        let arrived = source.peek(self.bytes as usize)?;
        // A damaged ADPCM block must take no others with it.
        let count = (arrived.len() as u64 / self.bytes).min(if self.frames == 1 { most } else { 1 });
        if count == 0 {
            return Ok(None);
        }
        let blocks = &arrived[..(count * self.bytes) as usize];
        self.check_padding(blocks)?;
        let lost = if self.decode(blocks, samples) { 0 } else { count * self.frames };
        source.skip(count * self.bytes)?;
        Ok(Some(Decoded { lost: Frames(lost as i64), format: Some(self.format), ..Decoded::default() }))
    }

    /// Says whether the blocks were sound.
    fn decode(&mut self, blocks: &[u8], samples: &mut Vec<f32>) -> bool {
        samples.clear();
        // The commonest samples need only a cast, which vectorises where symphonia's loop doesn't.
        match self.decoder.codec_params().codec {
            CODEC_ID_PCM_S16LE => cast(blocks, samples, |bytes| f32::from_sample(i16::from_le_bytes(bytes))),
            CODEC_ID_PCM_F32LE => cast(blocks, samples, f32::from_le_bytes),
            _ => {
                let packet = PacketRef::new(0, Timestamp::ZERO, Duration::new(self.frames), blocks);
                let Ok(buffer) = self.decoder.decode_ref(&packet) else { return false };
                buffer.copy_to_vec_interleaved(samples);
            }
        }
        true
    }

    /// Fails when samples that should sit at the low end of their four bytes reach into the top one.
    fn check_padding(&self, blocks: &[u8]) -> Result<(), AudioError> {
        let parameters = self.decoder.codec_params();
        let top = if parameters.codec == CODEC_ID_PCM_S32LE { 3 } else { 0 };
        let is_padded = |sample: &[u8; 4]| matches!(sample[top], 0 | 0xff);
        match parameters.bits_per_coded_sample.is_none() || blocks.as_chunks().0.iter().all(is_padded) {
            true => Ok(()),
            false => Err(failed("the samples are said to be 24 bits in 4 bytes, but they use the top byte")),
        }
    }
}

fn parameters(codec: AudioCodecId, format: Format, channels: u16) -> AudioCodecParameters {
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_sample_rate(format.rate.0).with_channels(Channels::Discrete(channels));
    parameters
}

fn cast<const N: usize>(bytes: &[u8], samples: &mut Vec<f32>, sample: impl Fn([u8; N]) -> f32) {
    samples.extend(bytes.as_chunks().0.iter().map(|&bytes| sample(bytes)));
}
