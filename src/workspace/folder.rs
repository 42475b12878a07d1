//! The workspace's files, which only the user can read.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};

use super::identity::TakeId;
use crate::settings::data_folder;

#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// The one in the user's data folder.
    pub(crate) fn usual() -> Option<Self> {
        data_folder().map(|data| Self::new(data.join("workspace")))
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.0.join("store.sqlite")
    }

    fn clips(&self) -> PathBuf {
        self.0.join("clips")
    }

    pub(super) fn clip(&self, take: TakeId) -> PathBuf {
        self.clips().join(format!("{:016x}.wav", take.0))
    }

    /// The take of the clip at `path`, if it is one.
    pub(super) fn clip_at(&self, path: &Path) -> Option<TakeId> {
        let take = TakeId(u64::from_str_radix(path.file_stem()?.to_str()?, 16).ok()? as i64);
        same_file::is_same_file(self.clip(take), path).ok()?.then_some(take)
    }

    pub(super) fn all_clips(&self) -> Vec<TakeId> {
        fs::read_dir(self.clips())
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| self.clip_at(&entry.path()))
            .collect()
    }

    pub(super) fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(self.clips())
    }

    /// Makes an empty file that only the user can read, unless there is one.
    pub(super) fn create_private(&self, path: &Path) -> io::Result<File> {
        self.create()?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).write(true).create(true).truncate(false).open(path)
    }

    pub(super) fn join(&self) -> Presence {
        let lock = self.create_private(&self.0.join("windows.lock"));
        Presence(lock.ok().filter(|lock| lock.lock_shared().is_ok()))
    }

    pub(super) fn bytes(&self) -> u64 {
        let files =
            walkdir::WalkDir::new(&self.0).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        files.filter(|metadata| metadata.is_file()).map(|file| file.len()).sum()
    }
}

/// A lock that each window shares while it is open.
pub(super) struct Presence(Option<File>);

impl Presence {
    pub(super) fn is_alone(&self) -> bool {
        let Some(lock) = &self.0 else { return false };
        let is_alone = lock.unlock().is_ok() && lock.try_lock().is_ok();
        lock.unlock().and_then(|()| lock.lock_shared()).is_ok() && is_alone
    }
}
