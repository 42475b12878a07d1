//! Numbers written to files.

mod file;
mod levels;
mod octaves;
mod pitch;
mod series;
mod sheet;
mod table;
pub(crate) mod trace;
mod transfer;

pub(crate) use file::{FileFormat, save};
pub(crate) use series::{Quantity, Series};
pub(crate) use sheet::Sheet;
pub(crate) use table::Table;
pub(crate) use transfer::TransferFormat;
