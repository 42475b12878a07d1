//! Ctrl-C, and the system's requests to end. They delete unfinished files, unless a command diverts them.

use std::sync::mpsc::{self, Receiver};

use anyhow::anyhow;
use parking_lot::Mutex;

use super::{output, terminal};
use crate::backend;
use crate::engine::Response;

static RESPONSE: Mutex<Option<Response>> = Mutex::new(None);

/// Leaves interrupts to `response`, which must see to it that the program ends.
pub(super) fn divert(response: Response) {
    *RESPONSE.lock() = Some(response);
}

/// Turns interrupts into messages.
pub(super) fn channel() -> Receiver<()> {
    let (interrupt, interrupts) = mpsc::channel();
    divert(Box::new(move || _ = interrupt.send(())));
    interrupts
}

#[cfg(unix)]
pub(super) fn listen() -> anyhow::Result<()> {
    use std::io::{IsTerminal, stderr};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // `nohup` takes standard error off the terminal, and has the system ignore hang-ups. A handler would undo that.
    let hang_up = stderr().is_terminal().then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    std::thread::spawn(move || signals.forever().for_each(|_| respond()));
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn listen() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(respond)?)
}

fn respond() {
    if let Some(response) = &*RESPONSE.lock() {
        return response();
    }
    let _no_more_files = output::abandon_all();
    terminal::report(&anyhow!("interrupted"));
    backend::end_process(1);
}
