//! The axes of frequency and time, and the names of lanes and takes.

use egui::{Align2, Painter, Rect, pos2, vec2};

use super::layout::{STRIP_HEIGHT, StageLayout};
use super::view::View;
use super::{piano, waveform};
use crate::plot::ticks;
use crate::ui::paint::{TICK, TICK_STROKE, elided, labels_below};
use crate::ui::theme;

/// Labels a lane's frequencies. One of several has its channel's name at the top.
pub(super) fn frequency_ui(painter: &Painter, view: &View<'_>) {
    let mut rect = view.rect;
    if view.scene.tools.aids.shows_piano {
        piano::ui(painter, view, view.scene.settings.a4);
        rect.min.x -= piano::WIDTH;
    }
    let right = rect.left() - TICK - 3.0;
    let mut highest = rect.top() + 5.0;
    if view.scene.lanes().len() > 1 {
        let font = theme::bold(rect.height().clamp(1.0, 11.5).round());
        painter.text(
            pos2(right, rect.top()),
            Align2::RIGHT_TOP,
            format!("Ch {}", view.key.channel),
            font,
            theme::TEXT,
        );
        highest += 16.0;
    }
    let gap = (rect.height() / 12.0).clamp(24.0, 50.0) / rect.height();
    for tick in (gap < 0.9).then(|| ticks::frequencies(view.axis, gap.into())).into_iter().flatten() {
        let y = painter.round_to_pixel_center(rect.bottom() - rect.height() * tick.position as f32);
        // The labels stay clear of the time axis and of the next lane's.
        let label_y = y.min(rect.bottom() - 6.0).max(rect.top() + 5.0);
        if label_y >= highest {
            painter.hline(rect.left() - TICK..=rect.left(), y, TICK_STROKE);
            painter.text(
                pos2(right, label_y),
                Align2::RIGHT_CENTER,
                ticks::with_unit(&tick.label),
                theme::small(),
                theme::DIM,
            );
        }
    }
}

pub(super) fn time_ui(painter: &Painter, layout: &StageLayout<'_>) {
    let view = layout.main();
    if waveform::is_triggered(view) {
        return;
    }
    let [from, to] =
        [0.0, 1.0].map(|side| view.labels.seconds(view.time.frame_from_position(side), view.rate));
    let label = |seconds, decimals| view.labels.label(seconds, decimals);
    labels_below(
        painter,
        layout.plot,
        &ticks::times(from, to, f64::from(100.0 / view.rect.width()).min(0.3), label),
    );
}

/// Names a stacked take above its `first` view. Returns the room that this takes.
pub(super) fn take_name_ui(painter: &Painter, first: &View<'_>) -> Option<Rect> {
    first.scene.tools.stack?;
    let name = first.scene.name_of(first.take);
    let (text, colour) =
        if first.is_active { (format!("● {name}"), theme::ACCENT) } else { (name.to_owned(), theme::DIM) };
    let text = elided(painter, &text, theme::bold(11.5), colour, first.rect.width() / 2.0);
    let area =
        Align2::RIGHT_CENTER.anchor_size(first.rect.right_top() - vec2(0.0, STRIP_HEIGHT / 2.0), text.size());
    painter.galley(area.min, text, colour);
    Some(area)
}
