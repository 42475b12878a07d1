//! The table of peaks.

use egui::accesskit::Role;
use egui::{Align2, Color32, FontId, Rect, ScrollArea, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::measure::peaks::PeakRow;
use crate::plot::ticks::typeset;
use crate::ui::theme;

pub(super) const WIDTH: f32 = 540.0;
const ROW_HEIGHT: f32 = 20.0;
/// Where each column's text is anchored: rank, frequency, level, note, height and remark.
const COLUMNS: [(f32, Align2); 6] = [
    (22.0, Align2::RIGHT_CENTER),
    (108.0, Align2::RIGHT_CENTER),
    (178.0, Align2::RIGHT_CENTER),
    (202.0, Align2::LEFT_CENTER),
    (352.0, Align2::RIGHT_CENTER),
    (376.0, Align2::LEFT_CENTER),
];

/// Draws `rows` with their ranks, or `advice` if there are none. Returns the rank under the pointer.
pub(super) fn ui(
    ui: &mut Ui,
    rows: &[(usize, &PeakRow)],
    names_channels: bool,
    unit: &str,
    advice: &str,
) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let size = vec2(ui.available_width(), ROW_HEIGHT);
    let (header, _) = ui.allocate_exact_size(size, Sense::hover());
    cells_ui(
        ui,
        header,
        ["#", "Hz", unit, "Note", "Above floor", "Source"],
        [theme::DIM; 6],
        theme::bold(11.5),
    );
    ui.painter().hline(header.x_range(), header.bottom() - 0.5, Stroke::new(1.0, theme::LINE));
    if rows.is_empty() {
        ui.add_space(10.0);
        ui.weak(advice);
    }
    let list = ScrollArea::vertical().id_salt("peaks").min_scrolled_height(0.0).auto_shrink(false);
    list.show(ui, |ui| {
        rows.iter()
            .filter(|(rank, row)| row_ui(ui, *rank, row, names_channels, unit))
            .fold(None, |_, row| Some(row.0))
    })
    .inner
}

/// Returns whether the row is pointed at, or has the keyboard's focus.
fn row_ui(ui: &mut Ui, rank: usize, row: &PeakRow, names_channel: bool, unit: &str) -> bool {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::focusable_noninteractive());
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let is_pointed = response.hovered() || response.has_focus();
    if is_pointed {
        ui.painter().rect_filled(rect, 3, theme::CONTROL);
    }
    let cells = [
        rank.to_string(),
        format!("{:.2}", row.hz.0),
        format!("{:.2}", row.level()),
        row.note_and_cents(),
        format!("{:.0} dB", row.above_floor_db),
        row.remark(names_channel),
    ];
    let cells = cells.map(typeset);
    let [_, hz, level, note, height, remark] = &cells;
    response.widget_info(|| {
        let label =
            format!("Peak {rank}: {hz} Hz, {level} {unit}, {note}, {height} above the floor. {remark}");
        WidgetInfo::labeled(Role::Label, true, label.trim_end())
    });
    let [strong, weak] = [theme::TEXT, theme::DIM].map(|plain| alert(row).unwrap_or(plain));
    let colours = [theme::DIM, strong, theme::TEXT, theme::DIM, theme::DIM, weak];
    cells_ui(ui, rect, cells.each_ref().map(String::as_str), colours, theme::regular(12.5));
    is_pointed
}

fn cells_ui(ui: &Ui, row: Rect, cells: [&str; 6], colours: [Color32; 6], font: FontId) {
    for ((text, colour), (x, anchor)) in cells.into_iter().zip(colours).zip(COLUMNS) {
        ui.painter().text(pos2(row.left() + x, row.center().y), anchor, text, font.clone(), colour);
    }
}

/// The colour of a row that needs attention.
pub(super) fn alert(row: &PeakRow) -> Option<Color32> {
    row.feedback_slider_hz.map(|_| theme::BAD).or(row.mains_hz.map(|_| theme::WARNING))
}
