//! What the benchmarks share.

use std::time::Duration;

use crate::dsp::{FrequencyAxis, Pool, RowMap, Scale};
use crate::settings::Transform;
use crate::units::{Hz, SampleRate};

pub(super) const RATE: SampleRate = SampleRate(48_000);

/// The time in milliseconds that `percent` of `times` don't exceed.
pub(super) fn percentile_ms(times: &mut [Duration], percent: usize) -> f64 {
    times.sort_unstable();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3
}

/// The rows of a picture 1080 pixels high, on a log scale.
pub(super) fn picture_rows(transform: Transform) -> RowMap {
    let axis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0), high: RATE.nyquist() };
    RowMap::pixels(transform.bins(RATE), axis, 1080, Pool::Max)
}

/// One of the kernel's figures for this process's memory.
pub(super) fn memory_mib(name: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix(name))?;
    Some(size.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
