//! Fits the colours to what is in view, and finds the background to subtract.

use egui::Ui;

use super::view::View;
use crate::settings::{Channel, DisplaySettings, Mode, Tilt};
use crate::spectrogram::{AutoRange, Background, SteadyRange};
use crate::tape::TapeId;
use crate::ui::action::{Action, Actions};
use crate::ui::scene::Scene;

/// The least seconds between two looks at the picture.
const INTERVAL: f64 = 0.5;

/// What makes a picture a new one, whose levels owe nothing to the last.
#[derive(Default, PartialEq)]
struct Subject {
    lanes: Vec<(TapeId, Channel)>,
    mode: Mode,
    tilt: Tilt,
    is_over_background: bool,
    is_automatic: bool,
}

#[derive(Default)]
pub(super) struct Levels {
    subject: Subject,
    range: SteadyRange,
    /// One for each lane, while they are subtracted.
    backgrounds: Vec<Option<Background>>,
    has_changed: bool,
    next_look: f64,
}

impl Levels {
    pub(super) fn background(&self, lane: usize) -> Option<&Background> {
        self.backgrounds.get(lane)?.as_ref()
    }

    /// Some of the picture has new levels.
    pub(super) fn note_change(&mut self, ui: &Ui) {
        self.has_changed = true;
        ui.request_repaint_after_secs((self.next_look - ui.input(|input| input.time)).max(0.0) as f32);
    }

    /// Returns the settings to paint with.
    pub(super) fn follow(
        &mut self,
        ui: &Ui,
        lanes: &[&View<'_>],
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) -> DisplaySettings {
        let (display, now) = (scene.display(), ui.input(|input| input.time));
        let subject = Subject {
            lanes: lanes.iter().map(|view| (view.key.tape, view.key.channel)).collect(),
            mode: display.mode,
            tilt: display.tilt,
            is_over_background: display.subtract_background,
            is_automatic: display.auto_range,
        };
        if self.subject != subject {
            *self = Self { subject, has_changed: true, ..Self::default() };
        }
        // The colours hold still under a drag or a zoom.
        let may_change = scene.viewing.is_live() || scene.viewing.is_at_rest() || self.range.get().is_none();
        if self.has_changed && may_change && now < self.next_look {
            ui.request_repaint_after_secs((self.next_look - now) as f32);
        } else if self.has_changed && may_change {
            self.look(lanes, scene.viewing.is_live().then_some(now));
            self.has_changed = false;
            self.next_look = if self.range.get().is_some() { now + INTERVAL } else { now };
        }
        let fitted = self.range.get().or(scene.tools.fitted_range);
        actions.set(&scene.tools.fitted_range, fitted, Action::FitRange);
        DisplaySettings { range: scene.chosen_range().or(fitted).unwrap_or(display.range), ..display }
    }

    fn look(&mut self, lanes: &[&View<'_>], live_time: Option<f64>) {
        let pictures: Vec<_> = lanes.iter().map(|view| view.picture()).collect();
        if self.subject.is_over_background {
            self.backgrounds.resize(lanes.len(), None);
            for (known, picture) in self.backgrounds.iter_mut().zip(&pictures) {
                let found = Background::of(picture);
                // A live picture would shimmer if every look changed it a little.
                let holds = live_time.is_some()
                    && known.as_ref().zip(found.as_ref()).is_some_and(|(known, found)| known.is_near(found));
                if !holds {
                    *known = found;
                }
            }
        }
        let pictures: Vec<_> = pictures
            .into_iter()
            .enumerate()
            .map(|(lane, picture)| picture.over(self.background(lane)))
            .collect();
        match (AutoRange::of(&pictures).range(self.subject.is_over_background), live_time) {
            (Some(wanted), Some(now)) => self.range.glide_to(wanted, now),
            (Some(wanted), None) => self.range.jump_to(wanted),
            (None, _) => {}
        }
    }
}
