//! The bars of the Octaves tab.

use egui::accesskit::Role;
use egui::{Align2, Color32, Painter, Rangef, Rect, Sense, Ui, WidgetInfo, pos2, vec2};

use super::steps::Steps;
use crate::dsp::{FrequencyAxis, Scale, Weighting};
use crate::measure::octaves::settings::{OctavesRecipe, Timing};
use crate::measure::octaves::{Band, Octaves, Powers};
use crate::plot::ticks::typeset;
use crate::ui::dock::axis::Axis;
use crate::ui::dock::chart::{Chart, Zoom};
use crate::ui::dock::traces::Traces;
use crate::ui::paint::ribbon;
use crate::ui::theme;
use crate::units::{Db, SampleRate};

/// The levels at the bottom and the top until there is sound, in dBFS.
const RANGE: [f64; 2] = [-100.0, 0.0];
/// How far below the highest bar the axis reaches at most, in dB.
const DEPTH: f64 = 90.0;
/// The room for the total, and the width of its bar.
const TOTAL_WIDTHS: [f32; 2] = [68.0, 30.0];

pub(super) struct Bars<'a> {
    pub(super) octaves: &'a Octaves,
    pub(super) recipe: &'a OctavesRecipe,
    pub(super) timing: Timing,
    pub(super) rate: SampleRate,
    pub(super) traces: Traces<'a>,
}

impl Bars<'_> {
    pub(super) fn ui(&self, ui: &Ui, zoom: &mut Zoom) {
        let (bands, area) = (&self.octaves.bands, ui.max_rect());
        let Some(((lowest, _), (highest, _))) = bands.first().zip(bands.last()) else { return };
        let across = Axis::Frequency(
            FrequencyAxis { scale: Scale::Log, low: lowest.from, high: highest.to },
            self.rate,
        );
        let (offset, is_live) = (self.recipe.calibration.offset(), self.recipe.is_live);
        let present = self.octaves.trace(self.timing, self.recipe.calibration.spl_offset);
        let steps = Steps::of(present.as_ref(), self.traces);
        if steps.is_difference {
            let up = zoom.fitted(ui, steps.levels().chain([0.0]), 6.0, [-10.0, 10.0], is_live);
            return steps
                .difference_ui(ui, &Chart::new(ui, area, "Octave bands", ["Hz", "dB"], [across, up], zoom));
        }
        let has_bars = !self.traces.hides_present();
        let powers =
            bands.iter().filter_map(|(_, powers)| *powers).chain(self.octaves.total).filter(|_| has_bars);
        let levels: Vec<f64> = powers
            .flat_map(|powers| [self.timing, Timing::Maximum].map(|timing| self.level(powers, timing).0))
            .chain(steps.levels())
            .collect();
        let floor = levels.iter().copied().fold(f64::MIN, f64::max) - DEPTH;
        let up = zoom.fitted(
            ui,
            levels.iter().map(|level| level.max(floor)),
            20.0,
            RANGE.map(|db| db + offset),
            is_live,
        );
        let plot = area.with_max_x(area.right() - TOTAL_WIDTHS[0]);
        let chart = Chart::new(ui, plot, "Octave bands", ["Hz", &self.unit()], [across, up], zoom);
        let pointed = chart.pointer().and_then(|(_, hz)| bands.iter().find(|(band, _)| hz < band.to.0));
        for &(band, powers) in bands.iter().filter(|_| has_bars) {
            let across = Rangef::new(chart.x_from_value(band.from.0), chart.x_from_value(band.to.0));
            let across = across.shrink((across.span() * 0.08).clamp(0.3, 3.0));
            let is_pointed = pointed.is_some_and(|(pointed, _)| *pointed == band);
            self.bar_ui(
                &chart,
                &chart.painter,
                across,
                powers,
                if is_pointed { theme::TEXT } else { theme::ACCENT },
            );
        }
        self.total_ui(ui, &chart, Rangef::new(plot.right(), area.right()));
        steps.ui(&chart);
        self.key_ui(ui, &chart, &steps);
        if let Some(&(band, powers)) = pointed {
            let lines: Vec<_> =
                [self.reading(band, powers)].into_iter().chain(steps.readings(band.hz)).collect();
            chart.cursor_ui(&lines.join("\n"));
        }
    }

    fn unit(&self) -> String {
        match self.recipe.weighting {
            Weighting::Z => self.recipe.calibration.unit().to_owned(),
            weighting => format!("{} ({weighting})", self.recipe.calibration.unit()),
        }
    }

    fn level(&self, powers: Powers, timing: Timing) -> Db {
        self.recipe.calibration.shown(powers.level(timing))
    }

    fn bar_ui(
        &self,
        chart: &Chart,
        painter: &Painter,
        across: Rangef,
        powers: Option<Powers>,
        colour: Color32,
    ) {
        let Some(powers) = powers else { return };
        let [top, maximum] =
            [self.timing, Timing::Maximum].map(|timing| chart.y_from_value(self.level(powers, timing).0));
        let edge = |y: f32, strength: f32| {
            ([pos2(across.min, y), pos2(across.max, y)], theme::GROUND.lerp_to_gamma(colour, strength))
        };
        let cap =
            |y: f32, colour| painter.rect_filled(Rect::from_x_y_ranges(across, y..=y + 1.5), 0.0, colour);
        if top < chart.rect.bottom() {
            painter.add(ribbon([edge(top, 0.72), edge(chart.rect.bottom(), 0.2)].into_iter()));
        }
        cap(maximum, theme::BANDS[1]);
        cap(top, colour);
    }

    fn total_ui(&self, ui: &Ui, chart: &Chart, room: Rangef) {
        let across = Rangef::point(room.center() + 5.0).expand(TOTAL_WIDTHS[1] / 2.0);
        let (painter, well) = (ui.painter(), Rect::from_x_y_ranges(across, chart.rect.y_range()));
        painter.rect_filled(well, 0.0, theme::PANEL);
        self.bar_ui(chart, &painter.with_clip_rect(well), across, self.octaves.total, theme::TEXT);
        let level =
            self.octaves.total.map_or("–".to_owned(), |total| typeset(self.level(total, self.timing)));
        let above = well.center_top() - vec2(0.0, 1.0);
        painter.text(above, Align2::CENTER_BOTTOM, &level, theme::bold(14.0), theme::TEXT);
        painter.text(
            well.center_bottom() + vec2(0.0, 6.0),
            Align2::CENTER_TOP,
            "Total",
            theme::small(),
            theme::DIM,
        );

        let response = ui.interact(well, ui.scope_id().with("total"), Sense::hover());
        let label = format!("Total: {level} {}", self.unit());
        response.widget_info(|| WidgetInfo::labeled(Role::Meter, true, &label));
        let maximum = self.octaves.total.map(|total| typeset(self.level(total, Timing::Maximum)));
        let maximum = maximum.map(|level| format!(", whose maximum is {level} {}", self.unit()));
        response.on_hover_text(format!("The bands together{}", maximum.unwrap_or_default()));
    }

    /// Names the two colours above the plot, and says why any bass is missing.
    fn key_ui(&self, ui: &Ui, chart: &Chart, steps: &Steps) {
        let is_missing =
            |band: &&(Band, Option<Powers>)| band.1.is_none() && band.0.from < self.rate.nyquist();
        let waiting = self.octaves.bands.iter().take_while(is_missing).last().map(|(band, _)| {
            let seconds = self.octaves.longest_window;
            (format!("Up to {} needs {seconds:.1} s of unbroken audio", band.nominal()), theme::DIM)
        });
        let maximum =
            (self.timing != Timing::Maximum).then(|| (Timing::Maximum.to_string(), theme::BANDS[1]));
        let names = [waiting, Some((self.timing.to_string(), theme::ACCENT)), maximum];
        chart.legend_ui(
            ui,
            names.iter().flatten().map(|(name, colour)| (name.as_str(), *colour)).chain(steps.names()),
        );
    }

    fn reading(&self, band: Band, powers: Option<Powers>) -> String {
        let Some(powers) = powers else {
            let cause = if band.from < self.rate.nyquist() { "not measured yet" } else { "above Nyquist" };
            return format!("{}, {cause}", band.nominal());
        };
        let [level, maximum] =
            [self.timing, Timing::Maximum].map(|timing| typeset(self.level(powers, timing)));
        format!("{}, {level} {}, maximum {maximum}", band.nominal(), self.unit())
    }
}
