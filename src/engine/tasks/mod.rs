//! The work that a frame's request calls for, and the order in which it is done.

mod cursor;
mod live;
mod measure;
mod measure_request;
mod persistence;
mod pitch;
mod scheduler;
mod task;
mod tiles;
mod waveform;

pub(crate) use self::measure_request::{MeasureRequest, Reading};
#[cfg(feature = "benchmarks")]
pub(crate) use self::scheduler::STEP;
pub(super) use self::scheduler::Scheduler;
