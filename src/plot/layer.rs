//! Analysed columns of levels, kept in tiles.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::TimeAxis;
use crate::dsp::{FrequencyAxis, Grid, Pool, RowMap};
use crate::settings::{AnalysisSettings, Channel, Crossovers, Transform};
use crate::tape::Tape;
use crate::units::{Db, Frames, SampleRate, Span};

/// A level in steps of 1/128 dB, counted from silence. It reaches +212 dBFS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level(pub(crate) u16);

impl Level {
    const STEPS_PER_DB: f32 = 128.0;

    pub(crate) fn from_db(db: f32) -> Self {
        Self(((db - Db::SILENCE.0 as f32) * Self::STEPS_PER_DB + 0.5) as u16)
    }

    pub(crate) fn db(self) -> Db {
        Db(f64::from(self.0) / f64::from(Self::STEPS_PER_DB) + Db::SILENCE.0)
    }
}

/// What the rows of a layer are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rows {
    Pixels { axis: FrequencyAxis, height: usize },
    Bands(Crossovers),
}

/// Everything that a layer's levels depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LayerKey {
    /// The tape's id.
    pub(crate) tape: u64,
    pub(crate) channel: Channel,
    pub(crate) transform: Transform,
    pub(crate) hop: Frames,
    /// Column `c` pools the windows from `c · group` up to the next column's.
    pub(crate) group: usize,
    pub(crate) pool: Pool,
    pub(crate) rows: Rows,
}

impl LayerKey {
    /// A column for every window that `analysis` lays on `tape`.
    pub(crate) fn new(tape: &Tape, analysis: &AnalysisSettings, pool: Pool, rows: Rows) -> Self {
        let rate = tape.format().rate;
        let (transform, hop) = (analysis.transform(rate), analysis.grid(rate).hop);
        Self { tape: tape.id(), channel: analysis.channel, transform, hop, group: 1, pool, rows }
    }

    /// This key with columns one to two pixels wide, as far as that adds anything.
    ///
    /// Far out, a power of two of windows share a column. Close in, the hop is halved, which keeps
    /// scrolling smooth, until neighbouring windows are all but the same.
    pub(crate) fn fitted_to(mut self, time: TimeAxis) -> Self {
        let shortest = (self.transform.size as f64 / 64.0).max(time.frames_per_pixel).max(1.0);
        while (self.hop.0 / 2) as f64 >= shortest {
            self.hop.0 /= 2;
        }
        self.group = ((time.frames_per_pixel / self.hop.0 as f64).ceil() as usize).next_power_of_two();
        self
    }

    pub(crate) fn grid(&self) -> Grid {
        Grid { size: Frames::of(self.transform.size), hop: self.hop }
    }

    /// The indices of the windows that `columns` pool.
    pub(crate) fn windows_of(&self, columns: Range<i64>) -> Range<i64> {
        columns.start * self.group as i64..columns.end * self.group as i64
    }

    /// The column, with its fraction, whose centre is at `frame`.
    pub(crate) fn column_from_frame(&self, frame: f64) -> f64 {
        (frame / self.hop.0 as f64 + 0.5) / self.group as f64 - 0.5
    }

    /// The columns that a picture along `time` draws from.
    pub(crate) fn columns_for(&self, time: TimeAxis) -> Range<i64> {
        let [first, last] = [0.0, 1.0].map(|side| self.column_from_frame(time.frame_from_position(side)));
        first.floor() as i64..last.ceil() as i64 + 1
    }

    /// The columns of `tape` that later audio can't change.
    pub(crate) fn complete_columns(&self, tape: &Tape) -> Range<i64> {
        let (is_finished, audio, group) = (tape.is_finished(), tape.span(), self.group as i64);
        let centred = self.grid().centred_in(audio);
        let end = match is_finished {
            true => centred.end + group - 1,
            false => self.grid().inside(Span::new(audio.start - self.grid().size, audio.end)).end,
        };
        centred.start.div_euclid(group)..end.div_euclid(group)
    }

    pub(crate) fn row_map(&self, rate: SampleRate) -> RowMap {
        match self.rows {
            Rows::Pixels { axis, height } => {
                RowMap::pixels(self.transform.bins(rate), axis, height, self.pool)
            }
            Rows::Bands(crossovers) => crossovers.rows(self.transform, rate),
        }
    }
}

/// One time step of a layer.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// From the lowest frequency up.
    pub(crate) levels: Arc<[Level]>,
    /// A draft shows one of its windows only.
    pub(crate) is_draft: bool,
    /// A number that no other column has, by which a painter tells what has changed.
    pub(crate) serial: u64,
}

/// A run of columns, which is the unit that the cache keeps and drops.
#[derive(Clone, Debug)]
pub(crate) struct Tile(pub(crate) [Option<Column>; Self::WIDTH as usize]);

impl Tile {
    pub(crate) const WIDTH: i64 = 128;

    /// The numbers of the tiles that hold `columns`.
    pub(crate) fn numbers_of(columns: &Range<i64>) -> Range<i64> {
        let first = columns.start.div_euclid(Self::WIDTH);
        first..((columns.end - 1).div_euclid(Self::WIDTH) + 1).max(first)
    }
}

/// The columns analysed so far for one key. Cloning shares them.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub(crate) key: LayerKey,
    pub(crate) tiles: BTreeMap<i64, Arc<Tile>>,
}

impl Layer {
    pub(crate) fn column(&self, index: i64) -> Option<&Column> {
        self.tiles.get(&index.div_euclid(Tile::WIDTH))?.0[index.rem_euclid(Tile::WIDTH) as usize].as_ref()
    }

    /// Those of `columns` that have been analysed.
    pub(crate) fn columns(&self, columns: Range<i64>) -> impl Iterator<Item = &Column> {
        self.tiles.range(Tile::numbers_of(&columns)).flat_map(move |(number, tile)| {
            let offset = |index: i64| (index - number * Tile::WIDTH).clamp(0, Tile::WIDTH) as usize;
            tile.0[offset(columns.start)..offset(columns.end)].iter().flatten()
        })
    }

    pub(crate) fn insert(&mut self, index: i64, column: Column) {
        let tile = self.tiles.entry(index.div_euclid(Tile::WIDTH));
        let tile = tile.or_insert_with(|| Arc::new(Tile([const { None }; Tile::WIDTH as usize])));
        Arc::make_mut(tile).0[index.rem_euclid(Tile::WIDTH) as usize] = Some(column);
    }
}
