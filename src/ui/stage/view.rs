//! How the spectrogram's rectangle maps to frames and frequencies.

use egui::{Rect, Ui};

use crate::calibration::Calibration;
use crate::dsp::FrequencyAxis;
use crate::engine::Take;
use crate::plot::{TimeAxis, ticks};
use crate::settings::Tilt;
use crate::spectrogram::{Layer, LayerKey, Picture, Rows, TileRequest};
use crate::tape::{Gap, Tape};
use crate::ui::scene::Scene;
use crate::units::{Db, Frame, Frames, Hz, Power, SampleRate, Span};

/// How many columns beyond the right edge a live view asks for, so that they are ready when it gets there.
const LOOK_AHEAD: i64 = 256;

/// A live view waits for the columns at this frequency and above.
const PROMPT_HZ: f64 = 280.0;

/// The space between lanes.
const LANE_SPACE: f32 = 8.0;

/// One lane of the spectrogram, for one frame of the screen.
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
    pub(super) calibration: Calibration,
    /// What turns seconds into the take into the time of day, when time is labelled by the clock.
    clock: Option<f64>,
}

impl View {
    /// One view for each lane, stacked in `plot` on a shared time axis.
    pub(super) fn lanes(ui: &Ui, plot: Rect, scene: &Scene<'_>, take: &Take) -> Vec<Self> {
        let (tape, lanes, scale) = (&take.tape, scene.lanes(), ui.pixels_per_point());
        let [width, total] = [plot.width(), plot.height()].map(|side| (side * scale).round() as usize);
        let space = (total / lanes.len() / 12).min((LANE_SPACE * scale) as usize);
        let height = ((total + space) / lanes.len() - space).max(1);
        let (rate, display) = (tape.format().rate, scene.display());
        let (axis, length) = (display.axis(rate), scene.timeline.length(take, scene.settings.display));
        let key = LayerKey::of_picture(tape, &scene.analysis(), &display, height);
        let zoom = TimeAxis::ending_at(0.0, length, width);
        let key = key.fitted_to(zoom);
        let [_, end] = scene.timeline.edges();
        let (time, is_live) = (TimeAxis::ending_at(end, length, width), scene.timeline.is_live());
        let middle = Frame((end - length / 2.0) as i64);
        let clock =
            (scene.tools.aids.shows_clock && !take.is_file).then(|| clock_near(tape, middle)).flatten();
        let lane = |(index, channel)| {
            let top = plot.top() + (index * (height + space)) as f32 / scale;
            let rect = Rect::from_x_y_ranges(plot.x_range(), top..=top + height as f32 / scale);
            let key = LayerKey { channel, ..key };
            Self {
                rect,
                rate,
                audio: tape.span(),
                gaps: tape.gaps(),
                time,
                axis,
                height,
                key,
                is_live,
                calibration: scene.calibration_of(channel),
                clock,
            }
        };
        lanes.into_iter().enumerate().map(lane).collect()
    }

    /// How long after its moment a column is complete. In a multi-resolution picture, the bass follows later.
    pub(super) fn delay(&self) -> Frames {
        self.key.part_at(Hz(PROMPT_HZ)).fitted_to(self.time).delay()
    }

    /// This view with a third of the pixels across and half of them up. Each pools those that it replaces.
    pub(super) fn coarse(&self) -> Self {
        let [left, right] = [0.0, 1.0].map(|side| self.time.frame_from_position(side));
        let (time, height) =
            (TimeAxis::ending_at(right, right - left, self.time.width.div_ceil(3)), self.height.div_ceil(2));
        let key = LayerKey { rows: Rows::Pixels { axis: self.axis, height }, ..self.key };
        Self { time, height, key, gaps: self.gaps.clone(), calibration: self.calibration.clone(), ..*self }
    }

    pub(super) fn wanted(&self, key: LayerKey, time: TimeAxis) -> TileRequest {
        let columns = key.columns_for(time);
        TileRequest { key, columns: columns.start..columns.end + if self.is_live { LOOK_AHEAD } else { 0 } }
    }

    pub(super) fn picture<'a>(&'a self, layers: &'a [Layer], tilt: Tilt) -> Picture<'a> {
        Picture::new(self.key, self.time, layers, self.audio, &self.gaps)
            .lifted(tilt, self.calibration.response.as_ref())
    }

    /// The level in dBFS of a pixel row's power, with the microphone's response undone.
    pub(super) fn level_of_row(&self, row: usize, power: f64) -> Db {
        self.calibration
            .corrected(Power(power).db(), self.axis.hz_from_position((row as f64 + 0.5) / self.height as f64))
    }

    /// The columns of each of the picture's parts.
    pub(super) fn wanted_parts(&self) -> impl Iterator<Item = TileRequest> {
        self.key.parts(self.time).into_iter().rev().map(|part| self.wanted(part.key, self.time))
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

    pub(super) fn x_from_frame(&self, frame: f64) -> f32 {
        self.rect.left() + self.rect.width() * self.time.position_from_frame(frame).clamp(-1.0, 2.0) as f32
    }

    /// The seconds that the time axis shows for `frame`: the clock's, those before now, or those into the take.
    pub(super) fn seconds_from_frame(&self, frame: f64) -> f64 {
        match self.clock {
            None if self.is_live => (frame - self.time.frame_from_position(1.0)) / self.rate.hz(),
            clock => clock.unwrap_or(0.0) + frame / self.rate.hz(),
        }
    }

    pub(super) fn time_label(&self, seconds: f64, decimals: usize) -> String {
        match (self.clock, self.is_live) {
            (Some(_), _) => ticks::time_of_day(seconds, decimals),
            (None, true) if seconds == 0.0 => "now".to_owned(),
            (None, true) => ticks::duration(seconds, decimals),
            (None, false) => ticks::minutes_and_seconds(seconds, decimals),
        }
    }
}

/// The local time at `frame` in seconds since a midnight, less the frame's seconds into the take.
fn clock_near(tape: &Tape, frame: Frame) -> Option<f64> {
    let frame = frame.max(Frame(0));
    let time = jiff::ZonedDateTime::try_from(tape.time_at(frame)).ok()?.time();
    let into_day = time.duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    Some((into_day - tape.format().rate.seconds_from_frames(frame - Frame(0))).rem_euclid(24.0 * 3600.0))
}
