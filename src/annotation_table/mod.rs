//! Annotations as other programs have them: CSV, Raven's selection tables and Audacity's labels, and as clips.

mod clips;
mod files;
mod read;
mod rows;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use clips::save_clips;
pub(crate) use files::Files;
pub(crate) use read::{TableRow, read_table};
pub(crate) use rows::{Row, rows_of};
pub(crate) use write::{TableFormat, json_lines, text_table};
