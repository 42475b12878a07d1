//! Compiled programs on disk.

use crate::backend::device::DeviceInfo;
use crate::cache::{DiskCache, digest};

const MAX_BYTES: u64 = 128 << 20;
const PREFIX: &str = "program-";

/// One device's view of a folder of compiled programs, which other devices share.
#[derive(Clone)]
pub(super) struct ProgramCache {
    /// It gives only whole entries. A driver may crash on others.
    pub(super) entries: DiskCache,
    /// A digest of the device and its driver.
    compiler: u128,
}

impl ProgramCache {
    fn new(entries: DiskCache, device: &DeviceInfo) -> Self {
        Self { entries, compiler: digest((&device.name, &device.platform, &device.version, &device.driver)) }
    }

    pub(super) fn of_user(device: &DeviceInfo) -> Option<Self> {
        Some(Self::new(DiskCache::of_user("programs", PREFIX, MAX_BYTES)?, device))
    }

    pub(super) fn key(&self, source: &str, options: &str) -> u128 {
        digest((self.compiler, source, options))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use tempfile::TempDir;

    use super::*;

    fn cache_in(folder: PathBuf, device: &DeviceInfo) -> ProgramCache {
        ProgramCache::new(DiskCache { folder, prefix: PREFIX, max_bytes: MAX_BYTES }, device)
    }

    #[test]
    fn another_source_option_device_or_driver_has_another_key() {
        let key =
            |device: &DeviceInfo, source, options| cache_in(PathBuf::new(), device).key(source, options);
        let (same, other) = (DeviceInfo::cpu, || "other".to_owned());
        let known = key(&same(), "ab", "c");
        assert_eq!(key(&DeviceInfo { id: other(), ..same() }, "ab", "c"), known);
        for (source, options) in [("ax", "c"), ("ab", "x"), ("a", "bc")] {
            assert_ne!(key(&same(), source, options), known);
        }
        for device in [
            DeviceInfo { name: other(), ..same() },
            DeviceInfo { platform: other(), ..same() },
            DeviceInfo { version: Some(other()), ..same() },
            DeviceInfo { driver: Some(other()), ..same() },
        ] {
            assert_ne!(key(&device, "ab", "c"), known);
        }
    }

    #[test]
    #[cfg(not(target_vendor = "apple"))]
    fn a_program_is_compiled_only_when_the_cache_has_none_that_the_driver_takes() {
        use crate::backend::opencl::{OpenCl, spy};
        use crate::backend::tests::{assert_works, test_device};

        let folder = TempDir::new().unwrap();
        let cache = cache_in(folder.path().to_owned(), &DeviceInfo::cpu());
        let compiles = |cache: &ProgramCache| {
            let mut backend = OpenCl::open(&test_device()).unwrap();
            backend.context.cache = Some(cache.clone());
            spy::calls_of(|_| false, || assert_works(&mut backend)).contains(&"clCreateProgramWithSource")
        };
        assert_eq!([compiles(&cache), compiles(&cache)], [true, false]);

        let name = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().file_name();
        let key = u128::from_str_radix(&name.to_str().unwrap()[PREFIX.len()..], 16).unwrap();
        cache.entries.store(key, || Some(b"made by some other driver".repeat(9))).unwrap();
        assert_eq!([compiles(&cache), compiles(&cache)], [true, false]);

        let unwritable = cache_in(folder.path().join(name).join("below a file"), &DeviceInfo::cpu());
        assert_eq!([compiles(&unwritable), compiles(&unwritable)], [true, true]);
    }
}
