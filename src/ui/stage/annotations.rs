//! Annotations on the picture. A tag picks and moves one, and a picked box has handles that resize it.

use egui::accesskit::Role;
use egui::{
    Align2, CursorIcon, Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use super::view::View;
use crate::ui::action::{Action, Actions};
use crate::ui::paint::badge;
use crate::ui::scene::Scene;
use crate::ui::theme;
use crate::units::{Frame, Frames, Span};
use crate::workspace::{Annotation, AnnotationId, Region};

/// The most that are drawn at once. More would only fill the plot.
const MOST_DRAWN: usize = 2000;
/// The characters of a label that its tag shows.
const LONGEST_TAG: usize = 28;
const TAG_HEIGHT: f32 = 23.0;
/// Which of the start, the end, the low edge and the high edge each handle moves.
const HANDLES: [(&str, [bool; 4], CursorIcon); 8] = [
    ("start", [true, false, false, false], CursorIcon::ResizeHorizontal),
    ("end", [false, true, false, false], CursorIcon::ResizeHorizontal),
    ("bottom", [false, false, true, false], CursorIcon::ResizeVertical),
    ("top", [false, false, false, true], CursorIcon::ResizeVertical),
    ("bottom left", [true, false, true, false], CursorIcon::ResizeNeSw),
    ("bottom right", [false, true, true, false], CursorIcon::ResizeNwSe),
    ("top left", [true, false, false, true], CursorIcon::ResizeNwSe),
    ("top right", [false, true, false, true], CursorIcon::ResizeNeSw),
];

/// A drag that is under way. It becomes one edit when it ends.
#[derive(Clone, Copy)]
struct Drag {
    id: AnnotationId,
    from: Pos2,
    region: Region,
}

#[derive(Default)]
pub(super) struct Annotations {
    drag: Option<Drag>,
}

/// An annotation in its lane.
struct Placed<'a> {
    id: AnnotationId,
    annotation: &'a Annotation,
    view: &'a View,
    rect: Rect,
}

impl Annotations {
    pub(super) fn ui(
        &mut self,
        ui: &Ui,
        plot: Rect,
        views: &[View],
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        let Some(work) = scene.work() else { return };
        let [left, right] =
            [0.0, 1.0].map(|side| Frame(views[0].time.frame_from_position(side).round() as i64));
        // A marker at the very end of a file may lie within a pixel beyond the view.
        let slack = Frames(views[0].time.frames_per_pixel.ceil() as i64);
        let is_in_view = |(_, annotation): &(_, &Annotation)| {
            annotation.region.span.start <= right + slack && annotation.region.span.end >= left - slack
        };
        let others = work
            .annotations
            .iter()
            .map(|(&id, annotation)| (id, annotation))
            .filter(|(id, _)| Some(*id) != scene.tools.picked);
        let painter = ui.painter().with_clip_rect(plot.expand(1.0));
        let mut tags: Vec<Rect> = Vec::new();
        // The picked one comes first, so that its tag always has room.
        for (id, annotation) in scene.picked().into_iter().chain(others.filter(is_in_view).take(MOST_DRAWN)) {
            let region = self.drag.filter(|drag| drag.id == id).map_or(annotation.region, |drag| drag.region);
            let view = views.iter().find(|view| view.key.channel == region.channel).unwrap_or(&views[0]);
            let placed = Placed { id, annotation, view, rect: place(region, view, plot) };
            let is_picked = scene.tools.picked == Some(id);
            if !placed.rect.intersects(plot.expand(1.0)) && !is_picked {
                continue;
            }
            let (lane, width) = (
                painter.with_clip_rect(if region.band.is_some() { view.rect } else { plot.expand(1.0) }),
                if is_picked { 2.0 } else { 1.0 },
            );
            for stroke in [
                Stroke::new(width + 2.0, theme::GROUND.gamma_multiply(0.5)),
                Stroke::new(width, theme::WARNING),
            ] {
                lane.rect_stroke(placed.rect, 0.0, stroke, StrokeKind::Middle);
            }
            if let Some(tag) = tag_ui(&painter, plot, &placed, is_picked, &mut tags) {
                let response =
                    ui.interact(tag, ui.scope_id().with(("annotation", id)), Sense::click_and_drag());
                response.widget_info(|| {
                    WidgetInfo::labeled(Role::Button, true, format!("Annotation {}", annotation.label))
                });
                if response.clicked() {
                    actions.push(Action::Pick(Some(id)));
                }
                self.follow_drag(ui, &response, &placed, [true; 4], scene, actions);
                let help = if annotation.note.is_empty() {
                    "Click to edit, or drag to move"
                } else {
                    &annotation.note
                };
                response.on_hover_and_drag_cursor(CursorIcon::Move).on_hover_text(help);
            }
            if is_picked && !region.span.is_empty() {
                self.handles_ui(ui, plot, &placed, scene, actions);
            }
        }
        self.drag.take_if(|_| ui.ctx().dragged_id().is_none());
    }

    fn handles_ui(
        &mut self,
        ui: &Ui,
        plot: Rect,
        placed: &Placed<'_>,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        let count = if placed.annotation.region.band.is_some() { HANDLES.len() } else { 2 };
        for (name, edges @ [start, end, low, high], icon) in HANDLES.into_iter().take(count) {
            let along = |first: bool, second: bool| 0.5 + 0.5 * (f32::from(second) - f32::from(first));
            let centre = placed.rect.lerp_inside([along(start, end), along(high, low)]);
            let response = ui.interact(
                Rect::from_center_size(centre, vec2(12.0, 12.0)).intersect(plot.expand(6.0)),
                ui.scope_id().with(("handle", name)),
                Sense::drag(),
            );
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Resize at the {name}")));
            ui.painter().with_clip_rect(plot.expand(4.0)).rect(
                Rect::from_center_size(centre, vec2(7.0, 7.0)),
                1.0,
                theme::WARNING,
                Stroke::new(1.0, theme::GROUND),
                StrokeKind::Outside,
            );
            self.follow_drag(ui, &response, placed, edges, scene, actions);
            response.on_hover_and_drag_cursor(icon);
        }
    }

    fn follow_drag(
        &mut self,
        ui: &Ui,
        response: &Response,
        placed: &Placed<'_>,
        edges: [bool; 4],
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        let Placed { id, annotation, view, .. } = *placed;
        if response.drag_started()
            && let Some(from) = ui.input(|input| input.pointer.press_origin())
        {
            self.drag = Some(Drag { id, from, region: annotation.region });
            actions.extend([Action::Pause, Action::Pick(Some(id))]);
        }
        if let Some((drag, pointer)) = self.drag.as_mut().zip(response.interact_pointer_pos()) {
            drag.region = dragged(annotation.region, edges, pointer - drag.from, view);
        }
        if response.drag_stopped()
            && let Some(Drag { region, .. }) = self.drag.take()
        {
            actions
                .extend(scene.edit(id, Some(Annotation { region, ..annotation.clone() })).map(Action::Edit));
        }
    }
}

/// Its rectangle, which has no width for an instant.
fn place(region: Region, view: &View, plot: Rect) -> Rect {
    let [left, right] = [region.span.start, region.span.end].map(|frame| view.x_from_frame(frame.0 as f64));
    let heights = region.band.map(|band| {
        band.map(|hz| view.rect.y_range().expand(4.0).clamp(view.y_from_hz(hz.max(view.axis.low))))
    });
    let [bottom, top] = heights.unwrap_or([plot.bottom() + 4.0, plot.top() - 4.0]);
    Rect::from_x_y_ranges(left..=right, top..=bottom)
}

/// Draws its label above it, or at the top of the plot, unless that would cover an earlier tag.
fn tag_ui(
    painter: &Painter,
    plot: Rect,
    placed: &Placed<'_>,
    is_picked: bool,
    tags: &mut Vec<Rect>,
) -> Option<Rect> {
    let label = &placed.annotation.label;
    let mut text: String = label
        .chars()
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .take(LONGEST_TAG)
        .collect();
    if label.is_empty() || label.chars().nth(LONGEST_TAG).is_some() {
        text.push('…');
    }
    let top = (placed.rect.top() - TAG_HEIGHT - 5.0).max(plot.top() + 4.0);
    let corner = pos2(placed.rect.left().max(plot.left()), top);
    // Laying out the text costs more than this first look.
    if tags.iter().any(|other| other.intersects(Rect::from_min_size(corner, vec2(24.0, TAG_HEIGHT)))) {
        return None;
    }
    let width = painter.layout_no_wrap(text.clone(), theme::regular(12.0), theme::WARNING).size().x + 16.0;
    let tag = Rect::from_min_size(pos2(corner.x.min(plot.right() - width), top), vec2(width, TAG_HEIGHT));
    if tags.iter().any(|other| other.intersects(tag)) {
        return None;
    }
    if placed.rect.intersects(plot.expand(1.0)) {
        badge(
            painter,
            tag.min,
            Align2::LEFT_TOP,
            &text,
            if is_picked { theme::TEXT } else { theme::WARNING },
        );
        tags.push(tag);
    }
    tags.contains(&tag).then_some(tag)
}

/// `region` with some of its `edges` moved by `offset`, within the audio and the frequencies in view.
fn dragged(region: Region, edges: [bool; 4], offset: Vec2, view: &View) -> Region {
    let (Span { start, end }, audio) = (region.span, view.audio);
    let shift = Frames((view.frame_from_x(offset.x) - view.frame_from_x(0.0)).round() as i64);
    let inside = |frame: Frame| frame.clamp(audio.start.min(start), audio.end.max(end));
    let span = match edges {
        [true, true, ..] => region.span.moved(if shift > Frames(0) {
            inside(end + shift) - end
        } else {
            inside(start + shift) - start
        }),
        [true, false, ..] => Span::new(inside(start + shift).min(end - Frames(1)), end),
        [false, true, ..] => Span::new(start, inside(end + shift).max(start + Frames(1))),
        [false, false, ..] => region.span,
    };
    let band = region.band.map(|band @ [low, high]| {
        let [bottom, top] = band.map(|hz| view.y_from_hz(hz.max(view.axis.low)));
        let (up, down) = ((view.rect.top() - top).min(0.0), (view.rect.bottom() - bottom).max(0.0));
        let moved = |y: f32, least: f32, most: f32| view.hz_from_y(y + offset.y.min(most).max(least));
        match edges {
            // A drag that is meant to be level leaves the frequencies exactly as they are.
            [.., true, true] if offset.y.abs() < 4.0 || offset.y.min(down).max(up) == 0.0 => band,
            [.., true, true] => [moved(bottom, up, down), moved(top, up, down)],
            [.., true, false] => [moved(bottom, top - bottom + 1.0, down), high],
            [.., false, true] => [low, moved(top, up, bottom - top - 1.0)],
            [.., false, false] => band,
        }
    });
    Region { span, band, ..region }
}
