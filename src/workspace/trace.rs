//! A trace that the user has kept.

use std::sync::Arc;

use crate::measure::trace::Trace;

/// A later trace has a greater one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TraceId(pub(super) i64);

impl TraceId {
    pub(crate) fn new() -> Self {
        Self(jiff::Timestamp::now().as_microsecond() * 1000 + fastrand::i64(0..1000))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredTrace {
    pub(crate) name: String,
    /// Which of the window's colours it has.
    pub(crate) colour: u8,
    pub(crate) is_shown: bool,
    pub(crate) trace: Arc<Trace>,
}
