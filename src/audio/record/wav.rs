//! A WAV file that has its samples and its gap marks after every write, so that a kill loses neither.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use super::coding::{FileWriter, quantised};
use super::header::Header;
use super::marks;
use crate::audio::cue::Cue;
use crate::audio::tags::Tags;
use crate::positioned::FileExt;
use crate::settings::Depth;
use crate::tape::{Format, Gap};
use crate::units::Frames;

pub(super) struct WavWriter {
    header: Header,
    depth: Depth,
    data_bytes: u64,
    gaps: Vec<Gap>,
    cues: Vec<Cue>,
    /// The chunks after the samples.
    trailer: Vec<u8>,
}

impl FileWriter for WavWriter {
    fn frames(&self) -> Frames {
        Frames((self.data_bytes / self.header.frame_bytes()) as i64)
    }

    fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    fn append(&mut self, mut file: &File, samples: &[f32], gaps: &[Gap]) -> io::Result<()> {
        let (bytes, start) = (self.bytes_of(samples), self.data_bytes);
        let end = start + bytes.len() as u64;
        let mut solid = bytes.len();
        if !gaps.is_empty() {
            // A night's sleep is a hole in the file, and takes no space. Only the old marks must be overwritten.
            let sound = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            solid = sound.max(self.trailer_bytes() as usize).min(solid);
            marks::add_gaps(&mut self.gaps, gaps);
            self.trailer = marks::chunks(&self.gaps, &self.cues);
        }
        // The marks move before the samples overwrite them, and the header never promises more than there is.
        let marked = self.write_trailer(file, end);
        let written = file
            .seek(SeekFrom::Start(self.header.length() + start))
            .and_then(|_| file.write_all(&bytes[..solid]));
        if let Err(error) = written.and(marked) {
            // The first error is the one to tell.
            let _ = self.cut_to_fit(file);
            return Err(error);
        }
        self.data_bytes = end;
        self.write_header(file)
    }

    fn set_cues(&mut self, file: &File, cues: Vec<Cue>) -> io::Result<()> {
        self.cues = cues;
        self.trailer = marks::chunks(&self.gaps, &self.cues);
        self.write_trailer(file, self.data_bytes)?;
        self.end_after_trailer(file)
    }
}

impl WavWriter {
    /// Starts a recording of no frames in an empty file.
    pub(super) fn new(file: &File, format: Format, depth: Depth, tags: &Tags) -> io::Result<Self> {
        let header = Header::new(format, depth, tags);
        let wav =
            Self { header, depth, data_bytes: 0, gaps: Vec::new(), cues: Vec::new(), trailer: Vec::new() };
        wav.write_header(file).map(|()| wav)
    }

    fn bytes_of(&self, samples: &[f32]) -> Vec<u8> {
        let integers = samples.iter().map(|&sample| quantised(sample, self.depth).to_le_bytes());
        match self.depth {
            Depth::Integer16 => integers.flat_map(|[low, high, ..]| [low, high]).collect(),
            Depth::Integer24 => integers.flat_map(|[low, middle, high, _]| [low, middle, high]).collect(),
            Depth::Float32 => samples.iter().flat_map(|sample| sample.to_le_bytes()).collect(),
        }
    }

    /// Keeps the whole frames of a write that failed, less the room that the marks need.
    fn cut_to_fit(&mut self, mut file: &File) -> io::Result<()> {
        let stored = file.stream_position()?.saturating_sub(self.header.length());
        let fitting = stored.saturating_sub(self.trailer.len() as u64 + self.header.frame_bytes() % 2);
        self.data_bytes = self.data_bytes.max(fitting - fitting % self.header.frame_bytes());
        let kept = self.frames();
        marks::cut_gaps(&mut self.gaps, kept);
        self.trailer = marks::chunks(&self.gaps, &self.cues);
        if self.write_trailer(file, self.data_bytes).is_err() {
            self.trailer.clear();
        }
        self.end_after_trailer(file)
    }

    /// With the byte that makes the samples' length even.
    fn trailer_bytes(&self) -> u64 {
        self.data_bytes % 2 + self.trailer.len() as u64
    }

    fn write_trailer(&self, file: &File, data_bytes: u64) -> io::Result<()> {
        let padding = &[0][..data_bytes as usize % 2];
        file.write_all_at(&[padding, &self.trailer].concat(), self.header.length() + data_bytes)
    }

    fn end_after_trailer(&self, file: &File) -> io::Result<()> {
        file.set_len(self.header.length() + self.data_bytes + self.trailer_bytes())?;
        self.write_header(file)
    }

    /// Replaces the header in one write.
    fn write_header(&self, file: &File) -> io::Result<()> {
        file.write_all_at(&self.header.bytes(self.data_bytes, self.trailer_bytes()), 0)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use super::*;
    use crate::audio::record::tests::{cues, decoded, gap, gaps_read, noise, read_by_ffmpeg};
    use crate::tape::GapCause;

    fn stereo_file() -> (NamedTempFile, WavWriter) {
        let file = NamedTempFile::new().unwrap();
        let wav = WavWriter::new(file.as_file(), Format::float(48_000, 2), Depth::Float32, &Tags::default())
            .unwrap();
        (file, wav)
    }

    fn append(file: &NamedTempFile, wav: &mut WavWriter, samples: &[f32]) {
        wav.append(file.as_file(), samples, &[]).unwrap();
    }

    fn append_gap(file: &NamedTempFile, wav: &mut WavWriter, lost: i64) {
        let gap = gap(wav.frames().0, lost, GapCause::Stalled);
        wav.append(file.as_file(), &vec![0.0; 2 * lost as usize], &[gap]).unwrap();
    }

    #[test]
    fn a_file_that_turns_into_rf64_keeps_its_samples_and_cue_points() {
        let (file, mut wav) = stereo_file();
        wav.header.rf64_from = 10_000;
        let samples = noise(10_002);
        for (part, end, marker) in [(0..2000, 2000, b"RIFF"), (2000..10_002, 10_002, b"RF64")] {
            append(&file, &mut wav, &samples[part]);
            assert!(fs::read(&file).unwrap().starts_with(marker));
            assert_eq!(read_by_ffmpeg(file.path(), 0), samples[..end]);
        }
        append_gap(&file, &mut wav, 3);
        let samples = [samples, vec![0.0; 6]].concat();
        assert_eq!(read_by_ffmpeg(file.path(), 0), samples);
        assert_eq!(decoded(file.path()), samples);
        assert_eq!(cues(file.path()), ["5001,3 frames lost (stalled)"]);
    }

    #[test]
    fn the_marks_are_known_after_a_kill_between_any_two_writes() {
        for frames in [3, 4000] {
            let (file, mut wav) = stereo_file();
            append(&file, &mut wav, &noise(200));
            append_gap(&file, &mut wav, 500);
            append(&file, &mut wav, &noise(200));
            let before = fs::read(&file).unwrap();
            append(&file, &mut wav, &noise(2 * frames));
            let after = fs::read(&file).unwrap();

            let (header, marks) = (wav.header.length() as usize, after.len() - wav.trailer.len());
            let mut marks_moved = before.clone();
            marks_moved.resize(marks, 0);
            marks_moved.extend(&after[marks..]);
            let samples_written = [&before[..header], &after[header..]].concat();
            for state in [before, marks_moved, samples_written, after] {
                fs::write(&file, state).unwrap();
                assert_eq!(gaps_read(file.path()), [gap(100, 500, GapCause::Stalled)], "{frames}");
            }
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_long_gap_takes_next_to_no_space() {
        let (file, mut wav) = stereo_file();
        (0..100).for_each(|_| append_gap(&file, &mut wav, 1 << 16));
        let stored = 512 * std::os::unix::fs::MetadataExt::blocks(&file.as_file().metadata().unwrap());
        assert!(stored < (100 << 19) / 10, "{stored} bytes");
        assert_eq!(gaps_read(file.path()), [gap(0, 100 << 16, GapCause::Stalled)]);
    }

    #[test]
    fn samples_on_both_sides_of_4_gib_are_read_back() {
        // The 4 GiB are a hole in a sparse file. They end 0.81 s after this.
        const SECONDS: u64 = 11_184;
        let (file, mut wav) = stereo_file();
        wav.data_bytes = SECONDS * 48_000 * 8;
        let samples = noise(2 * 48_000);
        samples.chunks(9600).for_each(|part| append(&file, &mut wav, part));
        assert!(file.as_file().metadata().unwrap().len() > 1 << 32);
        assert_eq!(read_by_ffmpeg(file.path(), SECONDS), samples);
    }
}
