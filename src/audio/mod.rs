//! Where samples come from, and where they go. No other module uses cpal or symphonia.

pub(crate) mod capture;
mod feed;
pub(crate) mod file;
pub(crate) mod generator;
pub(crate) mod host;
pub(crate) mod playback;
pub(crate) mod record;
mod source;

use std::thread::{Builder, JoinHandle};

pub(crate) use feed::{Feed, Retention};
pub(crate) use source::{AudioError, Event, Source, Status};

/// `thread::spawn`, with a name for debuggers and `top`.
fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    Builder::new().name(name.to_owned()).spawn(work).expect("the system can start a thread")
}
