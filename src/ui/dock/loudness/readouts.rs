//! The loudness meter's six numbers.

use egui::{Rect, Ui};

use crate::measure::loudness::Loudness;
use crate::plot::ticks::typeset;
use crate::ui::dock::readout::{Readout, correlation, grid_ui};
use crate::ui::theme;
use crate::units::Db;

/// How far from its target a mix may lie and still be on it, in LU.
const TOLERANCE: f64 = 0.5;
/// The highest true peak that delivery rules commonly allow, in dBTP.
const CEILING: f64 = -1.0;

/// Fills `area` with two rows of three.
pub(super) fn ui(ui: &Ui, area: Rect, loudness: &Loudness, target: f64, is_live: bool) {
    let Loudness { present, greatest, .. } = *loudness;
    let window = |name, help, present: Option<Db>, greatest: Option<Db>| Readout {
        name,
        help,
        value: if is_live { present } else { greatest }.map(typeset),
        unit: "LUFS",
        remark: match greatest {
            None => "too short".to_owned(),
            Some(greatest) if is_live => format!("maximum {}", typeset(greatest)),
            Some(_) => "maximum".to_owned(),
        },
        verdict: None,
    };
    let readouts = [
        integrated(loudness, target),
        true_peak(loudness.true_peak),
        Readout {
            name: "Range",
            help: "The spread of the short-term loudness, from its 10th to its 95th percentile",
            value: loudness.range.map(|range| format!("{range:.1}")),
            unit: "LU",
            remark: if loudness.range.is_none() { "needs 3 s of sound" } else { "" }.to_owned(),
            verdict: None,
        },
        window("Short-term", "The loudness of 3 seconds", present.short_term, greatest.short_term),
        window("Momentary", "The loudness of 400 ms", present.momentary, greatest.momentary),
        correlation(
            if is_live { loudness.present_correlation } else { loudness.correlation },
            "needs stereo",
        ),
    ];
    grid_ui(ui, area, 3, &readouts);
}

fn integrated(loudness: &Loudness, target: f64) -> Readout<'static> {
    // The distance is that of the number shown, so that the two never disagree.
    let distance =
        loudness.integrated.map(|level| ((level.0 * 10.0).round() - (target * 10.0).round()) / 10.0);
    let remark = match distance {
        None if loudness.greatest.momentary.is_none() => "too short".to_owned(),
        None => "too quiet".to_owned(),
        Some(0.0) => "on target".to_owned(),
        Some(distance) => {
            format!("{:.1} LU {}", distance.abs(), if distance > 0.0 { "over" } else { "under" })
        }
    };
    Readout {
        name: "Integrated",
        help: "The loudness of everything measured, without its pauses, and its distance from the target",
        value: loudness.integrated.map(typeset),
        unit: "LUFS",
        remark,
        verdict: distance
            .map(|distance| if distance.abs() <= TOLERANCE { theme::GOOD } else { theme::WARNING }),
    }
}

fn true_peak(level: Option<Db>) -> Readout<'static> {
    let (remark, verdict) = match level.filter(|level| !level.is_silence()) {
        None => (String::new(), None),
        Some(level) if level.0 > 0.0 => ("over full scale".to_owned(), Some(theme::BAD)),
        Some(level) if level.0 > CEILING => {
            // Such a peak is shown as the ceiling itself.
            let how = if level.0 < CEILING + 0.05 { "just over" } else { "over" };
            (typeset(format!("{how} {CEILING} dBTP")), Some(theme::WARNING))
        }
        Some(_) => (typeset(format!("under {CEILING} dBTP")), Some(theme::GOOD)),
    };
    let help = "The highest peak in any channel, between the samples too";
    Readout { name: "True peak", help, value: level.map(typeset), unit: "dBTP", remark, verdict }
}
