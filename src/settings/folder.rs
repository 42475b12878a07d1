//! Where the program keeps files that it can do without.

use std::path::PathBuf;

/// The user's cache folder for this program, or the one in `HERTZFALL_CACHE_DIR`. It may not exist yet.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    match std::env::var_os("HERTZFALL_CACHE_DIR") {
        Some(folder) if !folder.is_empty() => Some(folder.into()),
        _ => Some(directories::ProjectDirs::from("", "", "hertzfall")?.cache_dir().to_owned()),
    }
}
