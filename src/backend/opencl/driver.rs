//! The few OpenCL calls that the backend makes, with errors that fit on a line.

use std::ffi::CString;

use ocl::core::{self, ArgVal, ContextProperties, Event, MemFlags, OclPrm};

use super::devices::Device;
use super::{Result, source};
use crate::backend::BackendError;
use crate::settings::Precision;

/// The empty list of events. Queues run in order, so nothing waits for one.
const NO_WAIT: Option<&Event> = None;

impl From<core::Error> for BackendError {
    fn from(error: core::Error) -> Self {
        Self::Failed(match (error.api_status(), error) {
            (Some(status), _) => format!("{status:?}"),
            (_, core::Error::ProgramBuild(log)) => {
                let log = log.to_string();
                let lines = log.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
                format!("CL_BUILD_PROGRAM_FAILURE: {}", lines.collect::<Vec<_>>().join("\n"))
            }
            (_, other) => other.to_string(),
        })
    }
}

/// An open device. Clones share it.
#[derive(Clone)]
pub(super) struct Context {
    context: core::Context,
    device: core::DeviceId,
}

impl Context {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let properties = ContextProperties::new().platform(device.platform);
        let context = core::create_context(Some(&properties), &[device.id], None, None)?;
        Ok(Self { context, device: device.id })
    }

    pub(super) fn queue(&self) -> Result<Queue> {
        Ok(Queue(core::create_command_queue(&self.context, self.device, None)?))
    }

    /// Builds the named files of `kernels/`, joined in this order.
    pub(super) fn build(&self, files: &[&str], options: &str) -> Result<core::Program> {
        let source = source::join(files)?;
        let text = |text| CString::new(text).map_err(core::Error::from);
        let program = core::create_program_with_source(&self.context, &[text(source.as_str())?])?;
        core::build_program(&program, Some(&[self.device]), &text(options)?, None, None)?;
        Ok(program)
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
        // SAFETY: no host memory is involved.
        let memory =
            unsafe { core::create_buffer::<_, u8>(&self.context, MemFlags::READ_WRITE, bytes, None) }?;
        Ok(Buffer { memory, bytes })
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

/// Commands that run in order. Clones share the queue.
#[derive(Clone)]
pub(super) struct Queue(core::CommandQueue);

impl Queue {
    /// Starts copying `values` to `memory`, lets `then` queue more, and waits for all of it.
    ///
    /// Not waiting for the copy by itself saves a trip to the device.
    pub(super) fn upload_then(
        &self,
        memory: &core::Mem,
        values: &[f32],
        then: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !values.is_empty() {
            // SAFETY: `values` stays borrowed until the queue has finished, whatever `then` returns.
            unsafe {
                core::enqueue_write_buffer(&self.0, memory, false, 0, values, NO_WAIT, None::<&mut Event>)
            }?;
        }
        let queued = then();
        queued.and(self.finish())
    }

    /// Waits for the queue, and fills `out` from the start of `buffer`.
    pub(super) fn read<T: OclPrm>(&self, buffer: &Buffer, out: &mut [T]) -> Result<()> {
        // SAFETY: the read blocks, so `out` outlives it.
        Ok(unsafe {
            core::enqueue_read_buffer(&self.0, &buffer.memory, true, 0, out, NO_WAIT, None::<&mut Event>)
        }?)
    }

    pub(super) fn finish(&self) -> Result<()> {
        Ok(core::finish(&self.0)?)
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
        Ok(unsafe {
            core::enqueue_kernel(&self.0, kernel, 1, None, &global, local, NO_WAIT, None::<&mut Event>)
        }?)
    }
}
