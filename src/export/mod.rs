//! Numbers written to files.

mod pending;
mod series;
mod table;

pub(crate) use pending::PendingFile;
pub(crate) use series::{Quantity, Series};
pub(crate) use table::Table;
