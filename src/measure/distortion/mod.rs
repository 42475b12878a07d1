//! The distortion and noise of a steady tone.
//!
//! Each window is split into fundamental, harmonics and noise. Those that agree with both neighbours are steady, and
//! are averaged, which leaves out silence, fades and dropouts. Three window lengths run side by side, and the longest
//! that finds a steady tone gives the figures.

mod clipping;
mod figures;
mod gauge;
mod outcome;
mod report;
mod run;
pub(crate) mod settings;
#[cfg(test)]
mod tests;
mod tier;
mod tone;
mod worst;

pub(crate) use self::figures::{Figures, Line, percent};
pub(crate) use self::gauge::{Distortion, DistortionGauge};
pub(crate) use self::outcome::{NoTone, Warning};
pub(super) use self::report::MEASURE;
