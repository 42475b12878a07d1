//! The system's file dialogs, which wait on a thread of their own so that the picture keeps moving.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::action::{Action, FileRequest, Purpose};
use crate::engine::Command;
use crate::threads::spawn;

/// Nobody can cancel a dialog this quickly, so it never appeared.
const TOO_QUICK: Duration = Duration::from_millis(150);

pub(super) struct Prompt {
    pub(super) purpose: Purpose,
    pub(super) folder: Option<PathBuf>,
}

pub(super) type Ask = fn(Prompt) -> Vec<PathBuf>;

pub(super) struct Dialogs {
    pub(super) ask: Ask,
    answer: Option<Receiver<Option<Action>>>,
}

impl Default for Dialogs {
    fn default() -> Self {
        let ask: Ask = |Prompt { purpose, folder }| {
            let dialog = folder.into_iter().fold(rfd::FileDialog::new(), rfd::FileDialog::set_directory);
            match purpose {
                Purpose::OpenFile => Vec::from_iter(dialog.set_title("Open a file").pick_file()),
                Purpose::OpenFiles => dialog.set_title("Open files").pick_files().unwrap_or_default(),
                Purpose::Folder(title) => Vec::from_iter(dialog.set_title(title).pick_folder()),
                Purpose::Save(name) => Vec::from_iter(dialog.set_file_name(name).save_file()),
            }
        };
        Self { ask, answer: None }
    }
}

impl Dialogs {
    /// Opens a dialog beside the file that is `shown`, unless one is open.
    pub(super) fn start(&mut self, FileRequest { purpose, then }: FileRequest, shown: Option<&Path>) {
        if self.is_open() {
            return;
        }
        let stem = shown.and_then(Path::file_stem).map_or("hertzfall".into(), OsStr::to_string_lossy);
        let now = jiff::ZonedDateTime::now().strftime("%Y-%m-%d-%H%M%S").to_string();
        let prompt = Prompt {
            purpose: match purpose {
                Purpose::Save(ending) if ending.starts_with('.') => {
                    Purpose::Save(format!("{stem}-{now}{ending}"))
                }
                other => other,
            },
            folder: shown.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned())),
        };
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
            let paths = ask(prompt);
            sender.send(if paths.is_empty() { cancelled() } else { Some(then(paths)) }).ok()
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
