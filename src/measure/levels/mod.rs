//! Each channel's RMS level, peak, DC offset and clipping.

pub(crate) mod health;
mod report;
mod totals;

pub(super) use self::report::MEASURE;
pub(crate) use self::report::ShownLevels;
pub(crate) use self::totals::{ChannelLevel, Levels, SpanLevels};
