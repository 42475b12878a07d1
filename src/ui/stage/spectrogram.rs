//! Keeps the spectrogram in a texture with one texel for each screen pixel.
//!
//! The texture is a ring that lies on its side: pixel column `p` is texture row `p mod width`. Scrolling
//! moves the texture's coordinates, and only new columns are painted and uploaded.

use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Mesh, Rect, TextureHandle, TextureOptions, Ui, pos2};

use super::view::View;
use crate::calibration::ResponseCurve;
use crate::settings::{DisplaySettings, LevelRange, Palette, Tilt};
use crate::spectrogram::{Background, ColourMap, LayerKey, Picture, Recipe};
use crate::ui::paint::outline;

const OPTIONS: TextureOptions = TextureOptions::NEAREST_REPEAT;

#[derive(Default)]
pub(super) struct Spectrogram {
    colours: Option<((Palette, LevelRange, Tilt), ColourMap)>,
    response: Option<ResponseCurve>,
    background: Option<Background>,
    ring: Option<Ring>,
    /// The last frame's place, key and zoom, and for how many frames in a row the user has been zooming.
    last: Option<(Rect, LayerKey, f64)>,
    frames_in_motion: usize,
}

struct Ring {
    texture: TextureHandle,
    key: LayerKey,
    frames_per_pixel: f64,
    /// The pixel that each texture row shows, and how it was made.
    painted: Vec<Option<(i64, Recipe)>>,
}

impl Spectrogram {
    /// Returns whether any pixel has new levels.
    pub(super) fn ui(
        &mut self,
        ui: &Ui,
        view: &View<'_>,
        display: &DisplaySettings,
        background: Option<&Background>,
    ) -> bool {
        let last = self.last.replace((view.rect, view.key, view.time.frames_per_pixel));
        let is_zooming = last.is_some_and(|(rect, key, zoom)| {
            rect == view.rect && (key, zoom) != (view.key, view.time.frames_per_pixel)
        });
        self.frames_in_motion = if is_zooming { self.frames_in_motion + 1 } else { 0 };
        // A zoom under way repaints everything for each frame, from stand-ins, and needn't be sharp.
        let coarse = (self.frames_in_motion > 1).then(|| view.coarse());
        if coarse.is_some() {
            ui.request_repaint();
        }
        let view = coarse.as_ref().unwrap_or(view);
        let (look, size) = ((display.palette, display.range, display.tilt), [view.height, view.time.width]);
        let is_recoloured = self.colours.take_if(|(old, _)| *old != look).is_some()
            || self.response != view.calibration.response
            || self.background.as_ref() != background;
        if is_recoloured {
            self.background = background.cloned();
        }
        self.response.clone_from(&view.calibration.response);
        let (_, colours) = self.colours.get_or_insert_with(|| (look, ColourMap::new(look.0, look.1)));
        self.ring.take_if(|ring| ring.texture.resolution() != size);
        let ring = self.ring.get_or_insert_with(|| Ring {
            texture: ui.ctx().load_texture(
                "spectrogram",
                ColorImage::filled(size, Color32::TRANSPARENT),
                OPTIONS,
            ),
            key: view.key,
            frames_per_pixel: view.time.frames_per_pixel,
            painted: vec![None; view.time.width],
        });
        let is_moved = (ring.key, ring.frames_per_pixel) != (view.key, view.time.frames_per_pixel);
        if is_recoloured || is_moved {
            (ring.key, ring.frames_per_pixel) = (view.key, view.time.frames_per_pixel);
            ring.painted.fill(None);
        }
        let has_painted = ring.update(view, &view.picture().over(background), colours);
        ui.painter().add(ring.mesh(view));
        outline(ui.painter(), view.rect);
        has_painted
    }

    /// Why the picture isn't complete.
    pub(super) fn remark(&self, view: &View<'_>) -> Option<String> {
        // The newest pixels of a live view are always on their way.
        let settled = |pixel: &i64| *pixel < view.time.pixels().end - 16;
        let half_window = view.rate.seconds_from_frames(view.key.part_at(view.axis.low).grid().size) / 2.0;
        if self
            .ring
            .as_ref()?
            .painted
            .iter()
            .flatten()
            .any(|(pixel, recipe)| recipe.is_draft() && settled(pixel))
        {
            return Some("Draft: analysing every window…".to_owned());
        }
        (view.is_live && half_window > 1.0)
            .then(|| format!("A column appears {half_window:.1} s after its moment"))
    }
}

impl Ring {
    /// Paints and uploads each run of rows whose recipe has changed. Returns whether there was one.
    fn update(&mut self, view: &View<'_>, picture: &Picture<'_>, colours: &ColourMap) -> bool {
        let (width, first) = (view.time.width as i64, view.time.first_pixel);
        let mut stale = Vec::new();
        for (row, painted) in (0..).zip(&mut self.painted) {
            let pixel = first + (row - first).rem_euclid(width);
            if painted
                .as_ref()
                .is_some_and(|(shown, recipe)| *shown == pixel && picture.still_holds(pixel, recipe))
            {
                continue;
            }
            let wanted = Some((pixel, picture.recipe(pixel)));
            if *painted != wanted {
                *painted = wanted;
                stale.push(row as usize);
            }
        }
        let mut scratch = Vec::new();
        for run in stale.chunk_by(|row, next| row + 1 == *next) {
            let mut image = ColorImage::filled([view.height, run.len()], Color32::TRANSPARENT);
            let rows = bytemuck::cast_slice_mut(image.as_raw_mut()).chunks_exact_mut(view.height);
            for (out, (pixel, recipe)) in rows.zip(self.painted[run[0]..].iter().flatten()) {
                picture.paint(*pixel, recipe, colours, &mut scratch, out);
            }
            self.texture.set_partial([0, run[0]], image, OPTIONS);
        }
        !stale.is_empty()
    }

    fn mesh(&self, view: &View<'_>) -> Mesh {
        let left = view.time.first_pixel.rem_euclid(view.time.width as i64) as f32 / view.time.width as f32;
        let mut mesh = Mesh::with_texture(self.texture.id());
        for (x, up) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            let pos = view.rect.lerp_inside([x, 1.0 - up]);
            mesh.vertices.push(Vertex { pos, uv: pos2(up, left + x), color: Color32::WHITE });
        }
        mesh.indices.extend([0, 1, 2, 2, 1, 3]);
        mesh
    }
}
