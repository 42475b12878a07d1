//! Remembers that the program ended while a driver was starting, so that it needn't crash the same way again.
//!
//! A start keeps a locked file in the cache folder for as long as it lasts. The system drops a dead process's locks,
//! so a file that is there and isn't locked tells of a crash, and one that is locked of another instance.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use parking_lot::Mutex;
use tempfile::NamedTempFile;

use crate::settings::cache_folder;

/// This process's file, and the number of starts that are under way.
static UNDER_WAY: Mutex<(Option<NamedTempFile>, usize)> = Mutex::new((None, 0));

/// Unit tests have none, so that they can't affect each other.
fn folder() -> Option<PathBuf> {
    cache_folder().filter(|_| !cfg!(test)).map(|folder| folder.join("driver-starts"))
}

/// Runs `start`, which loads or opens drivers. With a cache folder that can't be written, a crash goes unnoticed.
pub(in crate::backend) fn watch<T>(start: impl FnOnce() -> T) -> T {
    {
        let (mark, count) = &mut *UNDER_WAY.lock();
        (*mark, *count) = (mark.take().or_else(|| new_mark(folder()?).ok()), *count + 1);
    }
    let result = start();
    let (mark, count) = &mut *UNDER_WAY.lock();
    *count -= 1;
    if let Some(mark) = mark.take_if(|_| *count == 0) {
        remove_mark(mark);
    }
    result
}

/// Only a file with a byte in it counts, so that it is locked for all the time in which it does.
fn new_mark(folder: PathBuf) -> io::Result<NamedTempFile> {
    fs::create_dir_all(&folder)?;
    let mut mark = NamedTempFile::new_in(folder)?;
    mark.as_file().lock()?;
    mark.write_all(b"\n")?;
    Ok(mark)
}

fn remove_mark(mark: NamedTempFile) {
    mark.as_file().set_len(0).ok();
}

fn marks_of_crashes() -> impl Iterator<Item = PathBuf> {
    let is_abandoned =
        |file: File| file.try_lock_shared().is_ok() && file.metadata().is_ok_and(|data| data.len() > 0);
    let entries = folder().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(move |path| File::open(path).is_ok_and(is_abandoned))
}

/// Whether an earlier run ended while it was starting a driver, and nobody has asked for one since.
pub(crate) fn driver_has_crashed() -> bool {
    marks_of_crashes().next().is_some()
}

/// Lets drivers be tried again, because the user has asked for that.
pub(crate) fn forget_driver_crash() {
    marks_of_crashes().for_each(|path| drop(fs::remove_file(path)));
}

/// Ends the process without running the drivers' exit handlers, which may hang, or crash a thread that is
/// still in their compiler. Nothing is flushed or dropped.
pub(crate) fn end_process(status: i32) -> ! {
    // SAFETY: every C library has this function, with this signature, and it asks nothing of its caller.
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
    }
    let mut under_way = UNDER_WAY.lock();
    if let Some(mark) = under_way.0.take() {
        remove_mark(mark);
    }
    _exit(status)
}
