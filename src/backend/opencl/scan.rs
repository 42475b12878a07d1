//! The launches of `kernels/scan.cl`.

use ocl::core::{self, ArgVal};

use super::Limits;
use super::driver::{Buffer, Context, Queue};
use super::pinned::Pinned;
use super::program::{Kernel, fitted};
use crate::backend::error::{BackendError, Result};
use crate::backend::scan::{Candidate, Scan, Templates, scan_on_cpu, tones};
use crate::settings::Precision;

const WORK_GROUP: usize = 128;

/// The candidates that come back with their count. More take a second trip.
const FIRST_FETCH: usize = 4096;

pub(super) struct Scanner {
    context: Context,
    work_group: usize,
    clear_list: core::Kernel,
    find_excess: core::Kernel,
    find_tones: core::Kernel,
    score_places: core::Kernel,
    find_best_places: core::Kernel,
    scores: Buffer,
    list: Buffer,
    landed: Pinned,
}

impl Scanner {
    /// Runs the driver's compiler, and checks every kernel against the CPU.
    pub(super) fn build(context: &Context, limits: Limits) -> Result<Self> {
        fitted(limits, |limits| Self::build_within(context, limits))
    }

    fn build_within(context: &Context, limits: Limits) -> Result<Self> {
        let fitting = (limits.local_bytes / size_of::<f32>() / (Templates::SIDE + 1))
            .saturating_sub(Templates::SIDE + 1);
        let work_group = 1 << WORK_GROUP.min(limits.work_items).min(fitting).max(1).ilog2();
        let (program, queue) =
            (context.build(&["common.cl", "scan.cl"], &options(work_group, limits))?, context.queue()?);
        let kernel = |name| Kernel::find(context, &program, name, work_group).map(|kernel| kernel.handle);
        let mut scanner = Self {
            work_group,
            clear_list: kernel("clear_list")?,
            find_excess: kernel("find_excess")?,
            find_tones: kernel("find_tones")?,
            score_places: kernel("score_places")?,
            find_best_places: kernel("find_best_places")?,
            scores: context.buffer(1)?,
            list: context.buffer(1)?,
            landed: Pinned::new(context, &queue, 1)?,
            context: context.clone(),
        };
        scanner.check(&queue).map(|()| scanner)
    }

    fn check(&mut self, queue: &Queue) -> Result<()> {
        const SIDE: usize = Templates::SIDE;
        let mut random = fastrand::Rng::with_seed(1);
        let values: Vec<f32> = (0..200 * SIDE).map(|_| 60.0 * random.f32()).collect();
        let patch = |first: usize| {
            Templates::prepared(&std::array::from_fn(|row| {
                std::array::from_fn(|column| values[(first + column) * SIDE + row])
            }))
        };
        let (templates, table) = (Templates::new(&[patch(40)], &[patch(120)]), self.context.table(&values)?);
        for scan in [
            Scan::Excess { limits: &[50.0; SIDE] },
            Scan::Tones { least: 1.1 },
            Scan::Likeness { templates: &templates, first: -9, count: 190, least: -9.0 },
        ] {
            let (actual, expected) =
                (self.scan(queue, scan, &table, [200, SIDE])?, scan_on_cpu(scan, &values, SIDE));
            let is_alike = |(a, b): (&Candidate, &Candidate)| {
                (a.column, a.row) == (b.column, b.row) && (a.value - b.value).abs() < 1e-3
            };
            if actual.len() != expected.len() || !actual.iter().zip(&expected).all(is_alike) {
                return Err(BackendError::Failed("its self-check searched wrongly".to_owned()));
            }
        }
        Ok(())
    }

    /// Searches `values`, which have so many columns and rows once `queue` has got this far.
    pub(super) fn scan(
        &mut self,
        queue: &Queue,
        scan: Scan<'_>,
        values: &core::Mem,
        shape: [usize; 2],
    ) -> Result<Vec<Candidate>> {
        let (cells, [columns, height]) = (shape[0] * shape[1], shape.map(|count| count as u32));
        let most = if let Scan::Likeness { count, .. } = scan { count } else { cells };
        self.list.reserve(&self.context, 4 * (1 + most.max(FIRST_FETCH)), Precision::F32)?;
        self.scores.reserve(
            &self.context,
            if let Scan::Likeness { count, .. } = scan { 2 * count } else { 0 },
            Precision::F32,
        )?;
        let launch = |kernel, arguments: &[ArgVal<'_>], items: usize| {
            // SAFETY: the callers mirror the kernels' signatures. The list has a slot for every cell or place.
            unsafe { queue.launch(kernel, arguments.iter().cloned(), items.max(1), self.work_group) }
        };
        let (list, scores) = (ArgVal::mem(&self.list.memory), ArgVal::mem(&self.scores.memory));
        let start = [list.clone(), ArgVal::mem(values), ArgVal::scalar(&columns), ArgVal::scalar(&height)];
        launch(&self.clear_list, &start[..1], 1)?;
        match scan {
            Scan::Excess { limits } => launch(
                &self.find_excess,
                &[&start[..], &[ArgVal::mem(&self.context.table(limits)?)]].concat(),
                cells,
            )?,
            Scan::Tones { least } => launch(
                &self.find_tones,
                &[&start[..], &[ArgVal::scalar(&least)]].concat(),
                shape[0].div_ceil(tones::STRIDE) * shape[1],
            )?,
            Scan::Likeness { templates, first, count, least } => {
                let weights = self.context.table(templates.weights.as_flattened())?;
                let [places, banks, wanted] =
                    [count, templates.weights.len() / Templates::SIDE.pow(2), templates.wanted]
                        .map(|number| number as u32);
                let arguments = [
                    scores.clone(),
                    ArgVal::mem(values),
                    ArgVal::scalar(&columns),
                    ArgVal::scalar(&first),
                    ArgVal::scalar(&places),
                    ArgVal::mem(&weights),
                    ArgVal::scalar(&banks),
                    ArgVal::scalar(&wanted),
                ];
                launch(&self.score_places, &arguments, count)?;
                launch(
                    &self.find_best_places,
                    &[list, scores, ArgVal::scalar(&places), ArgVal::scalar(&least)],
                    count,
                )?;
            }
        }
        let count = (self.fetch(queue, FIRST_FETCH)?[0].column as usize).min(most);
        let list =
            if count > FIRST_FETCH { self.fetch(queue, count)? } else { self.landed.values(1 + count)? };
        let mut found = list[1..=count].to_vec();
        found.sort_unstable_by_key(|candidate| (candidate.column, candidate.row));
        Ok(found)
    }

    fn fetch(&mut self, queue: &Queue, count: usize) -> Result<&mut [Candidate]> {
        let bytes = (1 + count) * size_of::<Candidate>();
        self.landed.reserve(&self.context, bytes)?;
        self.landed.fetch(queue, &self.list, bytes)?;
        self.landed.values(1 + count)
    }
}

fn options(work_group: usize, limits: Limits) -> String {
    let counts = [
        ("WORK_GROUP", work_group),
        ("IS_DOUBLE", 0),
        ("IS_CPU", limits.is_cpu.into()),
        ("SIDE", Templates::SIDE),
        ("REACH", Templates::REACH),
        ("SLIP", Templates::SLIP),
        ("TONE_RUN", tones::RUN),
        ("TONE_STRIDE", tones::STRIDE),
        ("TONE_NEAR", tones::NEAR),
        ("TONE_FAR", tones::FAR),
    ];
    let reals = [
        ("TONE_CEILING", tones::CEILING),
        ("TONE_FLOOR", tones::FLOOR),
        ("DEPTH", Templates::DEPTH),
        ("STEADY_SHARE", Templates::STEADY_SHARE),
        ("LEAST_ENERGY", Templates::LEAST_ENERGY),
        ("MARGIN", Templates::MARGIN),
        ("COST", Templates::COST),
    ];
    let counts = counts.map(|(name, value)| format!(" -D {name}={value}")).concat();
    format!(
        "-cl-std=CL1.2 -w{counts}{}",
        reals.map(|(name, value)| format!(" -D {name}={value:e}f")).concat()
    )
}
