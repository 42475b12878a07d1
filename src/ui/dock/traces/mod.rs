//! The stored traces, which the dock's tabs share.

mod menu;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use egui::Color32;

pub(super) use self::menu::menu_ui;
use crate::analysis::trace::Trace;
use crate::engine::Command;
use crate::export::trace;
use crate::ui::screen::Scene;

/// A colour for each trace that can be stored. None is a live line's.
const COLOURS: [Color32; 10] = [
    Color32::from_rgb(255, 122, 182),
    Color32::from_rgb(178, 148, 255),
    Color32::from_rgb(222, 232, 110),
    Color32::from_rgb(255, 132, 92),
    Color32::from_rgb(196, 204, 218),
    Color32::from_rgb(92, 128, 255),
    Color32::from_rgb(196, 150, 110),
    Color32::from_rgb(40, 176, 170),
    Color32::from_rgb(226, 96, 240),
    Color32::from_rgb(136, 172, 84),
];
const LONGEST_NAME: usize = 40;

pub(super) struct Stored {
    /// A number that no other trace has had, from 1 up.
    pub(super) serial: usize,
    pub(super) name: String,
    pub(super) colour: Color32,
    pub(super) is_shown: bool,
    pub(super) trace: Arc<Trace>,
}

#[derive(Default)]
pub(in crate::ui) struct Traces {
    pub(super) stored: Vec<Stored>,
    /// Whether the tab's own measurement is left out, to compare stored traces alone.
    pub(super) hides_present: bool,
    /// The serial of the trace that is subtracted from all the others.
    reference: Option<usize>,
    made: usize,
    /// A trace that is being loaded.
    arriving: Option<Receiver<(String, Trace)>>,
}

impl Traces {
    pub(super) fn reference(&self) -> Option<&Stored> {
        self.stored.iter().find(|stored| Some(stored.serial) == self.reference)
    }
}

impl Scene<'_> {
    /// Adds a trace to the list. One without a name is numbered.
    pub(super) fn store_trace(&mut self, name: Option<&str>, trace: Arc<Trace>) {
        let traces = &mut self.tools.traces;
        let is_free = |colour: &Color32| traces.stored.iter().all(|stored| stored.colour != *colour);
        let Some(colour) = COLOURS.into_iter().find(is_free) else {
            let refusal = format!("{} traces are the limit. Delete one under Traces.", COLOURS.len());
            return self.commands.push(Command::Notify(refusal));
        };
        traces.made += 1;
        let name = match name {
            Some(name) => name.chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect(),
            None => format!("Trace {}", traces.made),
        };
        traces.stored.push(Stored { serial: traces.made, name, colour, is_shown: true, trace });
    }

    /// Asks for a file, and reads it on the dialog's thread.
    fn load_trace(&mut self) {
        if self.dialogs.is_open() {
            return;
        }
        let (sender, receiver) = mpsc::channel();
        self.tools.traces.arriving = Some(receiver);
        self.dialogs.start(None, move |path| match trace::load(&path) {
            Ok(loaded) => sender.send(loaded).ok().and(None),
            Err(error) => Some(Command::Notify(format!("{} can't be loaded: {error:#}.", path.display()))),
        });
    }

    fn receive_trace(&mut self) {
        if let Some((name, trace)) = self.tools.traces.arriving.as_ref().and_then(|from| from.try_recv().ok())
        {
            self.store_trace(Some(&name), Arc::new(trace));
        }
    }
}
