//! The files that are being read or recorded, which no output may replace.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use same_file::Handle;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{} is in use, and is never replaced", .0.display())]
pub(crate) struct IsProtected(PathBuf);

/// It knows a file under any of its names, and keeps none of them open.
pub(crate) struct Protected(HashSet<u64>);

impl Protected {
    /// `-` stands for the file that standard input reads.
    pub(crate) fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let identify = |path: &Path| match path.as_os_str() == "-" {
            true => Handle::stdin().ok().map(hash),
            false => identity(path),
        };
        Self(paths.into_iter().filter_map(|path| identify(path.as_ref())).collect())
    }

    pub(crate) fn check(&self, output: &Path) -> Result<(), IsProtected> {
        match identity(output) {
            Some(file) if self.0.contains(&file) => Err(IsProtected(output.to_owned())),
            _ => Ok(()),
        }
    }
}

fn identity(path: &Path) -> Option<u64> {
    // Opening a named pipe would block.
    path.is_file().then(|| Handle::from_path(path).ok().map(hash)).flatten()
}

fn hash(file: Handle) -> u64 {
    let mut hasher = DefaultHasher::new();
    file.hash(&mut hasher);
    hasher.finish()
}
