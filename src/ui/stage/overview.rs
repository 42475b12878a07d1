//! The whole history as a strip of three bands, with the view marked on it.

use egui::accesskit::Role;
use egui::{CursorIcon, Rect, Sense, Stroke, Ui, WidgetInfo, pos2};

use super::navigation;
use super::view::View;
use crate::dsp::Pool;
use crate::plot::{Move, TimeAxis};
use crate::settings::AnalysisSettings;
use crate::spectrogram::{LayerKey, Level, Picture, Rows, TileRequest};
use crate::ui::action::Actions;
use crate::ui::paint::{outline, ribbon};
use crate::ui::scene::Scene;
use crate::ui::theme;

/// The strip's height goes with the amplitude to this power, so that quiet passages keep a shape.
const COMPRESSION: f32 = 0.6;
/// The distance between the points of the strip's outline.
const POINT_SPACING: f32 = 2.0;
/// The least amplitude that fills the strip, which is −60 dBFS.
const LEAST_FULL_SCALE: f32 = 1e-3;

pub(super) fn ui(ui: &Ui, rect: Rect, view: &View, scene: &Scene<'_>, actions: &mut Actions) -> TileRequest {
    let [first, last] = [0.0, 1.0].map(|side| view.time.frame_from_position(side));
    let end = if view.is_live { last } else { last.max(view.audio.end.0 as f64) };
    let time = TimeAxis::ending_at(
        end,
        end - first.min(view.audio.start.0 as f64),
        (rect.width() / POINT_SPACING) as usize,
    );
    // Like the meters, the strip keeps to the default transform, so that it needn't be redone with the view.
    let defaults = AnalysisSettings::default();
    let key = LayerKey {
        transform: defaults.transform(view.rate),
        hop: defaults.grid(view.rate).hop,
        pool: Pool::Mean,
        rows: Rows::Bands(scene.settings.analysis.crossovers),
        channel: scene.analysis().channel,
        mode: Default::default(),
        ..view.key
    };
    let key = key.fitted_to(time);

    let painter = ui.painter().with_clip_rect(rect.expand(1.0));
    let picture = Picture::new(key, time, &scene.snapshot.layers, view.audio, &view.gaps);
    bands_ui(&painter, rect, &amplitudes(&picture, time));
    let x_from_frame =
        |frame: f64| rect.left() + rect.width() * time.position_from_frame(frame).clamp(0.0, 1.0) as f32;
    for gap in view.gaps.iter().map(|gap| gap.span().intersect(view.audio)).filter(|gap| !gap.is_empty()) {
        let (left, right) = (x_from_frame(gap.start.0 as f64), x_from_frame(gap.end.0 as f64));
        painter.rect_filled(
            Rect::from_x_y_ranges(left..=right.max(left + 1.0), rect.y_range()),
            0.0,
            theme::CONTROL,
        );
    }
    outline(&painter, rect);
    let shown = Rect::from_x_y_ranges(x_from_frame(first)..=x_from_frame(last), rect.y_range());
    painter.rect_filled(shown, 0.0, theme::TEXT.gamma_multiply(0.07));
    for x in [shown.left(), shown.right()] {
        painter.vline(x, rect.y_range(), Stroke::new(1.5, theme::ACCENT));
    }
    let response = ui.interact(rect, ui.scope_id().with("overview"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Overview"));
    if let Some(pointer) = response.interact_pointer_pos() {
        // The view moves with a pointer that is on it, and comes to one that isn't.
        let is_on_view = shown.x_range().expand(3.0).contains(pointer.x - response.drag_delta().x);
        let points = if is_on_view { response.drag_delta().x } else { pointer.x - shown.center().x };
        let frames = f64::from(points / rect.width()) * time.frames_per_pixel * time.width as f64;
        actions.push(navigation::moved_in_time(
            Move { shift: frames / (last - first), ..Move::NONE },
            view,
            scene,
        ));
    }
    response.on_hover_and_drag_cursor(CursorIcon::Grab);
    view.wanted(key, time)
}

/// The amplitudes of low, mid and high at each pixel.
fn amplitudes(picture: &Picture<'_>, time: TimeAxis) -> Vec<[f32; 3]> {
    let mut levels = Vec::new();
    let amplitude = |level: &Level| 10_f32.powf(level.db().0 as f32 / 20.0);
    let of_pixel = |pixel| {
        picture.levels(&picture.recipe(pixel), &mut levels);
        [0, 1, 2].map(|band| levels.get(band).map_or(0.0, amplitude))
    };
    time.pixels().map(of_pixel).collect()
}

/// Low lies outermost and high innermost. Each band takes its share of the height.
fn bands_ui(painter: &egui::Painter, rect: Rect, amplitudes: &[[f32; 3]]) {
    let total = |bands: &[f32]| bands.iter().sum::<f32>();
    let loudest = amplitudes.iter().map(|bands| total(bands)).fold(LEAST_FULL_SCALE, f32::max);
    let height_of =
        |bands: &[f32; 3]| (total(bands) / loudest).powf(COMPRESSION) * (rect.height() / 2.0 - 3.0);
    let heights: Vec<f32> = amplitudes.iter().map(height_of).collect();
    for (band, colour) in theme::BANDS.into_iter().enumerate() {
        painter.add(ribbon(amplitudes.iter().zip(&heights).enumerate().map(|(pixel, (bands, height))| {
            let x = rect.left() + rect.width() * (pixel as f32 + 0.5) / amplitudes.len() as f32;
            let half = height * total(&bands[band..]) / total(bands).max(f32::MIN_POSITIVE);
            ([-half, half].map(|offset| pos2(x, rect.center().y + offset)), colour)
        })));
    }
}
