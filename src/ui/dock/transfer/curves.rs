//! Which transfer functions are shown, smoothed and with the subtracted one taken out.

use std::sync::Arc;

use egui::Color32;

use crate::analysis::trace::{LevelUnit, Trace};
use crate::settings::spectrum::Smoothing;
use crate::ui::dock::traces::Traces;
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
    subtracted: Option<usize>,
    made: Vec<[Arc<Trace>; 2]>,
}

impl Curves {
    /// The present measurement comes first. Stored spectra belong to their own tab.
    pub(super) fn update(
        &mut self,
        present: Option<Arc<Trace>>,
        traces: &Traces,
        smoothing: Smoothing,
    ) -> Vec<Curve> {
        let reference = traces.reference().filter(|stored| stored.trace.unit == LevelUnit::Db);
        let subtracted = reference.map(|stored| stored.serial);
        let before = std::mem::replace(self, Self { smoothing, subtracted, made: Vec::new() });
        let known = if (before.smoothing, before.subtracted) == (smoothing, subtracted) {
            &before.made[..]
        } else {
            &[]
        };

        let present =
            present.iter().filter(|_| !traces.hides_present).map(|trace| ("Measured", theme::ACCENT, trace));
        let stored = traces.stored.iter().filter(|stored| {
            stored.is_shown && stored.trace.unit == LevelUnit::Db && Some(stored.serial) != subtracted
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
        present.chain(stored.map(|stored| (&*stored.name, stored.colour, &stored.trace))).map(curve).collect()
    }
}
