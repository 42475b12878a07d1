//! Auto and cross powers of two signals.

use num_complex::Complex;

use super::real::Real;
use super::spectrum::{self, Spectrum, Taper};
use crate::backend::{Job, Partner};
use crate::dsp::Windows;
use crate::settings::Transform;
use crate::units::{Frames, Span};

/// One transform's cross powers, planned once and run many times.
pub(super) struct Crosser<T> {
    transform: Transform,
    spectrum: Spectrum<T>,
    taper: Taper<T>,
}

/// One thread's working memory.
pub(super) struct Scratch<T> {
    samples: [Vec<f32>; 2],
    transforming: spectrum::Scratch<T>,
    spectra: [Vec<Complex<T>>; 2],
    sums: Vec<[T; 4]>,
}

impl<T: Real> Crosser<T> {
    pub(super) fn new(transform: Transform) -> Self {
        let spectrum = Spectrum::new(transform.length);
        let taper = spectrum.taper(&transform.window.coefficients(transform.size));
        Self { transform, spectrum, taper }
    }

    pub(super) fn scratch(&self) -> Scratch<T> {
        let bins = self.transform.bin_count();
        Scratch {
            samples: Default::default(),
            transforming: self.spectrum.scratch(),
            spectra: [(); 2].map(|()| vec![Complex::from(T::zero()); bins]),
            sums: vec![[T::zero(); 4]; bins],
        }
    }

    /// Gives `summed_so_far` each window's index, and the sums of its group up to it.
    pub(super) fn run(
        &self,
        job: &Job<'_>,
        partner: Partner<'_>,
        windows: Windows,
        Scratch { samples: [own, others], transforming, spectra: [xs, ys], sums }: &mut Scratch<T>,
        mut summed_so_far: impl FnMut(usize, &mut [T]),
    ) {
        let Transform { size, length, .. } = self.transform;
        job.signal.visit_windows(windows, size, own, |index, own| {
            let start = windows.start + windows.hop * index as i64;
            let others = partner.signal.borrow(Span::at(start + partner.lag, Frames::of(size)), others);
            self.spectrum.bins(own, &self.taper, transforming, 0, xs);
            self.spectrum.bins(others, &self.taper, transforming, 0, ys);
            for end in [Some(0), length.is_multiple_of(2).then_some(length / 2)].into_iter().flatten() {
                (xs[end], ys[end]) = (xs[end] * T::of(0.5), ys[end] * T::of(0.5));
            }
            if index.is_multiple_of(job.group) {
                sums.fill([T::zero(); 4]);
            }
            for (sum, (x, y)) in sums.iter_mut().zip(xs.iter().zip(ys.iter())) {
                let cross = x.conj() * y;
                *sum = [sum[0] + x.norm_sqr(), sum[1] + y.norm_sqr(), sum[2] + cross.re, sum[3] + cross.im];
            }
            summed_so_far(index, sums.as_flattened_mut());
        });
    }
}
