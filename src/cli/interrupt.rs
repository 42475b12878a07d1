//! Ctrl-C, and the system's requests to end. They delete unfinished files, unless a command diverts them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};

use anyhow::anyhow;
use parking_lot::Mutex;

use super::exit::end_process;
use super::{output, terminal};
use crate::engine::InterruptHandler;

static HANDLER: Mutex<Option<InterruptHandler>> = Mutex::new(None);
static HAS_ENDED_READING: AtomicBool = AtomicBool::new(false);

/// Leaves interrupts to `handler`, which must see to it that the program ends.
pub(super) fn divert(handler: InterruptHandler) {
    *HANDLER.lock() = Some(handler);
}

/// Turns interrupts into messages.
pub(super) fn channel() -> Receiver<()> {
    let (interrupt, interrupts) = mpsc::channel();
    divert(Box::new(move || _ = interrupt.send(())));
    interrupts
}

/// Has the first interrupt end a live reading, so that the command gives its results so far. A second aborts it.
pub(super) fn end_reading_first() {
    divert(Box::new(|| {
        if HAS_ENDED_READING.swap(true, Ordering::AcqRel) {
            abort();
        }
    }));
}

pub(super) fn has_ended_reading() -> bool {
    HAS_ENDED_READING.load(Ordering::Acquire)
}

#[cfg(unix)]
pub(super) fn listen() -> anyhow::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // `nohup` has the system ignore hang-ups, and a handler would undo that.
    let hang_up = Some(SIGHUP).filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    std::thread::Builder::new()
        .name("signals".to_owned())
        .spawn(move || signals.forever().for_each(|_| respond()))?;
    Ok(())
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: no crate wraps this question. All zeros is a valid `sigaction`, and without a new action the call
    // only writes the present one there.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub(super) fn listen() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(respond)?)
}

fn respond() {
    match &*HANDLER.lock() {
        Some(handler) => handler(),
        None => abort(),
    }
}

fn abort() -> ! {
    let _no_more_files = output::abandon_all();
    terminal::report(&anyhow!("interrupted"));
    end_process(1);
}
