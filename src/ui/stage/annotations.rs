//! Annotations on the plot. An outline lies outside its box, a marker is only a pair of arrowheads, and a tag goes where
//! it covers no box and no other tag. Where they crowd, they are ticks above the plot.

use egui::{
    Color32, CursorIcon, Mesh, Painter, Pos2, Rangef, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, pos2, vec2,
};

use super::selection::{ALL_EDGES, MARGIN, Reshaping};
use super::view::View;
use crate::plot::TimeAxis;
use crate::plot::marks::{self, Area, TagPlacer};
use crate::ui::action::{Action, Actions};
use crate::ui::annotation_index::{AnnotationIndex, Entry};
use crate::ui::theme;
use crate::units::Frame;
use crate::workspace::AnnotationId;

/// With less than this many points of width for each, they are only ticks.
const ROOM_FOR_OUTLINE: f32 = 6.0;
const TAG_HEIGHT: f32 = 16.0;
const TAG_PADDING: f32 = 5.0;

/// Those that lie in the view's time, unless they crowd it.
fn in_view<'a>(view: &View<'a>) -> Option<Vec<&'a Entry>> {
    let most = (view.rect.width() / ROOM_FOR_OUTLINE) as usize;
    // A marker at the very end of a file may lie within a pixel beyond the view.
    let time = TimeAxis { first_pixel: view.time.first_pixel - 1, width: view.time.width + 2, ..view.time };
    let entries: Vec<_> = view.scene.index()?.touching(time.span()).take(most + 1).collect();
    (entries.len() <= most).then_some(entries)
}

/// The smallest box under `pointer`. One that fills the view is picked by its tag.
pub(super) fn at(view: &View<'_>, pointer: Pos2) -> Option<AnnotationId> {
    let boxes = in_view(view)?
        .into_iter()
        .filter(|entry| view.shows(entry.region.channel) && !entry.region.span.is_empty());
    let placed = boxes.map(|entry| (entry.id, view.place(entry.region).expand(MARGIN).intersect(view.rect)));
    let under =
        placed.filter(|(_, place)| place.contains(pointer) && place.width() < 0.9 * view.rect.width());
    under.min_by(|a, b| a.1.area().total_cmp(&b.1.area())).map(|(id, _)| id)
}

/// Draws those of one take over its `views`. No tag covers its `name`.
pub(super) fn ui(
    ui: &Ui,
    views: &[View<'_>],
    name: Option<Rect>,
    reshaping: &mut Reshaping,
    actions: &mut Actions,
) {
    let (first, last) = (&views[0], &views[views.len() - 1]);
    let (scene, plot) = (&first.scene, first.rect.union(last.rect));
    let Some(index) = scene.index() else { return };
    let picked = scene.picked().filter(|_| first.is_active);
    let mut entries: Vec<Entry> = in_view(first).map_or_else(
        || {
            ticks_ui(
                ui.painter(),
                Rect::from_x_y_ranges(plot.x_range(), plot.top() - 5.0..=plot.top() - 1.0),
                first.time,
                index,
                0.0,
            );
            Vec::new()
        },
        |entries| entries.into_iter().copied().collect(),
    );
    // The picked one comes first, so that its tag always has room.
    if let Some((id, annotation)) = picked {
        entries.retain(|entry| entry.id != id);
        entries.insert(0, Entry { id, region: annotation.region, colour: theme::TEXT, is_proposed: false });
    }

    let mut marked = Vec::new();
    for entry in entries {
        let lanes = || {
            views
                .iter()
                .filter(|view| view.shows(entry.region.channel) && (!view.is_waveform || views.len() == 1))
        };
        let Some(view) =
            lanes().next().filter(|view| view.place(entry.region).intersects(view.rect.expand(1.0)))
        else {
            continue;
        };
        let place = view.place(entry.region);
        if entry.region.span.is_empty() {
            marker_ui(ui.painter(), place.left(), plot.y_range(), entry.colour);
        } else if picked.is_none_or(|(id, _)| id != entry.id) {
            for lane in lanes() {
                let painter = ui.painter().with_clip_rect(lane.rect);
                painter.rect_stroke(
                    lane.place(entry.region).expand(MARGIN),
                    2.0,
                    Stroke::new(1.0, entry.colour.gamma_multiply(if entry.is_proposed { 0.75 } else { 1.0 })),
                    StrokeKind::Outside,
                );
            }
        }
        let outline = if entry.region.span.is_empty() {
            place.union(plot.with_min_x(place.left()).with_max_x(place.right()))
        } else {
            place.expand(MARGIN + 1.0)
        };
        marked.push((entry, view, outline.intersect(plot.expand2(vec2(1.0, 0.0)))));
    }

    let area = |rect: Rect| [rect.left(), rect.top(), rect.right(), rect.bottom()];
    let selected = scene
        .selection()
        .filter(|_| picked.is_none())
        .map(|selection| last.place(selection.region()).intersect(plot));
    let taken = marked.iter().map(|(.., outline)| *outline).chain(name).chain(selected).map(area).collect();
    let mut placer = TagPlacer::new(area(plot), taken);
    for (entry, view, outline) in marked.into_iter().filter(|(entry, ..)| !entry.is_proposed) {
        tag_ui(ui, entry, view, area(outline), &mut placer, reshaping, actions);
    }
}

/// Marks in `strip` where annotations lie, and up to `depth` below it where they crowd. The work goes with its width, and not with their number.
pub(super) fn ticks_ui(painter: &Painter, strip: Rect, time: TimeAxis, index: &AnnotationIndex, depth: f32) {
    const STEP: f32 = 2.0;
    let mut mesh = Mesh::default();
    let frame_at = |x: f32| Frame(time.frame_from_position(f64::from(x / strip.width())).ceil() as i64);
    let xs = || (0..=(strip.width() / STEP).ceil() as usize).map(|step| step as f32 * STEP);
    let groups: Vec<_> = index.between(xs().map(frame_at)).collect();
    let most = groups.iter().map(|group| group.len()).fold(4, usize::max) as f32;
    for (x, group) in xs().zip(groups) {
        if let Some(entry) = group.first() {
            let crowding = depth * (group.len() - 1) as f32 / (most - 1.0);
            mesh.add_colored_rect(
                Rect::from_min_size(strip.left_bottom() + vec2(x, 0.0), vec2(STEP, crowding)),
                entry.colour,
            );
            let end =
                strip.width() * time.position_from_frame(entry.region.span.end.0 as f64).min(1.0) as f32;
            mesh.add_colored_rect(
                Rect::from_min_size(strip.min + vec2(x, 0.0), vec2(STEP.max(end - x), strip.height())),
                entry.colour,
            );
        }
    }
    painter.add(mesh);
}

fn marker_ui(painter: &Painter, x: f32, heights: Rangef, colour: Color32) {
    for (y, direction) in [(heights.min, 1.0), (heights.max, -1.0)] {
        let corners = vec![pos2(x - 4.5, y), pos2(x + 4.5, y), pos2(x, y + 8.0 * direction)];
        painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }
}

fn tag_ui(
    ui: &Ui,
    entry: Entry,
    view: &View<'_>,
    mark: Area,
    placer: &mut TagPlacer,
    reshaping: &mut Reshaping,
    actions: &mut Actions,
) {
    // Laying out the text costs more than this first look.
    let annotation = view.scene.work().and_then(|work| work.annotations.get(&entry.id));
    let Some(annotation) =
        annotation.filter(|_| placer.find(mark, [3.0 * TAG_PADDING, TAG_HEIGHT]).is_some())
    else {
        return;
    };
    let text =
        ui.painter().layout_no_wrap(marks::tag_text(&annotation.name()), theme::bold(11.0), theme::GROUND);
    let Some(area @ [left, top, right, bottom]) =
        placer.find(mark, [text.size().x + 2.0 * TAG_PADDING, TAG_HEIGHT])
    else {
        return;
    };
    placer.take(area);
    let tag = Rect::from_min_max(pos2(left, top), pos2(right, bottom));
    ui.painter().rect_filled(tag, 3.0, entry.colour);
    ui.painter().galley(tag.center() - text.size() / 2.0, text, theme::GROUND);
    if !view.is_active {
        return;
    }

    let response = ui.interact(tag, ui.scope_id().with(("annotation", entry.id)), Sense::CLICK | Sense::DRAG);
    response
        .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Annotation {}", annotation.label)));
    if response.clicked() || response.drag_started() {
        actions.extend([Action::Pause, Action::Pick(Some(entry.id))]);
    }
    if let Some(from) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
        reshaping.start(ALL_EDGES, from, view);
    }
    let help = if annotation.note.is_empty() { "Click to edit, or drag to move" } else { &annotation.note };
    response.on_hover_and_drag_cursor(CursorIcon::Move).on_hover_text(help);
}
