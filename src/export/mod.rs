//! Numbers written to files.

mod series;
mod table;

pub(crate) use series::{Quantity, Series};
pub(crate) use table::Table;
