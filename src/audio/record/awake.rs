//! Keeping the machine from going to sleep.

use std::sync::mpsc::{self, Sender};

use crate::threads::spawn;

/// Holds off sleep until it is dropped. The display may still turn off.
pub(super) struct Awake {
    _alive: Sender<()>,
}

impl Awake {
    /// The request has a thread of its own, since the system may be slow to answer, and Windows ties it to one.
    pub(super) fn request() -> Self {
        let (alive, dropped) = mpsc::channel();
        spawn("keep awake", move || {
            // A system may grant one kind and refuse the other, as it does over ssh. Without either, a sleep is a gap.
            let _requests = [inhibitor().idle(true).create(), inhibitor().sleep(true).create()];
            let _ = dropped.recv();
        });
        Self { _alive: alive }
    }
}

fn inhibitor() -> keepawake::Builder {
    let mut builder = keepawake::Builder::default();
    builder.app_name("Hertzfall").app_reverse_domain("hertzfall").reason("Recording audio");
    builder
}
