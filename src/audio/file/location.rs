//! Where a file's bytes come from.

use std::fmt;
use std::path::PathBuf;

use super::RawFormat;

/// A file or standard input, not yet opened.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Location {
    /// `-` is standard input.
    pub(crate) path: PathBuf,
    /// The format of headerless audio.
    pub(crate) raw: Option<RawFormat>,
    /// The audio track to read, from 1, in place of the default one.
    pub(crate) track: Option<usize>,
}

impl Location {
    pub(crate) fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// Whether the bytes can be read once only, and may come as slowly as they are recorded.
    pub(crate) fn is_stream(&self) -> bool {
        self.is_standard_input()
            || self.path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    /// The name without its folders.
    pub(crate) fn short_name(&self) -> String {
        let name = self.path.file_name().filter(|_| !self.is_standard_input());
        name.map_or_else(|| self.to_string(), |name| name.display().to_string())
    }
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        Self { path, raw: None, track: None }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_standard_input() { f.write_str("standard input") } else { self.path.display().fmt(f) }
    }
}
