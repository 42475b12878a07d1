//! The system's file dialogs, which wait on a thread of their own so that the picture keeps moving.

use std::path::PathBuf;
use std::sync::mpsc::{
    Receiver, {self},
};
use std::time::{Duration, Instant};

use super::action::{Action, FileRequest};
use crate::engine::Command;
use crate::threads::spawn;

/// Nobody can cancel a dialog this quickly, so it never appeared.
const TOO_QUICK: Duration = Duration::from_millis(150);

/// Asks for a file to save under this suggested name or, without one, for a file to open.
pub(super) type Ask = fn(Option<String>) -> Option<PathBuf>;

pub(super) struct Dialogs {
    pub(super) ask: Ask,
    answer: Option<Receiver<Option<Action>>>,
}

impl Default for Dialogs {
    fn default() -> Self {
        let ask: Ask = |name| match name {
            Some(name) => rfd::FileDialog::new().set_file_name(name).save_file(),
            None => rfd::FileDialog::new().set_title("Open a file").pick_file(),
        };
        Self { ask, answer: None }
    }
}

impl Dialogs {
    /// Opens a dialog, unless one is open.
    pub(super) fn start(&mut self, FileRequest { name, then }: FileRequest) {
        if self.is_open() {
            return;
        }
        let (ask, (sender, receiver)) = (self.ask, mpsc::channel());
        self.answer = Some(receiver);
        spawn("file dialog", move || {
            let started = Instant::now();
            let missing = || {
                Command::Notify(
                    "No file dialog is available. Install xdg-desktop-portal or zenity.".to_owned(),
                )
                .into()
            };
            let cancelled = || (started.elapsed() < TOO_QUICK).then(missing);
            sender.send(ask(name).map_or_else(cancelled, |path| Some(then(path)))).ok()
        });
    }

    pub(super) fn is_open(&self) -> bool {
        self.answer.is_some()
    }

    /// What comes of a dialog that has just closed.
    pub(super) fn poll(&mut self) -> Option<Action> {
        let answer = self.answer.as_ref()?.try_recv().ok()?;
        self.answer = None;
        answer
    }
}
