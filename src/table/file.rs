//! The forms of a table's file.

use std::fs::File;
use std::io;
use std::path::Path;

use super::{Columns, Table};
use crate::settings::Precision;

#[derive(Clone, Copy, Debug)]
pub(crate) enum FileFormat {
    Csv,
    Npy,
}

impl FileFormat {
    /// The format that a name's ending asks for, in any letter case.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "npy" => Some(Self::Npy),
            _ => None,
        }
    }

    pub(crate) fn required_of(path: &Path) -> io::Result<Self> {
        Self::of(path).ok_or_else(|| io::Error::other("the name must end in .csv or .npy"))
    }

    pub(crate) fn likely_row_bytes(self, columns: &Columns) -> usize {
        let cell = match (self, columns.precision) {
            (Self::Npy, Precision::F32) => 4,
            (Self::Npy, Precision::F64) => 8,
            (Self::Csv, Precision::F32) => 10,
            (Self::Csv, Precision::F64) => 19,
        };
        columns.headings.len() * cell
    }

    pub(crate) fn start(self, file: File, columns: &Columns) -> io::Result<Table> {
        match self {
            Self::Csv => Ok(Table::csv(file, columns)),
            Self::Npy => Table::npy(file, columns),
        }
    }
}
