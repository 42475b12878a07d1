//! What clicks and drags on the plot do.

use egui::{CursorIcon, Key, PointerButton, Pos2, Response, Role, Sense, Ui, WidgetInfo};

use super::layout::{AXIS_WIDTH, StageLayout};
use super::selection::{self, Reshaping};
use super::view::View;
use super::{annotations, navigation};
use crate::settings::PlotKind;
use crate::ui::action::{Action, Actions};
use crate::ui::keys::pressed;
use crate::ui::scene::Scene;
use crate::ui::tools::PointerTool;
use crate::units::Frame;

#[derive(Default)]
pub(super) struct Pointer {
    /// Where the drag that is drawing a box began.
    corner: Option<Pos2>,
    pub(super) reshaping: Reshaping,
}

impl Pointer {
    /// Returns the plot's response and the pointer's place, while that is on it.
    pub(super) fn ui(
        &mut self,
        ui: &Ui,
        layout: &StageLayout<'_>,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) -> Option<(Response, Pos2)> {
        let area = layout.plot.with_max_x(layout.spectrum.map_or(layout.plot.right(), |beside| beside.max));
        let response = ui.interact(area, ui.scope_id().with("plot"), Sense::CLICK | Sense::DRAG);
        let axis = area.with_min_x(area.left() - AXIS_WIDTH).with_max_x(area.left());
        let on_axis = ui.interact(axis, response.id.with("axis"), Sense::hover());
        let name = if scene.settings.window.plot == PlotKind::Waveform { "Waveform" } else { "Spectrogram" };
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));

        self.follow_drag(ui, &response, layout, actions);
        let is_panning = response.dragged() && self.corner.is_none() && !self.reshaping.is_active();
        let hovered = if on_axis.hovered() { &on_axis } else { &response };
        let view = hovered.hover_pos().map_or(layout.main(), |at| layout.view_at(at.y));
        navigation::ui(ui, hovered, is_panning, view, scene, actions);

        let pointer = response.hover_pos().filter(|at| area.contains(*at));
        let on_plot = pointer.filter(|at| at.x <= layout.plot.right());
        if pressed(ui, Key::M) {
            let main = layout.main();
            let heard = scene.playhead().filter(|_| !main.is_live).map(|frame| frame.0 as f64);
            let pointed = on_plot.filter(|_| scene.player().is_none()).map(|at| main.frame_from_x(at.x));
            let otherwise = main.time.frame_from_position(if main.is_live { 1.0 } else { 0.5 });
            let channel = if view.is_active { view } else { main }.key.channel;
            actions.extend(scene.add_marker(pointed.or(heard).unwrap_or(otherwise), channel));
        }
        if let Some(at) =
            response.interact_pointer_pos().filter(|at| response.clicked() && at.x <= layout.plot.right())
        {
            click(layout.view_at(at.y), at, actions);
        }
        if let Some(at) = pointer {
            ui.set_cursor_icon(if selection::is_grabbed_at(view, at) {
                CursorIcon::Move
            } else {
                CursorIcon::Crosshair
            });
        }
        Some((response, pointer?))
    }

    fn follow_drag(&mut self, ui: &Ui, response: &Response, layout: &StageLayout<'_>, actions: &mut Actions) {
        let origin = ui.input(|input| input.pointer.press_origin());
        if let Some(origin) = origin.filter(|_| response.drag_started()) {
            let view = layout.view_at(origin.y);
            let is_forced =
                response.drag_started_by(PointerButton::Secondary) || ui.input(|input| input.modifiers.shift);
            if !is_forced && selection::is_grabbed_at(view, origin) {
                self.reshaping.start(selection::ALL_EDGES, origin, view);
            } else if is_forced || view.scene.tools.aids.pointer != PointerTool::Pan {
                self.corner = Some(origin);
                actions.push(Action::Pause);
                actions.extend((!view.is_active).then_some(Action::SwapTakes));
            }
        }
        self.corner.take_if(|_| !response.dragged() && !response.drag_stopped());
        if let Some((corner, pointer)) = self.corner.zip(response.interact_pointer_pos()) {
            let view = layout.view_at(corner.y);
            let selection = selection::between(view, [corner, pointer]);
            if view.scene.tools.selection != Some(selection) {
                actions.push(Action::Select(Some(selection)));
            }
        }
    }
}

/// A click picks the annotation under it, or else places the playhead.
fn click(view: &View<'_>, at: Pos2, actions: &mut Actions) {
    let scene = &view.scene;
    if !view.is_active {
        return actions.push(Action::SwapTakes);
    }
    match annotations::at(view, at) {
        Some(id) if scene.tools.picked != Some(id) => actions.extend([Action::Pause, Action::Pick(Some(id))]),
        hit => {
            if hit.is_none() && scene.picked().is_some() {
                actions.push(Action::Pick(None));
            }
            // A click that only brings the window to the front must not stop a live picture.
            if !view.is_live {
                actions.extend(scene.place_playhead(Frame(view.frame_from_x(at.x).round() as i64)));
            }
        }
    }
}
