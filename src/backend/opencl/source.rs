//! The text of the kernels: embedded in the program, or read from a folder while someone works on them.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use include_dir::{Dir, File, include_dir};

use crate::backend::BackendError;
use crate::backend::error::Result;

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/kernels");
static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Makes every later build in this process read its files from `folder`. Only the first call counts.
pub(crate) fn read_kernels_from(folder: &Path) {
    FOLDER.get_or_init(|| folder.to_owned());
}

/// Whether the kernels come from a folder, and so may be faulty by the user's own doing.
pub(crate) fn kernels_are_the_users() -> bool {
    FOLDER.get().is_some()
}

/// Joins files under `kernels/`, keeping their names and line numbers in the compiler's messages.
pub(super) fn join(names: &[&str]) -> Result<String> {
    // An editor's byte order mark would land in the middle of the program.
    let part = |name| Ok(format!("#line 1 \"{name}\"\n{}\n", read(name)?.trim_start_matches('\u{feff}')));
    names.iter().copied().map(part).collect()
}

fn read(name: &str) -> Result<Cow<'static, str>> {
    let text = match FOLDER.get().map(|folder| folder.join(name)) {
        Some(path) => match fs::read(&path) {
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned().into()),
            Err(error) => Err(format!("can't read {}: {error}", path.display())),
        },
        None => {
            let text = EMBEDDED.get_file(name).and_then(File::contents_utf8);
            text.map(Cow::from).ok_or_else(|| format!("there is no file {name}"))
        }
    };
    text.map_err(|log| BackendError::Build { log })
}
