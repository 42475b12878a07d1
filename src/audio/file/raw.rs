//! Headerless PCM.

use super::bytes::Bytes;
use super::decoder::{Decoded, Decoder};
use super::pcm::Blocks;
use super::{RawFormat, kind};
use crate::audio::AudioError;
use crate::units::Frames;

pub(super) struct Raw {
    bytes: Bytes,
    blocks: Blocks,
}

impl Raw {
    pub(super) fn open(bytes: Bytes, RawFormat { sample, format }: RawFormat) -> Self {
        Self { bytes, blocks: Blocks::pcm(sample, format) }
    }
}

impl Decoder for Raw {
    fn length(&self) -> Option<Frames> {
        self.bytes.length().map(|length| Frames((length / self.blocks.bytes) as i64))
    }

    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        let has_header = self.bytes.position() == 0 && kind::is_wav(self.bytes.peek(1)?);
        let Some(decoded) = self.blocks.read(&mut self.bytes, u64::MAX, samples)? else {
            let is_cut = !self.bytes.peek(1)?.is_empty();
            return Ok(Decoded::end(
                is_cut.then(|| "the last frame is incomplete; is --raw right?".to_owned()),
            ));
        };
        let warning = has_header.then(|| "a WAV header is being read as samples; leave out --raw".to_owned());
        Ok(Decoded { warning, ..decoded })
    }
}
