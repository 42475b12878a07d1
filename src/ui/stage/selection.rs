//! The selection's box, and the handles that move and resize it. A picked annotation has them in its place.

use egui::{Color32, CursorIcon, Pos2, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::layout::StageLayout;
use super::view::View;
use crate::ui::action::Actions;
use crate::ui::theme;
use crate::ui::tools::{PointerTool, Selection};
use crate::units::{Frame, Frames, Span};
use crate::workspace::Region;

pub(super) const ALL_EDGES: [bool; 4] = [true; 4];
/// How far outside a box its outline lies, so that it doesn't hide what it marks.
pub(super) const MARGIN: f32 = 2.5;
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

/// The box between two corners on `view`.
pub(super) fn between(view: &View<'_>, corners: [Pos2; 2]) -> Selection {
    let area = Rect::from_two_pos(view.rect.clamp(corners[0]), view.rect.clamp(corners[1]));
    let [start, end] = [area.left(), area.right()].map(|x| Frame(view.frame_from_x(x).round() as i64));
    // A flat drag means every frequency in view.
    let heights = if area.height() < 6.0 { view.rect.y_range() } else { area.y_range() };
    let has_band = !view.is_waveform && view.scene.tools.aids.pointer != PointerTool::SelectTime;
    Selection {
        tape: view.key.tape,
        channel: view.key.channel,
        span: Span::new(start, end).intersect(view.audio),
        band: has_band.then(|| [heights.max, heights.min].map(|y| view.hz_from_y(y))),
    }
}

/// The picked annotation or the selection, if it is drawn on `view`.
fn region_on(view: &View<'_>) -> Option<Region> {
    let scene = &view.scene;
    let region =
        scene.picked().map(|(_, annotation)| annotation.region).or(scene.selection().map(Selection::region));
    region.filter(|region| view.is_active && view.shows(region.channel))
}

/// Whether a drag from `at` moves the box. One that fills the view leaves drags to the pointer's tool.
pub(super) fn is_grabbed_at(view: &View<'_>, at: Pos2) -> bool {
    region_on(view).map(|region| view.place(region)).is_some_and(|place| {
        place.expand(MARGIN).contains(at) && place.intersect(view.rect).width() < 0.9 * view.rect.width()
    })
}

/// A drag that changes the box. It takes effect when it ends, as one edit.
#[derive(Default)]
pub(super) struct Reshaping(Option<Drag>);

struct Drag {
    edges: [bool; 4],
    from: Pos2,
    /// The height of the view in which it began.
    view_y: f32,
}

impl Reshaping {
    pub(super) fn is_active(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn start(&mut self, edges: [bool; 4], from: Pos2, view: &View<'_>) {
        self.0 = Some(Drag { edges, from, view_y: view.rect.center().y });
    }

    pub(super) fn ui(&mut self, ui: &Ui, layout: &StageLayout<'_>, actions: &mut Actions) {
        let scene = &layout.main().scene;
        let has_ended = !ui.input(|input| input.pointer.any_down());
        let region = layout.views.iter().find_map(region_on);
        let moved = self.0.as_ref().zip(region).zip(ui.input(|input| input.pointer.interact_pos()));
        let moved = moved.map(|((drag, region), pointer)| {
            dragged(region, drag.edges, pointer - drag.from, layout.view_at(drag.view_y))
        });
        if self.0.take_if(|_| has_ended).is_some() {
            actions.extend(moved.and_then(|moved| scene.reshape(moved)));
        }
        let Some(region) = moved.or(region) else { return };

        let colour = if scene.picked().is_some() { theme::TEXT } else { theme::ACCENT };
        for (index, view) in layout.views.iter().enumerate().filter(|(_, view)| region_on(view).is_some()) {
            let outline = view.place(region).expand(MARGIN);
            let painter = ui.painter().with_clip_rect(view.rect);
            painter.rect_stroke(
                outline,
                1.0,
                Stroke::new(2.5, theme::GROUND.gamma_multiply(0.5)),
                StrokeKind::Outside,
            );
            painter.rect_stroke(outline, 1.0, Stroke::new(1.5, colour), StrokeKind::Outside);
            if !region.span.is_empty() {
                let count = if region.band.is_some() && !view.is_waveform { HANDLES.len() } else { 2 };
                self.handles_ui(ui, (index, view), outline, count, colour);
            }
        }
    }

    /// They lie outside the outline. A small box has only those at its corners.
    fn handles_ui(
        &mut self,
        ui: &Ui,
        (index, view): (usize, &View<'_>),
        outline: Rect,
        count: usize,
        colour: Color32,
    ) {
        let around = outline.expand(2.0).intersect(view.rect.expand2(vec2(1e4, -3.0)));
        let is_small = count > 2 && around.size().min_elem() < 30.0;
        for (name, edges @ [start, end, low, high], icon) in
            HANDLES.into_iter().take(count).skip(if is_small { 4 } else { 0 })
        {
            let along = |first: bool, second: bool| 0.5 + 0.5 * (f32::from(second) - f32::from(first));
            let centre = around.lerp_inside([along(start, end), along(high, low)]);
            if !around.is_positive() || !view.rect.expand(6.0).contains(centre) {
                continue;
            }
            let response = ui.interact(
                Rect::from_center_size(centre, Vec2::splat(12.0)),
                ui.scope_id().with((name, index)),
                Sense::DRAG,
            );
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Resize at the {name}")));
            let knob = Rect::from_center_size(centre, Vec2::splat(6.0));
            ui.painter().rect(knob, 1.0, colour, Stroke::new(1.0, theme::GROUND), StrokeKind::Outside);
            if let Some(from) =
                ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started())
            {
                self.start(edges, from, view);
            }
            response.on_hover_and_drag_cursor(icon);
        }
    }
}

/// `region` with some of its `edges` moved by `offset`, within the audio and the frequencies in view.
fn dragged(region: Region, edges: [bool; 4], offset: Vec2, view: &View<'_>) -> Region {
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
            _ if view.is_waveform => band,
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
