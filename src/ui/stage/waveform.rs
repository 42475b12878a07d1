//! The waveform: peak and RMS for each pixel, or close in the samples themselves, with clipping in red.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use egui::{
    Align2, Color32, Mesh, Painter, Pos2, Rangef, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use super::axes::gaps_ui;
use super::layout::StageLayout;
use super::navigation::SCROLL_PER_ZOOM;
use super::view::View;
use crate::engine::{FrameRequest, Stretch, WaveformReading, WaveformRequest};
use crate::plot::TimeAxis;
use crate::plot::ticks::{self, typeset};
use crate::plot::waveform::{WavePixel, Waveform};
use crate::settings::DisplaySettings;
use crate::ui::paint::{labels_below, outline};
use crate::ui::theme;
use crate::units::Db;

/// How far beyond its right edge a live view asks, in seconds, so that the answer is there when it gets there.
const LOOK_AHEAD: f64 = 0.15;
/// With less height than this for each, the channels share one outline.
const CHANNEL_HEIGHT: f32 = 56.0;
/// The dB from the centre of a lane to its edge.
const DB_DEPTH: f32 = 60.0;
/// The seconds for which a live waveform must have been small before it is magnified.
const HOLD_SECONDS: f64 = 4.0;
/// The usual and the longest time across a triggered waveform, in seconds.
const TRIGGERED_SECONDS: [f64; 2] = [0.02, 1.0];
/// The least points between samples that are drawn as dots.
const DOT_ROOM: f32 = 5.0;
const PEAK: Color32 = Color32::from_rgb(62, 140, 190);
const RMS: Color32 = Color32::from_rgb(150, 218, 252);

#[derive(Default)]
pub(super) struct Waveforms {
    /// The amplitude at the top of every lane, and when the sound last needed that much.
    top: Option<(f32, f64)>,
    triggered_seconds: Option<f64>,
}

pub(super) fn is_triggered(view: &View<'_>) -> bool {
    view.is_waveform && view.is_live && view.scene.tools.aids.triggers
}

/// One channel, or all together, and where it is drawn.
#[derive(Clone, Copy)]
struct Lane {
    channel: Option<usize>,
    rect: Rect,
}

/// The chosen channel, or else those that were recorded. The mix and the side have no waveform of their own.
fn lanes(view: &View<'_>) -> Vec<Lane> {
    let count = view.take.tape.format().channels;
    let chosen = view.key.channel.number().map(|number| number - 1).or((count == 1).then_some(0));
    if chosen.is_some() || view.rect.height() < CHANNEL_HEIGHT * count as f32 {
        return vec![Lane { channel: chosen, rect: view.rect }];
    }
    let edge = |index: usize| view.rect.top() + view.rect.height() * index as f32 / count as f32;
    (0..count)
        .map(|index| Lane {
            channel: Some(index),
            rect: view.rect.with_min_y(edge(index)).with_max_y(edge(index + 1)),
        })
        .collect()
}

/// The peak and the RMS level under `pointer`, or the sample's value and level.
pub(super) fn reading(view: &View<'_>, pointer: Pos2) -> Option<[String; 2]> {
    let request = WaveformRequest { tape: view.key.tape, stretch: Stretch::View(view.time) };
    let waveform = &view.scene.snapshot.waveform(&request)?.waveform;
    let lane = lanes(view).into_iter().find(|lane| pointer.y <= lane.rect.bottom())?;
    let at = waveform
        .at((view.frame_from_x(pointer.x) / waveform.time.frames_per_pixel).floor() as i64, lane.channel)?;
    let (peak, clipped) =
        (Db::from_amplitude(at.peak().into()), if at.is_clipped { ", clipped" } else { "" });
    Some(
        match waveform.has_samples() {
            true => [
                format!("Sample {:.6}{clipped}", if at.high == at.peak() { at.high } else { at.low }),
                format!("{peak} dBFS"),
            ],
            false => [
                format!("Peak {peak} dBFS{clipped}"),
                format!("RMS {}", Db::from_amplitude(SQRT_2 * f64::from(at.rms))),
            ],
        }
        .map(typeset),
    )
}

impl Waveforms {
    /// Returns whether any is a draft.
    pub(super) fn ui(&mut self, ui: &Ui, layout: &StageLayout<'_>, request: &mut FrameRequest) -> bool {
        let mut shown = Vec::new();
        for view in layout.views.iter().filter(|view| view.is_waveform) {
            let wanted = self.wanted(ui, view);
            request.waveforms.push(wanted);
            shown.push((view, view.scene.snapshot.waveform(&wanted)));
        }
        let peak = |(view, reading): &(&View<'_>, Option<&WaveformReading>)| {
            let waveform = &(*reading)?.waveform;
            let channel = view.key.channel.number().map(|number| number - 1);
            waveform
                .time
                .pixels()
                .filter_map(|pixel| waveform.at(pixel, channel))
                .map(WavePixel::peak)
                .reduce(f32::max)
        };
        let Some((first, _)) = shown.first() else { return false };
        let top = self.fit(ui, shown.iter().filter_map(peak).reduce(f32::max), first);
        let scale = Scale { top, is_in_db: first.scene.settings.window.waveform_db };
        for &(view, reading) in &shown {
            let painter = ui.painter().with_clip_rect(view.rect);
            painter.rect_filled(view.rect, 0.0, theme::PANEL);
            outline(ui.painter(), view.rect);
            let time = reading.filter(|_| is_triggered(view)).map_or(view.time, |reading| reading.time);
            gaps_ui(&painter, view.rect, time, &view.gaps);
            for lane in lanes(view) {
                scale.ui(ui.painter(), lane);
                match reading.map(|reading| &reading.waveform) {
                    Some(waveform) if waveform.has_samples() => {
                        samples_ui(&painter, lane, waveform, time, scale)
                    }
                    Some(waveform) => {
                        _ = painter.add(envelope(lane, waveform, time, scale, 1.0 / ui.pixels_per_point()))
                    }
                    None => {}
                }
            }
            if let Some(reading) = reading.filter(|_| is_triggered(view)) {
                trigger_ui(ui.painter(), view, reading, layout.views.len() == 1);
            }
        }
        shown.iter().any(|(_, reading)| reading.is_some_and(|reading| reading.waveform.is_draft))
    }

    fn wanted(&mut self, ui: &Ui, view: &View<'_>) -> WaveformRequest {
        let tape = view.key.tape;
        if !is_triggered(view) {
            let ahead =
                if view.is_live { LOOK_AHEAD * view.rate.hz() / view.time.frames_per_pixel } else { 0.0 };
            let time = TimeAxis { width: view.time.width + ahead.ceil() as usize, ..view.time };
            return WaveformRequest { tape, stretch: Stretch::View(time) };
        }
        let response = ui.interact(view.rect, ui.scope_id().with("triggered"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Triggered waveform"));
        let scroll = if response.hovered() { ui.input(|input| input.smooth_scroll_delta().y) } else { 0.0 };
        let seconds = self.triggered_seconds.get_or_insert(TRIGGERED_SECONDS[0]);
        *seconds = (*seconds * f64::from(-scroll / SCROLL_PER_ZOOM).exp())
            .clamp(DisplaySettings::SECONDS[0], TRIGGERED_SECONDS[1]);
        let frames = (*seconds * view.rate.hz()).max(2.0);
        WaveformRequest {
            tape,
            stretch: Stretch::Triggered { channel: view.key.channel, frames, width: view.time.width },
        }
    }

    /// The amplitude at the top: full scale or, with automatic levels, the round number above `peak`.
    fn fit(&mut self, ui: &Ui, peak: Option<f32>, view: &View<'_>) -> f32 {
        let least = if view.scene.settings.display.auto_range { 1e-5 } else { 1.0 };
        let Some(peak) = peak.filter(|&peak| peak > 0.0) else {
            return self.top.map_or(1.0, |(top, _)| top.max(least));
        };
        let (wanted, now) = (
            ticks::round_step(f64::from(peak.max(least)) * (1.0 - 1e-6)) as f32,
            ui.input(|input| input.time),
        );
        let holds = |&(top, needed_at): &(f32, f64)| {
            top > wanted
                && if view.is_live {
                    now - needed_at < HOLD_SECONDS
                } else {
                    !view.scene.viewing.is_at_rest()
                }
        };
        self.top.insert(self.top.filter(holds).unwrap_or((wanted, now))).0
    }
}

#[derive(Clone, Copy)]
struct Scale {
    top: f32,
    is_in_db: bool,
}

impl Scale {
    fn y(self, lane: Lane, amplitude: f32) -> f32 {
        let share = (amplitude / self.top).abs().min(1.0);
        let share = if self.is_in_db { (1.0 + 20.0 * share.log10() / DB_DEPTH).max(0.0) } else { share };
        lane.rect.center().y - share.copysign(amplitude) * (lane.rect.height() / 2.0 - 3.0).max(0.0)
    }

    fn ui(self, painter: &Painter, lane: Lane) {
        let rect = lane.rect;
        let label = |amplitude: f32| match amplitude {
            0.0 if self.is_in_db => "−∞ dB".to_owned(),
            _ if self.is_in_db => typeset(format!("{:.0}", Db::from_amplitude(amplitude.into()))),
            _ => typeset((f64::from(amplitude) * 1e7).round() / 1e7),
        };
        let middle = if self.is_in_db { 10_f32.powf(-DB_DEPTH / 40.0) } else { 0.5 };
        let shares: &[f32] = match rect.height() {
            ..20.0 => &[],
            ..48.0 => &[1.0],
            ..110.0 => &[1.0, 0.0, -1.0],
            _ => &[1.0, middle, 0.0, -middle, -1.0],
        };
        for amplitude in shares.iter().map(|share| share * self.top) {
            let y = self.y(lane, amplitude);
            painter.hline(rect.x_range(), painter.round_to_pixel_center(y), Stroke::new(1.0, theme::LINE));
            let at = pos2(rect.left() - 7.0, rect.y_range().shrink(7.0).clamp(y));
            painter.text(at, Align2::RIGHT_CENTER, label(amplitude), theme::small(), theme::DIM);
        }
    }
}

fn x_from_frame(rect: Rect, time: TimeAxis, frame: f64) -> f32 {
    rect.left() + rect.width() * time.position_from_frame(frame).clamp(-1.0, 2.0) as f32
}

/// The waveform's own pixels that lie along `time`.
fn pixels_along(waveform: &Waveform, time: TimeAxis) -> Range<i64> {
    let [first, last] = [0.0, 1.0]
        .map(|side| (time.frame_from_position(side) / waveform.time.frames_per_pixel).floor() as i64);
    let own = waveform.time.pixels();
    own.start.max(first - 1)..own.end.min(last + 2)
}

/// No column is thinner than a `pixel`, so a single sample shows.
fn envelope(lane: Lane, waveform: &Waveform, time: TimeAxis, scale: Scale, pixel: f32) -> Mesh {
    let (mut mesh, mut before) = (Mesh::default(), None::<WavePixel>);
    for index in pixels_along(waveform, time) {
        let earlier = std::mem::replace(&mut before, waveform.at(index, lane.channel));
        let Some(at) = before else { continue };
        let [left, right] =
            [index, index + 1].map(|edge| x_from_frame(lane.rect, time, waveform.time.edge(edge)));
        let across = Rangef::new(left, right.max(left + pixel));
        let mut add = |low: f32, high: f32, colour| {
            let heights = Rangef::new(scale.y(lane, high), scale.y(lane, low)).expand(pixel / 2.0);
            mesh.add_colored_rect(Rect::from_x_y_ranges(across, heights), colour);
        };
        // A steep slope would otherwise fall apart between two columns.
        let (low, high) =
            earlier.map_or((at.low, at.high), |earlier| (at.low.min(earlier.high), at.high.max(earlier.low)));
        let is_dense = at.low < -at.rms && at.high > at.rms;
        add(
            low,
            high,
            if at.is_clipped {
                theme::BAD
            } else if is_dense {
                PEAK
            } else {
                theme::ACCENT
            },
        );
        if is_dense && !at.is_clipped {
            add(-at.rms, at.rms, RMS);
        }
    }
    mesh
}

fn samples_ui(painter: &Painter, lane: Lane, waveform: &Waveform, time: TimeAxis, scale: Scale) {
    let has_dots = lane.rect.width() / (time.frames_per_pixel * time.width as f64) as f32 >= DOT_ROOM;
    let channels = lane.channel.map_or(0..waveform.channels(), |channel| channel..channel + 1);
    for (order, channel) in channels.enumerate().rev() {
        let colour = if order == 0 { theme::ACCENT } else { PEAK };
        let mut before = None;
        for frame in pixels_along(waveform, time) {
            let sample = waveform.at(frame, Some(channel));
            let point = sample.map(|sample| {
                pos2(x_from_frame(lane.rect, time, frame as f64 + 0.5), scale.y(lane, sample.high))
            });
            let earlier = std::mem::replace(&mut before, point);
            let Some((point, sample)) = point.zip(sample) else { continue };
            painter.line_segment([earlier.unwrap_or(point), point], Stroke::new(1.3, colour));
            if has_dots || sample.is_clipped {
                painter.circle_filled(point, 2.5, if sample.is_clipped { theme::BAD } else { RMS });
            }
        }
    }
}

/// Says how long the waveform is, and whether there was a trigger. Alone on the plot, it has the time axis too.
fn trigger_ui(painter: &Painter, view: &View<'_>, reading: &WaveformReading, has_axis: bool) {
    let (rect, seconds) =
        (view.rect, reading.time.frames_per_pixel * reading.time.width as f64 / view.rate.hz());
    let x = rect.lerp_inside([Stretch::TRIGGER_POSITION as f32, 0.0]).x;
    painter.vline(
        painter.round_to_pixel_center(x),
        rect.y_range(),
        Stroke::new(1.0, theme::GOOD.gamma_multiply(0.5)),
    );
    let (state, colour) =
        if reading.is_triggered { ("Triggered", theme::GOOD) } else { ("No trigger", theme::DIM) };
    let text = format!("{state}, {} across", ticks::duration(seconds, 4));
    painter.text(rect.left_top() - vec2(0.0, 3.0), Align2::LEFT_BOTTOM, text, theme::small(), colour);
    if has_axis {
        let from = -Stretch::TRIGGER_POSITION * seconds;
        let label = |time, decimals: usize| ticks::duration(time, decimals.max(3));
        labels_below(
            painter,
            rect,
            &ticks::times(from, from + seconds, f64::from(90.0 / rect.width()).min(0.3), label),
        );
    }
}
