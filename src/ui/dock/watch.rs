//! Which audio a tab measures, and what it shows until there is a reading.

use egui::{Align2, Ui};

use crate::analysis::gauge::Gauge;
use crate::engine::{Shown, Wish, WishFor};
use crate::plot::ticks::{decimals_for, duration};
use crate::settings::{AnalysisSettings, Channel};
use crate::ui::screen::Scene;
use crate::ui::stage::axes::badge;
use crate::ui::theme;
use crate::units::{Frame, Span};

/// A live measurement starts this many seconds back, so that it has something to show at once.
const HEAD_START: f64 = 5.0;

/// The audio that the dock measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Subject {
    Live,
    Selection(Span, Channel),
    /// A file or an earlier take.
    Whole,
}

impl Subject {
    pub(super) fn of(scene: &Scene<'_>) -> Option<Self> {
        Some(match scene.selection() {
            Some(selection) => Self::Selection(selection.span, selection.channel),
            None if scene.take?.is_file || !scene.shows_input() => Self::Whole,
            None => Self::Live,
        })
    }

    pub(super) fn label(self, scene: &Scene<'_>) -> String {
        match (self, scene.take) {
            (Self::Selection(span, _), Some(take)) => {
                let seconds = take.tape.format().rate.seconds_from_frames(span.length());
                format!("Selection, {}", duration(seconds, decimals_for(seconds / 100.0).max(1)))
            }
            (Self::Whole, Some(take)) => if take.is_file { "Whole file" } else { "Whole take" }.to_owned(),
            _ => "Live".to_owned(),
        }
    }
}

impl Scene<'_> {
    /// Whether the dock follows the input. If not, it measures a span, over which readings are means.
    pub(super) fn dock_is_live(&self) -> bool {
        Subject::of(self) == Some(Subject::Live)
    }

    /// The analysis settings, with the channel that the dock measures.
    pub(in crate::ui) fn dock_analysis(&self) -> AnalysisSettings {
        match Subject::of(self) {
            Some(Subject::Selection(_, channel)) => AnalysisSettings { channel, ..self.analysis() },
            _ => self.analysis(),
        }
    }
}

/// One tab's wish.
pub(super) struct Watch<G: Gauge> {
    wish: WishFor<G>,
    /// The live measurement that a selection has put aside. It then catches up from the history.
    paused: WishFor<G>,
    is_live: bool,
    /// Whether the tab was drawn in this frame.
    is_shown: bool,
}

impl<G: Gauge> Default for Watch<G> {
    fn default() -> Self {
        Self { wish: None, paused: None, is_live: false, is_shown: false }
    }
}

impl<G: Gauge> Watch<G> {
    /// Asks for the dock's subject to be measured with `settings`. Other settings start it afresh.
    pub(super) fn want(&mut self, scene: &Scene<'_>, settings: G::Settings) {
        let Some((take, subject)) = scene.take.zip(Subject::of(scene)) else { return };
        let (tape, live) = (&take.tape, self.wish.take().filter(|_| self.is_live).or(self.paused.take()));
        let running = live.as_ref().filter(|wish| wish.tape == tape.id() && wish.settings == settings);
        let head_start = tape.span().end - tape.format().rate.frames_from_seconds(HEAD_START);
        let (from, until) = match subject {
            Subject::Live => (running.map_or(head_start, |wish| wish.from), None),
            Subject::Selection(span, _) => (span.start, Some(span.end)),
            Subject::Whole => (Frame(0), None),
        };
        *self = Self {
            wish: Some(Wish { tape: tape.id(), from, until, settings }),
            paused: live.filter(|_| subject != Subject::Live),
            is_live: subject == Subject::Live,
            is_shown: true,
        };
    }

    /// A button that starts a live measurement afresh.
    pub(super) fn reset_ui(&mut self, ui: &mut Ui, scene: &Scene<'_>) {
        if self.is_live
            && ui.button("Reset").on_hover_text("Forget what has been measured, and start from now").clicked()
        {
            self.wish.iter_mut().zip(scene.take).for_each(|(wish, take)| wish.from = take.tape.span().end);
        }
    }

    /// The latest reading. While it is missing or partial, a note over the pane says so.
    pub(super) fn reading_ui<'a>(
        &self,
        ui: &Ui,
        scene: &Scene<'_>,
        shown: &'a Shown<G::Result>,
    ) -> Option<&'a G::Result> {
        let note = match (shown.progress, &shown.reading) {
            _ if scene.take.is_none() => Some("There is no audio to measure yet".to_owned()),
            (Some(progress), _) => Some(format!("Measuring, {:.0}%", 100.0 * progress)),
            (None, reading) => reading.is_none().then(|| "Measuring…".to_owned()),
        };
        if let Some(note) = note {
            let painter =
                ui.painter().clone().with_layer_id(egui::LayerId::new(egui::Order::Middle, ui.scope_id()));
            badge(&painter, ui.max_rect().center(), Align2::CENTER_CENTER, &note, theme::WARNING);
        }
        shown.reading.as_deref()
    }

    /// The wish, at the end of a frame.
    pub(super) fn wish(&mut self, dock_is_open: bool) -> WishFor<G> {
        let is_shown = std::mem::take(&mut self.is_shown);
        self.wish.take_if(|_| !(is_shown || self.is_live && dock_is_open));
        self.paused.take_if(|_| !dock_is_open);
        self.wish.clone()
    }
}
