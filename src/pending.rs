//! Files that take their name only once they are complete.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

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
        match replace {
            true => self.file.persist(&self.destination)?,
            false => self.file.persist_noclobber(&self.destination)?,
        };
        Ok(())
    }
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
}
