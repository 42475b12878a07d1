//! Why an analysis fails.

/// Why an analysis can't be done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device is missing, or can't do the work.
    #[error("{0}")]
    Device(String),
    /// An option lies outside its limits.
    #[error("{0}")]
    Options(String),
    /// The sample at this index is infinite or NaN.
    #[error("sample {0} is not a finite number")]
    NotFinite(usize),
}
