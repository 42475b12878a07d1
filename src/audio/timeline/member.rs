//! One file of a timeline. Listing it reads its header, and the rest waits until its audio is wanted.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;
use std::time::SystemTime;

use siphasher::sip::SipHasher13;

use super::decoded;
use crate::audio::file::{self, Location, Overview};
use crate::audio::{Access, AudioError, Event, Tags};
use crate::positioned::FileExt;
use crate::tape::{Faults, Format, Gap, GapCause, Store, StoredTake};
use crate::units::{Frame, Frames, Span};

/// What tells that a file has been written to.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) struct FileState {
    pub(crate) bytes: u64,
    pub(crate) modified: Option<SystemTime>,
}

impl FileState {
    /// Whether it was written in the last few seconds.
    pub(super) fn is_fresh(self) -> bool {
        self.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age.as_secs() < 5)
    }

    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        path.metadata().map(|found| Self { bytes: found.len(), modified: found.modified().ok() })
    }
}

/// A hash of a file's length, its start and its middle, which is the same in every release. It is far quicker to
/// take than a file's identity, and shows which files are worth that.
///
/// A file that Hertzfall recorded into a folder has that of its place in the recording, which stays while it grows.
pub(crate) fn fingerprint(path: &Path, tags: &Tags) -> io::Result<i64> {
    if let Some(sequence) = &tags.sequence {
        return Ok(SipHasher13::new()
            .hash(format!("{} {} {}", sequence.take, sequence.frame.0, sequence.name).as_bytes())
            as i64);
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    let part = (length / 2).min(1024) as usize;
    let mut bytes = [&length.to_le_bytes()[..], &vec![0; 2 * part]].concat();
    file.read_exact_at(&mut bytes[8..8 + part], 0)?;
    file.read_exact_at(&mut bytes[8 + part..], length / 2)?;
    Ok(SipHasher13::new().hash(&bytes) as i64)
}

#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) location: Location,
    pub(crate) state: FileState,
    pub(crate) fingerprint: i64,
    pub(crate) format: Format,
    pub(crate) length: Frames,
    pub(crate) tags: Tags,
    pub(crate) has_cues: bool,
    /// Whether it had to be decoded, which is too slow to repeat while it grows.
    pub(super) is_decoded: bool,
    pub(super) gaps: Vec<Gap>,
    pub(super) warnings: Vec<String>,
    is_costly: bool,
    audio: OnceLock<Result<StoredTake, AudioError>>,
}

impl Member {
    pub(crate) fn read(location: Location) -> Result<Self, AudioError> {
        // A pipe is decoded whole, like any file that can't be read in place.
        let is_pipe = location.is_stream();
        let state = if is_pipe {
            FileState { bytes: 0, modified: None }
        } else {
            FileState::of(&location.path).map_err(file::unreadable)?
        };
        let (overview, audio, is_decoded) = match (!is_pipe).then(|| file::overview(&location)).flatten() {
            Some(overview) => (overview, None, false),
            None => {
                open(&location).map(|(overview, audio, is_decoded)| (overview, Some(audio), is_decoded))?
            }
        };
        let Overview { format, length, mut tags, has_cues, is_costly } = overview;
        let Faults { gaps, mut warnings } =
            audio.as_ref().map(|audio| audio.faults.clone()).unwrap_or_default();
        warnings.extend(file::add_stamp_of_name(&mut tags, &location));
        Ok(Self {
            fingerprint: if is_pipe {
                0
            } else {
                fingerprint(&location.path, &tags).map_err(file::unreadable)?
            },
            audio: audio.map_or_else(OnceLock::new, |audio| OnceLock::from(Ok(audio))),
            location,
            state,
            format,
            length,
            tags,
            has_cues,
            is_decoded,
            gaps,
            warnings,
            is_costly,
        })
    }

    /// What stands in its place once it has been deleted.
    pub(super) fn gone(&self) -> Self {
        Self {
            location: self.location.clone(),
            tags: self.tags.clone(),
            has_cues: false,
            gaps: vec![Gap::of(Span::at(Frame(0), self.length), GapCause::Changed)],
            warnings: Vec::new(),
            audio: OnceLock::from(Err(AudioError::Failed("the file has been deleted or moved".to_owned()))),
            ..*self
        }
    }

    /// Whether the two were recorded at the same time, in part.
    pub(crate) fn is_at_time_of(&self, other: &Self) -> bool {
        let times = |member: &Self| {
            let start =
                member.tags.stamp?.resolved(&jiff::tz::TimeZone::UTC, false).timestamp().as_millisecond()
                    as f64
                    / 1e3;
            Some(start..start + member.format.rate.seconds_from_frames(member.length))
        };
        times(self)
            .zip(times(other))
            .is_some_and(|(own, other)| own.start < other.end && other.start < own.end)
    }

    /// Its audio, if the file is still what was listed, or has only grown.
    fn open_later(&self) -> Result<StoredTake, AudioError> {
        let (now, audio, _) = open(&self.location)?;
        let is_untouched = FileState::of(&self.location.path).is_ok_and(|state| state == self.state);
        let is_alike = (now.format.rate, now.format.channels) == (self.format.rate, self.format.channels);
        match is_alike
            && (is_untouched
                || now.length > self.length
                || now.tags.sequence.is_some() && now.tags == self.tags)
        {
            true => Ok(audio),
            false => {
                Err(AudioError::Failed("the file has changed since it was opened; open it again".to_owned()))
            }
        }
    }
}

/// Also says whether the file had to be decoded.
fn open(location: &Location) -> Result<(Overview, StoredTake, bool), AudioError> {
    let (mut source, mut warnings) = (file::open_untimed(location)?, Vec::new());
    let format = loop {
        match source.next()? {
            Event::Format(format) => break format,
            Event::Warning(warning) => warnings.push(warning),
            Event::End => return Err(AudioError::Failed("the file has no audio frames".to_owned())),
            _ => {}
        }
    };
    // A recorder may be between two of its writes.
    let in_place = (0..2).find_map(|_| source.in_place(format, Access::AmongMany));
    let is_decoded = in_place.is_none();
    let mut audio = in_place.map_or_else(|| decoded::decode(source.as_mut(), format), Ok)?;
    audio.faults.warnings.extend(warnings);
    let (tags, has_cues) = (source.tags(), !source.cues().is_empty());
    Ok((
        Overview { format, length: audio.length, tags, has_cues, is_costly: audio.store.is_costly() },
        audio,
        is_decoded,
    ))
}

impl Store for Member {
    fn is_costly(&self) -> bool {
        self.is_costly
    }

    fn read(&self, span: Span, channels: Range<usize>, out: &mut [f32]) -> Faults {
        let whole = Span::at(Frame(0), self.length);
        let mut faults = match self.audio.get_or_init(|| self.open_later()) {
            Ok(audio) if span.end <= Frame(0) + audio.length => audio.store.read(span, channels, out),
            // Only now does it show that the file holds less than its header says.
            Ok(audio) => {
                let present = Span::at(Frame(0), audio.length);
                let splice =
                    crate::tape::Splice { span: present, store: audio.store.clone(), from: Frame(0) };
                let mut faults = StoredTake::spliced(vec![splice], self.length, Faults::default())
                    .store
                    .read(span, channels, out);
                faults.gaps.push(Gap::of(Span::new(present.end, whole.end), GapCause::Damaged));
                Faults { warnings: audio.faults.warnings.clone(), ..faults }
            }
            Err(error) => {
                out.fill(0.0);
                let cause = match FileState::of(&self.location.path) {
                    Ok(state) if state == self.state => GapCause::Damaged,
                    _ => GapCause::Changed,
                };
                Faults { gaps: vec![Gap::of(whole, cause)], warnings: vec![error.to_string()] }
            }
        };
        faults
            .warnings
            .iter_mut()
            .for_each(|warning| *warning = format!("{}: {warning}", self.location.short_name()));
        faults
    }
}
