//! Numbers as CSV or NPY, and as text for a terminal.

mod file;
mod sheet;
mod stream;
mod text;

pub(crate) use file::FileFormat;
pub(crate) use sheet::Sheet;
pub(crate) use stream::{Columns, Table};
pub(crate) use text::{TextTable, as_spreadsheet_text};
