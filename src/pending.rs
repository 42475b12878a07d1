//! Files that take their name only once they are complete and on the disk, and files that grow in place.

use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

/// Why a file was not written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("can't write {}: {cause}", path.display())]
pub(crate) struct WriteError {
    path: PathBuf,
    cause: Arc<dyn std::error::Error + Send + Sync>,
}

impl WriteError {
    pub(crate) fn new(path: &Path, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { path: path.to_owned(), cause: Arc::new(cause) }
    }
}

/// A file being written under a temporary name, beside its destination. Dropping it deletes it.
pub(crate) struct PendingFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl PendingFile {
    /// A file that it will replace passes on its permissions, and a link to that file stays a link.
    pub(crate) fn create(destination: &Path) -> io::Result<Self> {
        let old = destination.metadata().ok().filter(Metadata::is_file);
        let destination = if old.is_some() { destination.canonicalize()? } else { destination.to_owned() };
        let folder = destination.parent().unwrap_or(Path::new("."));
        // Opening the file here gives it the user's usual permissions, where tempfile's would be private.
        let open = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new().prefix(".hertzfall-").suffix(".part").make_in(folder, open)?;
        // Some file systems have no permissions to set.
        old.and_then(|old| file.as_file().set_permissions(old.permissions()).ok());
        Ok(Self { file, destination })
    }

    /// A handle to write through.
    pub(crate) fn writer(&self) -> io::Result<File> {
        self.file.as_file().try_clone()
    }

    /// Gives the file its name. Unless `replace` is set, a file that has that name by now is an error.
    pub(crate) fn commit(self, replace: bool) -> io::Result<()> {
        // Otherwise a power cut could leave the name on an empty file, and the old one gone.
        self.file.as_file().sync_all()?;
        if replace {
            // A recording that lost its name would go on, and be lost too.
            let old = self.destination.is_file().then(|| File::open(&self.destination).ok()).flatten();
            old.as_ref().map_or(Ok(()), claim)?;
            drop(old);
            self.file.persist(&self.destination)?;
        } else {
            self.file.persist_noclobber(&self.destination)?;
        }
        sync_name(&self.destination);
        Ok(())
    }
}

/// An empty file that only the caller writes. Only `replace` allows one that exists, and never one in such use.
pub(crate) fn create_in_place(path: &Path, replace: bool) -> io::Result<File> {
    let file = File::options().write(true).create(true).create_new(!replace).truncate(false).open(path);
    let file = file.map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => io::Error::other("another program has just created it"),
        _ => error,
    })?;
    claim(&file)?;
    file.set_len(0)?;
    sync_name(path);
    Ok(file)
}

pub(crate) fn is_being_written(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| claim(&file).is_err())
}

/// Locks a file until it is closed, unless a recording has.
fn claim(file: &File) -> io::Result<()> {
    // Some file systems have no locks. On Windows, one would keep every reader out.
    if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(io::Error::other("another recording is being written to it"));
    }
    Ok(())
}

/// Waits until the disk has the folder's entry for `path`, on the systems that can be asked to.
fn sync_name(path: &Path) {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, Permissions};
    use std::io::Write;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn replacing_a_private_file_through_a_link_keeps_both_as_they_were() {
        let folder = tempfile::tempdir().unwrap();
        let [real, link] = ["real", "link"].map(|name| folder.path().join(name));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
        symlink(&real, &link).unwrap();

        let pending = PendingFile::create(&link).unwrap();
        pending.writer().unwrap().write_all(b"new").unwrap();
        pending.commit(true).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_file_that_grows_in_place_is_not_replaced_even_on_request() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("take");
        let mut first = create_in_place(&path, false).unwrap();
        first.write_all(b"first").unwrap();
        assert!(create_in_place(&path, false).is_err() && create_in_place(&path, true).is_err());
        assert!(PendingFile::create(&path).unwrap().commit(true).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"first");
        first.unlock().unwrap();
        create_in_place(&path, true).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"");
    }
}
