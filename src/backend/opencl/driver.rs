//! The few OpenCL calls that the backend makes, with errors that fit on a line.

use std::ffi::CString;
use std::ops::Range;

use ocl::core::{
    self, ArgVal, ContextProperties, Event, MemFlags, OclPrm, OpenclVersion, ProgramInfo, ProgramInfoResult,
};

use super::cache::ProgramCache;
use super::devices::Device;
use super::source;
use super::timeout::Timeout;
use crate::backend::BackendError;
use crate::backend::error::Result;
use crate::settings::Precision;

/// The empty list of events. Queues run in order, so a command need name none.
pub(super) const NO_WAIT: Option<&Event> = None;
/// Says that a command's own event is not wanted.
pub(super) const NO_EVENT: Option<&mut Event> = None;

impl From<core::Error> for BackendError {
    fn from(error: core::Error) -> Self {
        match (error.api_status(), error) {
            (Some(status), _) => Self::Failed(format!("{status:?}")),
            (_, core::Error::ProgramBuild(log)) => {
                // `ocl` frames the log with lines of hashes.
                let log = log.to_string();
                let lines = log.lines().filter(|line| !line.is_empty() && !line.starts_with("###"));
                Self::Build { log: lines.collect::<Vec<_>>().join("\n") }
            }
            (_, other) => Self::Failed(other.to_string()),
        }
    }
}

/// An open device. Clones share it.
#[derive(Clone)]
pub(super) struct Context {
    context: core::Context,
    device: core::DeviceId,
    timeout: Timeout,
    pub(super) cache: Option<ProgramCache>,
}

impl Context {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let properties = ContextProperties::new().platform(device.platform);
        let context = core::create_context(Some(&properties), &[device.id], None, None)?;
        let (timeout, cache) = (Timeout::with(device.info.kind), ProgramCache::of_user(&device.info));
        Ok(Self { context, device: device.id, timeout, cache })
    }

    pub(super) fn queue(&self) -> Result<Queue> {
        Ok(Queue(core::create_command_queue(&self.context, self.device, None)?, self.timeout.clone()))
    }

    /// Builds the named files of `kernels/`, joined in this order, or loads what an earlier build gave.
    pub(super) fn build(&self, files: &[&str], options: &str) -> Result<core::Program> {
        let source = source::join(files)?;
        let Some(cache) = &self.cache else { return self.compile(&source, options) };
        let key = cache.key(&source, options);
        if let Some(Ok(program)) = cache.entries.load(key).map(|binary| self.load(&binary, options)) {
            return Ok(program);
        }
        let program = self.compile(&source, options)?;
        cache.entries.store(key, || binary_of(&program)).ok();
        Ok(program)
    }

    fn compile(&self, source: &str, options: &str) -> Result<core::Program> {
        let source = CString::new(source).map_err(|_| BackendError::Build {
            log: "a kernel file has a zero byte in it; save it as UTF-8".to_owned(),
        })?;
        self.link(core::create_program_with_source(&self.context, &[source])?, options)
    }

    fn load(&self, binary: &[u8], options: &str) -> Result<core::Program> {
        self.link(core::create_program_with_binary(&self.context, &[self.device], &[binary])?, options)
    }

    fn link(&self, program: core::Program, options: &str) -> Result<core::Program> {
        let options = CString::new(options).map_err(core::Error::from)?;
        core::build_program(&program, Some(&[self.device]), &options, None, None)?;
        Ok(program)
    }

    /// The most work-items that a group of `kernel` can have.
    pub(super) fn work_group_limit(&self, kernel: &core::Kernel) -> Result<usize> {
        match core::get_kernel_work_group_info(kernel, self.device, core::KernelWorkGroupInfo::WorkGroupSize)?
        {
            core::KernelWorkGroupInfoResult::WorkGroupSize(limit) => Ok(limit),
            other => Err(BackendError::Failed(format!("unexpected answer {other}"))),
        }
    }

    /// A copy of `values` that kernels can read.
    pub(super) fn table<T: OclPrm>(&self, values: &[T]) -> Result<core::Mem> {
        let flags = MemFlags::READ_ONLY | MemFlags::COPY_HOST_PTR;
        // SAFETY: the driver copies `values` before the call returns, and keeps no pointer to them.
        Ok(unsafe { core::create_buffer(&self.context, flags, values.len(), Some(values)) }?)
    }

    /// Room for at least `bytes`, rounded up to a power of two.
    pub(super) fn buffer(&self, bytes: usize) -> Result<Buffer> {
        let bytes = bytes.next_power_of_two();
        Ok(Buffer { memory: self.allocate(MemFlags::READ_WRITE, bytes)?, bytes })
    }

    pub(super) fn allocate(&self, flags: MemFlags, bytes: usize) -> Result<core::Mem> {
        // SAFETY: the driver is given no memory of ours.
        Ok(unsafe { core::create_buffer::<_, u8>(&self.context, flags, bytes, None) }?)
    }
}

/// What the compiler made for a program's one device, if the driver hands that out.
fn binary_of(program: &core::Program) -> Option<Vec<u8>> {
    match core::get_program_info(program, ProgramInfo::Binaries) {
        Ok(ProgramInfoResult::Binaries(mut binaries)) => binaries.pop().filter(|binary| !binary.is_empty()),
        _ => None,
    }
}

/// The size of one real value.
pub(super) fn value_bytes(precision: Precision) -> usize {
    match precision {
        Precision::F32 => size_of::<f32>(),
        Precision::F64 => size_of::<f64>(),
    }
}

/// Device memory for values of either precision.
pub(super) struct Buffer {
    pub(super) memory: core::Mem,
    bytes: usize,
}

impl Buffer {
    /// Makes room for `length` real values. Growing loses the contents.
    pub(super) fn reserve(&mut self, context: &Context, length: usize, precision: Precision) -> Result<()> {
        let bytes = length * value_bytes(precision);
        if bytes > self.bytes {
            *self = context.buffer(bytes)?;
        }
        Ok(())
    }
}

/// The version that the kernels need. Told nothing, `ocl` would ask the driver at every call.
fn version() -> OpenclVersion {
    OpenclVersion::new(1, 2)
}

/// Commands that run in order. Clones share the queue.
#[derive(Clone)]
pub(super) struct Queue(pub(super) core::CommandQueue, Timeout);

impl Queue {
    /// The event of everything queued so far having ended.
    pub(super) fn mark(&self) -> Result<Event> {
        let mut event = Event::null();
        core::enqueue_marker_with_wait_list(&self.0, NO_WAIT, Some(&mut event), Some(&version()))?;
        Ok(event)
    }

    /// Makes what is queued from now on wait for an event of `other`, which may be this queue.
    pub(super) fn hold_until(&self, event: &Event, other: &Self) -> Result<()> {
        if self.0.as_ptr() != other.0.as_ptr() {
            other.flush()?;
            core::enqueue_barrier_with_wait_list(&self.0, Some(event), NO_EVENT, Some(&version()))?;
        }
        Ok(())
    }

    /// Queues a copy of some `bytes` of one buffer to `offset` in another.
    pub(super) fn copy(&self, from: &Buffer, bytes: Range<usize>, to: &Buffer, offset: usize) -> Result<()> {
        let (from, to, length) = (&from.memory, &to.memory, bytes.len());
        Ok(core::enqueue_copy_buffer::<u8, _, _, _>(
            &self.0,
            from,
            to,
            bytes.start,
            offset,
            length,
            NO_WAIT,
            NO_EVENT,
        )?)
    }

    /// Sets the device to work on what is queued, without waiting for it.
    pub(super) fn flush(&self) -> Result<()> {
        Ok(core::flush(&self.0)?)
    }

    /// Waits for the queue, and fills `out` from the start of `buffer`.
    #[cfg(feature = "benchmarks")]
    pub(super) fn read<T: OclPrm>(&self, buffer: &Buffer, out: &mut [T]) -> Result<()> {
        // SAFETY: the read blocks, so `out` outlives it.
        Ok(unsafe { core::enqueue_read_buffer(&self.0, &buffer.memory, true, 0, out, NO_WAIT, NO_EVENT) }?)
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.wait_for(&self.mark()?)
    }

    /// Waits for one of this queue's events, but not for ever.
    pub(super) fn wait_for(&self, event: &Event) -> Result<()> {
        self.flush().and_then(|()| self.1.wait_for(event))
    }

    /// Queues at least `items` work-items, in whole work-groups.
    ///
    /// # Safety
    ///
    /// The arguments must be the kernel's, with buffers that hold all that it reads and writes.
    pub(super) unsafe fn launch<'a>(
        &self,
        kernel: &core::Kernel,
        arguments: impl IntoIterator<Item = ArgVal<'a>>,
        items: usize,
        group_size: usize,
    ) -> Result<()> {
        for (index, argument) in (0..).zip(arguments) {
            core::set_kernel_arg(kernel, index, argument)?;
        }
        let (global, local) = ([items.next_multiple_of(group_size), 1, 1], Some([group_size, 1, 1]));
        // SAFETY: the caller vouches for the arguments.
        Ok(unsafe { core::enqueue_kernel(&self.0, kernel, 1, None, &global, local, NO_WAIT, NO_EVENT) }?)
    }
}
