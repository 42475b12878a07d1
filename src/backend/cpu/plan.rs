//! One transform, planned once and run many times.

use std::convert::Infallible;
use std::sync::Arc;

use num_complex::Complex;
use parking_lot::Mutex;
use rayon::prelude::*;
use realfft::num_traits::Float;
use realfft::{FftNum, RealFftPlanner, RealToComplex};

use crate::backend::recent::Recent;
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

/// The plans used last.
#[derive(Default)]
pub(super) struct Plans<T>(Recent<Transform, Plan<T>, KEPT_PLANS>);

impl<T: Real> Plans<T> {
    pub(super) fn get(&mut self, transform: Transform) -> &Plan<T> {
        let Ok(plan) = self.0.get_or_make(transform, || Ok::<_, Infallible>(Plan::new(transform)));
        plan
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
        let columns_per_task = (TASK_SAMPLES / self.transform.length / job.group).max(1);
        let task = |(number, out): (usize, &mut [T])| {
            let mut buffers = self.take_buffers();
            for (column, out) in (number * columns_per_task..).zip(out.chunks_exact_mut(job.height())) {
                let windows = job.windows.part(column * job.group..(column + 1) * job.group);
                let share = T::of(1.0 / windows.count as f64);
                if self.is_one_task(windows) {
                    self.pool(job, windows, share, &mut buffers);
                } else {
                    buffers.powers = self.pool_halves(job, windows, share);
                }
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

    fn take_buffers(&self) -> Buffers<T> {
        let spare = self.spare.lock().pop();
        spare.unwrap_or_else(|| Buffers {
            samples: Vec::new(),
            input: self.fft.make_input_vec(),
            spectrum: self.fft.make_output_vec(),
            scratch: self.fft.make_scratch_vec(),
            powers: vec![T::zero(); self.transform.bin_count()],
        })
    }

    fn is_one_task(&self, windows: Windows) -> bool {
        windows.count <= (TASK_SAMPLES / self.transform.length).max(1)
    }

    /// Pools each half of `windows` apart. That uses every core, and keeps a long sum from losing its
    /// small terms to rounding.
    fn pool_halves(&self, job: &Job<'_>, windows: Windows, share: T) -> Vec<T> {
        if self.is_one_task(windows) {
            let mut buffers = self.take_buffers();
            self.pool(job, windows, share, &mut buffers);
            let powers = buffers.powers.clone();
            self.spare.lock().push(buffers);
            return powers;
        }
        let half = |indices| self.pool_halves(job, windows.part(indices), share);
        let middle = windows.count / 2;
        let (mut powers, others) = rayon::join(|| half(0..middle), || half(middle..windows.count));
        pool_into(&mut powers, others.into_iter(), job.pool, T::one());
        powers
    }

    /// Leaves the pooled bin powers of `windows` in `buffers.powers`. Each window's `share` of a mean is given.
    fn pool(&self, job: &Job<'_>, windows: Windows, share: T, buffers: &mut Buffers<T>) {
        let Buffers { samples, input, spectrum, scratch, powers } = buffers;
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
            pool_into(powers, spectrum.iter().map(Complex::norm_sqr), job.pool, share);
        }
        let nyquist = self.transform.length.is_multiple_of(2).then_some(powers.len() - 1);
        for bin in nyquist.into_iter().chain([0]) {
            powers[bin] = powers[bin] * T::of(0.25);
        }
    }
}

fn pool_into<T: Real>(pooled: &mut [T], powers: impl Iterator<Item = T>, pool: Pool, share: T) {
    let bins = pooled.iter_mut().zip(powers);
    match pool {
        Pool::Max => bins.for_each(|(pooled, power)| *pooled = pooled.max(power)),
        Pool::Mean => bins.for_each(|(pooled, power)| *pooled = *pooled + power * share),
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
