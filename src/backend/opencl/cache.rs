//! Compiled programs on disk. Whatever goes wrong here only costs a build.
//!
//! An entry is named after its [`Key`], and holds a checksum and then the driver's binary.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use siphasher::sip128::{Hasher128, SipHasher13};

use crate::backend::DeviceInfo;
use crate::settings::cache_folder;

const MAX_BYTES: u64 = 128 << 20;
/// Starts the name of every file written here. No other file is ever removed.
const PREFIX: &str = "program-";

/// A digest of all that a compiled program depends on.
#[derive(Clone, Copy, Hash)]
pub(super) struct Key(u128);

/// One device's view of a folder of compiled programs, which other devices and processes share.
#[derive(Clone)]
pub(super) struct ProgramCache {
    folder: PathBuf,
    max_bytes: u64,
    /// A digest of the device and its driver.
    compiler: u128,
}

impl ProgramCache {
    pub(super) fn new(folder: PathBuf, device: &DeviceInfo) -> Self {
        let compiler = digest((&device.name, &device.platform, &device.version, &device.driver));
        Self { folder, max_bytes: MAX_BYTES, compiler }
    }

    /// The cache in the user's cache folder. Unit tests get none, so that they always compile.
    pub(super) fn of_user(device: &DeviceInfo) -> Option<Self> {
        let folder = cache_folder().filter(|_| !cfg!(test))?;
        Some(Self::new(folder.join("programs"), device))
    }

    pub(super) fn key(&self, source: &str, options: &str) -> Key {
        Key(digest((self.compiler, source, options)))
    }

    /// The binary that was stored for `key`, if it is whole. A driver may crash on one that isn't.
    pub(super) fn load(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path(key);
        let entry = fs::read(&path).ok()?;
        let (stored, binary) = entry.split_first_chunk()?;
        // The time of modification serves as the time of last use.
        File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        (*stored == checksum(key, binary)).then(|| binary.to_vec())
    }

    /// Stores what `binary` gives, which is asked for only once the folder has proved writable. Other
    /// processes see the old entry or the new one, never a part.
    pub(super) fn store(&self, key: Key, binary: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(&self.folder)?;
        let Some(binary) = binary() else { return Ok(()) };
        file.write_all(&checksum(key, &binary))?;
        file.write_all(&binary)?;
        file.persist(self.path(key))?;
        self.trim()
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .collect();
        entries.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
        let mut bytes = 0;
        for (path, metadata) in entries {
            bytes += metadata.len();
            if bytes > self.max_bytes {
                // Another process may have removed it first.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }

    fn path(&self, Key(key): Key) -> PathBuf {
        self.folder.join(format!("{PREFIX}{key:032x}"))
    }
}

fn checksum(key: Key, binary: &[u8]) -> [u8; 16] {
    digest((key, binary)).to_le_bytes()
}

fn digest(value: impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish128().as_u128()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tempfile::TempDir;

    use super::*;

    fn empty_cache() -> (TempDir, ProgramCache) {
        let folder = TempDir::new().unwrap();
        let cache = ProgramCache::new(folder.path().to_owned(), &DeviceInfo::cpu());
        (folder, cache)
    }

    #[test]
    fn another_source_option_device_or_driver_finds_no_entry() {
        let (folder, cache) = empty_cache();
        cache.store(cache.key("ab", "c"), || Some(vec![1, 2, 3])).unwrap();
        let load = |device: &DeviceInfo, source, options| {
            let cache = ProgramCache::new(folder.path().to_owned(), device);
            cache.load(cache.key(source, options))
        };
        let (same, other) = (DeviceInfo::cpu, || "other".to_owned());
        assert_eq!(load(&DeviceInfo { id: other(), ..same() }, "ab", "c"), Some(vec![1, 2, 3]));
        for (source, options) in [("ax", "c"), ("ab", "x"), ("a", "bc")] {
            assert_eq!(load(&same(), source, options), None);
        }
        for device in [
            DeviceInfo { name: other(), ..same() },
            DeviceInfo { platform: other(), ..same() },
            DeviceInfo { version: Some(other()), ..same() },
            DeviceInfo { driver: Some(other()), ..same() },
        ] {
            assert_eq!(load(&device, "ab", "c"), None);
        }
    }

    #[test]
    fn an_entry_that_is_changed_cut_short_or_misnamed_is_not_loaded() {
        let (_folder, cache) = empty_cache();
        let (key, other) = (cache.key("a", ""), cache.key("b", ""));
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
        let (folder, mut cache) = empty_cache();
        cache.max_bytes = 3500;
        let notes = folder.path().join("notes");
        fs::write(&notes, [0; 5000]).unwrap();
        let keys = ["a", "b", "c", "d"].map(|source| cache.key(source, ""));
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

    #[test]
    #[cfg(not(target_vendor = "apple"))]
    fn a_program_is_compiled_only_when_the_cache_has_none_that_the_driver_takes() {
        use crate::backend::opencl::{OpenCl, spy};
        use crate::backend::tests::{assert_works, test_device};

        let (folder, cache) = empty_cache();
        let compiles = |cache: &ProgramCache| {
            let mut backend = OpenCl::open(&test_device()).unwrap();
            backend.context.cache = Some(cache.clone());
            spy::calls_of(|_| false, || assert_works(&mut backend)).contains(&"clCreateProgramWithSource")
        };
        assert_eq!([compiles(&cache), compiles(&cache)], [true, false]);

        let name = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().file_name();
        let key = Key(u128::from_str_radix(&name.to_str().unwrap()[PREFIX.len()..], 16).unwrap());
        cache.store(key, || Some(b"made by some other driver".repeat(9))).unwrap();
        assert_eq!([compiles(&cache), compiles(&cache)], [true, false]);

        let unwritable = ProgramCache { folder: cache.path(key).join("below a file"), ..cache };
        assert_eq!([compiles(&unwritable), compiles(&unwritable)], [true, true]);
    }
}
