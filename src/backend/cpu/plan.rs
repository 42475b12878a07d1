//! One transform, planned once and run many times.

use std::sync::Arc;

use num_complex::Complex;
use parking_lot::Mutex;
use rayon::prelude::*;
use realfft::num_traits::Float;
use realfft::{FftNum, RealFftPlanner, RealToComplex};

use crate::backend::{Job, Unit};
use crate::dsp::{Pool, Windows};
use crate::settings::Transform;
use crate::units::{Db, Power};

/// The transformed samples in one thread's task. Waking another thread costs more than a smaller job does.
const TASK_SAMPLES: usize = 1 << 17;
/// How many plans are kept for each precision.
const KEPT_PLANS: usize = 6;

/// `f32` or `f64`.
pub(super) trait Real: FftNum + Float + From<f32> + Into<f64> {
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    fn of(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

/// The plans used last, the newest at the end.
#[derive(Default)]
pub(super) struct Plans<T>(Vec<Plan<T>>);

impl<T: Real> Plans<T> {
    pub(super) fn get(&mut self, transform: Transform) -> &Plan<T> {
        let known = self.0.iter().position(|plan| plan.transform == transform);
        let plan = known.map_or_else(|| Plan::new(transform), |index| self.0.remove(index));
        if self.0.len() == KEPT_PLANS {
            self.0.remove(0);
        }
        self.0.push_mut(plan)
    }
}

pub(super) struct Plan<T> {
    transform: Transform,
    fft: Arc<dyn RealToComplex<T>>,
    window: Vec<T>,
    /// Buffers that no thread is using.
    spare: Mutex<Vec<Buffers<T>>>,
}

struct Buffers<T> {
    samples: Vec<f32>,
    input: Vec<T>,
    spectrum: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
    powers: Vec<T>,
}

impl<T: Real> Plan<T> {
    fn new(transform: Transform) -> Self {
        Self {
            transform,
            fft: RealFftPlanner::new().plan_fft_forward(transform.length),
            window: transform.window.coefficients(transform.size).into_iter().map(T::of).collect(),
            spare: Mutex::default(),
        }
    }

    pub(super) fn run(&self, job: &Job<'_>, out: &mut [T]) {
        if out.is_empty() {
            return;
        }
        let columns_per_task = (TASK_SAMPLES / (self.transform.length * job.group)).max(1);
        let task = |(number, out): (usize, &mut [T])| {
            let mut buffers = self.spare.lock().pop().unwrap_or_else(|| self.new_buffers());
            for (column, out) in (number * columns_per_task..).zip(out.chunks_exact_mut(job.height())) {
                self.pool(job, job.windows.part(column * job.group..(column + 1) * job.group), &mut buffers);
                reduce(job, &buffers.powers, out);
            }
            self.spare.lock().push(buffers);
        };
        if job.column_count() <= columns_per_task {
            task((0, out));
        } else {
            out.par_chunks_mut(columns_per_task * job.height()).enumerate().for_each(task);
        }
    }

    fn new_buffers(&self) -> Buffers<T> {
        Buffers {
            samples: Vec::new(),
            input: self.fft.make_input_vec(),
            spectrum: self.fft.make_output_vec(),
            scratch: self.fft.make_scratch_vec(),
            powers: vec![T::zero(); self.transform.bin_count()],
        }
    }

    /// Leaves the pooled bin powers of `windows` in `buffers.powers`.
    fn pool(&self, job: &Job<'_>, windows: Windows, buffers: &mut Buffers<T>) {
        let Buffers { samples, input, spectrum, scratch, powers } = buffers;
        let share = T::of(1.0 / windows.count as f64);
        powers.fill(T::zero());
        for index in 0..windows.count {
            let samples =
                job.signal.borrow(windows.part(index..index + 1).span(self.transform.size), samples);
            let (tapered, padding) = input.split_at_mut(self.transform.size);
            for ((slot, &sample), &weight) in tapered.iter_mut().zip(samples).zip(&self.window) {
                *slot = <T as From<f32>>::from(sample) * weight;
            }
            padding.fill(T::zero());
            self.fft.process_with_scratch(input, spectrum, scratch).expect("the plan made these buffers");
            let bins = powers.iter_mut().zip(spectrum.iter().map(Complex::norm_sqr));
            match job.pool {
                Pool::Max => bins.for_each(|(pooled, power)| *pooled = pooled.max(power)),
                Pool::Mean => bins.for_each(|(pooled, power)| *pooled = *pooled + power * share),
            }
        }
        let nyquist = self.transform.length.is_multiple_of(2).then_some(powers.len() - 1);
        for bin in nyquist.into_iter().chain([0]) {
            powers[bin] = powers[bin] * T::of(0.25);
        }
    }
}

/// Turns one column's bin powers into the job's rows and unit.
fn reduce<T: Real>(job: &Job<'_>, powers: &[T], out: &mut [T]) {
    match job.rows {
        Some(map) => out.iter_mut().zip(map.rows()).for_each(|(slot, row)| *slot = T::of(row.power(powers))),
        None => out.copy_from_slice(powers),
    }
    if job.unit == Unit::Decibels {
        let level = |power: T| match power > T::of(Power::SILENCE.0) {
            true => T::of(10.0) * power.log10(),
            false => T::of(Db::SILENCE.0),
        };
        out.iter_mut().for_each(|value| *value = level(*value));
    }
}
