//! The bar of a search: how far it has got, the threshold over a histogram, and what to do with all that it has found.

use egui::{Button, CursorIcon, DragValue, Rect, Role, Sense, Stroke, TextEdit, Ui, WidgetInfo, vec2};

use crate::engine::SearchState;
use crate::measure::events::Event;
use crate::ui::action::{Action, Actions};
use crate::ui::dock::parts::{CONTROLS_HEIGHT, make_compact};
use crate::ui::review::Review;
use crate::ui::scene::Scene;
use crate::ui::widgets::{IconButton, select_all, sentence, switch_ui};
use crate::ui::{icons, theme};
use crate::workspace::{Annotation, AnnotationId, Verdict};

const BARS: usize = 45;
const BAR_WIDTH: f32 = 4.0;

/// `ids` are the table's rows.
pub(super) fn ui(
    ui: &mut Ui,
    review: &Review,
    ids: &[AnnotationId],
    scene: &Scene<'_>,
    actions: &mut Actions,
) {
    ui.add_space(3.0);
    ui.scope(|ui| {
        make_compact(ui);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.horizontal_wrapped(|ui| {
            let (button, action) = match review.request {
                Some(_) => (
                    IconButton::new(icons::STOP, "Stop the search", "Stop, and keep what has been found"),
                    Action::StopSearch,
                ),
                None => (
                    IconButton::new(icons::X, "End the search", "Forget what isn't confirmed"),
                    Action::Review(None),
                ),
            };
            actions.extend(button.show(ui).clicked().then_some(action));
            if let SearchState::Refused(reason) = &review.reading.state {
                ui.colored_label(theme::WARNING, sentence(reason));
            } else {
                controls_ui(ui, review, ids, scene, actions);
            }
        });
    });
}

fn controls_ui(ui: &mut Ui, review: &Review, ids: &[AnnotationId], scene: &Scene<'_>, actions: &mut Actions) {
    let (mut options, [least, most]) = (review.options.clone(), review.range());
    let (status, colour) = match (&review.reading.state, review.request.is_some()) {
        (SearchState::Searching(share), true) => {
            (format!("Searching, {:.0}%", 100.0 * share), theme::WARNING)
        }
        (SearchState::Searching(share), false) => {
            (format!("Stopped at {:.0}%", 100.0 * share), theme::WARNING)
        }
        (SearchState::Listening, true) => ("Listening".to_owned(), theme::GOOD),
        (SearchState::Listening, false) => ("Stopped".to_owned(), theme::WARNING),
        _ => (review.title.clone(), theme::TEXT),
    };
    // The histogram stays in its place while the digits change.
    ui.horizontal(|ui| {
        ui.set_min_width(112.0);
        ui.colored_label(colour, status);
    });
    if !theme::is_narrow(ui) {
        ui.weak(if review.is_like() { "Score" } else { "Over noise" });
    }
    histogram_ui(ui, review, &mut options.threshold);
    let field = DragValue::new(&mut options.threshold)
        .range(least..=most)
        .clamp_existing_to_range(false)
        .speed((most - least) / 200.0);
    let field =
        if review.is_like() { field.fixed_decimals(2) } else { field.fixed_decimals(0).suffix(" dB") };
    ui.add_sized([50.0, CONTROLS_HEIGHT], field)
        .accessible_name("Threshold")
        .on_hover_text("The least that is shown. Drag, or click to type.");
    let field = TextEdit::singleline(&mut options.label)
        .hint_text("Label them")
        .char_limit(Annotation::LONGEST_LABEL);
    let field = ui
        .add(field.margin(vec2(8.0, 4.0)).desired_width(100.0).background_color(theme::BAR))
        .accessible_name("Label of the finds")
        .on_hover_text("What each is called once it is confirmed");
    if field.gained_focus() {
        select_all(ui, field.id, &options.label);
    }
    let all = ui.add_enabled(!review.proposed.is_empty(), Button::new("Confirm all"));
    if all.on_hover_text("Keep every row of the table as an annotation").clicked() {
        actions.extend(scene.judge(ids, Verdict::Confirmed));
    }
    if review.is_like()
        && ui
            .button("Search again")
            .on_hover_text("Learn from what you have confirmed and rejected")
            .clicked()
    {
        actions.extend(scene.search_again());
    }
    if let Some(take) = scene.take.filter(|take| !take.is_file && review.request.is_some()) {
        let mut keeps = options.keeps_from.is_some();
        switch_ui(
            ui,
            &mut keeps,
            "Keep each as a clip",
            "Confirm each new find, which stores its audio in the workspace",
        );
        options.keeps_from = keeps.then(|| options.keeps_from.unwrap_or(take.tape.span().end));
    }
    let shown = scene.index().map_or(0, |index| index.entries.len());
    ui.weak(format!(
        "{} to review · {} confirmed",
        review.proposed.len(),
        shown.saturating_sub(review.proposed.len())
    ));
    actions.set(&review.options, options, Action::SetReviewOptions);
}

/// Bars grow with the logarithm of their counts, so that a few good matches show beside thousands of poor ones.
fn histogram_ui(ui: &mut Ui, review: &Review, threshold: &mut f64) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(BARS as f32 * BAR_WIDTH, CONTROLS_HEIGHT), Sense::CLICK | Sense::DRAG);
    let ([least, most], mut counts) = (review.range(), [0.0_f32; BARS]);
    let position = |value: f64| ((value - least) / (most - least)).clamp(0.0, 1.0) as f32;
    if let Some(pointer) = response.interact_pointer_pos() {
        *threshold = egui::remap_clamp(
            f64::from(pointer.x),
            f64::from(rect.left())..=f64::from(rect.right()),
            least..=most,
        );
    }
    for strength in review.reading.found.iter().filter_map(Event::strength) {
        counts[((position(strength) * BARS as f32) as usize).min(BARS - 1)] += 1.0;
    }
    let (highest, x) =
        (counts.into_iter().fold(3.0, f32::max), rect.left() + rect.width() * position(*threshold));
    ui.painter().rect_filled(rect, 3.0, theme::BAR);
    for (bar, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0.0) {
        let (left, height) = (
            rect.left() + bar as f32 * BAR_WIDTH,
            (CONTROLS_HEIGHT - 2.0) * (2.0 * count).ln() / (2.0 * highest).ln(),
        );
        let colour = if left + BAR_WIDTH / 2.0 >= x { theme::ACCENT } else { theme::DIM.gamma_multiply(0.6) };
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(left..=left + BAR_WIDTH - 1.0, rect.bottom() - height..=rect.bottom()),
            0.0,
            colour,
        );
    }
    ui.painter().vline(x, rect.y_range().expand(1.0), Stroke::new(2.0, theme::TEXT));
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Histogram of the finds"));
    response
        .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal)
        .on_hover_text("How many were found of each strength. Drag the threshold.");
}
