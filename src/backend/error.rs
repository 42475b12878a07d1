//! Why a device fails.

use std::time::Duration;

/// Why a device can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BackendError {
    /// No device matches the choice.
    #[error("{0}")]
    Missing(String),
    /// The driver reported this error, or the device's results are wrong.
    #[error("{0}")]
    Failed(String),
    #[error("it has not answered for {} s", .0.as_secs())]
    Hung(Duration),
    #[error("a kernel can have only {0} work-items in a group")]
    WorkGroup(usize),
    /// A kernel file can't be read or compiled. The log may have many lines.
    #[error("the kernels don't build:\n{log}")]
    Build { log: String },
}

pub(super) type Result<T> = std::result::Result<T, BackendError>;
