//! The launches of `kernels/sort.cl`.

use ocl::core::{self, ArgVal};

use super::Limits;
use super::driver::{Buffer, Context, Queue};
use super::pieces::copy_in_pieces;
use super::pinned::Pinned;
use super::program::{Kernel, fitted};
use crate::backend::error::Result;
use crate::backend::order::sort_on_cpu;
use crate::backend::{BackendError, Ranked, Runs};
use crate::settings::Precision;

/// The most keys that a work-group sorts in local memory.
const BLOCK: usize = 2048;
const WORK_GROUP: usize = 256;
/// The values that go to the device together, unless one run has more.
const BATCH_VALUES: usize = 1 << 22;

/// The sorting program, with a queue and buffers of its own.
pub(super) struct Sorter {
    context: Context,
    pub(super) queue: Queue,
    block: usize,
    work_group: usize,
    batch_values: usize,
    sort_blocks: core::Kernel,
    compare_far: core::Kernel,
    merge_blocks: core::Kernel,
    staged: Pinned,
    values: Buffer,
    keys: Buffer,
}

impl Sorter {
    /// Runs the driver's compiler, and checks every kernel against the CPU.
    pub(super) fn build(context: &Context, limits: Limits) -> Result<Self> {
        fitted(limits, |limits| Self::build_within(context, limits))
    }

    fn build_within(context: &Context, limits: Limits) -> Result<Self> {
        let block = 1 << BLOCK.min(limits.local_bytes / size_of::<Ranked>() / 2).max(2).ilog2();
        let work_group = 1 << WORK_GROUP.min(limits.work_items).min(block / 2).ilog2();
        let device = format!("-D IS_DOUBLE=0 -D IS_CPU={}", u8::from(limits.is_cpu));
        let options = format!("-cl-std=CL1.2 -w {device} -D WORK_GROUP={work_group} -D BLOCK={block}");
        let (program, queue) = (context.build(&["common.cl", "sort.cl"], &options)?, context.queue()?);
        let mut sorter = Self {
            block,
            work_group,
            batch_values: BATCH_VALUES.min(longest_run(limits)),
            sort_blocks: Kernel::find(context, &program, "sort_blocks", work_group)?.handle,
            compare_far: Kernel::find(context, &program, "compare_far", work_group)?.handle,
            merge_blocks: Kernel::find(context, &program, "merge_blocks", work_group)?.handle,
            staged: Pinned::new(context, &queue, 1)?,
            values: context.buffer(1)?,
            keys: context.buffer(1)?,
            context: context.clone(),
            queue,
        };
        sorter.check().map(|()| sorter)
    }

    fn check(&mut self) -> Result<()> {
        let (mut random, length) = (fastrand::Rng::with_seed(1), 2 * self.block + 3);
        let values: Vec<f32> = (0..length).map(|_| random.f32() - 0.5).collect();
        let (runs, mut expected, mut actual) = (Runs { values: &values, length }, Vec::new(), Vec::new());
        sort_on_cpu(runs, &mut expected);
        self.sort(runs, &mut actual)?;
        let is_right = actual == expected;
        is_right.then_some(()).ok_or_else(|| BackendError::Failed("its self-check sorted wrongly".to_owned()))
    }

    /// Replaces the contents of `out` with each run in order. No run may be longer than [`longest_run`].
    pub(super) fn sort(&mut self, Runs { values, length }: Runs<'_>, out: &mut Vec<Ranked>) -> Result<()> {
        out.resize(values.len(), Ranked::default());
        let length = length.max(1);
        let batch = (self.batch_values / length).max(1) * length;
        for (values, out) in values.chunks(batch).zip(out.chunks_mut(batch)) {
            self.values.reserve(&self.context, values.len(), Precision::F32)?;
            self.keys.reserve(&self.context, values.len(), Precision::F64)?;
            self.staged.reserve(&self.context, size_of_val(out))?;
            copy_in_pieces(values, self.staged.values(values.len())?);
            self.staged.send(&self.queue, &self.values, 0..size_of_val(values))?;
            self.enqueue(values.len() / length, length)?;
            self.staged.fetch(&self.queue, &self.keys, size_of_val(out))?;
            copy_in_pieces(self.staged.values(out.len())?, out);
        }
        Ok(())
    }

    fn enqueue(&self, count: usize, length: usize) -> Result<()> {
        let padded = length.next_power_of_two();
        let runs = [count as u32, length as u32, padded.ilog2()];
        let launch = |kernel, rest: &[ArgVal<'_>], items| {
            let shared = runs.iter().map(ArgVal::scalar).chain([ArgVal::mem(&self.keys.memory)]);
            // SAFETY: the callers mirror the kernels' signatures, and both buffers hold `count` runs.
            unsafe { self.queue.launch(kernel, shared.chain(rest.iter().cloned()), items, self.work_group) }
        };
        let for_blocks = (count * padded).div_ceil(self.block) * self.work_group;
        launch(&self.sort_blocks, &[ArgVal::mem(&self.values.memory)], for_blocks)?;
        for widest in self.block.ilog2()..padded.ilog2() {
            for power in (self.block.ilog2()..=widest).rev() {
                let step = [1_u32 << power, u32::from(power == widest)];
                launch(&self.compare_far, &step.each_ref().map(ArgVal::scalar), count * padded / 2)?;
            }
            launch(&self.merge_blocks, &[], for_blocks)?;
        }
        Ok(())
    }
}

/// The most values in a run that the device has room for.
pub(super) fn longest_run(limits: Limits) -> usize {
    (limits.buffer_values() / 2).min(1 << 26)
}
