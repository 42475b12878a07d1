//! How a lane's rectangle maps to frames and frequencies.

use egui::Rect;

use crate::calibration::Calibration;
use crate::dsp::FrequencyAxis;
use crate::engine::Take;
use crate::plot::{TimeAxis, TimeLabels};
use crate::settings::Channel;
use crate::spectrogram::{LayerKey, Picture, Rows, TileRequest};
use crate::tape::Gap;
use crate::ui::scene::Scene;
use crate::ui::viewing::whole_end;
use crate::units::{Db, Frames, Hz, Power, SampleRate, Span};
use crate::workspace::Region;

/// How many columns beyond the right edge a live view asks for, so that they are ready when it gets there.
const LOOK_AHEAD: i64 = 256;

/// A live view waits for the columns at this frequency and above.
const PROMPT_HZ: f64 = 280.0;

/// One lane of a spectrogram, or a take's waveform, for one frame of the screen.
pub(super) struct View<'a> {
    /// The scene as it is for this lane's take.
    pub(super) scene: Scene<'a>,
    pub(super) take: &'a Take,
    /// Whether that is the one which is played, selected and measured.
    pub(super) is_active: bool,
    /// A waveform has no frequencies. What lies on it covers all of them.
    pub(super) is_waveform: bool,
    pub(super) rect: Rect,
    pub(super) rate: SampleRate,
    pub(super) audio: Span,
    pub(super) gaps: Vec<Gap>,
    pub(super) time: TimeAxis,
    pub(super) labels: TimeLabels,
    pub(super) axis: FrequencyAxis,
    /// In physical pixels.
    pub(super) height: usize,
    pub(super) key: LayerKey,
    pub(super) is_live: bool,
    pub(super) calibration: Calibration,
}

impl<'a> View<'a> {
    /// The view of one channel of `take` in `rect`, which lies on whole pixels. With no channel it is the waveform.
    pub(super) fn new(
        scene: &Scene<'a>,
        take: &'a Take,
        channel: Option<Channel>,
        rect: Rect,
        scale: f32,
    ) -> Self {
        let (tape, rate) = (&take.tape, take.tape.format().rate);
        let active = scene.take.unwrap_or(take);
        let [width, height] =
            [rect.width(), rect.height()].map(|side| ((side * scale).round() as usize).max(1));
        let ratio = rate.hz() / active.tape.format().rate.hz();
        let length = ratio * scene.viewing.length(active, scene.settings.display);
        let time = TimeAxis::ending_at(ratio * scene.viewing.edges()[1], length, width);
        let (scene, display) = (scene.of(take), scene.display());
        let axis = display.axis(scene.axis_rate().unwrap_or(rate));
        let key = LayerKey::of_picture(tape, &scene.analysis(), &display, height);
        let key =
            LayerKey { channel: channel.unwrap_or(key.channel), rows: Rows::Pixels { axis, height }, ..key };
        Self {
            scene,
            take,
            is_active: tape.id() == active.tape.id(),
            is_waveform: channel.is_none(),
            rect,
            rate,
            audio: tape.span(),
            gaps: tape.gaps(),
            time,
            labels: scene.time_labels(time.frame_from_position(1.0)),
            axis,
            height,
            key: key.fitted_to(time),
            is_live: scene.viewing.is_live(),
            calibration: scene.calibration_of(key.channel),
        }
    }

    /// Where `region` lies. It has no width for an instant, and reaches beyond the view where it covers it.
    pub(super) fn place(&self, region: Region) -> Rect {
        let [left, right] =
            [region.span.start, region.span.end].map(|frame| self.x_from_frame(frame.0 as f64));
        let heights = self.rect.y_range().expand(8.0);
        let band = region.band.filter(|_| !self.is_waveform);
        let y = |hz: Hz| if hz < self.axis.low { heights.max } else { heights.clamp(self.y_from_hz(hz)) };
        let [bottom, top] = band.map_or([heights.max, heights.min], |band| band.map(y));
        Rect::from_x_y_ranges(left..=right, top..=bottom)
    }

    /// Whether something on `channel` is drawn here.
    pub(super) fn shows(&self, channel: Channel) -> bool {
        self.is_waveform
            || channel == self.key.channel
            || self.scene.lanes().iter().all(|&lane| lane != channel)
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
        Self {
            time,
            height,
            key,
            gaps: self.gaps.clone(),
            calibration: self.calibration.clone(),
            labels: self.labels.clone(),
            ..*self
        }
    }

    pub(super) fn wanted(&self, key: LayerKey, time: TimeAxis) -> TileRequest {
        let columns = key.columns_for(time);
        TileRequest { key, columns: columns.start..columns.end + if self.is_live { LOOK_AHEAD } else { 0 } }
    }

    pub(super) fn picture(&self) -> Picture<'_> {
        // A file that is still loading may be remembered to its end.
        let audio = Span::new(
            self.audio.start,
            if self.take.is_file { whole_end(self.take) } else { self.audio.end },
        );
        Picture::new(self.key, self.time, &self.scene.snapshot.layers, audio, &self.gaps)
            .lifted(self.scene.settings.display.tilt, self.calibration.response.as_ref())
            .with_halo()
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
}
