//! The pitch of one voice or instrument, at a point every 10 ms.
//!
//! A point depends only on the audio around it, so it is the same live, in a file and at every zoom.

mod contour;
mod periods;
mod register;
mod report;
#[cfg(test)]
mod tests;
mod track;
mod tracker;

pub(crate) use self::contour::Contour;
pub(crate) use self::periods::Pitch;
pub(super) use self::report::MEASURE;
pub(crate) use self::track::PitchTrack;
