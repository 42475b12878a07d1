//! Analysed columns of levels, kept in tiles.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::backend::{Job, Values};
use crate::dsp::{Cells, FrequencyAxis, Grid, Pool, RowMap, Windows};
use crate::plot::TimeAxis;
use crate::settings::{AnalysisSettings, Channel, Crossovers, DisplaySettings, Mode, Transform};
use crate::tape::{Signal, Tape, TapeId};
use crate::units::{Db, Frames, SampleRate, Span};

/// The fewest columns that are worth handing to another core, to be turned into levels.
const MIN_SHARED_COLUMNS: usize = 64;

/// A level in steps of 1/128 dB, counted from silence. It reaches +212 dBFS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level(pub(crate) u16);

impl Level {
    const STEPS_PER_DB: f32 = 128.0;

    pub(crate) fn from_db(db: f32) -> Self {
        Self(((db - Db::SILENCE.0 as f32) * Self::STEPS_PER_DB + 0.5) as u16)
    }

    /// The levels of each column of `decibels`.
    pub(super) fn of_columns(decibels: &Values) -> Vec<Arc<[Self]>> {
        let columns = (0..decibels.column_count()).into_par_iter().with_min_len(MIN_SHARED_COLUMNS);
        columns.map(|index| decibels.convert_column(index, Self::from_db)).collect()
    }

    /// A difference of levels, in steps.
    pub(super) fn steps_from_db(db: f64) -> u16 {
        (db * f64::from(Self::STEPS_PER_DB)).round() as u16
    }

    pub(crate) fn db(self) -> Db {
        Db(f64::from(self.0) / f64::from(Self::STEPS_PER_DB) + Db::SILENCE.0)
    }
}

/// What the rows of a layer are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Rows {
    Pixels { axis: FrequencyAxis, height: usize },
    Bands(Crossovers),
}

impl Rows {
    pub(crate) fn count(self) -> usize {
        if let Self::Pixels { height, .. } = self { height } else { 3 }
    }
}

/// How a backend makes a layer's rows.
pub(crate) enum Reduction {
    Bins(RowMap),
    Reassigned(Cells),
}

/// Everything that a layer's levels depend on.
///
/// A key in a multi-resolution mode has no layer of its own, and stands for its [`Self::parts`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LayerKey {
    #[serde(skip)]
    pub(crate) tape: TapeId,
    pub(crate) channel: Channel,
    pub(crate) transform: Transform,
    pub(crate) hop: Frames,
    /// Column `c` pools the windows from `c · group` up to the next column's.
    pub(crate) group: usize,
    pub(crate) pool: Pool,
    pub(crate) rows: Rows,
    pub(crate) mode: Mode,
    /// The layer's place in a multi-resolution picture.
    pub(crate) part: Option<usize>,
}

impl LayerKey {
    /// A column for every window that `analysis` lays on `tape`.
    pub(crate) fn new(tape: &Tape, analysis: &AnalysisSettings, pool: Pool, rows: Rows) -> Self {
        let rate = tape.format().rate;
        let (transform, hop) = (analysis.transform(rate), analysis.grid(rate).hop);
        let (mode, part) = (Mode::Standard, None);
        Self { tape: tape.id(), channel: analysis.channel, transform, hop, group: 1, pool, rows, mode, part }
    }

    /// A column for every window of a picture that is `height` pixels high.
    pub(crate) fn of_picture(
        tape: &Tape,
        analysis: &AnalysisSettings,
        display: &DisplaySettings,
        height: usize,
    ) -> Self {
        let rows = Rows::Pixels { axis: display.axis(tape.format().rate), height };
        Self::new(tape, analysis, display.pool, rows).in_mode(display.mode)
    }

    /// This key in another mode. Reassignment has a shortest hop, which bounds the cells that a window adds to.
    pub(crate) fn in_mode(self, mode: Mode) -> Self {
        let shortest = if mode == Mode::Sharp { self.transform.size / self.finest_cells() } else { 1 };
        Self { mode, hop: self.hop.max(Frames::of(shortest)), ..self }
    }

    /// This key with columns one to two pixels wide, as far as that adds anything.
    ///
    /// Far out, a power of two of windows share a column. Close in, the hop is halved, which keeps
    /// scrolling smooth, until neighbouring windows are all but the same.
    /// Reassigned lines are thin, so their columns are half as wide.
    pub(crate) fn fitted_to(mut self, time: TimeAxis) -> Self {
        if self.mode.is_multi() {
            return self;
        }
        let is_fine = self.mode.is_sharp() && self.pool == Pool::Max;
        let width = if is_fine { time.frames_per_pixel / 2.0 } else { time.frames_per_pixel };
        self.hop.0 >>= self.halvings_to(width);
        self.group = ((width / self.hop.0 as f64).ceil() as usize).next_power_of_two();
        self
    }

    /// This key with its hop cut to one that stays whole however often [`Self::fitted_to`] halves it.
    pub(crate) fn halvable(self) -> Self {
        let halvings = self.halvings_to(0.0);
        Self { hop: Frames(self.hop.0 >> halvings << halvings), ..self }
    }

    /// How often the hop is halved for columns of `width` frames.
    fn halvings_to(&self, width: f64) -> usize {
        let finest = self.transform.size / if self.mode.is_sharp() { self.finest_cells() } else { 64 };
        let shortest = width.max(finest as f64).max(1.0);
        (1..).take_while(|halvings| (self.hop.0 >> halvings) as f64 >= shortest).count()
    }

    /// How many windows on each side add to a window's cells.
    pub(crate) fn reach(&self) -> usize {
        if self.mode.is_sharp() { Cells::reach(self.transform.size, self.hop) } else { 0 }
    }

    /// Where the windows lie, each as long as all the audio that its levels depend on.
    pub(crate) fn grid(&self) -> Grid {
        Grid { size: Frames::of(self.transform.size) + self.hop * (2 * self.reach() as i64), hop: self.hop }
    }

    /// The windows that `columns` pool.
    pub(crate) fn windows(&self, columns: Range<i64>) -> Windows {
        Grid { size: Frames::of(self.transform.size), hop: self.hop }.windows(self.windows_of(columns))
    }

    /// How long after its moment a live column is complete, at most.
    pub(crate) fn delay(&self) -> Frames {
        Frames(self.grid().size.0 / 2) + self.hop * (self.group as i64 * self.live_batch())
    }

    /// How many live columns wait for each other, to share the windows on either side of them.
    fn live_batch(&self) -> i64 {
        (self.reach() / 2 / self.group).max(1) as i64
    }

    /// The work for one window, in samples of a plain transform.
    pub(crate) fn work_per_window(&self) -> f64 {
        self.transform.length as f64 * if self.mode.is_sharp() { 5.0 } else { 1.0 }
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
        let first = centred.start.div_euclid(group);
        if is_finished {
            return first..(centred.end + group - 1).div_euclid(group);
        }
        let end =
            self.grid().inside(Span::new(audio.start - self.grid().size, audio.end)).end.div_euclid(group);
        first..end - end.rem_euclid(self.live_batch())
    }

    /// The job that transforms all the windows of `columns`.
    pub(super) fn job<'a>(&self, reduction: &'a Reduction, columns: Range<i64>, tape: &'a Tape) -> Job<'a> {
        let job = Job::new(self.transform, Signal::from_tape(tape, self.channel), self.windows(columns));
        match reduction {
            Reduction::Bins(map) => job.reduced_to(map),
            Reduction::Reassigned(cells) => job.reassigned_to(*cells),
        }
    }

    pub(crate) fn reduction(&self, rate: SampleRate) -> Reduction {
        let (transform, bins) = (self.transform, self.transform.bins(rate));
        match self.rows {
            Rows::Pixels { axis, height } if self.mode.is_sharp() => {
                Reduction::Reassigned(Cells::new(bins, transform.size, transform.noise_bins(), axis, height))
            }
            Rows::Pixels { axis, height } => Reduction::Bins(RowMap::pixels(bins, axis, height, self.pool)),
            Rows::Bands(crossovers) => Reduction::Bins(crossovers.rows(transform, rate)),
        }
    }
}

/// Columns that are wanted, because they are on screen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TileRequest {
    pub(crate) key: LayerKey,
    pub(crate) columns: Range<i64>,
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
