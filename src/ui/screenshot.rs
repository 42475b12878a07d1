//! Saves a part of the window just as it is drawn.

use std::io;
use std::sync::Arc;

use egui::{ColorImage, Pos2, Rect, Ui, pos2};
use parking_lot::Mutex;

use super::action::Action;

/// How long the menu or the tooltip that led here takes to go, in seconds.
const DELAY: f64 = 0.25;

#[derive(Default)]
pub(super) struct Screenshots {
    /// The part that is wanted, and from when on.
    wanted: Option<(Rect, Option<f64>)>,
    taken: Arc<Mutex<Option<ColorImage>>>,
}

impl Screenshots {
    pub(super) fn want(&mut self, area: Rect) {
        self.wanted = Some((area, None));
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.wanted.is_some()
    }

    /// Asks for the picture when it is time. Once that has come, returns the action that saves it.
    pub(super) fn poll(&mut self, ui: &Ui) -> Option<Action> {
        let now = ui.input(|input| input.time);
        if let Some((area, _)) = self.wanted.take_if(|(_, due)| now >= *due.get_or_insert(now + DELAY)) {
            let (context, taken, scale) = (ui.ctx().clone(), Arc::clone(&self.taken), ui.pixels_per_point());
            ui.ctx().request_screenshot(move |image| {
                let whole = Rect::from_min_max(Pos2::ZERO, pos2(image.width() as f32, image.height() as f32));
                let part = (area * scale).intersect(whole);
                *taken.lock() = (part.size().min_elem() >= 1.0).then(|| image.region(&part, None));
                context.request_repaint();
            });
        }
        if self.wanted.is_some() {
            ui.request_repaint();
        }
        let image = self.taken.lock().take()?;
        Some(Action::save_bytes("png", move |_| png(&image).map_err(io::Error::other)))
    }
}

fn png(image: &ColorImage) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width() as u32, image.height() as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    let opaque: Vec<u8> = image.as_raw().chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    writer.write_image_data(&opaque)?;
    writer.finish()?;
    Ok(bytes)
}
