//! Which transfer functions are shown, smoothed and with the subtracted one taken out.

use std::sync::Arc;

use egui::Color32;

use crate::measure::spectrum::settings::Smoothing;
use crate::measure::trace::{LevelUnit, Trace};
use crate::ui::dock::traces::{Traces, colour_of};
use crate::ui::theme;

pub(super) struct Curve {
    pub(super) name: String,
    pub(super) colour: Color32,
    pub(super) trace: Arc<Trace>,
}

/// Keeps what was made of each trace until that or the way of showing it changes.
#[derive(Default)]
pub(super) struct Curves {
    smoothing: Smoothing,
    subtracted: Option<Arc<Trace>>,
    made: Vec<[Arc<Trace>; 2]>,
}

impl Curves {
    /// The present measurement comes first. Stored spectra belong to their own tab.
    pub(super) fn update(
        &mut self,
        present: Option<Arc<Trace>>,
        traces: Traces<'_>,
        smoothing: Smoothing,
    ) -> Vec<Curve> {
        let reference = traces.reference().filter(|stored| stored.trace.unit == LevelUnit::Db);
        let subtracted = reference.map(|stored| Arc::clone(&stored.trace));
        let before = std::mem::replace(self, Self { smoothing, subtracted, made: Vec::new() });
        let address = |curves: &Self| curves.subtracted.as_ref().map(Arc::as_ptr);
        let known = if (before.smoothing, address(&before)) == (smoothing, address(self)) {
            &before.made[..]
        } else {
            &[]
        };
        let present = present
            .iter()
            .filter(|_| !traces.hides_present())
            .map(|trace| ("Measured", theme::ACCENT, trace));
        let stored = traces.shown().filter(|stored| {
            stored.trace.unit == LevelUnit::Db
                && reference.is_none_or(|reference| !std::ptr::eq(reference, *stored))
        });
        let curve = |(name, colour, source): (&str, Color32, &Arc<Trace>)| {
            let make = || {
                let own =
                    reference.map_or_else(|| Trace::clone(source), |other| source.relative_to(&other.trace));
                Arc::new(smoothing.octaves().map_or_else(|| own.clone(), |octaves| own.smoothed(octaves)))
            };
            let found = known.iter().find(|[from, _]| Arc::ptr_eq(from, source));
            let trace = found.map_or_else(make, |[_, made]| Arc::clone(made));
            self.made.push([source, &trace].map(Arc::clone));
            let name = reference.map_or(name.to_owned(), |other| format!("{name} − {}", other.name));
            Curve { name, colour, trace }
        };
        present
            .chain(stored.map(|stored| (&*stored.name, colour_of(stored), &stored.trace)))
            .map(curve)
            .collect()
    }
}
