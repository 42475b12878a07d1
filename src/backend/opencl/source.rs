//! The text of the kernels.

use include_dir::{Dir, File, include_dir};

use super::Result;
use crate::backend::BackendError;

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/kernels");

/// Joins files under `kernels/`, keeping their names and line numbers in the compiler's messages.
pub(super) fn join(names: &[&str]) -> Result<String> {
    names.iter().map(|name| Ok(format!("#line 1 \"{name}\"\n{}\n", read(name)?))).collect()
}

fn read(name: &str) -> Result<&'static str> {
    let text = EMBEDDED.get_file(name).and_then(File::contents_utf8);
    text.ok_or_else(|| BackendError::Failed(format!("there is no kernel file {name}")))
}
