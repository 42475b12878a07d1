//! Finds a pixel's levels in a layer, or in those that stand in for it.

use std::cell::OnceCell;
use std::mem::discriminant;
use std::ops::Range;

use super::blend::Part;
use super::{Layer, LayerKey, Level, Rows};

/// How many layers of other zooms and settings may stand in for columns that are on their way.
const STAND_INS: usize = 4;

/// The columns that one part of a pixel column is made from.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Source {
    sheet: usize,
    columns: Range<i64>,
    /// How far the pixel lies from the first column to the second, in 256ths, if it holds no column's centre.
    between: Option<u32>,
    /// The sum of the columns' serial numbers.
    serials: u64,
    pub(super) is_draft: bool,
    /// Whether all of the columns were there.
    pub(super) is_whole: bool,
}

/// A layer, and which of its rows lie in each of the part's.
struct Sheet<'a> {
    layer: &'a Layer,
    rows: OnceCell<Vec<Range<usize>>>,
}

/// What one part of a picture can be drawn from.
pub(super) struct Sheets<'a> {
    part: Part,
    /// The part's own layer, if there is one yet, and then the stand-ins.
    sheets: Vec<Sheet<'a>>,
}

impl<'a> Sheets<'a> {
    pub(super) fn new(part: Part, layers: &'a [Layer]) -> Self {
        let key = part.key;
        let is_alike = |other: &LayerKey| {
            (other.tape, other.channel) == (key.tape, key.channel)
                && discriminant(&other.rows) == discriminant(&key.rows)
                && (other.part.is_none() || other.part == key.part)
        };
        let own = layers.iter().filter(|layer| layer.key == key);
        let others = layers.iter().filter(|layer| layer.key != key && is_alike(&layer.key)).take(STAND_INS);
        Self { part, sheets: own.chain(others).map(|layer| Sheet { layer, rows: OnceCell::new() }).collect() }
    }

    pub(super) fn first_row(&self) -> usize {
        self.part.rows.start
    }

    /// The best source for the pixel between two frames.
    pub(super) fn source(&self, frames: [f64; 2]) -> Option<Source> {
        (0..self.sheets.len())
            .find_map(|sheet| self.source_in(sheet, frames))
            .or_else(|| self.newest_before(frames[0]))
    }

    /// At the live edge of a multi-resolution picture, the long windows aren't complete yet. Their newest column
    /// stands in until they are.
    fn newest_before(&self, frame: f64) -> Option<Source> {
        let key = self.part.key;
        let layer = self.sheets.first().filter(|sheet| key.part.is_some() && sheet.layer.key == key)?.layer;
        let [first, last] =
            [frame - key.delay().0 as f64, frame].map(|frame| key.column_from_frame(frame).floor() as i64);
        let (index, column) =
            (first - 1..=last).rev().find_map(|index| Some((index, layer.column(index)?)))?;
        Some(Source {
            sheet: 0,
            columns: index..index + 1,
            between: None,
            serials: column.serial,
            is_draft: column.is_draft,
            is_whole: false,
        })
    }

    /// The columns whose centres lie in the pixel, or else the two on either side of it.
    fn source_in(&self, sheet: usize, frames: [f64; 2]) -> Option<Source> {
        let layer = self.sheets[sheet].layer;
        let [from, to] = frames.map(|frame| layer.key.column_from_frame(frame));
        let (mut columns, mut between) = (from.ceil() as i64..to.ceil() as i64, None);
        let centre = (from + to) / 2.0;
        if columns.is_empty() && layer.key.mode.is_sharp() {
            // Fading from a line to an empty cell would break the line.
            columns = centre.round() as i64..centre.round() as i64 + 1;
        } else if columns.is_empty() {
            columns = centre.floor() as i64..centre.floor() as i64 + 2;
            between = Some(((centre - centre.floor()) * 256.0) as u32);
        }
        let is_draft = layer.key != self.part.key;
        let mut source = Source { sheet, columns, between, serials: 0, is_whole: false, is_draft };
        let mut found = 0;
        for column in layer.columns(source.columns.clone()) {
            source.serials = source.serials.wrapping_add(column.serial);
            source.is_draft |= column.is_draft;
            found += 1;
        }
        source.is_whole = found == source.columns.end - source.columns.start;
        source.between = between.filter(|_| source.is_whole);
        (found > 0).then_some(source)
    }

    /// Replaces `out` with the levels of the part's rows, from the lowest frequency up.
    pub(super) fn levels(&self, source: &Source, out: &mut Vec<Level>) {
        out.clear();
        let sheet = &self.sheets[source.sheet];
        for column in sheet.layer.columns(source.columns.clone()) {
            if out.is_empty() {
                out.extend_from_slice(&column.levels);
                continue;
            }
            let pairs = out.iter_mut().zip(column.levels.iter());
            match source.between {
                None => pairs.for_each(|(level, &other)| *level = other.max(*level)),
                Some(share) => pairs.for_each(|(level, other)| {
                    level.0 = ((u32::from(level.0) * (256 - share) + u32::from(other.0) * share) >> 8) as u16;
                }),
            }
        }
        if sheet.layer.key.rows != self.part.key.rows {
            let rows = sheet.rows.get_or_init(|| stretch(sheet.layer.key.rows, self.part.key.rows));
            let theirs = out.len();
            for row in rows {
                out.push(out[row.clone()].iter().copied().max().unwrap_or_default());
            }
            out.drain(..theirs);
        }
    }
}

/// For each of `ours`, the rows of `theirs` that it covers.
fn stretch(theirs: Rows, ours: Rows) -> Vec<Range<usize>> {
    let (Rows::Pixels { axis: their_axis, height: their_height }, Rows::Pixels { axis, height }) =
        (theirs, ours)
    else {
        return (0..3).map(|band| band..band + 1).collect();
    };
    let edge = |row: usize| {
        their_axis.position_from_hz(axis.hz_from_position(row as f64 / height as f64)) * their_height as f64
    };
    let rows = (0..height).map(|row| {
        let first = edge(row).floor();
        let limit = |edge: f64| (edge as usize).min(their_height);
        limit(first)..limit(edge(row + 1).floor().max(first + 1.0))
    });
    rows.collect()
}
