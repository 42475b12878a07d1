//! WAV files and streams, read to their real end whatever their headers say.

pub(super) mod cues;
mod header;
mod join;
mod metadata;
mod trailer;
pub(super) mod triggered;

use self::cues::Marks;
use self::header::Header;
use self::join::Ahead;
use self::metadata::Metadata;
use self::trailer::{LONGEST_TRAILER, ends_the_samples, is_chunk};
use super::bytes::Bytes;
use super::decoder::{Decoded, Decoder};
use super::pcm::SampleRun;
use super::refusal::{Refusal, failed};
use super::{Location, kind};
use crate::audio::AudioError;
use crate::audio::cue::Cue;
use crate::audio::tags::Tags;
use crate::tape::{Format, Gap, GapCause};
use crate::units::{Frames, SampleRate};

/// Programs that write to a pipe can't know the length, and give 0 or about 2 or 4 GiB.
const PLACEHOLDERS_FROM: u64 = 0x7f00_0000;

/// The most bytes after the samples that are searched for marks.
const LONGEST_MARKS: u64 = 256 << 20;

pub(super) struct Wav {
    bytes: Bytes,
    header: Header,
    /// Whether the samples have gone on past the header's length.
    is_overlong: bool,
    /// Where chunks were found after such samples.
    real_end: Option<u64>,
    /// Whether chunks were found where the header says that the samples end.
    has_trailer: bool,
    /// The marked gaps that have yet to end, last first.
    gaps: Vec<Gap>,
    cues: Vec<Cue>,
    tags: Tags,
    /// The sound's own rate, if the header gives a slower one.
    true_rate: Option<SampleRate>,
    /// Whether some blocks may stand for stretches that an AudioMoth dropped.
    is_triggered: bool,
}

impl Wav {
    pub(super) fn open(mut bytes: Bytes, location: &Location) -> Result<Self, Refusal> {
        let header = Header::read(&mut bytes)?;
        let mut wav = Self {
            bytes,
            header,
            is_overlong: false,
            real_end: None,
            has_trailer: false,
            gaps: Vec::new(),
            cues: Vec::new(),
            tags: Tags::default(),
            true_rate: None,
            is_triggered: false,
        };
        let odd = wav.header.data_bytes % 2;
        let after = wav.bytes.at(wav.data_end() - odd, 9)?;
        wav.has_trailer = wav.is_trailer(&after) || wav.is_trailer(after.get(odd as usize..).unwrap_or(&[]));
        let [head, tail] = wav.chunks()?;
        let (Marks { gaps, cues }, format) = (cues::read([&head, &tail]), wav.header.blocks.format);
        let Metadata { tags, comment, true_rate } = metadata::read([&head, &tail], format.rate);
        if let Some(rate) = true_rate {
            wav.true_rate = Some(Format::new(rate, format.channels, format.encoding)?.rate);
        }
        let (end, is_like_audiomoth) = (
            wav.data_end(),
            wav.header.blocks.bytes == 2 && format.channels == 1 && wav.header.start.is_multiple_of(2),
        );
        wav.is_triggered =
            is_like_audiomoth && triggered::is_likely(&mut wav.bytes, end, &comment, &location.short_name())?;
        wav.tags = tags;
        wav.cues = cues;
        if wav.header.blocks.frames == 1 {
            wav.gaps = gaps;
        }
        Ok(wav)
    }

    pub(super) fn format(&self) -> Format {
        let mut format = self.header.blocks.format;
        format.rate = self.true_rate.unwrap_or(format.rate);
        format
    }

    /// Where the samples lie, if they are all in one run. Where the header is in doubt, only `may_search` finds out.
    pub(super) fn sample_run(mut self, may_search: bool) -> Option<SampleRun> {
        let (start, sample) = (self.header.start, self.header.blocks.sample()?);
        let (length, gaps) = (self.bytes.length()?, self.gaps.iter().rev().copied().collect());
        let Header { data_bytes, file_end, .. } = self.header;
        let fills_the_file = (length..=length + 1).contains(&self.data_end()) && start + data_bytes <= length;
        if (fills_the_file || self.has_trailer)
            && file_end == length
            && data_bytes.is_multiple_of(self.header.blocks.bytes)
        {
            return self
                .with_dropped(SampleRun { gaps, ..SampleRun::new(sample, start..start + data_bytes) });
        }
        let (mut samples, mut end) = (Vec::new(), start);
        while may_search && self.header.start == start {
            samples.clear();
            let decoded = self.read(&mut samples).ok()?;
            if decoded.is_end {
                return self.with_dropped(SampleRun {
                    gaps,
                    warning: decoded.warning,
                    ..SampleRun::new(sample, start..end)
                });
            } else if decoded.format.is_some() {
                end = self.bytes.position();
            }
        }
        None
    }

    fn with_dropped(&self, run: SampleRun) -> Option<SampleRun> {
        let dropped = if self.is_triggered {
            triggered::search(&self.bytes, run.bytes.clone()).ok()?
        } else {
            Vec::new()
        };
        Some(SampleRun { dropped, ..run })
    }

    /// The chunks before the samples, and those after them.
    fn chunks(&self) -> Result<[Vec<u8>; 2], AudioError> {
        let head = match self.bytes.length() {
            Some(_) => self.bytes.at(12, self.header.start.saturating_sub(12).min(LONGEST_TRAILER))?,
            None => self.header.metadata.clone(),
        };
        // A recording that was killed between two writes has its marks at its end, where the header doesn't lead.
        let is_longer = self.bytes.length().is_some_and(|length| length > self.header.file_end);
        if is_longer && let Some(start) = trailer::start(&self.bytes)? {
            let tail = self.bytes.at(start, LONGEST_TRAILER)?;
            if cues::chunks(&tail).any(|(id, _)| [b"cue ", b"gaps", b"anno", b"guan"].contains(&&id)) {
                return Ok([head, tail]);
            }
        }
        let length = if self.has_trailer { self.header.file_end - self.data_end() } else { 0 };
        Ok([head, self.bytes.at(self.data_end(), length.min(LONGEST_MARKS))?])
    }

    /// Where the header says that the samples end, after their padding.
    fn data_end(&self) -> u64 {
        let Header { start, data_bytes, .. } = self.header;
        start.saturating_add(data_bytes).saturating_add(data_bytes % 2)
    }

    /// Whether `next` starts the chunks that the header says follow the samples.
    fn is_trailer(&self, next: &[u8]) -> bool {
        let latest = self.bytes.length().unwrap_or(self.data_end().saturating_add(LONGEST_TRAILER));
        self.header.data_bytes > 0
            && (self.data_end().saturating_add(8)..=latest).contains(&self.header.file_end)
            && is_chunk(next, LONGEST_TRAILER.max(self.header.file_end - self.data_end()))
    }

    fn frames_in(&self, bytes: u64) -> u64 {
        (bytes / self.header.blocks.bytes).saturating_mul(self.header.blocks.frames)
    }

    fn bytes_read(&self) -> u64 {
        self.bytes.position() - self.header.start
    }

    /// Reads up to `most` blocks, and no further than the next edge of a marked gap.
    fn read_blocks(&mut self, most: u64, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        let position = self.frames_in(self.bytes_read()) as i64;
        while self.gaps.pop_if(|gap| gap.span().end.0 <= position).is_some() {}
        let gap = self.gaps.last().copied();
        let within = gap.filter(|gap| gap.frame.0 <= position);
        let edge = within.map(|gap| gap.span().end).or(gap.map(|gap| gap.frame));
        let most = edge.map_or(most, |edge| most.min((edge.0 - position) as u64));

        let to_border = triggered::BLOCK_BYTES - self.bytes.position() % triggered::BLOCK_BYTES;
        if self.is_triggered
            && to_border == triggered::BLOCK_BYTES
            && let Some(frames) = triggered::dropped_frames(self.bytes.peek(to_border as usize)?)
        {
            self.bytes.skip(to_border)?;
            let (lost, format) = (Frames(frames as i64), Some(self.format()));
            return Ok(Decoded { lost, cause: GapCause::Unrecorded, format, ..Decoded::default() });
        }
        let most = if self.is_triggered { most.min(to_border.div_ceil(2)) } else { most };
        let most = match self.look_ahead(most)? {
            Ahead::Blocks(clear) => clear,
            Ahead::Header(offset) => {
                let warning = self.false_length();
                return self.begin_next_file(offset).map(|()| Decoded { warning, ..Decoded::default() });
            }
        };

        let Some(mut decoded) = self.header.blocks.read(&mut self.bytes, most, samples)? else {
            return Ok(Decoded::end(self.false_length()));
        };
        decoded.format = Some(self.format());
        // An editor may have moved the audio and kept the marks, and those must hide nothing.
        if let Some(gap) = within.filter(|_| samples.iter().all(|&sample| sample == 0.0)) {
            decoded.lost = Frames::of(samples.len() / self.header.blocks.format.channels);
            decoded.cause = gap.cause;
            samples.clear();
        }
        Ok(decoded)
    }

    /// Looks for a header among the next blocks, unless this file's own has the true length.
    fn look_ahead(&mut self, most: u64) -> Result<Ahead, AudioError> {
        if !self.is_overlong && self.bytes.length() == Some(self.header.file_end) {
            return Ok(Ahead::Blocks(most));
        }
        let blocks = &self.header.blocks;
        join::look_ahead(&mut self.bytes, blocks.bytes as usize, if blocks.frames == 1 { most } else { 1 })
    }

    /// `cat` joins files, and so does a recorder that is started again on the same pipe.
    fn begin_next_file(&mut self, offset: u64) -> Result<(), AudioError> {
        self.bytes.skip(offset)?;
        self.header = Header::read(&mut self.bytes)
            .map_err(|_| failed("a second WAV file follows the first, and can't be read"))?;
        (self.is_overlong, self.has_trailer, self.is_triggered) = (false, false, false);
        self.gaps.clear();
        Ok(())
    }

    /// Sees what follows the last whole block that the header promises.
    fn pass_the_promised_end(&mut self) -> Result<Decoded, AudioError> {
        let slack = self.data_end().saturating_sub(self.bytes.position()) as usize;
        let unpadded = slack.saturating_sub(self.header.data_bytes as usize % 2);
        let next: Vec<_> = self.bytes.peek(slack + 8)?.iter().take(slack + 8).copied().collect();
        let has_trailer = [slack, unpadded].iter().any(|&at| self.is_trailer(next.get(at..).unwrap_or(&[])));
        let is_cut = self.bytes_read() < self.header.data_bytes && self.bytes.length().is_some();
        if has_trailer {
            self.bytes.skip(self.header.file_end - self.bytes.position())?;
        }
        let slack = self.data_end().saturating_sub(self.bytes.position()) as usize;
        let next = self.bytes.peek(slack + 12)?;
        if let Some(offset) = (0..=slack.min(next.len())).find(|&offset| kind::is_wav(&next[offset..])) {
            return self.begin_next_file(offset as u64).map(|()| Decoded::default());
        }
        let ends_at = |offset: usize| ends_the_samples(next.get(offset..).unwrap_or(&[]));
        if has_trailer || ends_at(slack) || ends_at(unpadded) {
            return Ok(Decoded::end(is_cut.then(|| "the last block of samples is incomplete".to_owned())));
        }
        (self.is_overlong, self.real_end) = (true, trailer::start(&self.bytes)?);
        Ok(Decoded::default())
    }

    /// A warning about the header's length, once the bytes have run out.
    fn false_length(&self) -> Option<String> {
        let is_placeholder = !(1..PLACEHOLDERS_FROM).contains(&self.header.data_bytes);
        if self.bytes.length().is_none() && (is_placeholder || self.is_overlong) {
            return None;
        }
        let [promised, found] =
            [self.header.data_bytes, self.bytes_read()].map(|bytes| self.frames_in(bytes));
        (promised != found).then(|| {
            format!("the header promises {promised} frames, but the file holds {found}; it is read to its real end")
        })
    }
}

impl Decoder for Wav {
    fn cues(&self) -> Vec<Cue> {
        self.cues.clone()
    }

    fn tags(&self) -> Tags {
        self.tags.clone()
    }

    fn length(&self) -> Option<Frames> {
        let (present, promised) =
            (self.bytes.length()?.checked_sub(self.header.start)?, self.header.data_bytes);
        let bytes = match promised {
            _ if promised == 0 || promised > present => present,
            _ if self.has_trailer && self.header.file_end == self.bytes.length()? => promised,
            // Only reading tells whether a long rest is a tag or more audio.
            _ => (present - promised <= present / 100).then_some(promised)?,
        };
        Some(Frames(self.frames_in(bytes) as i64))
    }

    fn read(&mut self, samples: &mut Vec<f32>) -> Result<Decoded, AudioError> {
        match self.header.data_bytes.saturating_sub(self.bytes_read()) / self.header.blocks.bytes {
            _ if self.is_overlong => {
                let left = self.real_end.map_or(u64::MAX, |end| end.saturating_sub(self.bytes.position()));
                match left / self.header.blocks.bytes {
                    0 => Ok(Decoded::end(self.false_length())),
                    blocks => self.read_blocks(blocks, samples),
                }
            }
            0 => self.pass_the_promised_end(),
            promised => self.read_blocks(promised, samples),
        }
    }
}
