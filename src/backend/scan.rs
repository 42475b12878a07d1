//! Searches of a job's columns, which give only the few places that are of interest. `kernels/scan.cl` is their twin.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

/// What to look for in the columns of a single-precision job on one signal.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scan<'a> {
    /// Each power that exceeds its row's limit, once it is smoothed with the columns on either side.
    Excess { limits: &'a [f32] },
    /// Each bin that stands above its neighbours for most of a run of columns. See [`tones`].
    Tones { least: f32 },
    /// Each place whose levels are more like the templates than those of any place near it are.
    ///
    /// The places start at the columns from `first` on. Those beyond the job's columns repeat its first or its last.
    Likeness { templates: &'a Templates, first: i32, count: usize, least: f32 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Candidate {
    /// The column, the first of the run, or the number of the place.
    pub(crate) column: u32,
    pub(crate) row: u32,
    pub(crate) value: f32,
    /// A tone's mean power.
    pub(crate) power: f32,
}

/// The constants of [`Scan::Tones`].
pub(crate) mod tones {
    /// The columns in a run, and from one run to the next.
    pub(crate) const RUN: usize = 16;
    pub(crate) const STRIDE: usize = 4;
    /// A bin is compared with those from `NEAR` to `FAR` away, on its louder side.
    pub(crate) const NEAR: usize = 3;
    pub(crate) const FAR: usize = 8;
    /// No column counts for more than this ratio, so that a short loud sound is no tone.
    pub(crate) const CEILING: f32 = 3.0;
    /// Nothing is a tone near this power, which is −120 dBFS.
    pub(crate) const FLOOR: f32 = 1e-12;
}

/// A square of levels in dB, row after row.
pub(crate) type Patch = [[f32; Templates::SIDE]; Templates::SIDE];

/// Patches to correlate with, in banks that are tried together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Templates {
    /// For each bank, row and column, the weight of each of its templates.
    pub(super) weights: Vec<[f32; Self::BANK]>,
    /// The templates after so many are of what is not wanted.
    pub(super) wanted: usize,
}

impl Templates {
    pub(crate) const SIDE: usize = 32;
    pub(crate) const BANK: usize = 8;
    /// A place must be the best for this many columns on either side.
    pub(crate) const REACH: usize = 15;
    /// An unwanted template counts where it fits best within this many.
    pub(super) const SLIP: usize = 4;
    /// The dB below a patch's highest level at which it is cut off.
    pub(super) const DEPTH: f32 = 30.0;
    /// How much of each row's mean is left in. The rest is taken for background.
    pub(super) const STEADY_SHARE: f32 = 0.6;
    /// It is added to a patch's energy, so that a flat one is like nothing.
    pub(super) const LEAST_ENERGY: f32 = 64.0;
    /// An unwanted template costs so many times as much as it comes nearer than the margin to the best wanted one.
    pub(super) const COST: f32 = 8.0;
    pub(super) const MARGIN: f32 = 0.02;

    pub(crate) fn new(wanted: &[Patch], unwanted: &[Patch]) -> Self {
        let mut weights = Vec::new();
        for bank in [wanted, unwanted].concat().chunks(Self::BANK) {
            // Centring a template twice spares the places being centred at all.
            let bank: Vec<_> = bank.iter().map(|patch| centred(&unit(&centred(patch)))).collect();
            let cells = (0..Self::SIDE).flat_map(|row| (0..Self::SIDE).map(move |column| (row, column)));
            weights.extend(cells.map(|(row, column)| {
                std::array::from_fn(|lane| bank.get(lane).map_or(0.0, |patch| patch[row][column]))
            }));
        }
        Self { weights, wanted: wanted.len() }
    }

    /// The score that one prepared patch has against another.
    pub(crate) fn likeness(a: &Patch, b: &Patch) -> f32 {
        let [a, b] = [a, b].map(|patch| unit(&centred(patch)));
        a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a * b).sum()
    }

    /// `levels` as they are compared: cut off, and on a scale that makes patches of any contrast alike.
    pub(crate) fn prepared(levels: &Patch) -> Patch {
        let peak = levels.as_flattened().iter().copied().fold(f32::MIN, f32::max);
        let cut = levels.map(|row| row.map(|level| (level - peak).max(-Self::DEPTH)));
        let length = energy(&centred(&cut)).max(Self::LEAST_ENERGY).sqrt();
        cut.map(|row| row.map(|level| level / length))
    }
}

fn energy(patch: &Patch) -> f32 {
    patch.as_flattened().iter().map(|value| value * value).sum()
}

fn unit(patch: &Patch) -> Patch {
    let length = energy(patch).sqrt().max(f32::MIN_POSITIVE);
    patch.map(|row| row.map(|value| value / length))
}

fn centred(patch: &Patch) -> Patch {
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
    let all = mean(patch.as_flattened());
    patch.map(|row| {
        let own = mean(&row);
        row.map(|value| value - own + Templates::STEADY_SHARE * (own - all))
    })
}

/// `values` are columns of `height`. The candidates come in order of column, and then of row.
pub(super) fn scan_on_cpu(scan: Scan<'_>, values: &[f32], height: usize) -> Vec<Candidate> {
    match scan {
        Scan::Excess { limits } => excess(values, limits),
        Scan::Tones { least } => steady_bins(values, height, least),
        Scan::Likeness { templates, first, count, least } => {
            let mut scores = vec![[0.0; 2]; count.next_multiple_of(PLACES)];
            scores.par_chunks_mut(TILE).enumerate().for_each(|(tile, scores)| {
    dispatch!(Level::new(), simd => score_tile(simd, values, i64::from(first) + (tile * TILE) as i64, templates, scores));
   });
            best_places(&scores[..count], least)
        }
    }
}

fn excess(powers: &[f32], limits: &[f32]) -> Vec<Candidate> {
    let (mut found, columns) = (Vec::new(), Vec::from_iter(powers.chunks_exact(limits.len())));
    for (column, [before, own, after]) in (1..).zip(columns.array_windows()) {
        let smoothed = before
            .iter()
            .zip(*own)
            .zip(*after)
            .map(|((before, own), after)| 0.25 * (before + after) + 0.5 * own);
        let over = (0..).zip(smoothed.zip(limits)).filter(|(_, (value, limit))| value > limit);
        found.extend(over.map(|(row, (value, _))| Candidate { column, row, value, power: value }));
    }
    found
}

fn steady_bins(powers: &[f32], height: usize, least: f32) -> Vec<Candidate> {
    use tones::{CEILING, FAR, FLOOR, NEAR, RUN, STRIDE};
    let rows = height.saturating_sub(2 * FAR);
    let ratios_of = |column: &[f32]| -> Vec<f32> {
        let sums: Vec<f32> =
            column.array_windows::<{ FAR - NEAR + 1 }>().map(|side| side.iter().sum()).collect();
        let beside = sums
            .iter()
            .zip(&sums[FAR + NEAR..])
            .map(|(below, above)| below.max(*above) / (FAR - NEAR + 1) as f32);
        column[FAR..]
            .iter()
            .zip(beside)
            .map(|(power, beside)| (power / (beside + FLOOR)).min(CEILING))
            .collect()
    };
    let ratios: Vec<_> = powers.par_chunks_exact(height).filter(|_| rows > 0).map(ratios_of).collect();
    let mut found = Vec::new();
    for (column, run) in ratios.windows(RUN).enumerate().step_by(STRIDE) {
        let mut sums = vec![0.0; rows];
        run.iter().for_each(|ratios| sums.iter_mut().zip(ratios).for_each(|(sum, ratio)| *sum += ratio));
        for (row, value) in
            (FAR..).zip(sums.into_iter().map(|sum| sum / RUN as f32)).filter(|&(_, value)| value > least)
        {
            let power =
                (column..column + RUN).map(|column| powers[column * height + row]).sum::<f32>() / RUN as f32;
            found.push(Candidate { column: column as u32, row: row as u32, value, power });
        }
    }
    found
}

/// The places that are scored side by side, and that share one transposed copy of their columns.
const PLACES: usize = 16;
const TILE: usize = 128;

/// Each place gets its best score for what is wanted, and for what isn't.
#[inline(always)]
fn score_tile<S: Simd>(simd: S, levels: &[f32], first: i64, templates: &Templates, scores: &mut [[f32; 2]]) {
    const SIDE: usize = Templates::SIDE;
    let (columns, _) = levels.as_chunks::<SIDE>();
    let (mut tile, mut tops) = ([[0.0; TILE + SIDE]; SIDE], [f32::MIN; TILE + SIDE]);
    for (place, top) in tops.iter_mut().enumerate() {
        for (row, &level) in
            tile.iter_mut().zip(&columns[(first + place as i64).clamp(0, columns.len() as i64 - 1) as usize])
        {
            (row[place], *top) = (level, top.max(level));
        }
    }
    let zero = f32x16::splat(simd, 0.0);
    for (start, scores) in (0..).step_by(PLACES).zip(scores.as_chunks_mut::<PLACES>().0) {
        let mut peaks = zero + f32::MIN;
        for tops in tops[start..][..SIDE + PLACES - 1].windows(PLACES) {
            peaks = peaks.max(f32x16::from_slice(simd, tops));
        }
        let (mut best, mut energy) = ([zero + f32::MIN, zero], zero);
        for (bank, weights) in templates.weights.chunks_exact(SIDE * SIDE).enumerate() {
            let (mut products, [mut squares, mut total, mut row_squares]) =
                ([zero; Templates::BANK], [zero; 3]);
            for (row, weights) in tile.iter().zip(weights.as_chunks::<SIDE>().0) {
                let (row, mut sum) = (&row[start..][..SIDE + PLACES], zero);
                for (column, weights) in weights.iter().enumerate() {
                    let cut = (f32x16::from_slice(simd, &row[column..column + PLACES]) - peaks)
                        .max(zero - Templates::DEPTH);
                    (sum, squares) = (sum + cut, cut.mul_add(cut, squares));
                    for lane in 0..Templates::BANK {
                        products[lane] = cut.mul_add(f32x16::splat(simd, weights[lane]), products[lane]);
                    }
                }
                (total, row_squares) = (total + sum, row_squares + sum * sum / SIDE as f32);
            }
            energy = squares - row_squares
                + (row_squares - total * total / (SIDE * SIDE) as f32) * Templates::STEADY_SHARE.powi(2);
            for (lane, product) in products.into_iter().enumerate() {
                let best = &mut best[usize::from(bank * Templates::BANK + lane >= templates.wanted)];
                *best = best.max(product);
            }
        }
        let length = (energy.max(zero) + Templates::LEAST_ENERGY).sqrt();
        let (wanted, unwanted) = (best[0] / length, best[1] / length);
        for (place, score) in scores.iter_mut().enumerate() {
            *score = [wanted[place], unwanted[place]];
        }
    }
}

fn best_places(scores: &[[f32; 2]], least: f32) -> Vec<Candidate> {
    const REACH: usize = Templates::REACH;
    let candidate = |(column, near): (u32, &[[f32; 2]])| {
        let own = Some(near[REACH][0]).filter(|&own| own >= least)?;
        if near[..REACH].iter().any(|other| other[0] >= own)
            || near[REACH..].iter().any(|other| other[0] > own)
        {
            return None;
        }
        let unwanted = near[REACH - Templates::SLIP..=REACH + Templates::SLIP]
            .iter()
            .map(|other| other[1])
            .fold(0.0, f32::max);
        let value = own - Templates::COST * (unwanted - own + Templates::MARGIN).max(0.0);
        (value >= least).then_some(Candidate { column, value, ..Candidate::default() })
    };
    (REACH as u32..).zip(scores.windows(2 * REACH + 1)).filter_map(candidate).collect()
}
