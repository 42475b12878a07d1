//! Samples that come in blocks of one length: the frames of PCM, or the blocks of ADPCM.

use std::ops::Range;

use symphonia::core::audio::Channels;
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
use crate::tape::{Format, Gap};
use crate::units::Frames;

/// Where all of a file's PCM samples lie, one frame after another.
pub(super) struct SampleRun {
    pub(super) sample: Sample,
    pub(super) bytes: Range<u64>,
    /// The gaps that the file marks.
    pub(super) gaps: Vec<Gap>,
    /// The offset of each block that stands for unrecorded frames, and their number.
    pub(super) dropped: Vec<(u64, u64)>,
    pub(super) warning: Option<String>,
}

impl SampleRun {
    pub(super) fn new(sample: Sample, bytes: Range<u64>) -> Self {
        Self { sample, bytes, gaps: Vec::new(), dropped: Vec::new(), warning: None }
    }
}

pub(super) struct Blocks {
    pub(super) format: Format,
    /// The length of a block.
    pub(super) bytes: u64,
    pub(super) frames: u64,
    coding: Coding,
}

enum Coding {
    Pcm(Sample),
    Adpcm(Box<dyn AudioDecoder>),
}

impl Blocks {
    pub(super) fn pcm(sample: Sample, format: Format) -> Self {
        Self {
            format,
            bytes: (sample.bytes * format.channels) as u64,
            frames: 1,
            coding: Coding::Pcm(sample),
        }
    }

    /// The form of its samples, unless they are ADPCM.
    pub(super) fn sample(&self) -> Option<Sample> {
        if let Coding::Pcm(sample) = self.coding { Some(sample) } else { None }
    }

    /// Four-bit ADPCM, when it is of a kind that symphonia decodes.
    pub(super) fn adpcm(codec: AudioCodecId, bytes: u64, format: Format) -> Option<Self> {
        let (header_bytes, header_frames) = if codec == CODEC_ID_ADPCM_MS { (7, 2) } else { (4, 1) };
        let channels = format.channels as u64;
        let frames = bytes.checked_sub(header_bytes * channels)? * 2 / channels + header_frames;
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(codec)
            .with_sample_rate(format.rate.0)
            .with_channels(Channels::Discrete(channels as u16));
        parameters.with_frames_per_block(frames).with_max_frames_per_packet(frames);
        Some(Self { format, bytes, frames, coding: Coding::Adpcm(codec::decoder(&parameters).ok()?) })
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
        match &mut self.coding {
            Coding::Pcm(sample) => {
                samples.resize(blocks.len() / sample.bytes, 0.0);
                sample.decode(blocks, samples);
                true
            }
            Coding::Adpcm(decoder) => {
                let packet = PacketRef::new(0, Timestamp::ZERO, Duration::new(self.frames), blocks);
                decoder.decode_ref(&packet).map(|buffer| buffer.copy_to_vec_interleaved(samples)).is_ok()
            }
        }
    }

    /// Fails when samples that should sit at the low end of their four bytes reach into the top one.
    fn check_padding(&self, blocks: &[u8]) -> Result<(), AudioError> {
        let Some(sample) = self.sample().filter(|sample| sample.is_at_low_end()) else { return Ok(()) };
        let top = if sample.codec == CODEC_ID_PCM_S32LE { 3 } else { 0 };
        match blocks.as_chunks::<4>().0.iter().all(|bytes| matches!(bytes[top], 0 | 0xff)) {
            true => Ok(()),
            false => Err(failed("the samples are said to be 24 bits in 4 bytes, but they use the top byte")),
        }
    }
}
