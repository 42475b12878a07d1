//! A recording into a folder: where its files end, what they are called, and which of them make room for new ones.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::audio::file;
use crate::audio::tags::{Sequence, Tags};
use crate::pending;
use crate::settings::{Container, RecordingSettings};

/// Tells how many seconds from its start a file's annotations in the workspace reach, if it has any or may have.
pub(crate) type AnnotatedUntil = Arc<dyn Fn(&Path) -> Option<f64> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct RecordingFolder {
    pub(crate) path: PathBuf,
    pub(crate) settings: RecordingSettings,
    pub(crate) annotated_until: AnnotatedUntil,
}

impl RecordingFolder {
    /// The next multiple of the files' length on the local clock, for a file that starts at `start`.
    pub(super) fn border_after(&self, start: &ZonedDateTime) -> Timestamp {
        const DAY: f64 = 86_400.0;
        let (split, seconds) =
            (self.settings.split_seconds, start.time().duration_since(Time::midnight()).as_secs_f64());
        // A file that starts a hair before a border belongs after it.
        let border = match seconds + 0.5 {
            DAY.. => DAY + split,
            rounded => (((rounded / split).floor() + 1.0) * split).min(DAY),
        };
        let ahead = SignedDuration::from_secs_f64(border - seconds);
        // Daylight saving mustn't move the borders of long files, and an hour that comes twice gets its own.
        let on_the_wall = (start.datetime() + ahead).to_zoned_datetime(start.time_zone().clone()).ok();
        on_the_wall
            .filter(|end| split > 3600.0 && end > start)
            .map_or(start.timestamp() + ahead, |end| end.timestamp())
    }

    /// Makes a file that is named after `start`. It never replaces another, as when an hour comes twice.
    pub(super) fn create_file(
        &self,
        start: &ZonedDateTime,
        container: Container,
    ) -> io::Result<(File, String)> {
        let time = (start + SignedDuration::from_millis(500)).strftime("%Y%m%d_%H%M%S").to_string();
        let suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("_{number}")));
        let mut names = suffixes.map(|suffix| format!("{time}{suffix}.{container}"));
        let name = names.find(|name| self.path.join(name).symlink_metadata().is_err()).unwrap_or_default();
        Ok((pending::create_in_place(&self.path.join(&name), false)?, name))
    }

    /// Deletes the oldest files that were recorded into the folder, until those take no more than is to be kept.
    /// It spares the newest, and any that is annotated or is being written.
    ///
    /// The files of the `current` takes count as the newest, whatever the clock says.
    pub(super) fn prune(&self, current: &[u32]) {
        let Some(keep) = self.settings.keep_bytes else { return };
        let mut own: Vec<_> =
            fs::read_dir(&self.path).into_iter().flatten().flatten().filter_map(OwnFile::of).collect();
        own.sort_by_key(|file| (current.contains(&file.take), file.start));
        let mut total: u64 = own.iter().map(|file| file.bytes).sum();
        own.pop();
        let mut spared_until = Timestamp::MIN;
        for file in own {
            if total <= keep {
                break;
            }
            if let Some(seconds) = (self.annotated_until)(&file.path) {
                // A box may reach into the files that follow.
                let length = SignedDuration::try_from_secs_f64(seconds).unwrap_or_default();
                spared_until = spared_until.max(file.start.saturating_add(length).unwrap_or(file.start));
                continue;
            }
            let is_spared =
                file.has_cues || file.start < spared_until || pending::is_being_written(&file.path);
            if !is_spared && fs::remove_file(&file.path).is_ok() {
                tracing::info!(path = %file.path.display(), "deleted an old recording");
                total -= file.bytes;
            }
        }
    }
}

/// A file that Hertzfall recorded into a folder, and that still has the name which it was given.
struct OwnFile {
    path: PathBuf,
    start: Timestamp,
    take: u32,
    bytes: u64,
    has_cues: bool,
}

impl OwnFile {
    fn of(entry: fs::DirEntry) -> Option<Self> {
        let (path, metadata) = (entry.path(), entry.metadata().ok().filter(fs::Metadata::is_file)?);
        let (Tags { stamp, sequence, .. }, has_cues) = file::tags_and_cues(&path)?;
        let start = stamp?.resolved(&TimeZone::UTC, false).timestamp();
        // A long gap is a hole, and takes no space.
        #[cfg(unix)]
        let bytes = metadata.len().min(512 * std::os::unix::fs::MetadataExt::blocks(&metadata));
        #[cfg(not(unix))]
        let bytes = metadata.len();
        let Sequence { take, name, .. } = sequence?;
        (entry.file_name() == *name).then_some(Self { path, start, take, bytes, has_cues })
    }
}
