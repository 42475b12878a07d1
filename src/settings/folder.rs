//! The folders in which the program keeps its own files. They may not exist yet.

use std::path::{Path, PathBuf};

use directories::ProjectDirs;

/// For files that it can do without: the user's cache folder, or the one in `HERTZFALL_CACHE_DIR`.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    folder("HERTZFALL_CACHE_DIR", ProjectDirs::cache_dir)
}

/// For the user's work: their data folder, or the one in `HERTZFALL_DATA_DIR`.
pub(crate) fn data_folder() -> Option<PathBuf> {
    folder("HERTZFALL_DATA_DIR", ProjectDirs::data_local_dir)
}

fn folder(variable: &str, usual: fn(&ProjectDirs) -> &Path) -> Option<PathBuf> {
    match std::env::var_os(variable) {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(usual(&ProjectDirs::from("", "", "hertzfall")?).to_owned()),
    }
}
