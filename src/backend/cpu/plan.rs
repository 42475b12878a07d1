//! Spreads a job's windows over the cores, and pools them.

use parking_lot::Mutex;
use rayon::prelude::*;

use super::Real;
use super::reduce::reduce;
use super::spectrum::{PowerSpectrum, Scratch};
use crate::backend::Job;
use crate::dsp::{Pool, Windows};
use crate::settings::Transform;

/// The transformed samples in one thread's task. Waking another thread costs more than a smaller job does.
const TASK_SAMPLES: usize = 1 << 17;

pub(super) struct Plan<T> {
    transform: Transform,
    spectrum: PowerSpectrum<T>,
    /// Buffers that no thread is using.
    spare: Mutex<Vec<Buffers<T>>>,
}

struct Buffers<T> {
    samples: Vec<f32>,
    scratch: Scratch<T>,
    powers: Vec<T>,
    pooled: Vec<T>,
}

impl<T: Real> Plan<T> {
    pub(super) fn new(transform: Transform) -> Self {
        Self { transform, spectrum: PowerSpectrum::new(transform), spare: Mutex::default() }
    }

    pub(super) fn run(&self, job: &Job<'_>, out: &mut [T]) {
        if out.is_empty() {
            return;
        }
        let columns_per_task = (self.windows_per_task() / job.group).max(1);
        let task = |(number, out): (usize, &mut [T])| {
            let first = number * columns_per_task * job.group;
            let windows = job.windows.part(first..first + columns_per_task * job.group);
            if windows.count > self.windows_per_task() {
                return reduce(job, &mut self.pool_halves(job, windows), windows.count, out);
            }
            let mut columns = out.chunks_exact_mut(job.height());
            self.pool(job, windows, |pooled, count| {
                columns.next().into_iter().for_each(|out| reduce(job, pooled, count, out))
            });
        };
        if job.column_count() <= columns_per_task {
            task((0, out));
        } else {
            out.par_chunks_mut(columns_per_task * job.height()).enumerate().for_each(task);
        }
    }

    fn windows_per_task(&self) -> usize {
        (TASK_SAMPLES / self.transform.length).max(1)
    }

    /// Pools each half of one column's `windows` apart. That uses every core, and keeps a long sum from
    /// losing its small terms to rounding.
    fn pool_halves(&self, job: &Job<'_>, windows: Windows) -> Vec<T> {
        if windows.count <= self.windows_per_task() {
            let mut powers = Vec::new();
            self.pool(job, windows, |pooled, _| powers.extend_from_slice(pooled));
            return powers;
        }
        let half = |indices| self.pool_halves(job, windows.part(indices));
        let middle = windows.count / 2;
        let (mut powers, others) = rayon::join(|| half(0..middle), || half(middle..windows.count));
        pool_into(&mut powers, &others, job.pool);
        powers
    }

    /// Gives `finish` the greatest or the summed powers of each group of `windows`, and the group's size.
    fn pool(&self, job: &Job<'_>, windows: Windows, mut finish: impl FnMut(&mut [T], usize)) {
        let spare = self.spare.lock().pop();
        let mut buffers = spare.unwrap_or_else(|| {
            let bins = || vec![T::zero(); self.transform.bin_count()];
            Buffers { samples: Vec::new(), scratch: self.spectrum.scratch(), powers: bins(), pooled: bins() }
        });
        let Buffers { samples, scratch, powers, pooled } = &mut buffers;
        let (size, hop) = (self.transform.size, windows.hop.count());
        // Windows that overlap are read together, and others one by one.
        let together = if hop <= size { windows.count } else { 1 };
        for first in (0..windows.count).step_by(together) {
            let samples = job.signal.borrow(windows.part(first..first + together).span(size), samples);
            for index in first..first + together {
                let (samples, place) = (&samples[(index - first) * hop..][..size], index % job.group);
                self.spectrum.run(samples, scratch, if place == 0 { pooled } else { powers });
                if place > 0 {
                    pool_into(pooled, powers, job.pool);
                }
                if place + 1 == job.group || index + 1 == windows.count {
                    finish(pooled, place + 1);
                }
            }
        }
        self.spare.lock().push(buffers);
    }
}

fn pool_into<T: Real>(pooled: &mut [T], powers: &[T], pool: Pool) {
    let bins = pooled.iter_mut().zip(powers);
    match pool {
        // Unlike `max`, this comparison is a single SIMD instruction.
        Pool::Max => {
            bins.for_each(|(pooled, &power)| *pooled = if power > *pooled { power } else { *pooled })
        }
        Pool::Mean => bins.for_each(|(pooled, &power)| *pooled = *pooled + power),
    }
}
