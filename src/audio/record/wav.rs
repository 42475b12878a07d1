//! A float WAV file that is valid after every write, and turns into RF64 (EBU Tech 3306) at 4 GiB.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use crate::tape::{Format, Gap};
use crate::units::Frames;

/// One little-endian `f32`.
pub(super) type Sample = [u8; 4];

/// The bytes before the first sample.
const HEADER_BYTES: u64 = 82;
/// The content of RF64's `ds64` chunk, whose place a `JUNK` chunk keeps until it is needed.
const DS64_BYTES: usize = 28;
/// In a 32-bit length, this says that the real one is in the `ds64` chunk.
const SEE_DS64: u32 = u32::MAX;
/// `WAVE_FORMAT_IEEE_FLOAT`. The extensible header would add speaker positions, which a tape doesn't have.
const FLOAT_TAG: u16 = 3;

pub(super) struct WavFile {
    file: File,
    format: Format,
    data_bytes: u64,
    /// The RIFF length from which the file is RF64.
    rf64_from: u64,
}

impl WavFile {
    /// Starts a recording of no frames in an empty file.
    pub(super) fn new(file: File, format: Format) -> io::Result<Self> {
        let mut wav = Self { file, format, data_bytes: 0, rf64_from: SEE_DS64.into() };
        wav.write_header(0)?;
        Ok(wav)
    }

    pub(super) fn frames(&self) -> Frames {
        Frames((self.data_bytes / self.frame_bytes()) as i64)
    }

    /// Appends whole frames. After a failure, the file holds as many of them as fitted.
    pub(super) fn append(&mut self, samples: &[Sample]) -> io::Result<()> {
        let outcome = self.write_after_data(samples.as_flattened());
        let stored = self.file.stream_position()?.saturating_sub(HEADER_BYTES);
        self.data_bytes = stored - stored % self.frame_bytes();
        // The header follows the samples, so that it never promises more than the file holds.
        self.settle(outcome, 0)
    }

    /// Marks `gaps` with cue points, and waits for the disk.
    pub(super) fn finish(mut self, gaps: &[Gap]) -> io::Result<()> {
        let cues = cue_chunks(gaps);
        let outcome = self.write_after_data(&cues);
        self.settle(outcome, cues.len() as u64).and(self.file.sync_all())
    }

    fn write_after_data(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(HEADER_BYTES + self.data_bytes))?;
        self.file.write_all(bytes)
    }

    /// Makes the header agree with a write. One that failed is cut back to the last whole frame.
    fn settle(&mut self, outcome: io::Result<()>, trailer_bytes: u64) -> io::Result<()> {
        if outcome.is_ok() {
            return self.write_header(trailer_bytes);
        }
        let cut = self.file.set_len(HEADER_BYTES + self.data_bytes);
        outcome.and(cut).and(self.write_header(0))
    }

    /// Replaces the header in one write. `trailer_bytes` is the length of the chunks after the samples.
    fn write_header(&mut self, trailer_bytes: u64) -> io::Result<()> {
        let riff_bytes = HEADER_BYTES - 8 + self.data_bytes + trailer_bytes;
        let (marker, riff_length, sizes, data_length) = if riff_bytes < self.rf64_from {
            (b"RIFF", riff_bytes as u32, chunk(b"JUNK", &[&[0; DS64_BYTES]]), self.data_bytes as u32)
        } else {
            let lengths = [riff_bytes, self.data_bytes, self.frames().0 as u64].map(u64::to_le_bytes);
            (b"RF64", SEE_DS64, chunk(b"ds64", &[lengths.as_flattened(), &[0; 4]]), SEE_DS64)
        };
        let header: [&[u8]; _] = [
            marker,
            &riff_length.to_le_bytes(),
            b"WAVE",
            &sizes,
            &self.format_chunk(),
            b"data",
            &data_length.to_le_bytes(),
        ];
        self.file.rewind()?;
        self.file.write_all(&header.concat())
    }

    fn format_chunk(&self) -> Vec<u8> {
        let (rate, frame_bytes) = (self.format.rate.0, self.frame_bytes() as u16);
        let (sample_bits, extension_bytes) = (32_u16, 0_u16);
        let fields: [&[u8]; _] = [
            &FLOAT_TAG.to_le_bytes(),
            &(self.format.channels as u16).to_le_bytes(),
            &rate.to_le_bytes(),
            &(rate * u32::from(frame_bytes)).to_le_bytes(),
            &frame_bytes.to_le_bytes(),
            &sample_bits.to_le_bytes(),
            &extension_bytes.to_le_bytes(),
        ];
        chunk(b"fmt ", &fields)
    }

    fn frame_bytes(&self) -> u64 {
        (self.format.channels * size_of::<Sample>()) as u64
    }
}

/// A labelled cue point at the start of each gap that a 32-bit position can reach.
fn cue_chunks(gaps: &[Gap]) -> Vec<u8> {
    let (mut count, mut points, mut labels) = (0_u32, Vec::new(), Vec::new());
    for gap in gaps {
        let Ok(frame) = u32::try_from(gap.frame.0) else { break };
        count += 1;
        let (id, frame) = (count.to_le_bytes(), frame.to_le_bytes());
        points.extend([id, frame, *b"data", [0; 4], [0; 4], frame].as_flattened());
        let label = gap.label() + "\0";
        labels.extend(chunk(b"labl", &[&id, label.as_bytes()]));
    }
    if count == 0 {
        return Vec::new();
    }
    [chunk(b"cue ", &[&count.to_le_bytes(), &points]), chunk(b"LIST", &[b"adtl", &labels])].concat()
}

/// A RIFF chunk, padded to an even length.
fn chunk(id: &[u8; 4], fields: &[&[u8]]) -> Vec<u8> {
    let content = fields.concat();
    let padding = &[0][..content.len() % 2];
    [id.as_slice(), &(content.len() as u32).to_le_bytes(), &content, padding].concat()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use super::*;
    use crate::audio::record::tests::{cues, decoded, noise, read_by_ffmpeg};
    use crate::tape::GapCause;
    use crate::units::Frame;

    fn stereo_file() -> (NamedTempFile, WavFile) {
        let file = NamedTempFile::new().unwrap();
        let wav = WavFile::new(file.reopen().unwrap(), Format::float(48_000, 2)).unwrap();
        (file, wav)
    }

    fn append(wav: &mut WavFile, samples: &[f32]) {
        wav.append(&samples.iter().map(|sample| sample.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    }

    #[test]
    fn a_file_that_turns_into_rf64_keeps_its_samples_and_cue_points() {
        let (file, mut wav) = stereo_file();
        wav.rf64_from = 10_000;
        let samples = noise(10_002);
        for (part, end, marker) in [(0..2000, 2000, b"RIFF"), (2000..10_002, 10_002, b"RF64")] {
            append(&mut wav, &samples[part]);
            assert!(fs::read(&file).unwrap().starts_with(marker));
            assert_eq!(read_by_ffmpeg(file.path(), 0), samples[..end]);
        }
        wav.finish(&[Gap { frame: Frame(7), lost_frames: Frames(3), cause: GapCause::Stalled }]).unwrap();
        assert_eq!(read_by_ffmpeg(file.path(), 0), samples);
        assert_eq!(decoded(file.path()), samples);
        assert_eq!(cues(file.path()), ["7,3 frames lost (stalled)"]);
    }

    #[test]
    fn samples_on_both_sides_of_4_gib_are_read_back() {
        // The 4 GiB are a hole in a sparse file. They end 0.81 s after this.
        const SECONDS: u64 = 11_184;
        let (file, mut wav) = stereo_file();
        wav.data_bytes = SECONDS * 48_000 * 8;
        let samples = noise(2 * 48_000);
        samples.chunks(9600).for_each(|part| append(&mut wav, part));
        assert!(file.as_file().metadata().unwrap().len() > 1 << 32);
        assert_eq!(read_by_ffmpeg(file.path(), SECONDS), samples);
    }
}
