//! The compute devices that a user can choose from.

use serde::Serialize;

/// What kind of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DeviceKind {
    Gpu,
    Cpu,
    Other,
}

/// A compute device, as the picker and `hertzfall devices` describe it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct DeviceInfo {
    /// What `--device` takes to choose exactly this device.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) kind: DeviceKind,
    pub(crate) platform: String,
    pub(crate) version: Option<String>,
    pub(crate) driver: Option<String>,
    pub(crate) memory_bytes: Option<u64>,
}

impl DeviceInfo {
    /// The built-in SIMD backend.
    pub(crate) fn cpu() -> Self {
        Self {
            id: "cpu".to_owned(),
            name: format!("CPU, {} threads", rayon::current_num_threads()),
            kind: DeviceKind::Cpu,
            platform: "Built in".to_owned(),
            version: None,
            driver: None,
            memory_bytes: None,
        }
    }
}
