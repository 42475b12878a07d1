//! Reads and writes at an offset, which several threads can do on one file at once.

#[cfg(windows)]
use std::io;
#[cfg(unix)]
pub(crate) use std::os::unix::fs::FileExt;

/// What the standard library has on Unix.
#[cfg(windows)]
pub(crate) trait FileExt: std::os::windows::fs::FileExt {
    fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        let is_whole = self.seek_read(bytes, offset)? == bytes.len();
        is_whole.then_some(()).ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let is_whole = self.seek_write(bytes, offset)? == bytes.len();
        is_whole.then_some(()).ok_or(io::ErrorKind::StorageFull.into())
    }
}

#[cfg(windows)]
impl FileExt for std::fs::File {}
