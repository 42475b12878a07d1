//! Cuts a tier's cells into pieces, one for each hill of sound.

use super::tier::{Cell, Tier};
use crate::units::{Db, Frames, Hz, SampleRate, Span};
/// Two hills are separate pieces if both rise this far above the pass between them: 20 dB, or 14 dB if their tops are
/// further apart than so many seconds.
const PROMINENCES: [f32; 2] = [100.0, 25.0];
const APART: f64 = 0.2;
/// A piece's box reaches as far as its sound is within these dB of its height: in time, and in frequency.
const TIME_DEPTH: f64 = 24.0;
const BAND_DEPTH: f64 = 30.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) span: Span,
    /// With the tails that are too weak for its box.
    pub(super) extent: Span,
    pub(super) band: [Hz; 2],
    /// The same for its frequencies.
    pub(super) spread: [Hz; 2],
    /// Whether it may go on below its tier's lowest row.
    pub(super) is_cut_off: bool,
    pub(super) peak_hz: Hz,
    /// What it adds to the background, as power times frames.
    pub(super) energy: f64,
    /// The greatest power that it adds at any moment.
    pub(super) power: f64,
    /// Its highest cell, over what proves a sound.
    pub(super) proof: f32,
    /// The length of its tier's window.
    pub(super) blur: Frames,
}

/// `cells` are in order of time.
pub(super) fn pieces(tier: &Tier, cells: &[Cell], rate: SampleRate) -> Vec<Piece> {
    if cells.iter().all(|cell| cell.proof < 1.0) {
        return Vec::new();
    }
    let hills = hills(cells, tier.hop(), rate.frames_from_seconds(APART), tier.bands.len());
    let mut order: Vec<_> = (0..cells.len()).collect();
    order.sort_by_key(|&index| hills[index]);
    let groups = order
        .chunk_by(|&a, &b| hills[a] == hills[b])
        .map(|group| Vec::from_iter(group.iter().map(|&index| cells[index])));
    groups
        .filter(|cells| cells.iter().any(|cell| cell.proof >= 1.0))
        .map(|cells| piece(tier, &cells))
        .collect()
}

/// For each cell, the index of the top of its hill. The hills are flooded from the highest cell down.
fn hills(cells: &[Cell], hop: Frames, apart: Frames, rows: usize) -> Vec<u32> {
    const NONE: u32 = u32::MAX;
    let width = rows + 2;
    let place = |cell: &Cell| (((cell.frame - cells[0].frame).0 / hop.0) as usize + 1) * width + cell.row + 1;
    let mut grid = vec![NONE; place(&cells[cells.len() - 1]).next_multiple_of(width) + 2 * width];
    let mut order: Vec<_> = (0..cells.len() as u32)
        .map(|index| (std::cmp::Reverse(cells[index as usize].ratio.to_bits()), index))
        .collect();
    order.sort_unstable();
    let mut parents: Vec<_> = (0..cells.len() as u32).collect();
    for (_, index) in order {
        let (level, at) = (cells[index as usize].ratio, place(&cells[index as usize]));
        let near = [
            at - width - 1,
            at - width,
            at - width + 1,
            at - 1,
            at + 1,
            at + width - 1,
            at + width,
            at + width + 1,
        ]
        .map(|place| grid[place]);
        let near = || near.into_iter().filter(|&neighbour| neighbour != NONE);
        let height = |index: u32| cells[index as usize].ratio;
        grid[at] = index;
        let Some(steepest) = near().max_by(|&a, &b| height(a).total_cmp(&height(b))) else { continue };
        parents[index as usize] = top_of(&mut parents, steepest);
        for neighbour in near() {
            let tops = [index, neighbour].map(|cell| top_of(&mut parents, cell));
            let [low, high] = if height(tops[0]) < height(tops[1]) { tops } else { [tops[1], tops[0]] };
            let is_apart = (cells[low as usize].frame - cells[high as usize].frame).0.abs() > apart.0;
            if height(low) < PROMINENCES[usize::from(is_apart)] * level || cells[low as usize].proof < 1.0 {
                parents[low as usize] = high;
            }
        }
    }
    (0..cells.len() as u32).map(|index| top_of(&mut parents, index)).collect()
}

fn top_of(parents: &mut [u32], mut cell: u32) -> u32 {
    while parents[cell as usize] != cell {
        parents[cell as usize] = parents[parents[cell as usize] as usize];
        cell = parents[cell as usize];
    }
    cell
}

fn piece(tier: &Tier, cells: &[Cell]) -> Piece {
    let (hop, first, last) = (tier.hop(), cells[0].frame, cells[cells.len() - 1].frame);
    let columns = ((last - first).0 / hop.0) as usize + 1;
    let (mut heights, mut powers, mut rows) =
        (vec![0.0; columns], vec![0.0; columns], vec![0.0_f64; tier.bands.len()]);
    for cell in cells {
        let (column, bins) = (((cell.frame - first).0 / hop.0) as usize, tier.bins_of(cell.row));
        heights[column] += f64::from(cell.ratio) * bins;
        powers[column] += f64::from(cell.excess) * bins;
        rows[cell.row] += f64::from(cell.excess);
    }
    let ([start, end], [low, high]) = (within(&heights, TIME_DEPTH), within(&rows, BAND_DEPTH));
    let peak = (low..=high).max_by(|&a, &b| rows[a].total_cmp(&rows[b])).unwrap_or(low);
    let proof = cells.iter().map(|cell| cell.proof).fold(0.0, f32::max);
    // The louder a sound is, the further beyond its ends the windows see it.
    let smear =
        hop.0 as f64 * ((10.0 * f64::from(proof).log10() + 4.0) / TIME_DEPTH).min(1.0) - hop.0 as f64 / 3.0;
    let smear = Frames((smear as i64).min((end - start) as i64 * hop.0 / 2 - hop.0 / 4));
    Piece {
        span: Span::new(first + hop * start as i64 + smear, first + hop * end as i64 - smear),
        extent: Span::new(first - hop, last + hop),
        band: [tier.bands[low][0], tier.bands[high][1]],
        spread: [
            tier.bands[rows.iter().position(|&power| power > 0.0).unwrap_or(low)][0],
            tier.bands[rows.iter().rposition(|&power| power > 0.0).unwrap_or(high)][1],
        ],
        is_cut_off: low == 0,
        peak_hz: Hz(tier.bands[peak][0].0.midpoint(tier.bands[peak][1].0)),
        energy: powers.iter().sum::<f64>() * hop.0 as f64,
        power: powers.iter().copied().fold(0.0, f64::max),
        proof,
        blur: hop * 2,
    }
}

/// The first and the last of `values` that lie within `depth` dB of the greatest.
fn within(values: &[f64], depth: f64) -> [usize; 2] {
    let least = values.iter().copied().fold(0.0, f64::max) / Db(depth).power().0;
    [values.iter().position(|&value| value >= least), values.iter().rposition(|&value| value >= least)]
        .map(|index| index.unwrap_or(0))
}
