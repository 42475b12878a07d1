//! A small table that is complete before it is written, such as a spectrum.

use std::io;

use npyz::{WriteOptions, WriterBuilder};

use super::FileFormat;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sheet {
    pub(crate) headings: Vec<&'static str>,
    /// One row after another. A missing value is an empty cell in CSV, and −∞ in NPY.
    pub(crate) cells: Vec<Option<f64>>,
}

impl Sheet {
    pub(crate) fn bytes(&self, format: FileFormat) -> io::Result<Vec<u8>> {
        let (mut bytes, width) = (Vec::new(), self.headings.len());
        match format {
            FileFormat::Csv => {
                let mut csv = csv::Writer::from_writer(&mut bytes);
                csv.write_record(&self.headings)?;
                self.cells.chunks(width).try_for_each(|row| csv.serialize(row))?;
                csv.flush()?;
            }
            FileFormat::Npy => {
                let shape = [self.cells.len() / width, width].map(|count| count as u64);
                let mut array =
                    WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
                array.extend(self.cells.iter().map(|cell| cell.unwrap_or(f64::NEG_INFINITY)))?;
                array.finish()?;
            }
        }
        Ok(bytes)
    }
}
