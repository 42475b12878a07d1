//! The persistence behind the side spectrum.

use std::sync::Arc;

use egui::{Color32, ColorImage, Rect, TextureHandle, TextureOptions, Ui, pos2};

use super::layout::StageLayout;
use super::side_spectrum;
use super::view::View;
use crate::engine::{PersistenceRequest, Probe};
use crate::measure::spectrum::persistence::{PersistenceImage, PersistenceKey};
use crate::spectrogram::LayerKey;
use crate::ui::theme;
use crate::units::Frame;

/// The fourth roots of the least share that shows, and of the least that is white.
const DARK: f32 = 0.13;
const WHITE: f32 = 0.8;

/// One lane's texture, and the shares that it shows.
#[derive(Default)]
pub(super) struct PersistenceTexture(Option<(Arc<[f32]>, TextureHandle)>);

impl PersistenceTexture {
    pub(super) fn ui(&mut self, ui: &Ui, rect: Rect, persistence: &PersistenceImage) {
        let texture = match &mut self.0 {
            Some((shown, texture)) if Arc::ptr_eq(shown, &persistence.shares) => texture,
            Some((shown, texture)) => {
                *shown = Arc::clone(&persistence.shares);
                texture.set(colours(persistence), TextureOptions::LINEAR);
                texture
            }
            none => {
                let texture =
                    ui.ctx().load_texture("persistence", colours(persistence), TextureOptions::LINEAR);
                &mut none.insert((Arc::clone(&persistence.shares), texture)).1
            }
        };
        let upside_down = Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0));
        ui.painter().image(texture.id(), rect, upside_down, Color32::WHITE);
    }
}

/// The persistence of each lane: of the present, or else of the moments up to the probe or the right edge.
pub(super) fn wanted(layout: &StageLayout<'_>, probe: Option<&Probe>) -> PersistenceRequest {
    let main = layout.main();
    let (scene, analysis) = (&main.scene, main.scene.analysis());
    if !scene.settings.display.persistence {
        return PersistenceRequest::default();
    }
    let (transform, grid, range) =
        (analysis.transform(main.rate), analysis.grid(main.rate), side_spectrum::range(scene));
    let lane = |view: &View<'_>| {
        let LayerKey { tape, channel, .. } = view.key;
        PersistenceKey { tape, channel, transform, grid, axis: view.axis, rows: view.height, range }
    };
    let probe = probe.filter(|probe| probe.key.tape == main.key.tape);
    let probed =
        probe.map(|&Probe { key, column, .. }| key.grid().centre(key.windows_of(column..column + 1).start));
    let moment = probed.unwrap_or(Frame(main.time.frame_from_position(1.0) as i64));
    PersistenceRequest {
        lanes: layout.lanes().filter(|view| view.is_active).map(lane).collect(),
        moment: (!main.is_live).then_some(moment),
    }
}

/// Rare levels are a faint blue, and levels that are often there are white.
fn colours(persistence: &PersistenceImage) -> ColorImage {
    let colours: [Color32; 256] = std::array::from_fn(|index| match index as f32 / 255.0 * 3.0 {
        faint @ ..1.0 => theme::BANDS[0].gamma_multiply(0.75 * faint),
        middle @ ..2.0 => theme::BANDS[0].gamma_multiply(0.75).lerp_to_gamma(theme::GOOD, middle - 1.0),
        bright => theme::GOOD.lerp_to_gamma(Color32::WHITE, bright - 2.0),
    });
    let colour =
        |share: &f32| colours[usize::from(((share.sqrt().sqrt() - DARK) / (WHITE - DARK) * 255.0) as u8)];
    ColorImage::new(
        [PersistenceKey::LEVELS, persistence.key.rows],
        persistence.shares.iter().map(colour).collect(),
    )
}
