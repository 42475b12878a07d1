//! A small spectrogram for each row.

use std::collections::HashMap;

use egui::{
    Align2, Color32, ColorImage, Rect, Response, Sense, Stroke, StrokeKind, TextureHandle, TextureOptions,
    Ui, Vec2, pos2, vec2,
};

use super::columns::{name_row, tick_ui};
use crate::engine::{BoxReading, BoxRequest};
use crate::plot::palette_colour;
use crate::settings::Palette;
use crate::ui::paint::elided;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::workspace::{Annotation, AnnotationId, Region, Verdict};

/// A picture with its caption and the space around them.
pub(super) const CELL: Vec2 = vec2(BoxReading::SIZE[0] as f32 + 6.0, BoxReading::SIZE[1] as f32 + 21.0);
/// The least and the greatest range of a picture's levels, in dB.
const DEPTHS: [f32; 2] = [24.0, 60.0];
/// Beyond this many pictures, all are made anew.
const MOST_KEPT: usize = 2048;

#[derive(Default)]
pub(super) struct Gallery {
    pictures: HashMap<AnnotationId, (Region, Palette, TextureHandle)>,
}

impl Gallery {
    pub(super) fn cell_ui(
        &mut self,
        ui: &mut Ui,
        (id, annotation): (AnnotationId, &Annotation),
        scene: &Scene<'_>,
        wanted: &mut Vec<BoxRequest>,
    ) -> Response {
        let (cell, response) = ui.allocate_exact_size(CELL, Sense::CLICK);
        let picture =
            Rect::from_min_size(cell.min + vec2(3.0, 3.0), BoxReading::SIZE.map(|side| side as f32).into());
        let is_picked = scene.tools.picked == Some(id);
        ui.painter().rect_filled(picture, 0.0, theme::BAR);
        if let Some(texture) = self.picture(ui, id, annotation.region, scene, wanted) {
            ui.painter().image(
                texture.id(),
                picture,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        if is_picked || response.hovered() {
            ui.painter().rect_stroke(
                picture,
                1.0,
                Stroke::new(2.0, if is_picked { theme::ACCENT } else { theme::DIM }),
                StrokeKind::Outside,
            );
        }
        let (y, mut right) = (picture.bottom() + 9.0, picture.right());
        if annotation.verdict == Verdict::Confirmed {
            tick_ui(ui.painter(), pos2(right - 6.0, y));
            right -= 15.0;
        } else if let Some(score) = annotation.score {
            right = ui
                .painter()
                .text(
                    pos2(right, y),
                    Align2::RIGHT_CENTER,
                    format!("{score:.2}"),
                    theme::small(),
                    theme::TEXT,
                )
                .left()
                - 3.0;
        }
        let time_at = |rate| {
            scene.still_labels().without_dates().text(
                annotation.region.span.start.0 as f64,
                rate,
                if rate.seconds_from_frames(annotation.region.span.length()) < 0.1 { 2 } else { 1 },
            )
        };
        let time = scene.work().map(|work| time_at(work.rate)).unwrap_or_default();
        let text = elided(ui.painter(), &time, theme::small(), theme::DIM, right - picture.left());
        ui.painter().galley(pos2(picture.left(), y - text.size().y / 2.0), text, theme::DIM);
        name_row(&response, annotation, is_picked, scene);
        response.on_hover_ui(|ui| {
            _ = ui.label(format!(
                "{} at {}",
                super::columns::name(annotation),
                scene.time_text(annotation.region.span.start, 2)
            ))
        })
    }

    fn picture(
        &mut self,
        ui: &Ui,
        id: AnnotationId,
        region: Region,
        scene: &Scene<'_>,
        wanted: &mut Vec<BoxRequest>,
    ) -> Option<&TextureHandle> {
        let palette = scene.settings.display.palette;
        if self.pictures.get(&id).is_none_or(|known| (known.0, known.1) != (region, palette)) {
            let request = scene.box_request(region, true)?;
            let Some(BoxReading::Picture(levels)) = scene.snapshot.box_reading(&request) else {
                wanted.push(request);
                return None;
            };
            if self.pictures.len() >= MOST_KEPT {
                self.pictures.clear();
            }
            self.pictures.insert(
                id,
                (
                    region,
                    palette,
                    ui.ctx().load_texture("event", image(levels, palette), TextureOptions::LINEAR),
                ),
            );
        }
        self.pictures.get(&id).map(|(.., texture)| texture)
    }
}

/// Its colours run from the background to the highest level in the middle, where the box is.
fn image(levels: &[f32], palette: Palette) -> ColorImage {
    let ([width, height], mut sorted) = (BoxReading::SIZE, levels.to_vec());
    let background = *sorted.select_nth_unstable_by(levels.len() / 3, f32::total_cmp).1;
    let top = levels[levels.len() / 4..levels.len() * 3 / 4].iter().copied().fold(f32::MIN, f32::max);
    let depth = (top - background + 3.0).clamp(DEPTHS[0], DEPTHS[1]);
    let colour = |pixel: usize| {
        let level = levels[pixel % width * height + height - 1 - pixel / width];
        let [red, green, blue, _] =
            palette_colour(palette, f64::from(1.0 + (level - top) / depth).clamp(0.0, 1.0));
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new([width, height], (0..width * height).map(colour).collect())
}
