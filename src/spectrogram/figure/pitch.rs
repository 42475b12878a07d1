//! One lane's pitch line, followed through passing audio and drawn over the picture.

use std::collections::HashMap;
use std::ops::Range;

use super::canvas::Canvas;
use crate::backend::Compute;
use crate::dsp::FrequencyAxis;
use crate::measure::pitch::{Contour, PitchTrack};
use crate::plot::TimeAxis;
use crate::plot::look::GROUND;
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, SampleRate, Span};

pub(super) struct PitchLine {
    track: PitchTrack,
    /// The points before this frame have been measured.
    next: Frame,
}

impl PitchLine {
    pub(super) fn new(rate: SampleRate, channel: Channel, start: Frame) -> Self {
        Self { track: PitchTrack::new(rate, channel), next: start }
    }

    /// How much audio a point needs on each side, at most.
    pub(super) fn margin(&self) -> Frames {
        self.track.grid(0.0).size
    }

    /// The frames before this one may be forgotten.
    pub(super) fn needed_from(&self) -> Frame {
        self.next - self.margin()
    }

    /// Measures the points before `end`, and thins out the earlier ones as `time` gets coarser.
    pub(super) fn extend_to(&mut self, end: Frame, time: TimeAxis, tape: &Tape, compute: &Compute) {
        let grid = self.track.grid(time.frames_per_pixel);
        let points = grid.windows(grid.first_from(self.next)..grid.first_from(end));
        self.track.measure(compute, tape, tape.span(), points, usize::MAX);
        self.track.keep_only(grid, Span::onwards(Frame(0)));
        self.next = self.next.max(end);
    }

    pub(super) fn contour(&self, audio: Span, time: TimeAxis) -> Contour {
        let grid = self.track.grid(time.frames_per_pixel);
        self.track.contour(grid, grid.centred_in(audio))
    }
}

/// Draws a bright line with a dark edge, which shows on every palette.
pub(super) fn draw(
    contour: &Contour,
    time: TimeAxis,
    axis: FrequencyAxis,
    [xs, ys]: [&Range<i32>; 2],
    canvas: &mut Canvas,
) {
    let place = |(frame, hz): (Frame, Hz)| {
        let x = f64::from(xs.start) + xs.len() as f64 * time.position_from_frame(frame.0 as f64);
        [x, f64::from(ys.end) - ys.len() as f64 * axis.position_from_hz(hz)]
    };
    let radius = (xs.len() as f64 / 1400.0).max(0.8);
    let (edge, mut distances) = (2.0 * radius, HashMap::new());
    for stroke in contour.strokes() {
        for (index, &point) in stroke.iter().enumerate() {
            let ends = [stroke[index.saturating_sub(1)], point].map(place);
            let [columns, rows] = [(0, xs), (1, ys)].map(|(side, limits)| {
                let [a, b] = ends.map(|end| end[side]);
                limits.start.max((a.min(b) - edge - 1.0) as i32)
                    ..limits.end.min((a.max(b) + edge + 2.0) as i32)
            });
            for pixel in columns.flat_map(|x| rows.clone().map(move |y| [x, y])) {
                let distance = distance_to_segment(pixel.map(|side| f64::from(side) + 0.5), ends);
                if distance < edge + 0.5 {
                    let nearest = distances.entry(pixel).or_insert(distance);
                    *nearest = distance.min(*nearest);
                }
            }
        }
    }
    for ([x, y], distance) in distances {
        let cover = |radius: f64| (radius + 0.5 - distance).clamp(0.0, 1.0) as f32;
        canvas.blend(x, y, GROUND, 0.8 * cover(edge));
        canvas.blend(x, y, Contour::COLOUR, cover(radius));
    }
}

fn distance_to_segment([x, y]: [f64; 2], [from, to]: [[f64; 2]; 2]) -> f64 {
    let ([x, y], [dx, dy]) = ([x - from[0], y - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - along * dx).hypot(y - along * dy)
}
