//! Spreads a job's windows over the cores, and pools them.

use std::sync::OnceLock;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::cross::{self, Crosser};
use super::real::Real;
use super::reassign::{self, Reassigner};
use super::reduce::reduce;
use super::spectrum::{Scratch, Spectrum, Taper};
use super::vector_fft::{self, VectorFft};
use crate::backend::Job;
use crate::dsp::{Pool, Windows};
use crate::settings::Transform;
use crate::units::Frames;

/// The transformed samples in one thread's task. Waking another thread costs more than a smaller job does.
const TASK_SAMPLES: usize = 1 << 17;
/// A reassigned task has this many times as many windows as it transforms on each side for its neighbours.
const WINDOWS_PER_REACH: usize = 64;

pub(super) struct CpuTransform<T> {
    transform: Transform,
    spectrum: LazyPlan<PowerPlan<T>, Buffers<T>>,
    reassigner: LazyPlan<Reassigner<T>, reassign::Scratch<T>>,
    crosser: LazyPlan<Crosser<T>, cross::Scratch<T>>,
}

/// A plan that is made on first use, and the working memory that no thread is using.
struct LazyPlan<P, S>(OnceLock<P>, Mutex<Vec<S>>);

impl<P, S> LazyPlan<P, S> {
    fn new() -> Self {
        Self(OnceLock::new(), Mutex::default())
    }

    fn with(&self, plan: impl FnOnce() -> P, scratch: impl FnOnce(&P) -> S, work: impl FnOnce(&P, &mut S)) {
        let (plan, spare) = (self.0.get_or_init(plan), self.1.lock().pop());
        let mut scratch = spare.unwrap_or_else(|| scratch(plan));
        work(plan, &mut scratch);
        self.1.lock().push(scratch);
    }
}

struct PowerPlan<T> {
    spectrum: Spectrum<T>,
    taper: Taper<T>,
    /// It takes their place in single precision.
    vector_fft: Option<VectorFft>,
}

struct Buffers<T> {
    rows: Vec<vector_fft::Row>,
    samples: Vec<f32>,
    scratch: Scratch<T>,
    powers: Vec<T>,
    pooled: Vec<T>,
}

impl<T: Real> CpuTransform<T> {
    pub(super) fn new(transform: Transform) -> Self {
        Self { transform, spectrum: LazyPlan::new(), reassigner: LazyPlan::new(), crosser: LazyPlan::new() }
    }

    pub(super) fn run(&self, job: &Job<'_>, out: &mut [T]) {
        if out.is_empty() {
            return;
        }
        let columns_per_task = (self.windows_per_task(job) / job.group).max(1);
        let task = |(number, out): (usize, &mut [T])| {
            let first = number * columns_per_task * job.group;
            let windows = job.windows.part(first..first + columns_per_task * job.group);
            if is_in_gap(job, windows) {
                let (first, rest) = out.split_at_mut(job.height());
                reduce(job, &mut vec![T::zero(); job.pooled_height()], 1, first);
                return rest.chunks_exact_mut(first.len()).for_each(|column| column.copy_from_slice(first));
            }
            if windows.count > self.windows_per_task(job) {
                return reduce(job, &mut self.pool_halves(job, windows), windows.count, out);
            }
            let mut columns = out.chunks_exact_mut(job.height());
            self.pool(job, windows, |pooled, count| {
                if let Some(out) = columns.next() {
                    reduce(job, pooled, count, out);
                }
            });
        };
        if job.column_count() <= columns_per_task {
            task((0, out));
        } else {
            out.par_chunks_mut(columns_per_task * job.height()).enumerate().for_each(task);
        }
    }

    fn windows_per_task(&self, job: &Job<'_>) -> usize {
        (TASK_SAMPLES / self.transform.length).max(WINDOWS_PER_REACH * job.reach()).max(1)
    }

    /// Pools each half of one column's `windows` apart. That uses every core, and keeps a long sum from
    /// losing its small terms to rounding.
    fn pool_halves(&self, job: &Job<'_>, windows: Windows) -> Vec<T> {
        if is_in_gap(job, windows) {
            return vec![T::zero(); job.pooled_height()];
        }
        if windows.count <= self.windows_per_task(job) {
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
        let mut end_group = |index: usize, pooled: &mut [T]| {
            if (index + 1).is_multiple_of(job.group) || index + 1 == windows.count {
                finish(pooled, index % job.group + 1);
            }
        };
        match (job.cells, job.partner) {
            (None, None) => self.pool_bins(job, windows, end_group),
            (None, Some(partner)) => self.crosser.with(
                || Crosser::new(self.transform),
                Crosser::scratch,
                |plan, scratch| plan.run(job, partner, windows, scratch, end_group),
            ),
            (Some(cells), _) => {
                let (mut pooled, mut index) = (vec![T::zero(); cells.height], 0_usize);
                let add = |powers: &[T]| {
                    match index % job.group {
                        0 => pooled.copy_from_slice(powers),
                        _ => pool_into(&mut pooled, powers, job.pool),
                    }
                    end_group(index, &mut pooled);
                    index += 1;
                };
                self.reassigner.with(
                    || Reassigner::new(self.transform),
                    Reassigner::scratch,
                    |plan, scratch| plan.run(job.signal, windows, cells, scratch, add),
                );
            }
        }
    }

    /// Gives `pooled_so_far` each window's index, and the powers of its group up to it.
    fn pool_bins(&self, job: &Job<'_>, windows: Windows, mut pooled_so_far: impl FnMut(usize, &mut [T])) {
        let plan = || {
            let Transform { size, length, window, .. } = self.transform;
            let (spectrum, weights) = (Spectrum::new(length), window.coefficients(size));
            let vector_fft = (size == length && VectorFft::wins_at(length)).then(|| VectorFft::new(&weights));
            PowerPlan { taper: spectrum.taper(&weights), spectrum, vector_fft }
        };
        let buffers = |PowerPlan { spectrum, .. }: &PowerPlan<T>| {
            let bins = || vec![T::zero(); self.transform.bin_count()];
            Buffers {
                rows: Vec::new(),
                samples: Vec::new(),
                scratch: spectrum.scratch(),
                powers: bins(),
                pooled: bins(),
            }
        };
        self.spectrum.with(plan, buffers, |PowerPlan { spectrum, taper, vector_fft }, buffers| {
            let Buffers { rows, samples, scratch, powers, pooled } = buffers;
            job.signal.visit_windows(windows, self.transform.size, samples, |index, samples| {
                let is_first = index.is_multiple_of(job.group);
                let out = if is_first { &mut *pooled } else { &mut *powers };
                match (vector_fft, T::as_singles(out)) {
                    (Some(fft), Some(out)) => fft.powers(samples, rows, out),
                    _ => spectrum.powers(samples, taper, scratch, out),
                }
                if !is_first {
                    pool_into(pooled, powers, job.pool);
                }
                pooled_so_far(index, pooled);
            });
        });
    }
}

/// Whether all that `windows` read is zeros, so that they needn't be transformed.
fn is_in_gap(job: &Job<'_>, windows: Windows) -> bool {
    job.partner.is_none() && job.signal.heard_in(Job { windows, ..*job }.span()) == Frames(0)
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
