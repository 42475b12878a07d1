//! The middle of the window: the spectrogram, and what shares its axes.

mod annotations;
mod axes;
mod crossovers;
mod cursor;
mod editor;
mod empty;
mod navigation;
mod overview;
mod persistence;
mod piano;
mod pitch;
mod selection;
mod side_spectrum;
mod spectrogram;
mod view;

use egui::accesskit::Role;
use egui::emath::GuiRounding;
use egui::{Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use self::annotations::Annotations;
use self::persistence::PersistenceTexture;
use self::side_spectrum::SideSpectrum;
use self::spectrogram::Spectrogram;
use self::view::View;
use super::action::{Action, Actions};
use super::keys::pressed;
use super::scene::Scene;
use super::{banners, theme};
use crate::engine::{FrameRequest, PersistenceRequest, Probe};
use crate::measure::spectrum::persistence::PersistenceKey;
use crate::spectrogram::AutoRange;
use crate::units::{Frame, Frames};

/// The room for the frequency axis's labels.
pub(super) const AXIS_WIDTH: f32 = 56.0;

/// The seconds between changes of an automatic level range.
const FIT_INTERVAL: f64 = 0.5;

/// Where the parts lie, on whole pixels.
struct StageLayout {
    overview: Rect,
    colour_bar: Rect,
    plot: Rect,
    spectrum: Rect,
}

impl StageLayout {
    fn new(area: Rect, inset: f32, spectrum_share: f32, pixels_per_point: f32) -> Self {
        let inner = Rect::from_min_max(area.min + vec2(AXIS_WIDTH + inset, 8.0), area.max - vec2(12.0, 28.0));
        let strip_bottom = inner.top() + (inner.height() * 0.08).clamp(42.0, 72.0);
        let divide = inner.right()
            - (inner.width() * spectrum_share)
                .clamp(84.0, 1900.0 * spectrum_share)
                .min(inner.width().max(0.0) / 2.0);
        let part = |left: f32, top: f32, right: f32, bottom: f32| {
            Rect::from_min_max(pos2(left, top), pos2(right.max(left + 8.0), bottom.max(top + 8.0)))
                .round_to_pixels(pixels_per_point)
        };
        Self {
            overview: part(inner.left(), inner.top(), divide, strip_bottom),
            colour_bar: part(divide + 18.0, inner.top(), inner.right() - 6.0, strip_bottom),
            plot: part(inner.left(), strip_bottom + 12.0, divide, inner.bottom()),
            spectrum: part(divide + 5.0, strip_bottom + 12.0, inner.right(), inner.bottom()),
        }
    }
}

/// What the stage keeps from one frame to the next.
#[derive(Default)]
pub(super) struct Stage {
    /// One for each lane.
    spectrograms: Vec<Spectrogram>,
    persistence: Vec<PersistenceTexture>,
    annotations: Annotations,
    side_spectrum: SideSpectrum,
    empty: empty::Empty,
    has_probe: bool,
    /// How long after its moment a column of the picture is complete.
    delay: Frames,
    /// When the automatic range may next change.
    next_fit: f64,
    /// Where the drag that is drawing a box began.
    box_corner: Option<Pos2>,
}

impl Stage {
    /// Whether the pointer or the playhead was on the spectrogram in the last frame.
    pub(super) fn has_probe(&self) -> bool {
        self.has_probe
    }

    pub(super) fn delay(&self) -> Frames {
        self.delay
    }

    /// Returns what the picture wants computed.
    pub(super) fn ui(&mut self, ui: &mut Ui, scene: &Scene<'_>, actions: &mut Actions) -> FrameRequest {
        let Some(take) = scene.take else {
            banners::ui(ui, ui.max_rect(), scene, actions);
            self.empty.ui(ui, scene, actions);
            return FrameRequest::default();
        };
        let piano_width = if scene.tools.aids.shows_piano { piano::WIDTH } else { 0.0 };
        let spectrum_share = if scene.settings.display.persistence { 0.27 } else { 0.135 };
        let inset = piano_width + axes::extra_label_width(scene.display().axis(take.tape.format().rate));
        let layout =
            StageLayout::new(ui.available_rect_before_wrap(), inset, spectrum_share, ui.pixels_per_point());
        let views = View::lanes(ui, layout.plot, scene, take);
        self.delay = views[0].delay();
        self.fit_range(ui, &views, scene, actions);
        self.spectrograms.resize_with(views.len(), Spectrogram::default);
        self.persistence.resize_with(views.len(), PersistenceTexture::default);
        for lane in 0..views.len() {
            self.lane_ui(ui, &layout, &views, lane, scene);
        }
        axes::frequency_unit_ui(ui.painter(), layout.plot.left_top() - vec2(piano_width, 0.0));
        axes::time_ui(ui.painter(), &views[views.len() - 1]);
        axes::colour_bar_ui(ui.painter(), layout.colour_bar, &scene.display(), &scene.scale_calibration());
        let overview = overview::ui(ui, layout.overview, &views[0], scene, actions);

        let request = self.pointer_ui(ui, &layout, &views, scene, actions);
        let mut analysis = scene.settings.analysis;
        views.iter().for_each(|view| crossovers::ui(ui, view, &mut analysis.crossovers));
        actions.set(&scene.settings.analysis, analysis, Action::SetAnalysis);
        if let Some(pitch) = &request.pitch {
            pitch::tuner_ui(ui, layout.plot, pitch, scene, actions);
        }
        self.annotations.ui(ui, layout.plot, &views, scene, actions);
        playhead_ui(ui, layout.plot, &views[0], scene);
        match scene.selection() {
            Some(selection) => selection::bar_ui(ui, layout.plot, &views[0], selection, scene, actions),
            None => editor::ui(ui, layout.plot, scene, actions),
        }
        banners::ui(ui, layout.plot.union(layout.spectrum), scene, actions);
        if views[0].is_live {
            ui.request_repaint();
        }
        FrameRequest {
            tiles: views.iter().flat_map(View::wanted_parts).chain([overview]).collect(),
            persistence: persistence_request(&views, request.probe.as_ref(), scene),
            ..request
        }
    }

    /// Looks at the picture now and then, if the level range is to follow it.
    fn fit_range(&mut self, ui: &Ui, views: &[View], scene: &Scene<'_>, actions: &mut Actions) {
        let (display, now) = (scene.settings.display, ui.input(|input| input.time));
        if !display.auto_range {
            actions.set(&scene.tools.fitted_range, None, Action::FitRange);
        } else if now < self.next_fit {
            ui.request_repaint_after_secs((self.next_fit - now) as f32);
        } else {
            let pictures: Vec<_> =
                views.iter().map(|view| view.picture(&scene.snapshot.layers, display.tilt)).collect();
            let before = scene.tools.fitted_range;
            actions.set(&before, AutoRange::of(&pictures).range(before).or(before), Action::FitRange);
            self.next_fit = now + FIT_INTERVAL;
        }
    }

    fn lane_ui(&mut self, ui: &Ui, layout: &StageLayout, views: &[View], lane: usize, scene: &Scene<'_>) {
        let (view, snapshot, display) = (&views[lane], scene.snapshot, &scene.display());
        self.spectrograms[lane].ui(ui, view, &snapshot.layers, display);
        axes::frequency_ui(ui.painter(), view, if scene.tools.aids.shows_piano { piano::WIDTH } else { 0.0 });
        if scene.tools.aids.shows_piano {
            piano::ui(ui.painter(), view, scene.settings.a4);
        }
        pitch::line_ui(ui.painter(), view, scene);
        let at_cursor =
            snapshot.cursor.as_ref().filter(|reading| reading.probe.key.channel == view.key.channel);
        let spectrum = match scene.follows_cursor() {
            true => at_cursor.map(|reading| &reading.spectrum),
            false => snapshot.live.spectra.get(&view.key.channel),
        };
        let beside = Rect::from_x_y_ranges(layout.spectrum.x_range(), view.rect.y_range());
        let labelled = display.range.raised(scene.scale_calibration().offset());
        side_spectrum::grid_ui(ui.painter(), beside, labelled, lane + 1 == views.len());
        let image = snapshot.persistence.iter().find(|image| image.key.channel == view.key.channel);
        match (image.filter(|_| scene.settings.display.persistence), spectrum) {
            (Some(image), _) => self.persistence[lane].ui(ui, beside, image),
            (None, Some(spectrum)) => {
                self.side_spectrum.ui(ui.painter(), beside, view, spectrum, display.range)
            }
            (None, None) => {}
        }
        if views.len() > 1 {
            axes::lane_name_ui(ui.painter(), view);
        }
        if let Some(selection) =
            scene.selection().filter(|selection| views.len() == 1 || selection.channel == view.key.channel)
        {
            selection::box_ui(ui, view, selection);
        }
    }

    /// Lets the pointer and the keys read, move and select. Returns what to measure at the pointer.
    fn pointer_ui(
        &mut self,
        ui: &Ui,
        layout: &StageLayout,
        views: &[View],
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) -> FrameRequest {
        let area = layout.plot.union(layout.spectrum);
        let response = ui.interact(area, ui.scope_id().with("plot"), Sense::CLICK | Sense::DRAG);
        let on_axis = ui.interact(
            area.with_min_x(area.left() - AXIS_WIDTH).with_max_x(area.left()),
            response.id.with("axis"),
            Sense::hover(),
        );
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Spectrogram"));
        let lane_at = |at: Option<Pos2>| {
            views
                .iter()
                .find(|view| at.is_some_and(|at| at.y <= view.rect.bottom()))
                .unwrap_or(&views[views.len() - 1])
        };
        self.drag_box(ui, &response, lane_at(self.box_corner), scene, actions);
        let is_panning = response.dragged() && self.box_corner.is_none();
        let hovered = if on_axis.hovered() { &on_axis } else { &response };
        let view = lane_at(hovered.hover_pos());
        navigation::ui(ui, hovered, is_panning, view, scene, actions);

        let pointer = response.hover_pos().filter(|at| area.contains(*at));
        let under_pointer =
            pointer.filter(|at| at.x <= layout.plot.right()).map(|at| view.frame_from_x(at.x));
        if pressed(ui, Key::M) {
            let otherwise = view.time.frame_from_position(if view.is_live { 1.0 } else { 0.5 });
            actions.extend(scene.add_marker(under_pointer.unwrap_or(otherwise), view.key.channel));
        }
        if let Some(pointer) = pointer {
            cursor::ui(ui, &response, pointer, view, scene, &mut self.side_spectrum);
        }
        let frame = under_pointer.or(playhead(view, scene));
        self.has_probe = frame.is_some();
        if response.clicked() && scene.picked().is_some() {
            actions.push(Action::Pick(None));
        }
        FrameRequest {
            pitch: pitch::wanted(views, pointer.map(|_| view), frame, scene),
            probe: frame
                .and_then(|frame| cursor::probe(view, frame, pointer.map(|at| view.hz_from_y(at.y)), scene)),
            ..FrameRequest::default()
        }
    }

    fn drag_box(
        &mut self,
        ui: &Ui,
        response: &Response,
        view: &View,
        scene: &Scene<'_>,
        actions: &mut Actions,
    ) {
        if let Some((corner, pointer)) = self.box_corner.zip(response.interact_pointer_pos()) {
            actions.push(Action::Select(Some(selection::between(view, [corner, pointer]))));
        }
        let selects = scene.tools.aids.drag_selects || ui.input(|input| input.modifiers.shift);
        if response.drag_started_by(PointerButton::Secondary)
            || selects && response.drag_started_by(PointerButton::Primary)
        {
            self.box_corner = ui.input(|input| input.pointer.press_origin());
            if view.is_live {
                actions.push(Action::Pause);
            }
        } else if !response.dragged() {
            self.box_corner = None;
        }
    }
}

/// The persistence of each lane: of the present, or else of the moments up to the cursor or the right edge.
fn persistence_request(views: &[View], probe: Option<&Probe>, scene: &Scene<'_>) -> PersistenceRequest {
    if !scene.settings.display.persistence {
        return PersistenceRequest::default();
    }
    let (analysis, range, first) = (scene.analysis(), scene.display().range, &views[0]);
    let (transform, grid) = (analysis.transform(first.rate), analysis.grid(first.rate));
    let lane = |view: &View| {
        let (tape, channel) = (view.key.tape, view.key.channel);
        PersistenceKey { tape, channel, transform, grid, axis: view.axis, rows: view.height, range }
    };
    let at_cursor =
        probe.map(|&Probe { key, column, .. }| key.grid().centre(key.windows_of(column..column + 1).start));
    let moment = at_cursor.unwrap_or(Frame(first.time.frame_from_position(1.0) as i64));
    PersistenceRequest { lanes: views.iter().map(lane).collect(), moment: (!first.is_live).then_some(moment) }
}

/// The frame that is being heard, if it is of this view's take.
fn playhead(view: &View, scene: &Scene<'_>) -> Option<f64> {
    let (_, player) = scene.snapshot.outputs.player.as_ref().filter(|(tape, _)| *tape == view.key.tape)?;
    Some(player.position().0 as f64)
}

fn playhead_ui(ui: &Ui, plot: Rect, view: &View, scene: &Scene<'_>) {
    if let Some(frame) = playhead(view, scene) {
        ui.painter().with_clip_rect(plot).vline(
            view.x_from_frame(frame),
            plot.y_range(),
            Stroke::new(2.0, theme::GOOD),
        );
        ui.request_repaint();
    }
}
