//! Sums each bin's power into the cell where it really lies. [`Cells`] has the mathematics.
//!
//! Functions marked `inline(always)` are compiled into each of `dispatch!`'s instruction sets.

use std::f32::consts::LN_2;
use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};
use num_complex::Complex;

use super::real::{Real, log2};
use super::spectrum::{self, Spectrum, Taper};
use crate::dsp::{Cells, Windows};
use crate::settings::Transform;
use crate::tape::Signal;
use crate::units::{Frames, Power};

/// One transform's reassignment, planned once and run many times.
pub(super) struct Reassigner<T> {
    transform: Transform,
    spectrum: Spectrum<T>,
    /// For X, Xd and Xt.
    tapers: [Taper<T>; 3],
    level: Level,
}

/// One thread's working memory.
pub(super) struct Scratch<T> {
    samples: Vec<f32>,
    transforming: spectrum::Scratch<T>,
    spectra: [Vec<Complex<T>>; 3],
    placed: Placed<T>,
    /// The cells that windows may still add to. What misses the axis goes to one more row in each.
    ring: Vec<T>,
}

/// For each of one window's bins: its power, how many bins its frequency is off, and its index into the ring.
struct Placed<T> {
    powers: Vec<T>,
    offsets: Vec<f32>,
    slots: Vec<i32>,
    /// For each two neighbours, the stronger's offset from the lower and its slot, packed to be fetched at once.
    leaders: Vec<u64>,
}

/// What places one window's bins in the ring.
#[derive(Clone, Copy)]
struct Placing {
    cells: Cells,
    nyquist: f32,
    cells_per_window: f32,
    nudge: f32,
    reach: f32,
    /// The place of the earliest cell that this window reaches, and the ring's length in cells.
    earliest: i32,
    ring_length: i32,
}

impl<T: Real> Reassigner<T> {
    pub(super) fn new(transform @ Transform { size, length, window, .. }: Transform) -> Self {
        let spectrum = Spectrum::new(length);
        let tapers = Cells::tapers(window, size, length).map(|coefficients| spectrum.taper(&coefficients));
        Self { transform, spectrum, tapers, level: Level::new() }
    }

    pub(super) fn scratch(&self) -> Scratch<T> {
        let (samples, spectra, powers, offsets, slots, leaders, ring) = Default::default();
        let placed = Placed { powers, offsets, slots, leaders };
        Scratch { samples, transforming: self.spectrum.scratch(), spectra, placed, ring }
    }

    /// Gives `finish` the powers in the cells of each of `windows`, in order.
    pub(super) fn run(
        &self,
        signal: Signal<'_>,
        windows: Windows,
        cells: Cells,
        scratch: &mut Scratch<T>,
        mut finish: impl FnMut(&[T]),
    ) {
        let (Scratch { samples, transforming, spectra, placed, ring }, Transform { size, length, .. }) =
            (scratch, self.transform);
        let (reach, pitch) = (Cells::reach(size, windows.hop), cells.height + 1);
        let ring_length = 2 * reach + 1;
        ring.clear();
        ring.resize(ring_length * pitch, T::zero());
        placed.resize(cells.bin_count);
        spectra.iter_mut().for_each(|bins| bins.resize(cells.bin_count, Complex::from(T::zero())));
        let mut placing = Placing::new(cells, size, length, windows.hop);

        signal.visit_windows(windows.widened(reach), size, samples, |index, samples| {
            for (taper, bins) in self.tapers.iter().zip(spectra.iter_mut()) {
                self.spectrum.bins(samples, taper, transforming, cells.first_bin, bins);
            }
            let earliest = index % ring_length;
            placing.earliest = earliest as i32;
            dispatch!(self.level, _ => place_bins(spectra, placing, &mut placed.powers, &mut placed.offsets, &mut placed.slots));
            dispatch!(self.level, _ => placed.follow_leaders(cells.agreement));
            placed.add_to(ring, cells.first_bin, length);
            // No later window reaches back to this one's earliest cell.
            let complete = &mut ring[earliest * pitch..][..pitch];
            if index >= 2 * reach {
                finish(&complete[..cells.height]);
            }
            complete.fill(T::zero());
        });
    }
}

/// Finds the power and the slot of each of the cells' bins, in a loop with no branches.
#[inline(always)]
fn place_bins<T: Real>(
    spectra: &[Vec<Complex<T>>; 3],
    placing: Placing,
    powers: &mut [T],
    offsets: &mut [f32],
    slots: &mut [i32],
) {
    let Cells { first_bin, bin_count, weight, .. } = placing.cells;
    let [plain, sloped, timed] = spectra.each_ref().map(|bins| &bins[..bin_count]);
    let (powers, offsets, slots) =
        (&mut powers[..bin_count], &mut offsets[..bin_count], &mut slots[..bin_count]);
    for index in 0..bin_count {
        let power = plain[index].norm_sqr();
        let inverse = plain[index].conj() * (power + T::of(Power::SILENCE.0)).recip();
        let [bins_off, windows_off] = [-(sloped[index] * inverse).im, (timed[index] * inverse).re];
        powers[index] = power * T::of(weight.into());
        offsets[index] = bins_off.into() as f32;
        slots[index] = placing.slot((first_bin + index) as i32, offsets[index], windows_off.into() as f32);
    }
}

impl<T: Real> Placed<T> {
    fn resize(&mut self, bins: usize) {
        self.powers.resize(bins, T::zero());
        self.offsets.resize(bins, 0.0);
        self.slots.resize(bins, 0);
        self.leaders.resize(bins - 1, 0);
    }

    /// Gives each bin that agrees with its leader the leader's slot.
    #[inline(always)]
    fn follow_leaders(&mut self, agreement: f32) {
        let Self { powers, offsets, slots, leaders } = self;
        let own = offsets.iter().zip(slots.iter());
        let pairs = powers.iter().zip(&powers[1..]).zip(own.clone().zip(own.skip(1)));
        for (leader, ((lower, upper), (below, above))) in leaders.iter_mut().zip(pairs) {
            let (offset, slot) = if upper > lower { (above.0 + 1.0, *above.1) } else { (*below.0, *below.1) };
            *leader = u64::from(offset.to_bits()) << 32 | u64::from(slot.cast_unsigned());
        }
        follow(leaders, offsets, agreement, slots);
    }

    fn add_to(&mut self, ring: &mut [T], first_bin: usize, length: usize) {
        // DC and Nyquist have no negative frequency to stand for.
        for end in [0, length / 2].into_iter().filter(|bin| 2 * bin % length == 0) {
            self.powers
                .get_mut(end.wrapping_sub(first_bin))
                .into_iter()
                .for_each(|power| *power = *power * T::of(0.5));
        }
        for (&power, &slot) in self.powers.iter().zip(&self.slots) {
            ring[slot as usize] = ring[slot as usize] + power;
        }
    }
}

/// As a function of its own, this tells the compiler that the slices lie apart, so that it can gather in SIMD.
#[inline(always)]
fn follow(leaders: &[u64], offsets: &[f32], agreement: f32, slots: &mut [i32]) {
    let Some(last) = leaders.len().checked_sub(1) else { return };
    for (bin, (slot, offset)) in slots.iter_mut().zip(offsets).enumerate() {
        let bin = bin as i32;
        let below = nearest(within(bin as f32 + offset - 0.5, 0.0, last as f32));
        let leader = leaders[(below.cast_unsigned() as usize).min(last)];
        let apart = (below - bin) as f32 + f32::from_bits((leader >> 32) as u32) - offset;
        *slot = select_unpredictable(apart.abs() < agreement, leader as i32, *slot);
    }
}

impl Placing {
    fn new(cells: Cells, size: usize, length: usize, hop: Frames) -> Self {
        let reach = Cells::reach(size, hop);
        Self {
            cells,
            nyquist: length as f32 / 2.0,
            cells_per_window: size as f32 / hop.0 as f32,
            nudge: Cells::FRAME_NUDGE / hop.0 as f32,
            reach: reach as f32,
            earliest: 0,
            ring_length: 2 * reach as i32 + 1,
        }
    }

    /// Where in the ring `bin` belongs, if it is off by so many bins and so many windows.
    #[inline(always)]
    fn slot(&self, bin: i32, bins_off: f32, windows_off: f32) -> i32 {
        let Cells { height, origin, bend, scale, .. } = self.cells;
        let bins_off = within(bins_off, -(bin as f32), self.nyquist - bin as f32);
        let distance = (bin - origin.0) as f32 + (bins_off - origin.1);
        let position = scale * if bend > 0.0 { ln_1p(bend * distance) } else { distance } + Cells::ROW_NUDGE;
        let (top, is_on_axis) = (height as f32, position >= 0.0);
        let is_on_axis = is_on_axis & (position < top + 2.0 * Cells::ROW_NUDGE);
        let row = nearest(if is_on_axis { within(position - 0.5, 0.0, top - 1.0) } else { top });

        let shift = within(windows_off * self.cells_per_window + self.nudge, -self.reach, self.reach);
        let cell = self.earliest + nearest(shift + self.reach);
        (if cell < self.ring_length { cell } else { cell - self.ring_length }) * (height as i32 + 1) + row
    }
}

/// Unlike `clamp`, this is two SIMD instructions, and NaN becomes `least`.
#[inline(always)]
fn within(value: f32, least: f32, most: f32) -> f32 {
    let value = if value > least { value } else { least };
    if value < most { value } else { most }
}

/// Rounds a number from 0 to 2²³. Unlike a cast, this becomes SIMD.
#[inline(always)]
fn nearest(value: f32) -> i32 {
    const WHOLE_FROM: f32 = 8_388_608.0;
    ((value + WHOLE_FROM).to_bits() - WHOLE_FROM.to_bits()).cast_signed()
}

/// ln(1 + x). The second term restores what the sum rounds away, which is most of `x` in a deep zoom.
#[inline(always)]
fn ln_1p(x: f32) -> f32 {
    let x = if x > -0.5 { x } else { -0.5 };
    let sum = 1.0 + x;
    LN_2 * log2(sum) + (x - (sum - 1.0)) / sum
}
