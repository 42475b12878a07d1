//! A FLAC file that grows by whole blocks. It states its length only once it is finished.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZero;
use std::sync::Arc;

use flac_codec::encode::{FlacStreamWriter, Options};
use flac_codec::metadata;
use parking_lot::Mutex;

use super::coding::{FileWriter, quantised};
use super::marks;
use crate::audio::{Cue, Tags};
use crate::positioned::FileExt;
use crate::settings::Depth;
use crate::tape::{Format, Gap};
use crate::units::Frames;

/// The id of the application record that holds the chunks which mark gaps and cues in a WAV file.
pub(in crate::audio) const FLAC_MARKS: u32 = u32::from_be_bytes(*b"Hzfl");

/// The room that is kept for those, before the audio.
const MARKS_BYTES: usize = 128 << 10;

pub(super) struct FlacWriter {
    format: Format,
    depth: Depth,
    comments: Vec<String>,
    /// `None` once the file is finished.
    encoder: Option<FlacStreamWriter<Encoded>>,
    encoded: Encoded,
    /// The samples of the block that isn't full yet.
    waiting: Vec<i32>,
    written: Frames,
    /// Where the last whole block ends.
    end: u64,
    gaps: Vec<Gap>,
    cues: Vec<Cue>,
}

/// The encoder's output, so that each block reaches the file in one write.
#[derive(Clone, Default)]
struct Encoded(Arc<Mutex<Vec<u8>>>);

impl Write for Encoded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FlacWriter {
    /// Starts a recording of no frames in an empty file.
    pub(super) fn new(file: &File, format: Format, depth: Depth, tags: &Tags) -> io::Result<Self> {
        let mut comments = Vec::from_iter(tags.guano(format.rate).map(|text| format!("GUANO={text}")));
        if let Some((date, time, samples)) = tags.bext_fields(format.rate) {
            comments.extend([
                format!("DATE={date}"),
                format!("CREATION_TIME={time}"),
                format!("TIME_REFERENCE={samples}"),
            ]);
        }
        if format.channels > 2 {
            let mask = format.layout.and_then(|layout| layout.mask()).unwrap_or(0);
            comments.push(format!("WAVEFORMATEXTENSIBLE_CHANNEL_MASK={mask:#x}"));
        }
        let encoded = Encoded::default();
        let encoder = Some(FlacStreamWriter::new(encoded.clone(), Options::default()));
        let mut flac = Self {
            format,
            depth,
            comments,
            encoder,
            encoded,
            waiting: Vec::new(),
            written: Frames(0),
            end: 0,
            gaps: Vec::new(),
            cues: Vec::new(),
        };
        flac.end = flac.write_header(file)?;
        Ok(flac)
    }

    /// A kill loses the block that isn't full, so none is longer than a quarter of a second.
    fn block_frames(&self) -> u16 {
        (self.format.rate.0 / 4).clamp(16, 4096) as u16
    }

    /// Returns its length, which never changes.
    fn write_header(&self, file: &File) -> io::Result<u64> {
        let info = metadata::Streaminfo {
            minimum_block_size: self.block_frames(),
            maximum_block_size: self.block_frames(),
            minimum_frame_size: None,
            maximum_frame_size: None,
            sample_rate: self.format.rate.0,
            channels: NonZero::new(self.format.channels as u8).unwrap_or(NonZero::<u8>::MIN),
            bits_per_sample: (self.depth as u32)
                .try_into()
                .map_err(|_| io::Error::other("FLAC has no such depth"))?,
            total_samples: NonZero::new(self.written.0 as u64).filter(|_| self.encoder.is_none()),
            md5: None,
        };
        let comments =
            metadata::VorbisComment { vendor_string: "Hertzfall".to_owned(), fields: self.comments.clone() };
        let data = marks::chunks_within(&self.gaps, &self.cues, MARKS_BYTES);
        let padding =
            metadata::Padding { size: (MARKS_BYTES - data.len()).try_into().map_err(io::Error::other)? };
        let records: [metadata::Block; _] = [
            info.into(),
            comments.into(),
            metadata::Application { id: FLAC_MARKS, data }.into(),
            padding.into(),
        ];
        let mut header = Vec::new();
        metadata::write_blocks(&mut header, records).map_err(io::Error::other)?;
        file.write_all_at(&header, 0).map(|()| header.len() as u64)
    }

    /// Writes the first `count` samples that are waiting. After a failure, the file ends with the last whole block.
    fn write_block(&mut self, file: &File, count: usize) -> io::Result<()> {
        let (Format { rate, channels, .. }, Some(encoder)) = (self.format, &mut self.encoder) else {
            return Ok(());
        };
        let samples: Vec<_> = self.waiting.drain(..count).collect();
        encoder.write(rate.0, channels as u8, self.depth as u32, &samples).map_err(io::Error::other)?;
        let block = std::mem::take(&mut *self.encoded.0.lock());
        if let Err(error) = file.write_all_at(&block, self.end) {
            self.waiting.clear();
            marks::cut_gaps(&mut self.gaps, self.written);
            return file.set_len(self.end).and(Err(error));
        }
        self.end += block.len() as u64;
        self.written = self.written + Frames::of(count / channels);
        Ok(())
    }
}

impl FileWriter for FlacWriter {
    fn frames(&self) -> Frames {
        self.written + Frames::of(self.waiting.len() / self.format.channels)
    }

    fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    fn append(&mut self, file: &File, samples: &[f32], gaps: &[Gap]) -> io::Result<()> {
        if !gaps.is_empty() {
            marks::add_gaps(&mut self.gaps, gaps);
            self.write_header(file)?;
        }
        let block = usize::from(self.block_frames()) * self.format.channels;
        for part in samples.chunks(block) {
            self.waiting.extend(part.iter().map(|&sample| quantised(sample, self.depth)));
            if self.waiting.len() >= block {
                self.write_block(file, block)?;
            }
        }
        Ok(())
    }

    fn set_cues(&mut self, file: &File, cues: Vec<Cue>) -> io::Result<()> {
        self.cues = cues;
        self.write_header(file).map(drop)
    }

    fn finish(&mut self, file: &File) -> io::Result<()> {
        let written =
            if self.waiting.is_empty() { Ok(()) } else { self.write_block(file, self.waiting.len()) };
        (self.encoder, self.waiting) = (None, Vec::new());
        written.and(self.write_header(file).map(drop))
    }
}
