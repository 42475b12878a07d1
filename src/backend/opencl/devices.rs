//! Finding OpenCL devices, and what each allows.

use ocl::core::{self, DeviceInfo as Query, DeviceInfoResult as Answer, DeviceType, PlatformInfo};

use crate::backend::error::Result;
use crate::backend::{BackendError, DeviceInfo, DeviceKind};

/// What a compute unit transforms in 10 ms for each MHz of its clock. An Intel GPU's, the smallest, has a
/// sixteenth of the arithmetic units of an H100's, which manages 26,000.
const LAUNCH_SAMPLES_PER_MEGAHERTZ: usize = 1024;
/// Some drivers report no clock, or that of an idle device.
const MIN_MEGAHERTZ: usize = 500;
/// The most that a device keeps in memory that it shares with the host.
const SHARED_KEPT_BYTES: u64 = 1 << 30;

/// The number of values from which a GPU sorts faster than the CPU, with both transfers. See the `sort` benchmark.
const FEWEST_SORTED: usize = 1 << 13;

/// Fewer samples cross the bus sooner as floats than another launch could widen them.
const FEWEST_PACKED: usize = 1 << 16;

/// The bytes of points that a work-item may hold. Intel's GPUs give it half the registers that others do.
const POINT_BYTES: usize = 512;
pub(super) const INTEL_POINT_BYTES: usize = 192;
const INTEL: u32 = 0x8086;

/// What plans must fit into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The local memory of a work-group.
    pub(crate) local_bytes: usize,
    /// The size of a work-group.
    pub(crate) work_items: usize,
    /// The points that a work-item can keep in registers.
    pub(crate) point_bytes: usize,
    /// The size of one buffer.
    pub(crate) buffer_bytes: usize,
    /// The samples that may stay on the device between jobs.
    pub(crate) kept_bytes: usize,
    pub(crate) compute_units: usize,
    /// The samples that one launch may transform in single precision.
    pub(crate) launch_samples: usize,
    /// The fewest values that are worth sorting here.
    pub(crate) fewest_sorted: usize,
    /// The fewest samples that are worth sending as integers.
    pub(crate) fewest_packed: usize,
    pub(crate) has_doubles: bool,
    /// Whether the driver compiles kernels for the CPU. A simulator does not.
    pub(crate) is_cpu: bool,
}

impl Limits {
    /// Those of the smallest GPU that must run every length.
    #[cfg(test)]
    pub(super) const SMALL: Self = Self {
        point_bytes: POINT_BYTES,
        local_bytes: 16 << 10,
        work_items: 64,
        buffer_bytes: 128 << 20,
        kept_bytes: 0,
        compute_units: 1,
        launch_samples: 1 << 20,
        fewest_sorted: 0,
        fewest_packed: 0,
        has_doubles: true,
        is_cpu: false,
    };

    /// The most values of `f32` in one buffer. Buffers grow by doubling, so this is a power of two.
    pub(super) fn buffer_values(self) -> usize {
        1 << (self.buffer_bytes / size_of::<f32>()).max(1).ilog2()
    }
}

/// A device that has not been opened.
#[derive(Clone, Debug)]
pub(crate) struct Device {
    pub(crate) info: DeviceInfo,
    pub(crate) limits: Limits,
    /// Whether it has memory of its own, as a graphics card does.
    is_discrete: bool,
    megahertz: usize,
    pub(super) platform: core::PlatformId,
    pub(super) id: core::DeviceId,
}

impl Device {
    /// Every device, in the drivers' order. One that doesn't answer is left out, and keeps its number.
    pub(crate) fn all() -> Vec<Self> {
        // PoCL tells a second thread that it has no devices while it is starting up for the first.
        static ONE_AT_A_TIME: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let mut found = Vec::new();
        for (platform_number, platform) in core::get_platform_ids().into_iter().flatten().enumerate() {
            let ids = core::get_device_ids(platform, Some(DeviceType::ALL), None);
            for (number, id) in ids.into_iter().flatten().enumerate() {
                found.extend(Self::describe(format!("opencl:{platform_number}:{number}"), platform, id));
            }
        }
        found
    }

    /// Greater for a device that is likely to be faster: cards, then integrated GPUs, then the rest.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (self.info.kind == DeviceKind::Gpu, self.is_discrete, self.limits.compute_units * self.megahertz)
    }

    fn describe(label: String, platform: core::PlatformId, id: core::DeviceId) -> Result<Self> {
        macro_rules! ask {
            ($property:ident) => {
                match core::get_device_info(id, Query::$property)? {
                    Answer::$property(value) => value,
                    other => return Err(BackendError::Failed(format!("unexpected answer {other}"))),
                }
            };
        }
        let text = |query| core::get_device_info_raw(id, query as u32).map(|bytes| tidy(&bytes));
        let name = text(Query::Name)?;
        let memory_bytes = ask!(GlobalMemSize);
        let info = DeviceInfo {
            id: label,
            kind: kind(ask!(Type), &name),
            name,
            platform: tidy(core::get_platform_info(platform, PlatformInfo::Name)?.to_string().as_bytes()),
            version: Some(text(Query::Version)?),
            driver: Some(text(Query::DriverVersion)?),
            memory_bytes: Some(memory_bytes),
        };
        let (compute_units, megahertz) = (ask!(MaxComputeUnits) as usize, ask!(MaxClockFrequency) as usize);
        let is_discrete = !ask!(HostUnifiedMemory);
        let limits = Limits {
            local_bytes: ask!(LocalMemSize) as usize,
            work_items: ask!(MaxWorkItemSizes).into_iter().take(1).fold(ask!(MaxWorkGroupSize), usize::min),
            point_bytes: if info.kind == DeviceKind::Gpu && ask!(VendorId) == INTEL {
                INTEL_POINT_BYTES
            } else {
                POINT_BYTES
            },
            // A job has at most nine large buffers. With the kept samples, they leave a sixth of the memory free.
            buffer_bytes: ask!(MaxMemAllocSize).min(memory_bytes / 16) as usize,
            kept_bytes: (memory_bytes / 4).min(if is_discrete { u64::MAX } else { SHARED_KEPT_BYTES })
                as usize,
            compute_units,
            launch_samples: compute_units * megahertz.max(MIN_MEGAHERTZ) * LAUNCH_SAMPLES_PER_MEGAHERTZ,
            fewest_sorted: if info.kind == DeviceKind::Gpu { FEWEST_SORTED } else { usize::MAX },
            fewest_packed: if info.kind == DeviceKind::Gpu { FEWEST_PACKED } else { usize::MAX },
            has_doubles: text(Query::Extensions)?.split_whitespace().any(|name| name == "cl_khr_fp64"),
            is_cpu: ask!(Type) - DeviceType::DEFAULT == DeviceType::CPU,
        };
        Ok(Self { info, limits, is_discrete, megahertz, platform, id })
    }
}

/// A driver's text without the spaces and zeros around it.
fn tidy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(['\0', ' ']).to_owned()
}

/// Simulators claim every type at once, and software renderers claim to be GPUs. Neither is a real one.
fn kind(claimed: DeviceType, name: &str) -> DeviceKind {
    let is_renderer = ["llvmpipe", "SwiftShader", "Basic Render"].iter().any(|word| name.contains(word));
    if claimed.contains(DeviceType::CPU) || is_renderer {
        DeviceKind::Cpu
    } else if claimed.contains(DeviceType::GPU) {
        DeviceKind::Gpu
    } else {
        DeviceKind::Other
    }
}
