//! Short forward DFTs of 16 signals at once, one in each lane of a vector.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul, Sub};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use num_complex::Complex32;

pub(super) const LANES: usize = 16;

/// An array of 16 values of an expression, written out. After a loop, the compiler keeps them in memory.
macro_rules! unrolled {
    ($index:ident => $value:expr) => {
        unrolled!($index => $value; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident => $value:expr; $($number:literal)*) => {
        [$({
            let $index: usize = $number;
            $value
        }),*]
    };
}
pub(super) use unrolled;

/// A complex number in each lane.
#[derive(Clone, Copy)]
pub(super) struct Points<S: Simd> {
    pub(super) re: f32x16<S>,
    pub(super) im: f32x16<S>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, value: Complex32) -> Self {
        Self { re: f32x16::splat(simd, value.re), im: f32x16::splat(simd, value.im) }
    }

    #[inline(always)]
    pub(super) fn power(self) -> f32x16<S> {
        self.re.mul_add(self.re, self.im * self.im)
    }

    #[inline(always)]
    fn times_minus_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    /// Times exp(−iπ/4).
    #[inline(always)]
    fn times_eighth_turn(self) -> Self {
        Self { re: (self.re + self.im) * FRAC_1_SQRT_2, im: (self.im - self.re) * FRAC_1_SQRT_2 }
    }
}

impl<S: Simd> Add for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re.mul_sub(other.re, self.im * other.im),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }
}

/// Transforms the first 4, 8 or 16 of `x`, in place and in natural order.
#[inline(always)]
pub(super) fn dft<S: Simd>(x: &mut [Points<S>; LANES], length: usize) {
    match length {
        4 => [x[0], x[1], x[2], x[3]] = dft4([x[0], x[1], x[2], x[3]]),
        8 => {
            let (even, [p, q, r, s]) = (dft4([x[0], x[2], x[4], x[6]]), dft4([x[1], x[3], x[5], x[7]]));
            let odd = [p, q.times_eighth_turn(), r.times_minus_i(), s.times_eighth_turn().times_minus_i()];
            unrolled!(k => (x[k], x[k + 4]) = (even[k] + odd[k], even[k] - odd[k]); 0 1 2 3);
        }
        _ => dft16(x),
    }
}

#[inline(always)]
fn dft4<S: Simd>([a, b, c, d]: [Points<S>; 4]) -> [Points<S>; 4] {
    let (sums, differences) = ([a + c, b + d], [a - c, (b - d).times_minus_i()]);
    [sums[0] + sums[1], differences[0] + differences[1], sums[0] - sums[1], differences[0] - differences[1]]
}

/// Four DFTs down the columns of a square, twiddles, and four along its rows.
#[inline(always)]
fn dft16<S: Simd>(x: &mut [Points<S>; LANES]) {
    const COS: f32 = 0.923_879_5;
    const SIN: f32 = 0.382_683_43;
    let once = Points::splat(x[0].re.simd, Complex32::new(COS, -SIN));
    let thrice = Points::splat(x[0].re.simd, Complex32::new(SIN, -COS));
    let nine_times = Points::splat(x[0].re.simd, Complex32::new(-COS, SIN));
    let (a, b) = (dft4([x[0], x[4], x[8], x[12]]), dft4([x[1], x[5], x[9], x[13]]));
    let (c, d) = (dft4([x[2], x[6], x[10], x[14]]), dft4([x[3], x[7], x[11], x[15]]));
    [x[0], x[4], x[8], x[12]] = dft4([a[0], b[0], c[0], d[0]]);
    [x[1], x[5], x[9], x[13]] = dft4([a[1], b[1] * once, c[1].times_eighth_turn(), d[1] * thrice]);
    [x[2], x[6], x[10], x[14]] = dft4([
        a[2],
        b[2].times_eighth_turn(),
        c[2].times_minus_i(),
        d[2].times_eighth_turn().times_minus_i(),
    ]);
    [x[3], x[7], x[11], x[15]] =
        dft4([a[3], b[3] * thrice, c[3].times_eighth_turn().times_minus_i(), d[3] * nine_times]);
}

/// Gives lane `i` of vector `j` what lane `j` of vector `i` had.
#[inline(always)]
pub(super) fn transposed<S: Simd>(x: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    shuffled(shuffled(shuffled(shuffled(x))))
}

#[inline(always)]
fn shuffled<S: Simd>(x: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    unrolled!(n => if n.is_multiple_of(2) { x[n / 2].zip_low(x[n / 2 + 8]) } else { x[n / 2].zip_high(x[n / 2 + 8]) })
}
