//! Files that take their name only once they are complete.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file being written under a temporary name, beside its destination. Dropping it deletes it.
pub(crate) struct PendingFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl PendingFile {
    pub(crate) fn create(destination: &Path) -> io::Result<Self> {
        let folder = destination.parent().unwrap_or(Path::new("."));
        // Opening the file here gives it the user's usual permissions, where tempfile's would be private.
        let open = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new().prefix(".hertzfall-").suffix(".part").make_in(folder, open)?;
        Ok(Self { file, destination: destination.to_owned() })
    }

    /// A handle to write through.
    pub(crate) fn writer(&self) -> io::Result<File> {
        self.file.as_file().try_clone()
    }

    /// Gives the file its name. Unless `replace` is set, a file that has that name by now is an error.
    pub(crate) fn commit(self, replace: bool) -> io::Result<()> {
        match replace {
            true => self.file.persist(&self.destination)?,
            false => self.file.persist_noclobber(&self.destination)?,
        };
        Ok(())
    }
}
