//! The audio files in a folder.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::audio::{AudioError, file};

#[derive(Default)]
pub(crate) struct Listing {
    /// By name, and without hidden ones.
    pub(crate) files: Vec<PathBuf>,
    /// The subfolders that weren't read: all of them, or with `is_recursive` the linked ones.
    passed_over: usize,
    pub(crate) warnings: Vec<String>,
}

impl Listing {
    pub(crate) fn of(folder: &Path, is_recursive: bool) -> Result<Self, AudioError> {
        Self::filtered(folder, is_recursive, usize::MAX, file::is_audio)
    }

    /// What the user should be told, if subfolders were passed over.
    pub(crate) fn omission(&self, is_recursive: bool) -> Option<String> {
        let (kind, advice) = if is_recursive {
            ("linked folder", "name such a folder to read it")
        } else {
            ("subfolder", "--recursive reads subfolders")
        };
        let verb = if self.passed_over == 1 { " was" } else { "s were" };
        (self.passed_over > 0).then(|| format!("{} {kind}{verb} passed over; {advice}", self.passed_over))
    }

    /// It stops once it has more than `most` files.
    pub(super) fn filtered(
        folder: &Path,
        is_recursive: bool,
        most: usize,
        mut is_audio: impl FnMut(&Path) -> bool,
    ) -> Result<Self, AudioError> {
        let is_shown =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk =
            WalkDir::new(folder).max_depth(if is_recursive { usize::MAX } else { 1 }).sort_by_file_name();
        let mut listing = Self::default();
        for entry in walk.into_iter().filter_entry(is_shown) {
            let is_file = |entry: &DirEntry| entry.file_type().is_file() || entry.path().is_file();
            match entry {
                _ if listing.files.len() > most => break,
                Ok(entry) if is_file(&entry) => {
                    listing.files.extend(Some(entry.into_path()).filter(|path| is_audio(path)))
                }
                Ok(entry) => {
                    let is_skipped = entry.depth() > 0 && (!is_recursive || entry.path_is_symlink());
                    listing.passed_over += usize::from(is_skipped && entry.path().is_dir());
                }
                Err(error) if error.depth() == 0 => return Err(AudioError::Failed(error.to_string())),
                Err(error) => listing.warnings.push(error.to_string()),
            }
        }
        Ok(listing)
    }
}

/// Puts `take 9` before `Take 10`.
pub(crate) fn natural_key(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let text = path.to_string_lossy().to_lowercase();
    let run = |run: &[u8]| match run[0].is_ascii_digit() {
        true => {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            (digits.len(), digits.to_vec())
        }
        false => (usize::MAX, run.to_vec()),
    };
    text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(run).collect()
}
