//! The Stereo tab: a goniometer, the two channels' meters, and correlation and balance as a whole and by band.

mod bands;
mod goniometer;
mod meters;

use egui::{Rect, Ui, vec2};

use super::chart::Zoom;
use super::parts::message_ui;
use super::readout::{Readout, correlation, grid_ui};
use super::tab::{Pane, Subject, Tab};
use crate::measure::stereo::{Products, StereoGauge, StereoRecipe};
use crate::plot::ticks::typeset;
use crate::ui::action::Actions;
use crate::ui::scene::Scene;
use crate::ui::widgets::Picker;
use crate::units::{Db, SampleRate};

const METERS_WIDTH: f32 = 84.0;
const CARDS_WIDTH: f32 = 124.0;
/// A pane that is lower than this has one chart at a time, and no card for the side.
const ROOM_FOR_ALL: f32 = 170.0;

#[derive(Default)]
pub(super) struct StereoTab {
    /// Which chart a low pane has.
    shows_balance: bool,
    is_low: bool,
    goniometer: goniometer::Goniometer,
    zooms: [Zoom; 2],
}

impl Tab for StereoTab {
    type Gauge = StereoGauge;
    const NAME: &str = "Stereo";
    const PURPOSE: &str = "Width, balance and phase of channels 1 and 2";

    fn recipe(&self, scene: &Scene<'_>, _: SampleRate) -> Option<StereoRecipe> {
        (scene.channel_count() > 1)
            .then(|| StereoRecipe { is_live: Subject::is_live(scene), has_bands: true })
    }

    fn controls_ui(&mut self, ui: &mut Ui, pane: &mut Pane<'_, Self>, _: &mut Actions) {
        if pane.scene.channel_count() < 2 {
            return;
        }
        if self.is_low {
            let name = |shows_balance| {
                if shows_balance { "Balance by band" } else { "Correlation by band" }.to_owned()
            };
            Picker { name: "Stereo chart", help: "What the chart shows", width: 170.0 }.choose(
                ui,
                &mut self.shows_balance,
                [false, true],
                name,
            );
        }
        ui.weak("Left is channel 1, and right is channel 2.");
    }

    fn ui(&mut self, ui: &mut Ui, pane: &Pane<'_, Self>) {
        let area = ui.max_rect();
        if pane.scene.channel_count() == 1 {
            return message_ui(ui, area, "This audio has one channel. Choose a stereo input or file.");
        }
        let Some((stereo, rate)) = pane.reading.as_deref().zip(pane.rate()) else { return };
        self.is_low = area.height() < ROOM_FOR_ALL;
        let mut rest = area;
        let mut next = |width: f32| {
            let part = rest.with_max_x(rest.left() + width);
            rest.min.x += width + 8.0;
            part
        };
        let side = area.height().min(0.3 * area.width());
        self.goniometer.ui(
            ui,
            Rect::from_center_size(next(side).center(), vec2(side, side)),
            stereo,
            pane.is_live,
        );
        meters::ui(ui, next(METERS_WIDTH), stereo);
        let cards = cards(stereo.whole);
        grid_ui(ui, next(CARDS_WIDTH), 1, &cards[..if self.is_low { 2 } else { 3 }]);

        let [correlation_zoom, balance_zoom] = &mut self.zooms;
        let (upper, lower) = if self.is_low { (rest, rest) } else { rest.split_top_bottom_at_fraction(0.5) };
        if !self.is_low || !self.shows_balance {
            bands::correlation_ui(ui, upper, stereo, rate, correlation_zoom);
        }
        if !self.is_low || self.shows_balance {
            bands::balance_ui(ui, lower, stereo, rate, balance_zoom, pane.is_live);
        }
    }
}

fn cards(sums: Products) -> [Readout<'static>; 3] {
    let leaning = match sums.leaning() {
        None => "silence",
        Some(f64::INFINITY) => "only left",
        Some(f64::NEG_INFINITY) => "only right",
        Some(0.5..) => "left is louder",
        Some(..-0.5) => "right is louder",
        Some(_) => "centred",
    };
    let width = match (sums.side_to_mid(), sums.correlation()) {
        (None, Some(0.0..)) => "no side",
        (None, Some(_)) => "no mid",
        _ => "",
    };
    let card = |name, help, level: Option<Db>, remark: &str| Readout {
        name,
        help,
        value: level.map(typeset),
        unit: "dB",
        remark: remark.to_owned(),
        verdict: None,
    };
    [
        correlation(sums.correlation(), "needs both sides"),
        card("Balance", "The left channel's level less the right's", sums.balance(), leaning),
        card(
            "Side to mid",
            "The level of the channels' difference less that of their sum. Wider is higher.",
            sums.side_to_mid(),
            width,
        ),
    ]
}
