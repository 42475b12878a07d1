//! A float WAV file that has its samples and its gap marks after every write, so that a kill loses neither.

use std::fs::File;
use std::io::{
    Seek, SeekFrom, Write, {self},
};

use super::header::Header;
use super::marks;
use crate::audio::cue::Cue;
use crate::tape::{Format, Gap};
use crate::units::{Frame, Frames, Span};

/// One little-endian `f32`.
pub(super) type Sample = [u8; 4];

pub(super) struct WavFile {
    file: File,
    header: Header,
    data_bytes: u64,
    gaps: Vec<Gap>,
    cues: Vec<Cue>,
    /// The chunks after the samples.
    trailer: Vec<u8>,
}

impl WavFile {
    /// Starts a recording of no frames in an empty file.
    pub(super) fn new(file: File, format: Format) -> io::Result<Self> {
        let mut wav = Self {
            file,
            header: Header::new(format),
            data_bytes: 0,
            gaps: Vec::new(),
            cues: Vec::new(),
            trailer: Vec::new(),
        };
        wav.write_header()?;
        Ok(wav)
    }

    pub(super) fn frames(&self) -> Frames {
        Frames((self.data_bytes / self.header.frame_bytes()) as i64)
    }

    /// The frames that are zeros because they were lost.
    pub(super) fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// Appends whole frames, of which `gaps` were lost. After a failure, the file holds as many as fitted.
    pub(super) fn append(&mut self, samples: &[Sample], gaps: &[Gap]) -> io::Result<()> {
        let (bytes, start) = (samples.as_flattened(), self.data_bytes);
        let end = start + bytes.len() as u64;
        let mut solid = bytes.len();
        if !gaps.is_empty() {
            // A night's sleep is a hole in the file, and takes no space. Only the old marks must be overwritten.
            let sound = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            solid = sound.max(self.trailer.len()).min(solid);
            gaps.iter().for_each(|&gap| self.add_gap(gap));
            self.trailer = marks::chunks(&self.gaps, &self.cues);
        }

        // The marks move before the samples overwrite them, and the header never promises more than there is.
        let marked = self.write_trailer(end);
        let written = self.seek_data(start).and_then(|_| self.file.write_all(&bytes[..solid]));
        if let Err(error) = written.and(marked) {
            // The first error is the one to tell.
            let _ = self.cut_to_fit();
            return Err(error);
        }
        self.data_bytes = end;
        self.write_header()
    }

    /// Replaces the cues, whose frames count from the file's start.
    pub(super) fn set_cues(&mut self, cues: Vec<Cue>) -> io::Result<()> {
        self.cues = cues;
        self.trailer = marks::chunks(&self.gaps, &self.cues);
        self.write_trailer(self.data_bytes)?;
        self.file.set_len(self.header.length() + self.data_bytes + self.trailer.len() as u64)?;
        self.write_header()
    }

    /// Waits until the disk has everything.
    pub(super) fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    /// A gap that continues the last one lengthens it.
    fn add_gap(&mut self, gap: Gap) {
        match self.gaps.last_mut() {
            Some(last) if (last.span().end, last.cause) == (gap.frame, gap.cause) => {
                last.lost_frames = last.lost_frames + gap.lost_frames;
            }
            _ => self.gaps.push(gap),
        }
    }

    /// Keeps the whole frames of a write that failed, less the room that the marks need.
    fn cut_to_fit(&mut self) -> io::Result<()> {
        let stored = self.file.stream_position()?.saturating_sub(self.header.length());
        let fitting = stored.saturating_sub(self.trailer.len() as u64);
        self.data_bytes = self.data_bytes.max(fitting - fitting % self.header.frame_bytes());
        let kept = Span::at(Frame(0), self.frames());
        self.gaps.iter_mut().for_each(|gap| gap.lost_frames = gap.span().intersect(kept).length());
        self.gaps.retain(|gap| gap.lost_frames > Frames(0));
        self.trailer = marks::chunks(&self.gaps, &self.cues);
        if self.write_trailer(self.data_bytes).is_err() {
            self.trailer.clear();
        }
        self.file.set_len(self.header.length() + self.data_bytes + self.trailer.len() as u64)?;
        self.write_header()
    }

    fn write_trailer(&mut self, data_bytes: u64) -> io::Result<()> {
        self.seek_data(data_bytes)?;
        self.file.write_all(&self.trailer)
    }

    fn seek_data(&mut self, offset: u64) -> io::Result<u64> {
        self.file.seek(SeekFrom::Start(self.header.length() + offset))
    }

    /// Replaces the header in one write.
    fn write_header(&mut self) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(&self.header.bytes(self.data_bytes, self.trailer.len() as u64))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use super::*;
    use crate::audio::record::tests::{cues, decoded, gap, gaps_read, noise, read_by_ffmpeg};
    use crate::tape::GapCause;

    fn stereo_file() -> (NamedTempFile, WavFile) {
        let file = NamedTempFile::new().unwrap();
        let wav = WavFile::new(file.reopen().unwrap(), Format::float(48_000, 2)).unwrap();
        (file, wav)
    }

    fn append(wav: &mut WavFile, samples: &[f32]) {
        wav.append(&samples.iter().map(|sample| sample.to_le_bytes()).collect::<Vec<_>>(), &[]).unwrap();
    }

    fn append_gap(wav: &mut WavFile, lost: i64) {
        let gap = gap(wav.frames().0, lost, GapCause::Stalled);
        wav.append(&vec![Sample::default(); 2 * lost as usize], &[gap]).unwrap();
    }

    #[test]
    fn a_file_that_turns_into_rf64_keeps_its_samples_and_cue_points() {
        let (file, mut wav) = stereo_file();
        wav.header.rf64_from = 10_000;
        let samples = noise(10_002);
        for (part, end, marker) in [(0..2000, 2000, b"RIFF"), (2000..10_002, 10_002, b"RF64")] {
            append(&mut wav, &samples[part]);
            assert!(fs::read(&file).unwrap().starts_with(marker));
            assert_eq!(read_by_ffmpeg(file.path(), 0), samples[..end]);
        }
        append_gap(&mut wav, 3);
        let samples = [samples, vec![0.0; 6]].concat();
        assert_eq!(read_by_ffmpeg(file.path(), 0), samples);
        assert_eq!(decoded(file.path()), samples);
        assert_eq!(cues(file.path()), ["5001,3 frames lost (stalled)"]);
    }

    #[test]
    fn the_marks_are_known_after_a_kill_between_any_two_writes() {
        for frames in [3, 4000] {
            let (file, mut wav) = stereo_file();
            append(&mut wav, &noise(200));
            append_gap(&mut wav, 500);
            append(&mut wav, &noise(200));
            let before = fs::read(&file).unwrap();
            append(&mut wav, &noise(2 * frames));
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
        (0..100).for_each(|_| append_gap(&mut wav, 1 << 16));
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
        samples.chunks(9600).for_each(|part| append(&mut wav, part));
        assert!(file.as_file().metadata().unwrap().len() > 1 << 32);
        assert_eq!(read_by_ffmpeg(file.path(), SECONDS), samples);
    }
}
