//! The middle of the window: the spectrogram, and what shares its axes.

mod axes;
mod crossovers;
mod cursor;
mod empty;
mod overview;
mod side_spectrum;
mod spectrogram;
mod view;

use egui::emath::GuiRounding;
use egui::{Rect, Ui, pos2, vec2};

use self::side_spectrum::SideSpectrum;
use self::spectrogram::Spectrogram;
use self::view::View;
use super::banners;
use super::screen::Scene;
use crate::engine::{Probe, Wanted};

/// Where the parts lie, on whole pixels.
struct Layout {
    overview: Rect,
    colour_bar: Rect,
    plot: Rect,
    spectrum: Rect,
}

impl Layout {
    fn new(area: Rect, pixels_per_point: f32) -> Self {
        let inner = Rect::from_min_max(area.min + vec2(56.0, 10.0), area.max - vec2(12.0, 28.0));
        let strip_bottom = inner.top() + (inner.height() * 0.08).clamp(42.0, 72.0);
        let divide =
            inner.right() - (inner.width() * 0.135).clamp(84.0, 260.0).min(inner.width().max(0.0) / 2.0);
        let part = |left: f32, top: f32, right: f32, bottom: f32| {
            Rect::from_min_max(pos2(left, top), pos2(right.max(left + 8.0), bottom.max(top + 8.0)))
                .round_to_pixels(pixels_per_point)
        };
        Self {
            overview: part(inner.left(), inner.top(), divide, strip_bottom),
            colour_bar: part(divide + 18.0, inner.top(), inner.right() - 6.0, strip_bottom),
            plot: part(inner.left(), strip_bottom + 12.0, divide, inner.bottom()),
            spectrum: part(divide + 5.0, strip_bottom + 12.0, inner.right(), inner.bottom()),
        }
    }
}

/// What the stage keeps from one frame to the next.
#[derive(Default)]
pub(super) struct Stage {
    spectrogram: Spectrogram,
    side_spectrum: SideSpectrum,
    empty: empty::Empty,
    has_cursor: bool,
}

impl Stage {
    /// Whether the pointer was on the spectrogram in the last frame.
    pub(super) fn has_cursor(&self) -> bool {
        self.has_cursor
    }

    /// Returns the columns that are on screen, and the one under the cursor.
    pub(super) fn ui(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) -> (Vec<Wanted>, Option<Probe>) {
        let snapshot = scene.snapshot;
        let Some(take) = &snapshot.take else {
            banners::ui(ui, ui.max_rect(), scene);
            self.empty.ui(ui, scene);
            return Default::default();
        };
        let layout = Layout::new(ui.available_rect_before_wrap(), ui.pixels_per_point());
        let view = View::new(ui, layout.plot, scene, &take.tape);
        let display = scene.settings.display;

        self.spectrogram.ui(ui, &view, &snapshot.layers, &display);
        axes::frequency_ui(ui.painter(), &view);
        axes::time_ui(ui.painter(), &view);
        axes::colour_bar_ui(ui.painter(), layout.colour_bar, &display);
        let overview = overview::ui(ui, layout.overview, &view, scene);

        let at_cursor = snapshot.reading.as_ref().map(|reading| &reading.spectrum);
        let spectrum = if scene.follows_cursor { at_cursor } else { snapshot.live.spectrum.as_ref() };
        self.has_cursor = ui.rect_contains_pointer(layout.plot);
        self.side_spectrum.ui(ui.painter(), layout.spectrum, &view, spectrum, display.range);
        let probe = cursor::ui(ui, &view, layout.spectrum, scene, &mut self.side_spectrum);
        crossovers::ui(ui, &view, &mut scene.settings.analysis.crossovers);
        banners::ui(ui, layout.plot.union(layout.spectrum), scene);
        if view.is_live {
            ui.request_repaint();
        }
        (vec![view.wanted(view.key, view.time), overview], probe)
    }
}
