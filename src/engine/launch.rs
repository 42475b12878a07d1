//! What passes from the command line to the window.

use super::watcher::Sources;
use crate::settings::Settings;

/// What the command line asks of the window.
pub(crate) struct Launch<'a> {
    /// What to view in place of the input.
    pub(crate) sources: Option<Sources>,
    /// Changes the saved settings for this run.
    pub(crate) overrides: &'a dyn Fn(&mut Settings) -> anyhow::Result<()>,
    /// Whether they include any that a recording of ultrasound would otherwise choose for itself.
    pub(crate) is_look_given: bool,
    /// Writes a line of news to standard error.
    pub(crate) note: fn(&str),
    /// Writes a warning there.
    pub(crate) warn: fn(&str),
    /// Sets what Ctrl-C, or the system's request to end, does.
    pub(crate) on_interrupt: fn(InterruptHandler),
}
/// What is done about an interrupt, on any thread.
pub(crate) type InterruptHandler = Box<dyn Fn() + Send>;
