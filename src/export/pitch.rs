//! A pitch track as the rows of a table.

use std::io;

use super::table::{Columns, Table};
use crate::analysis::pitch::Pitch;
use crate::dsp::Note;
use crate::settings::Precision;
use crate::units::Hz;

pub(super) fn columns() -> Columns {
    let headings = ["hz", "note", "cents", "confidence"].map(str::to_owned).into();
    Columns { headings, precision: Precision::F32, timed: true }
}

/// A note is its name in CSV, and its MIDI number in NPY.
pub(super) fn push(table: &mut Table, seconds: f64, pitch: Option<Pitch>, a4: Hz) -> io::Result<()> {
    let Some((Pitch { hz, confidence }, note)) =
        pitch.and_then(|pitch| Some((pitch, Note::nearest(pitch.hz, a4)?)))
    else {
        return table.push(seconds, [None; 4].into_iter());
    };
    let cells = (seconds, hz.0 as f32, note.to_string(), note.cents as f32, confidence as f32);
    table.push_mixed(cells, seconds, [hz.0, note.number.into(), note.cents, confidence])
}
