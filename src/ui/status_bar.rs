//! The format, the resolution, the device, the generator, a file's shelf and the dropouts.

use egui::{Align, Label, Layout, RichText, Ui};

use super::scene::Scene;
use super::{generator, theme};
use crate::measure::bandwidth::Bandwidth;
use crate::plot::ticks::{duration, minutes_and_seconds};
use crate::tape::Tape;
use crate::units::Frames;

/// The most gaps that the tooltip lists.
const LISTED_GAPS: usize = 12;

pub(super) fn ui(ui: &mut Ui, scene: &Scene<'_>) {
    ui.spacing_mut().interact_size.y = 16.0;
    ui.spacing_mut().item_spacing.x = 22.0;
    ui.horizontal(|ui| {
        if let Some(summary) = generator::summary(scene) {
            ui.scope(|ui| {
                ui.set_max_width(ui.available_width() / 2.0);
                ui.add(Label::new(text(summary).color(theme::WARNING)).truncate())
                    .on_hover_text("The generator is on. Esc stops it.");
            });
        }
        let Some(take) = scene.take else { return drop(ui.label(text("No audio"))) };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            dropouts_ui(ui, &take.tape);
            if let Some(findings) = scene.findings() {
                shelf_ui(ui, findings.bandwidth);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                for field in fields(scene, &take.tape) {
                    if ui.available_width() > 60.0 {
                        ui.add(Label::new(text(field)).truncate());
                    }
                }
            });
        });
    });
}

fn text(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::regular(12.0)).weak()
}

fn fields(scene: &Scene<'_>, tape: &Tape) -> [String; 4] {
    let (analysis, rate) = (scene.analysis(), tape.format().rate);
    let transform = analysis.transform(rate);
    let padding = if analysis.pad > 1 { format!(" × {}", analysis.pad) } else { String::new() };
    let overlap = (analysis.overlap_percent(rate) * 100.0).round() / 100.0;
    let spacing = transform.bins(rate).spacing().0;
    let decimals = (2.0 - spacing.log10().floor()).max(0.0) as usize;
    let (size, window) = (transform.size, transform.window.label());
    [
        tape.format().to_string(),
        match scene.settings.display.mode.is_multi() {
            true => format!("FFT around {size}{padding} · {window} · {overlap}%"),
            false => format!("FFT {size}{padding} · {window} · {overlap}% · {spacing:.decimals$} Hz per bin"),
        },
        format!(
            "{} {}",
            if scene.take.is_some_and(|take| take.is_file) { "Length" } else { "History" },
            minutes_and_seconds(rate.seconds_from_frames(tape.span().length()).floor(), 0)
        ),
        match &scene.snapshot.compute {
            compute if compute.in_use == compute.chosen => compute.in_use.clone(),
            compute => format!("{}, until the chosen device is ready", compute.in_use),
        },
    ]
}

/// The first finding stands in the bar, and the tooltip has them all.
fn shelf_ui(ui: &mut Ui, bandwidth: Bandwidth) {
    let evidence = bandwidth.evidence();
    let mut found =
        evidence.iter().skip(usize::from(bandwidth.cutoff_hz.is_none())).map(|(heading, _)| heading);
    let label = match (found.next(), found.count()) {
        (None, _) => text("No shelf"),
        (Some(first), 0) => text(first).color(theme::TEXT),
        (Some(first), more) => text(format!("{first}, and {more} more")).color(theme::TEXT),
    };
    ui.label(label).on_hover_ui(|ui| {
        evidence.iter().for_each(|(heading, meaning)| drop(ui.label(format!("{heading}, {meaning}."))));
        ui.weak("This is evidence of what the file has been through, and no proof.");
    });
}

fn dropouts_ui(ui: &mut Ui, tape: &Tape) {
    let (mut gaps, rate) = (tape.gaps_in(tape.span()), tape.format().rate);
    gaps.retain(|gap| gap.cause.is_a_loss());
    if gaps.is_empty() {
        ui.label(text("No dropouts")).on_hover_text("No frame of the audio that is kept is missing");
        return;
    }
    let length = |frames: Frames| {
        let seconds = rate.seconds_from_frames(frames);
        duration(seconds, if seconds < 1.0 { 4 } else { 1 })
    };
    let lost = length(Frames(gaps.iter().map(|gap| gap.lost_frames.0).sum()));
    let summary = format!("{} dropout{}, {lost} lost", gaps.len(), if gaps.len() == 1 { "" } else { "s" });
    ui.label(text(summary).color(theme::WARNING)).on_hover_ui(|ui| {
        for gap in &gaps[gaps.len().saturating_sub(LISTED_GAPS)..] {
            let at = minutes_and_seconds(gap.frame.0 as f64 / rate.hz(), 2);
            ui.label(format!("At {at}: {}, {}", length(gap.lost_frames), gap.cause));
        }
    });
}
