//! Where samples come from. No other module uses cpal or symphonia.

mod feed;
pub(crate) mod file;
pub(crate) mod generator;
pub(crate) mod input;
pub(crate) mod playback;
pub(crate) mod record;
mod source;

pub(crate) use feed::{Feed, Retention};
pub(crate) use source::{AudioError, Event, Source, Status};
