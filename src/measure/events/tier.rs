//! One time scale of the search for sounds: a window's length, its rows, and the cells that stand above the background.

use std::collections::HashMap;

use super::background::{degrees_of, mean_of_noise, ratio_at, spread};
use super::finder::Stretch;
use crate::backend::{Candidate, Compute, Job, Scan, Values};
use crate::dsp::{RowMap, Window, Windows};
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::Signal;
use crate::units::{Db, Frame, Frames, Hz, SampleRate, Span};
/// The seconds for which the background is taken to stay as it is.
pub(super) const EPOCH: f64 = 15.0;

/// The windows that an epoch's background is judged by.
const SAMPLED: usize = 128;

/// With fewer windows than this in a stretch, a tier leaves it to the finer ones.
const FEWEST_WINDOWS: usize = 8;

const ROWS_AN_OCTAVE: f64 = 16.0;

/// How unlikely noise is to reach a cell that is part of a sound, and one that proves a sound: in standard deviations,
/// and with an allowance in dB for the error of the background.
const EDGE: (f64, f64) = (3.3, 1.0);
const CORE: (f64, f64) = (6.3, 2.2);

/// No background is lower than this, which is −130 dBFS in a bin.
const FLOOR: f64 = 1e-13;

/// A place where the sound stands above the background.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    /// The middle of its window.
    pub(super) frame: Frame,
    pub(super) row: usize,
    /// Its power over the background's, and less that.
    pub(super) ratio: f32,
    pub(super) excess: f32,
    /// Its power over what proves a sound.
    pub(super) proof: f32,
}

pub(super) struct Tier {
    pub(super) transform: Transform,
    /// Each row's own frequencies. The bins that it averages reach further.
    pub(super) bands: Vec<[Hz; 2]>,
    rows: RowMap,
    degrees: Vec<f64>,
    spacing: f64,
    /// The backgrounds of the present stretch by channel and epoch, each with the frames that it was judged by.
    backgrounds: HashMap<(Channel, i64), (Span, Vec<f64>)>,
    /// The number of the next column, counted from the stretch's start.
    next: i64,
}

impl Tier {
    /// From the finest to the coarsest, without those that have no row in `band` or whose windows exceed `longest` seconds.
    pub(super) fn all(rate: SampleRate, band: [Hz; 2], longest: f64) -> Vec<Self> {
        let finest = FftSize::near(0.004, rate, 32, 256).get();
        let sizes =
            std::iter::successors(Some(finest), |size| (*size as f64 / rate.hz() < 0.15).then_some(8 * size));
        let sizes = sizes
            .filter(|&size| size <= FftSize::MAX && (size == finest || size as f64 / rate.hz() < longest));
        sizes.filter_map(|size| Self::new(size, rate, band, if size == finest { 4.0 } else { 2.0 })).collect()
    }

    fn new(size: usize, rate: SampleRate, [low, high]: [Hz; 2], lowest_bin: f64) -> Option<Self> {
        let transform = Transform::plain(size, Window::Hann);
        let (spacing, step) = (transform.bins(rate).spacing().0, |bin: f64| {
            (bin * ((1.0 / ROWS_AN_OCTAVE).exp2() - 1.0)).floor().max(1.0)
        });
        let (first, end) = (
            (low.0 / spacing).round().max(lowest_bin) - 0.5,
            (high.0 / spacing).min(size as f64 / 2.0 - 1.5),
        );
        let edges: Vec<_> = std::iter::successors(Some(first), |&edge| {
            (edge < end - 0.5).then(|| (edge + step(edge)).min(end.max(edge + 1.0)))
        })
        .collect();
        let bands: Vec<_> =
            edges.array_windows().map(|band: &[f64; 2]| band.map(|bin| Hz(bin * spacing))).collect();
        let widened = |&[from, to]: &[Hz; 2]| {
            let margin = spacing.max((to.0 - from.0) / 2.0);
            [Hz(from.0 - margin), Hz((to.0 + margin).min(rate.nyquist().0 - spacing / 2.0))]
        };
        let degrees =
            bands.iter().map(widened).map(|[from, to]| degrees_of((to.0 - from.0) / spacing)).collect();
        let rows = RowMap::means(transform.bins(rate), bands.iter().map(widened));
        (!bands.is_empty()).then(|| Self {
            transform,
            bands,
            rows,
            degrees,
            spacing,
            backgrounds: HashMap::new(),
            next: 0,
        })
    }

    pub(super) fn hop(&self) -> Frames {
        Frames::of(self.transform.size / 2)
    }

    pub(super) fn bins_of(&self, row: usize) -> f64 {
        (self.bands[row][1].0 - self.bands[row][0].0) / self.spacing
    }

    pub(super) fn start_stretch(&mut self) {
        self.backgrounds.clear();
        self.next = 0;
    }

    /// The cells of the next columns, as far as their middles lie before `until`. Of several channels, each has the highest.
    pub(super) fn cells(
        &mut self,
        compute: &Compute,
        signals: &[(Channel, Signal<'_>)],
        rate: SampleRate,
        stretch: Stretch,
        until: Frame,
    ) -> Vec<Cell> {
        let (hop, start, epoch_frames) = (self.hop(), stretch.span.start, rate.frames_from_seconds(EPOCH).0);
        // A column needs the windows on either side of it.
        let whole = stretch.span.length().0 / hop.0 - 3;
        let (end, mut cells) = (whole.min(((until - start).0 + hop.0 - 1) / hop.0 - 2), Vec::new());
        while self.next < end && whole + 2 >= FEWEST_WINDOWS as i64 {
            let epoch = (self.next + 2) * hop.0 / epoch_frames;
            let columns =
                self.next..end.min(((epoch + 1) * epoch_frames + hop.0 - 1) / hop.0 - 2).max(self.next + 1);
            let windows = Windows {
                start: start + hop * columns.start,
                hop,
                count: (columns.end - columns.start) as usize + 2,
            };
            let (first, allowance) = (cells.len(), (88.0 / (whole + 2) as f64).sqrt().max(1.0));
            let limit = |(deviations, db): (f64, f64), row: usize| {
                ratio_at(deviations, 2.57 * self.degrees[row]) * Db(db * allowance).power().0
            };
            let limits: Vec<_> =
                (0..self.bands.len()).map(|row| [EDGE, CORE].map(|kind| limit(kind, row))).collect();
            for &(channel, signal) in signals {
                let background =
                    self.background(compute, (channel, signal), stretch, epoch, Frames(epoch_frames));
                let edges: Vec<_> =
                    background.iter().zip(&limits).map(|(noise, [edge, _])| (noise * edge) as f32).collect();
                let job = Job::new(self.transform, signal, windows).reduced_to(&self.rows);
                cells.extend(compute.scan(&job, Scan::Excess { limits: &edges }).into_iter().map(
                    |Candidate { column, row, value, .. }| {
                        let (row, noise) = (row as usize, background[row as usize] as f32);
                        let frame = windows.start + hop * (i64::from(column) + 1);
                        Cell {
                            frame,
                            row,
                            ratio: value / noise,
                            excess: value - noise,
                            proof: value / noise / limits[row][1] as f32,
                        }
                    },
                ));
            }
            if signals.len() > 1 {
                let mut new = cells.split_off(first);
                new.sort_by(|a, b| (a.frame, a.row).cmp(&(b.frame, b.row)).then(b.ratio.total_cmp(&a.ratio)));
                new.dedup_by_key(|cell| (cell.frame, cell.row));
                cells.extend(new);
            }
            self.backgrounds.retain(|&(_, known), _| known >= epoch - 2);
            self.next = columns.end;
        }
        cells
    }

    /// The highest level that some three epochs in a row, this among them, stay at or above. So it follows a step or a
    /// drift, and not a sound of half a minute.
    fn background(
        &mut self,
        compute: &Compute,
        signal: (Channel, Signal<'_>),
        stretch: Stretch,
        epoch: i64,
        length: Frames,
    ) -> Vec<f64> {
        let last = (stretch.span.length().0 - 1) / length.0;
        let epochs = (epoch - 2).max(0)..=(epoch + 2).min(last);
        let levels: Vec<_> =
            epochs.map(|epoch| self.level_of_epoch(compute, signal, stretch, epoch, length)).collect();
        let of_row = |row: usize| {
            let lowest = |run: &[Vec<f64>]| run.iter().map(|levels| levels[row]).fold(f64::MAX, f64::min);
            levels.windows(levels.len().min(3)).map(lowest).fold(FLOOR, f64::max)
        };
        let mut background: Vec<_> = (0..self.bands.len()).map(of_row).collect();
        if last == 0 && !stretch.is_open {
            without_peaks(&mut background);
        }
        self.level_cliffs(&mut background);
        background
    }

    /// A lossy encoder switches its highest frequencies on and off, so a background may fall only so steeply there.
    fn level_cliffs(&self, background: &mut [f64]) {
        const FROM: Hz = Hz(4000.0);
        const BREADTH: usize = 6;
        /// 12 dB an octave.
        const SLOPE: f64 = 4.0;
        // The least of several rows, so that a steady whistle casts no shadow.
        let broad: Vec<_> =
            background.windows(BREADTH).map(|rows| rows.iter().copied().fold(f64::MAX, f64::min)).collect();
        let mut least = 0.0_f64;
        for ((level, [low, high]), below) in background
            .iter_mut()
            .zip(&self.bands)
            .skip(BREADTH)
            .zip(broad)
            .filter(|((_, band), _)| band[0] > FROM)
        {
            least = least.max(below) * (low.0 / high.0).powf(SLOPE);
            *level = level.max(least);
        }
    }

    fn level_of_epoch(
        &mut self,
        compute: &Compute,
        (channel, signal): (Channel, Signal<'_>),
        stretch: Stretch,
        epoch: i64,
        length: Frames,
    ) -> Vec<f64> {
        let end = stretch.span.end.min(stretch.span.start + length * (epoch + 1));
        let span = Span::new(end - length.max(self.hop() * 2), end).intersect(stretch.span);
        // An epoch that is still growing is judged again now and then.
        let is_recent =
            |known: &Span| *known == span || stretch.is_open && (span.end - known.end) * 4 < known.length();
        if let Some((_, levels)) =
            self.backgrounds.get(&(channel, epoch)).filter(|(known, _)| is_recent(known))
        {
            return levels.clone();
        }
        let mut values = Values::default();
        compute.run(
            &Job::new(self.transform, signal, spread(span, self.transform.size, SAMPLED))
                .reduced_to(&self.rows),
            &mut values,
        );
        let of_row = |(row, &degrees): (usize, &f64)| {
            let mut powers = Vec::from_iter(
                values.singles()[row..].iter().step_by(self.bands.len()).map(|&power| f64::from(power)),
            );
            mean_of_noise(&mut powers, degrees)
        };
        let levels: Vec<_> = self.degrees.iter().enumerate().map(of_row).collect();
        self.backgrounds.insert((channel, epoch), (span, levels.clone()));
        levels
    }
}

/// In a short recording, a sound may fill most of the time. Rows far above those on both sides are taken for such a one.
fn without_peaks(background: &mut [f64]) {
    const REACH: usize = 8;
    const HEIGHT: f64 = 1000.0;
    let lowest = |rows: &[f64]| rows.iter().copied().fold(f64::MAX, f64::min);
    let beside = |row: usize| {
        lowest(&background[row.saturating_sub(REACH)..=row])
            .max(lowest(&background[row..(row + REACH + 1).min(background.len())]))
    };
    let besides: Vec<_> = (0..background.len()).map(beside).collect();
    for (level, beside) in
        background.iter_mut().zip(besides).filter(|(level, beside)| **level > HEIGHT * beside)
    {
        *level = 2.0 * beside;
    }
}
