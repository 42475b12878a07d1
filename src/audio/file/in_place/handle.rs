//! Open files. A timeline has more than a process may keep open, so its files take turns.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

const MOST_OPEN: usize = 32;
/// The files that are taking their turn, the last used at the end.
static OPEN: Mutex<Vec<(Arc<Path>, Arc<File>)>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub(super) enum Handle {
    Kept(Arc<File>),
    Shared(Arc<Path>),
}

impl Handle {
    pub(super) fn file(&self) -> io::Result<Arc<File>> {
        let path = match self {
            Self::Kept(file) => return Ok(Arc::clone(file)),
            Self::Shared(path) => path,
        };
        let mut open = OPEN.lock();
        if let Some(index) = open.iter().rposition(|(known, _)| Arc::ptr_eq(known, path)) {
            open[index..].rotate_left(1);
            return Ok(Arc::clone(&open[open.len() - 1].1));
        }
        drop(open);
        let (file, mut open) = (Arc::new(File::open(path)?), OPEN.lock());
        if open.len() == MOST_OPEN {
            open.remove(0);
        }
        open.push((Arc::clone(path), Arc::clone(&file)));
        Ok(file)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Self::Shared(path) = self {
            OPEN.lock().retain(|(known, _)| !Arc::ptr_eq(known, path));
        }
    }
}
