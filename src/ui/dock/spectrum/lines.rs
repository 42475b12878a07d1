//! Which lines the chart has. A trace may hold half a million points, so each is worked on only when it changes.

use std::sync::Arc;

use egui::Color32;

use crate::dsp::FrequencyAxis;
use crate::measure::spectrum::Spectra;
use crate::measure::spectrum::settings::SpectrumSettings;
use crate::measure::trace::{LevelUnit, Point, Presentation, Trace};
use crate::plot::ticks::typeset;
use crate::settings::Tilt;
use crate::ui::dock::traces::{Traces, colour_of};
use crate::ui::theme;
use crate::units::Db;
use crate::workspace::StoredTrace;

/// The width over which the filled curve is smoothed.
const CURVE_OCTAVES: f64 = 1.0 / 3.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Mean,
    /// The average, smoothed.
    Curve,
    Hold,
    Low,
    Median,
    High,
    Stored,
}

pub(super) struct Line {
    pub(super) role: Role,
    pub(super) name: String,
    pub(super) colour: Color32,
    /// As it is shown.
    pub(super) trace: Arc<Trace>,
    /// What it was made from: a presented trace, and the one that was subtracted.
    sources: (Arc<Trace>, Option<Arc<Trace>>),
    /// The dB by which it is moved to match the first line.
    pub(super) offset: f64,
    pub(super) pixels: Vec<Point>,
    axis: Option<FrequencyAxis>,
}

impl Line {
    /// The level that is drawn in each pixel.
    pub(super) fn heights(&self, slope: Tilt) -> impl Iterator<Item = f64> {
        self.pixels.iter().map(move |point| {
            if Db(point.db).is_silence() { point.db } else { point.db + self.offset + slope.db_at(point.hz) }
        })
    }

    pub(super) fn fit(&mut self, axis: FrequencyAxis, width: usize) {
        if self.axis.replace(axis) != Some(axis) || self.pixels.len() != width {
            self.pixels = self.trace.pixels(axis, width);
        }
    }
}

/// A trace, and what the presentation makes of it.
type Presented = (Arc<Trace>, Option<Arc<Trace>>);

#[derive(Default)]
pub(super) struct Lines {
    /// The most important first.
    pub(super) shown: Vec<Line>,
    pub(super) is_difference: bool,
    /// Why a line is missing.
    pub(super) problems: Vec<String>,
    presentation: Presentation,
    presented: Vec<Presented>,
    /// What brings the first of two traces level with the second.
    offsets: Vec<([Arc<Trace>; 2], f64)>,
}

impl Lines {
    pub(super) fn update(
        &mut self,
        spectra: Option<&Spectra>,
        settings: &SpectrumSettings,
        traces: Traces<'_>,
        presentation: Presentation,
    ) {
        let (mut old_lines, mut known) =
            (std::mem::take(&mut self.shown), std::mem::take(&mut self.presented));
        if std::mem::replace(&mut self.presentation, presentation) != presentation {
            known.clear();
        }
        self.problems.clear();
        let reference = traces.reference().filter(|stored| is_spectrum(stored)).and_then(|stored| {
            Some((stored, self.present(Role::Stored, &stored.name, &stored.trace, &known)?))
        });
        self.is_difference = reference.is_some();

        for (role, name, colour, trace) in wanted(spectra, settings, traces, self.is_difference) {
            let Some(presented) = self.present(role, name, trace, &known) else { continue };
            let (mut name, mut sources) = (name.to_owned(), (presented, None));
            if let Some((stored, subtracted)) = &reference {
                (name, sources.1) = (format!("{name} − {}", stored.name), Some(Arc::clone(subtracted)));
                if sources.0.hz.first() > subtracted.hz.last() || sources.0.hz.last() < subtracted.hz.first()
                {
                    self.problems.push(format!("{name}: the two have no frequencies in common."));
                }
            }
            let addresses = |(own, other): &Presented| (Arc::as_ptr(own), other.as_ref().map(Arc::as_ptr));
            let old = old_lines
                .iter()
                .position(|line| line.role != Role::Curve && addresses(&line.sources) == addresses(&sources));
            self.shown.push(match old {
                Some(index) => Line { role, name, colour, offset: 0.0, ..old_lines.swap_remove(index) },
                None => {
                    let (own, other) = &sources;
                    let trace = other.as_ref().map_or(Arc::clone(own), |other| Arc::new(own.minus(other)));
                    Line { role, name, colour, trace, sources, offset: 0.0, pixels: Vec::new(), axis: None }
                }
            });
        }
        if settings.match_levels {
            self.match_levels();
        }
        let mean = self.shown.first().filter(|line| line.role == Role::Mean);
        if let Some(mean) =
            mean.filter(|_| settings.filled && !self.is_difference && settings.smoothing.octaves().is_none())
        {
            let known = old_lines
                .into_iter()
                .find(|line| line.role == Role::Curve && Arc::ptr_eq(&line.sources.0, &mean.trace));
            self.shown.push(known.unwrap_or_else(|| Line {
                role: Role::Curve,
                name: String::new(),
                colour: mean.colour,
                trace: Arc::new(mean.trace.smoothed(CURVE_OCTAVES)),
                sources: (Arc::clone(&mean.trace), None),
                offset: 0.0,
                pixels: Vec::new(),
                axis: None,
            }));
        }
        if self.shown.is_empty() && self.problems.is_empty() && traces.hides_present() {
            self.problems.push("Every line is hidden. Show one under Traces.".to_owned());
        }
    }

    /// Moves each stored trace to the level of the first line or, in a difference, each line to that of the subtracted one.
    fn match_levels(&mut self) {
        let Some(first) = self.shown.first().map(|line| Arc::clone(&line.trace)) else { return };
        let known = std::mem::take(&mut self.offsets);
        for line in &mut self.shown {
            let (own, subtracted) = &line.sources;
            let is_moved = line.role == Role::Stored && !Arc::ptr_eq(own, &first);
            let Some(target) = subtracted.as_ref().or(is_moved.then_some(&first)) else { continue };
            let is_same = |(pair, _): &&([Arc<Trace>; 2], f64)| {
                Arc::ptr_eq(&pair[0], own) && Arc::ptr_eq(&pair[1], target)
            };
            line.offset = known
                .iter()
                .find(is_same)
                .map_or_else(|| own.offset_to(target).unwrap_or(0.0), |(_, offset)| *offset);
            line.name = format!("{} ({} dB)", line.name, typeset(format!("{:+.1}", line.offset)));
            self.offsets.push(([own, target].map(Arc::clone), line.offset));
        }
    }

    fn present(
        &mut self,
        role: Role,
        name: &str,
        trace: &Arc<Trace>,
        known: &[Presented],
    ) -> Option<Arc<Trace>> {
        let presented = match known.iter().find(|(from, _)| Arc::ptr_eq(from, trace)) {
            Some((_, presented)) => presented.clone(),
            None => trace.presented(self.presentation).map(Arc::new),
        };
        self.presented.push((Arc::clone(trace), presented.clone()));
        // A live line catches up with a new calibration by itself.
        if presented.is_none() && role == Role::Stored {
            let (own, unit) = (trace.unit_label(), self.presentation.unit.label(self.presentation.is_spl));
            self.problems.push(format!(
                "{name} is in {own}, so it can't be compared in {unit}. Go back to that unit, or delete the trace."
            ));
        }
        presented
    }
}

/// Transfer functions and octave bands belong to their own tabs.
fn is_spectrum(stored: &StoredTrace) -> bool {
    match stored.trace.unit {
        LevelUnit::Db => stored.trace.phase.is_none(),
        unit => unit != LevelUnit::DbfsPerBand,
    }
}

/// The traces to show, with their names and colours. A difference leaves out the hold and the percentiles.
fn wanted<'a>(
    spectra: Option<&'a Spectra>,
    settings: &SpectrumSettings,
    traces: Traces<'a>,
    is_difference: bool,
) -> Vec<(Role, &'a str, Color32, &'a Arc<Trace>)> {
    let mut wanted = Vec::new();
    if let Some(spectra) = spectra.filter(|_| !traces.hides_present()) {
        wanted.push((Role::Mean, "Average", theme::ACCENT, &spectra.mean));
        if settings.hold && !is_difference {
            wanted.push((Role::Hold, "Hold", theme::WARNING, &spectra.held));
        }
        if let Some([low, median, high]) = spectra.percentiles.as_ref().filter(|_| !is_difference) {
            let percentiles =
                [(Role::Low, "10%", low), (Role::Median, "Median", median), (Role::High, "90%", high)];
            wanted.extend(percentiles.map(|(role, name, trace)| (role, name, theme::GOOD, trace)));
        }
    }
    let is_reference =
        |stored: &StoredTrace| traces.reference().is_some_and(|reference| std::ptr::eq(reference, stored));
    let stored = traces.shown().filter(|stored| is_spectrum(stored) && !is_reference(stored));
    wanted.extend(stored.map(|stored| (Role::Stored, &*stored.name, colour_of(stored), &stored.trace)));
    wanted
}
