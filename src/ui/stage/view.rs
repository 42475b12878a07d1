//! How the spectrogram's rectangle maps to frames and frequencies.

use egui::{Rect, Ui};

use crate::dsp::FrequencyAxis;
use crate::engine::Wanted;
use crate::plot::{LayerKey, Rows, TimeAxis, ticks};
use crate::tape::{Gap, Tape};
use crate::ui::screen::Scene;
use crate::units::{Hz, SampleRate, Span};

/// How many columns beyond the right edge a live view asks for, so that they are ready when it gets there.
const LOOK_AHEAD: i64 = 256;

/// The spectrogram of one frame of the screen.
pub(super) struct View {
    pub(super) rect: Rect,
    pub(super) rate: SampleRate,
    pub(super) audio: Span,
    pub(super) gaps: Vec<Gap>,
    pub(super) time: TimeAxis,
    pub(super) axis: FrequencyAxis,
    /// In physical pixels.
    pub(super) height: usize,
    pub(super) key: LayerKey,
    pub(super) is_live: bool,
}

impl View {
    pub(super) fn new(ui: &Ui, rect: Rect, scene: &mut Scene<'_>, tape: &Tape) -> Self {
        let [width, height] =
            [rect.width(), rect.height()].map(|side| (side * ui.pixels_per_point()).round() as usize);
        let (rate, analysis, display) = (tape.format().rate, scene.analysis(), scene.settings.display);
        let (axis, length) = (display.axis(rate), display.seconds * rate.hz());
        let key = LayerKey::new(tape, &analysis, display.pool, Rows::Pixels { axis, height });
        let key = key.fitted_to(TimeAxis::ending_at(0.0, length, width));
        let end = scene.timeline.advance(tape, &key, ui.input(|input| input.unstable_dt).into());
        let (time, is_live) = (TimeAxis::ending_at(end, length, width), !scene.timeline.is_paused());
        Self { rect, rate, audio: tape.span(), gaps: tape.gaps(), time, axis, height, key, is_live }
    }

    pub(super) fn wanted(&self, key: LayerKey, time: TimeAxis) -> Wanted {
        let columns = key.columns_for(time);
        Wanted { key, columns: columns.start..columns.end + if self.is_live { LOOK_AHEAD } else { 0 } }
    }

    pub(super) fn y_from_hz(&self, hz: Hz) -> f32 {
        self.rect.bottom() - self.rect.height() * self.axis.position_from_hz(hz) as f32
    }

    pub(super) fn hz_from_y(&self, y: f32) -> Hz {
        self.axis.hz_from_position(f64::from((self.rect.bottom() - y) / self.rect.height()))
    }

    pub(super) fn frame_from_x(&self, x: f32) -> f64 {
        self.time.frame_from_position(f64::from((x - self.rect.left()) / self.rect.width()))
    }

    /// The seconds that the time axis shows for `frame`: before now when live, and otherwise since the take began.
    pub(super) fn seconds_from_frame(&self, frame: f64) -> f64 {
        (frame - if self.is_live { self.time.frame_from_position(1.0) } else { 0.0 }) / self.rate.hz()
    }

    pub(super) fn time_label(&self, seconds: f64, decimals: usize) -> String {
        match self.is_live {
            true if seconds == 0.0 => "now".to_owned(),
            true => ticks::duration(seconds, decimals),
            false => ticks::minutes_and_seconds(seconds, decimals),
        }
    }
}
