//! Entries in the cache folder, which can always be made again. Whatever goes wrong here only costs that time.
//!
//! An entry is named after its key, and holds a checksum and then its content.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use siphasher::sip128::{Hasher128, SipHasher13};

use crate::settings::cache_folder;

/// A folder of entries of one kind, which other processes share.
#[derive(Clone, Debug)]
pub(crate) struct DiskCache {
    pub(crate) folder: PathBuf,
    /// Starts the name of every file written here. No other file is ever removed.
    pub(crate) prefix: &'static str,
    pub(crate) max_bytes: u64,
}

impl DiskCache {
    /// The folder of this name in the user's cache folder. Unit tests get none, so that they can't affect each other.
    pub(crate) fn of_user(name: &str, prefix: &'static str, max_bytes: u64) -> Option<Self> {
        Some(Self { folder: cache_folder().filter(|_| !cfg!(test))?.join(name), prefix, max_bytes })
    }

    /// What was stored for `key`, if it is whole.
    pub(crate) fn load(&self, key: u128) -> Option<Vec<u8>> {
        let path = self.path(key);
        let entry = fs::read(&path).ok()?;
        let (stored, content) = entry.split_first_chunk()?;
        // The time of modification serves as the time of last use.
        File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        (*stored == checksum(key, content)).then(|| content.to_vec())
    }

    /// Stores what `content` gives, which is asked for only once the folder has proved writable. Other
    /// processes see the old entry or the new one, never a part.
    pub(crate) fn store(&self, key: u128, content: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().prefix(self.prefix).tempfile_in(&self.folder)?;
        let Some(content) = content() else { return Ok(()) };
        file.write_all(&checksum(key, &content))?;
        file.write_all(&content)?;
        file.persist(self.path(key))?;
        self.trim_to(self.max_bytes)
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    pub(crate) fn trim_to(&self, max_bytes: u64) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(self.prefix))
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .collect();
        entries.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut bytes = 0;
        for (path, metadata) in entries {
            bytes += metadata.len();
            if bytes > max_bytes {
                // Another process may have removed it first.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{}{key:032x}", self.prefix))
    }
}

fn checksum(key: u128, content: &[u8]) -> [u8; 16] {
    digest((key, content)).to_le_bytes()
}

/// A key for all that an entry depends on.
pub(crate) fn digest(value: impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish128().as_u128()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tempfile::TempDir;

    use super::*;

    fn empty_cache() -> (TempDir, DiskCache) {
        let folder = TempDir::new().unwrap();
        let cache = DiskCache { folder: folder.path().to_owned(), prefix: "entry-", max_bytes: 3500 };
        (folder, cache)
    }

    #[test]
    fn an_entry_that_is_changed_cut_short_or_misnamed_is_not_loaded() {
        let (_folder, cache) = empty_cache();
        let (key, other) = (1, 2);
        cache.store(key, || Some(vec![7; 20])).unwrap();
        let whole = fs::read(cache.path(key)).unwrap();
        let load = |key, entry: &[u8]| fs::write(cache.path(key), entry).map(|()| cache.load(key)).unwrap();
        for index in 0..whole.len() {
            let mut changed = whole.clone();
            changed[index] ^= 1;
            assert_eq!([load(key, &changed), load(key, &whole[..index])], [None, None]);
        }
        assert_eq!([load(other, &whole), load(key, &whole)], [None, Some(vec![7; 20])]);
    }

    #[test]
    fn the_entry_used_longest_ago_makes_room_and_other_files_stay() {
        let (folder, cache) = empty_cache();
        let notes = folder.path().join("notes");
        fs::write(&notes, [0; 5000]).unwrap();
        let keys = [1, 2, 3, 4];
        for (age, &key) in (0..).zip(&keys[..3]) {
            cache.store(key, || Some(vec![0; 1000])).unwrap();
            let file = File::options().write(true).open(cache.path(key)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(1000 - 100 * age)).unwrap();
        }
        cache.load(keys[0]).unwrap();
        cache.store(keys[3], || Some(vec![0; 1000])).unwrap();
        assert_eq!(keys.map(|key| cache.load(key).is_some()), [true, false, true, true]);
        assert!(notes.exists());
    }
}
