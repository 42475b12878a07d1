//! How a take is recognised in a later run: a file by its content, wherever it lies.

use std::ffi::OsString;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use crate::audio::file::Location;
use crate::audio::timeline::{Timeline, fingerprint};
use crate::audio::{Cue, Source, Tags};
use crate::cache::digest;

/// A file of up to this many blocks is hashed whole. Of a longer one, so many blocks are, spread evenly.
const BLOCKS: u64 = 256;
const BLOCK_BYTES: u64 = 128 << 10;

/// A take in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TakeId(pub(super) i64);

impl TakeId {
    pub(super) fn random() -> Self {
        Self(fastrand::i64(..))
    }
}

/// Where a take was read from, as the store keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Address {
    pub(super) path: OsString,
    /// From 0.
    pub(super) track: usize,
    pub(super) raw: Option<String>,
    /// Each change of format in a file starts another part.
    pub(super) part: usize,
}

impl Address {
    pub(super) fn location(&self) -> Location {
        Location {
            path: self.path.clone().into(),
            raw: self.raw.as_ref().and_then(|raw| raw.parse().ok()),
            track: Some(self.track + 1),
        }
    }
}

/// What is known of a file's take before its audio is read.
#[derive(Clone, Debug)]
pub(crate) struct FileIdentity {
    content: u64,
    /// When it was last written, if only some of it was hashed.
    pub(super) modified: Option<SystemTime>,
    pub(super) address: Address,
    /// How far into the file this part starts.
    pub(super) seconds_before: f64,
    pub(super) cues: Arc<[Cue]>,
    pub(super) tags: Arc<Tags>,
    /// See [`fingerprint`]. A timeline has none.
    pub(super) fingerprint: Option<i64>,
    /// A digest of what `content` leaves out, such as a timeline's files and their places.
    state: u128,
}

impl FileIdentity {
    /// That of the first part of the file that `source` has opened.
    pub(crate) fn of(location: &Location, source: &dyn Source) -> io::Result<Self> {
        let mut file = File::open(&location.path)?;
        let (metadata, mut hasher, mut block) = (file.metadata()?, SipHasher13::new(), Vec::new());
        let (length, whole) = (metadata.len(), BLOCKS * BLOCK_BYTES);
        hasher.write(&length.to_le_bytes());
        for number in 0..BLOCKS.min(length.div_ceil(BLOCK_BYTES)) {
            let start = number * BLOCK_BYTES + length.saturating_sub(whole) * number / (BLOCKS - 1);
            block.clear();
            file.seek(SeekFrom::Start(start))?;
            (&mut file).take(BLOCK_BYTES).read_to_end(&mut block)?;
            hasher.write(&block);
        }
        let address = Address {
            path: location.path.canonicalize()?.into(),
            track: source.tracks().chosen,
            raw: location.raw.map(|raw| raw.to_string()),
            part: 0,
        };
        let modified = metadata.modified().ok().filter(|_| length > whole);
        let (tags, content) = (source.tags(), hasher.finish());
        let fingerprint = fingerprint(&location.path, &tags)?;
        // A file of a split recording stays itself while it grows.
        let is_split = tags.sequence.is_some();
        Ok(Self {
            content: if is_split { fingerprint as u64 } else { content },
            modified: modified.filter(|_| !is_split),
            address,
            seconds_before: 0.0,
            cues: source.cues().into(),
            tags: tags.into(),
            fingerprint: Some(fingerprint),
            state: digest((content, modified)),
        })
    }

    /// That of one of the timelines of `location`. It stays while that grows, and differs for another card in the same place.
    pub(crate) fn of_timeline(location: &Location, part: usize, timeline: &Timeline) -> Self {
        let path = location.path.canonicalize().unwrap_or_else(|_| location.path.clone());
        let first = &timeline.files[0].member;
        // The first file of a folder that is recorded into may make room.
        let mark = match (&first.tags.sequence, first.tags.stamp) {
            (Some(_), _) => serde_json::to_string(&first.tags.calibrations).unwrap_or_default(),
            (None, stamp) => format!(
                "{} {}",
                first.location.short_name(),
                stamp.map(|stamp| stamp.to_string()).unwrap_or_default()
            ),
        };
        let content = stable_hash(&format!("{} {mark} {}", path.display(), timeline.format.rate.0));
        let files: Vec<_> = timeline
            .files
            .iter()
            .map(|file| (file.span, file.member.state, file.member.fingerprint))
            .collect();
        Self {
            content: content as u64,
            modified: None,
            address: Address {
                path: path.into(),
                track: location.track.map_or(0, |track| track - 1),
                raw: None,
                part,
            },
            seconds_before: 0.0,
            cues: Arc::default(),
            tags: timeline.tags().into(),
            fingerprint: None,
            state: digest(files),
        }
    }

    /// That of a later part, which starts `seconds_before` into the file.
    pub(crate) fn part(&self, part: usize, seconds_before: f64) -> Self {
        let cues = if part == 0 { Arc::clone(&self.cues) } else { Arc::default() };
        Self { address: Address { part, ..self.address.clone() }, seconds_before, cues, ..self.clone() }
    }

    pub(crate) fn location(&self) -> Location {
        self.address.location()
    }

    /// Whether it is the first part of the track at `location`, as the list of recent files gives that.
    pub(crate) fn is_at(&self, location: &Location) -> bool {
        self.address.part == 0 && self.address.location() == *location
    }

    /// What differs for any other audio, and after any edit of this.
    pub(crate) fn version(&self) -> (TakeId, u128) {
        (self.id(), self.state)
    }

    pub(super) fn is_timeline(&self) -> bool {
        self.fingerprint.is_none()
    }

    pub(super) fn name(&self) -> String {
        self.location().short_name()
    }

    /// The id of a file that a timeline has beside another with the same content.
    pub(super) fn id_by_name(&self) -> TakeId {
        TakeId(stable_hash(&format!("{} {}", self.id().0, self.name())))
    }

    pub(super) fn id(&self) -> TakeId {
        let Address { track, raw, part, .. } = &self.address;
        TakeId(stable_hash(&format!(
            "{} {track} {} {part}",
            self.content,
            raw.as_deref().unwrap_or_default()
        )))
    }
}

/// A hash that is the same in every release and on every machine.
pub(super) fn stable_hash(text: &str) -> i64 {
    SipHasher13::new().hash(text.as_bytes()) as i64
}
