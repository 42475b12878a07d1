//! Stored traces of bands, drawn as steps, and their differences.

use egui::{Color32, Stroke, Ui};

use crate::measure::trace::{LevelUnit, Trace};
use crate::plot::ticks::typeset;
use crate::ui::dock::chart::Chart;
use crate::ui::dock::traces::{Traces, colour_of};
use crate::ui::theme;
use crate::units::{Db, Hz};
use crate::workspace::StoredTrace;

struct Line {
    name: String,
    colour: Color32,
    /// Each band's centre and level.
    bands: Vec<(f64, f64)>,
    /// The ratio of a band's upper edge to its centre.
    reach: f64,
}

pub(super) struct Steps {
    lines: Vec<Line>,
    pub(super) is_difference: bool,
}

impl Line {
    fn new(name: &str, colour: Color32, trace: &Trace) -> Self {
        let bands = trace.hz.iter().zip(&*trace.powers).map(|(&hz, &power)| (hz, trace.level(power).0));
        let bands: Vec<_> = bands.filter(|&(hz, level)| hz > 0.0 && !Db(level).is_silence()).collect();
        let ratio = trace.hz.array_windows().map(|[lower, upper]| upper / lower).fold(2.0, f64::min);
        Self { name: name.to_owned(), colour, bands, reach: ratio.sqrt() }
    }

    fn level_at(&self, hz: f64) -> Option<f64> {
        let index = self.bands.partition_point(|(centre, _)| centre * self.reach < hz);
        self.bands.get(index).filter(|(centre, _)| centre / self.reach <= hz).map(|(_, level)| *level)
    }

    /// Bands of another width hold another share of the sound, and can't be subtracted.
    fn minus(mut self, other: &Self) -> Self {
        let is_alike = (self.reach / other.reach - 1.0).abs() < 1e-3;
        self.bands = self
            .bands
            .iter()
            .filter(|_| is_alike)
            .filter_map(|&(hz, level)| Some((hz, level - other.level_at(hz)?)))
            .collect();
        self.name = if is_alike {
            format!("{} − {}", self.name, other.name)
        } else {
            format!("{} has other bands", self.name)
        };
        self
    }
}

impl Steps {
    /// The `present` bands are a line only in a difference.
    pub(super) fn of(present: Option<&Trace>, traces: Traces<'_>) -> Self {
        let has_bands = |stored: &&StoredTrace| stored.trace.unit == LevelUnit::DbfsPerBand;
        let line = |stored: &StoredTrace| Line::new(&stored.name, colour_of(stored), &stored.trace);
        let stored = traces.shown().filter(has_bands);
        let Some(reference) = traces.reference().filter(has_bands) else {
            let is_spl = present.map(|present| present.spl_offset.is_some());
            let comparable = |stored: &StoredTrace| match is_spl {
                Some(true) if stored.trace.spl_offset.is_none() => Line {
                    name: format!("{} is not in dB SPL", stored.name),
                    bands: Vec::new(),
                    ..line(stored)
                },
                Some(false) => Line::new(
                    &stored.name,
                    colour_of(stored),
                    &Trace { spl_offset: None, ..Trace::clone(&stored.trace) },
                ),
                _ => line(stored),
            };
            return Self { lines: stored.map(comparable).collect(), is_difference: false };
        };
        // Levels in dB SPL are compared as such only if all have them.
        let present =
            present.filter(|_| !traces.hides_present()).map(|trace| ("Bands", theme::ACCENT, trace));
        let others = stored
            .filter(|stored| !std::ptr::eq(*stored, reference))
            .map(|stored| (&*stored.name, colour_of(stored), &*stored.trace));
        let difference = |(name, colour, trace): (&str, Color32, &Trace)| {
            let is_spl = trace.spl_offset.is_some() && reference.trace.spl_offset.is_some();
            let plain =
                |trace: &Trace| Trace { spl_offset: trace.spl_offset.filter(|_| is_spl), ..trace.clone() };
            Line::new(name, colour, &plain(trace)).minus(&Line::new(
                &reference.name,
                colour,
                &plain(&reference.trace),
            ))
        };
        Self { lines: present.into_iter().chain(others).map(difference).collect(), is_difference: true }
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = f64> {
        self.lines.iter().flat_map(|line| &line.bands).map(|(_, level)| *level)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = (&str, Color32)> {
        self.lines.iter().map(|line| (line.name.as_str(), line.colour))
    }

    pub(super) fn readings(&self, hz: Hz) -> impl Iterator<Item = String> {
        self.lines
            .iter()
            .filter_map(move |line| Some(format!("{} dB  {}", typeset(Db(line.level_at(hz.0)?)), line.name)))
    }

    pub(super) fn ui(&self, chart: &Chart) {
        let (axis, width) = (chart.axes[0], chart.width());
        for line in &self.lines {
            let level = |pixel: usize| {
                line.level_at(axis.value_at((pixel as f64 + 0.5) / width as f64)).unwrap_or(f64::NAN)
            };
            chart.trace_ui(&(0..width).map(level).collect::<Vec<_>>(), 2.0, |_| line.colour);
        }
    }

    pub(super) fn difference_ui(&self, ui: &Ui, chart: &Chart) {
        chart.painter.hline(
            chart.rect.x_range(),
            chart.painter.round_to_pixel_center(chart.y_from_value(0.0)),
            Stroke::new(1.0, theme::DIM),
        );
        self.ui(chart);
        chart.legend_ui(ui, self.names());
        if let Some((_, hz)) = chart.pointer() {
            let lines: Vec<_> = [format!("{hz:.0} Hz")].into_iter().chain(self.readings(Hz(hz))).collect();
            chart.cursor_ui(&lines.join("\n"));
        }
    }
}
