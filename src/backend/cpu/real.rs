//! The two precisions.

use realfft::FftNum;
use realfft::num_traits::Float;

/// `f32` or `f64`.
pub(super) trait Real: FftNum + Float + From<f32> + Into<f64> {
    fn of(value: f64) -> Self;

    /// The base-2 logarithm.
    fn doublings(self) -> Self;

    fn as_singles(_values: &mut [Self]) -> Option<&mut [f32]> {
        None
    }
}

impl Real for f32 {
    fn of(value: f64) -> Self {
        value as Self
    }

    #[inline]
    fn doublings(self) -> Self {
        log2(self)
    }

    fn as_singles(values: &mut [Self]) -> Option<&mut [f32]> {
        Some(values)
    }
}

impl Real for f64 {
    fn of(value: f64) -> Self {
        value
    }

    fn doublings(self) -> Self {
        self.log2()
    }
}

/// The base-2 logarithm of a positive, normal number. Unlike `f32::log2`, a loop of these becomes SIMD.
#[inline(always)]
pub(super) fn log2(x: f32) -> f32 {
    // x = 2^exponent · mantissa, with the mantissa between √½ and √2.
    let exponent = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23).cast_unsigned()));
    // ln m = 2·atanh(t), and |t| < 0.172 leaves the series' fifth term below the rounding error.
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let square = t * t;
    let atanh = t * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0))));
    exponent as f32 + 2.0 * std::f32::consts::LOG2_E * atanh
}
