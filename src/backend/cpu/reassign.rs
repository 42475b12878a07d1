//! Sums each bin's power into the cell where it really lies. [`Cells`] has the mathematics.
//!
//! Functions marked `inline(always)` are compiled into each of `dispatch!`'s instruction sets.

use std::f32::consts::LN_2;
use std::hint::select_unpredictable;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use num_complex::Complex;
use rustfft::{Fft, FftPlanner};

use super::Real;
use super::reduce::log2;
use crate::dsp::{Cells, Windows};
use crate::settings::Transform;
use crate::tape::Signal;
use crate::units::{Frames, Power};

/// One transform's reassignment, planned once and run many times.
pub(super) struct Reassigner<T> {
    size: usize,
    /// X and Xd share a complex transform, as its real and imaginary parts.
    plain_and_sloped: Vec<Complex<T>>,
    timed: Vec<Complex<T>>,
    fft: Arc<dyn Fft<T>>,
    level: Level,
}

/// One thread's working memory.
pub(super) struct Scratch<T> {
    samples: Vec<f32>,
    input: Vec<Complex<T>>,
    /// The transforms under `plain_and_sloped` and `timed`. The first repeats bin 0 at its end.
    spectra: [Vec<Complex<T>>; 2],
    spare: Vec<Complex<T>>,
    placed: Placed<T>,
    /// The cells that windows may still add to. What misses the axis goes to one more row in each.
    ring: Vec<T>,
}

/// For each of one window's bins: its power, how many bins its frequency is off, and its index into the ring.
struct Placed<T> {
    powers: Vec<T>,
    offsets: Vec<f32>,
    slots: Vec<i32>,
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
    pub(super) fn new(Transform { size, length, window, .. }: Transform) -> Self {
        let [plain, sloped, timed] = Cells::tapers(window, size, length);
        // Parting X from Xd doubles both, and their tapers make up for that.
        let halved = |(re, im): (&f64, &f64)| Complex::new(T::of(re / 2.0), T::of(im / 2.0));
        Self {
            size,
            plain_and_sloped: plain.iter().zip(&sloped).map(halved).collect(),
            timed: timed.iter().map(|&weight| Complex::from(T::of(weight))).collect(),
            fft: FftPlanner::new().plan_fft_forward(length),
            level: Level::new(),
        }
    }

    pub(super) fn scratch(&self) -> Scratch<T> {
        let (zeros, length) = (|length| vec![Complex::from(T::zero()); length], self.fft.len());
        let (samples, powers, offsets, slots, ring) = Default::default();
        let (spectra, spare) = ([length + 1; 2].map(zeros), zeros(self.fft.get_outofplace_scratch_len()));
        Scratch {
            samples,
            input: zeros(length),
            spectra,
            spare,
            placed: Placed { powers, offsets, slots },
            ring,
        }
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
        let Scratch { samples, input, spectra, spare, placed, ring } = scratch;
        let (reach, pitch, length) = (Cells::reach(self.size, windows.hop), cells.height + 1, self.fft.len());
        let ring_length = 2 * reach + 1;
        ring.clear();
        ring.resize(ring_length * pitch, T::zero());
        placed.powers.resize(cells.bin_count, T::zero());
        placed.offsets.resize(cells.bin_count, 0.0);
        placed.slots.resize(cells.bin_count, 0);
        let mut placing = Placing::new(cells, self.size, length, windows.hop);

        signal.visit_windows(windows.widened(reach), self.size, samples, |index, samples| {
            for (taper, spectrum) in [&self.plain_and_sloped, &self.timed].into_iter().zip(spectra.iter_mut())
            {
                dispatch!(self.level, _ => taper_into(samples, taper, input));
                self.fft.process_outofplace_with_scratch(input, &mut spectrum[..length], spare);
                spectrum[length] = spectrum[0];
            }
            let earliest = index % ring_length;
            placing.earliest = earliest as i32;
            dispatch!(self.level, _ => place_bins(spectra, placing, &mut placed.powers, &mut placed.offsets, &mut placed.slots));
            placed.add_to(ring, cells, length);
            // No later window reaches back to this one's earliest cell.
            let complete = &mut ring[earliest * pitch..][..pitch];
            if index >= 2 * reach {
                finish(&complete[..cells.height]);
            }
            complete.fill(T::zero());
        });
    }
}

#[inline(always)]
fn taper_into<T: Real>(samples: &[f32], taper: &[Complex<T>], out: &mut [Complex<T>]) {
    let (tapered, padding) = out.split_at_mut(taper.len());
    for ((slot, &sample), weight) in tapered.iter_mut().zip(samples).zip(taper) {
        *slot = weight.scale(<T as From<f32>>::from(sample));
    }
    padding.fill(Complex::from(T::zero()));
}

/// Finds the power and the slot of each of the cells' bins, in a loop with no branches.
#[inline(always)]
fn place_bins<T: Real>(
    spectra: &[Vec<Complex<T>>; 2],
    placing: Placing,
    powers: &mut [T],
    offsets: &mut [f32],
    slots: &mut [i32],
) {
    let Cells { first_bin, bin_count, weight, .. } = placing.cells;
    let (pairs, length) = (&spectra[0][first_bin..][..bin_count], spectra[0].len() - 1);
    let mirrors = &spectra[0][length + 1 - first_bin - bin_count..][..bin_count];
    let (timed, powers, slots) =
        (&spectra[1][first_bin..][..bin_count], &mut powers[..bin_count], &mut slots[..bin_count]);
    let offsets = &mut offsets[..bin_count];
    for index in 0..bin_count {
        let (pair, mirror) = (pairs[index], mirrors[bin_count - 1 - index].conj());
        // The difference is i · Xd, so that −Im(Xd/X) is its real part over X.
        let (plain, turned) = (pair + mirror, pair - mirror);
        let power = plain.norm_sqr();
        let inverse = (power + T::of(Power::SILENCE.0)).recip();
        let over_plain =
            |value: Complex<T>| ((value.re * plain.re + value.im * plain.im) * inverse).into() as f32;
        powers[index] = power * T::of(weight.into());
        offsets[index] = over_plain(turned);
        slots[index] = placing.slot((first_bin + index) as i32, offsets[index], over_plain(timed[index]));
    }
}

impl<T: Real> Placed<T> {
    /// Adds each power to its own slot, or to its leader's.
    fn add_to(&self, ring: &mut [T], Cells { first_bin, agreement, .. }: Cells, length: usize) {
        let Self { powers, offsets, slots } = self;
        let last_pair = (powers.len() - 2) as f32;
        let mut add = |bin: usize, power: T| {
            let offset = offsets[bin];
            let below = nearest(within(bin as i32 as f32 + offset - 0.5, 0.0, last_pair)) as usize;
            let leader = below + usize::from(powers[below + 1] > powers[below]);
            let agrees = ((leader as i32 - bin as i32) as f32 + offsets[leader] - offset).abs() < agreement;
            let slot = slots[select_unpredictable(agrees, leader, bin)] as usize;
            ring[slot] = ring[slot] + power;
        };
        for (bin, &power) in powers.iter().enumerate() {
            // DC and Nyquist have no negative frequency to stand for.
            let is_end = first_bin + bin == 0 || 2 * (first_bin + bin) == length;
            add(bin, if is_end { power * T::of(0.5) } else { power });
        }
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
