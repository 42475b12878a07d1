//! Everything around the spectrograms: the heading, the axes, the lanes' names and the colour bar.

use std::ops::Range;

use super::FigureSpec;
use super::canvas::{Anchor, Canvas, Style};
use super::layout::Layout;
use crate::calibration::Calibration;
use crate::dsp::Pool;
use crate::plot::look::{DIM, GROUND, LINE, Rgb, TEXT};
use crate::plot::{TimeLabels, palette_colour, ticks};
use crate::settings::{Channel, Mode};
use crate::units::Span;

/// The length of a tick, and the distance from a plot to its labels, in points.
const TICK: f32 = 5.0;
const LABEL: f32 = 9.0;

/// Draws in points, on the layout's scale.
pub(super) struct Labeller<'a> {
    pub(super) spec: &'a FigureSpec,
    pub(super) audio: Span,
    pub(super) layout: &'a Layout,
    pub(super) canvas: &'a mut Canvas,
}

impl Labeller<'_> {
    pub(super) fn draw(&mut self) {
        let (spec, layout) = (self.spec, self.layout);
        self.heading();
        for (&channel, rows) in spec.lanes.iter().zip(&layout.lanes) {
            self.outline(&layout.plot_x, rows);
            self.frequency_axis(rows);
            self.lane_name(channel, rows);
        }
        self.unit("Hz", layout.plot_x.start - layout.pixels(LABEL), Anchor::Right);
        self.time_axis();
        self.colour_bar();
    }

    fn style(&self, points: f32, is_bold: bool, colour: Rgb) -> Style {
        Style { size: points * self.layout.pixels_per_point, is_bold, colour }
    }

    fn small(&self) -> Style {
        self.style(12.0, false, DIM)
    }

    /// The pixels across a line that is centred on pixel `at`.
    fn stroke(&self, at: i32) -> Range<i32> {
        let width = (self.layout.pixels_per_point as i32).max(1);
        at - width / 2..at - width / 2 + width
    }

    fn heading(&mut self) {
        let (spec, layout) = (self.spec, self.layout);
        let room = spec.size[0] as i32 - layout.plot_x.start - layout.pixels(16.0);
        for (text, y, style) in [
            (&spec.title, 30.0, self.style(20.0, true, TEXT)),
            (&caption(spec), 57.0, self.style(13.0, false, DIM)),
        ] {
            let text = self.canvas.elided(text, style, room);
            self.canvas.text(&text, [layout.plot_x.start, layout.pixels(y)], Anchor::Left, style);
        }
    }

    fn outline(&mut self, xs: &Range<i32>, ys: &Range<i32>) {
        for x in [xs.start - 1, xs.end] {
            self.canvas.fill(x..x + 1, ys.start - 1..ys.end + 1, LINE);
        }
        for y in [ys.start - 1, ys.end] {
            self.canvas.fill(xs.clone(), y..y + 1, LINE);
        }
    }

    /// Names the unit above an upright axis.
    fn unit(&mut self, unit: &str, x: i32, anchor: Anchor) {
        let y = self.layout.plot_y.start - self.layout.pixels(16.0);
        self.canvas.text(unit, [x, y], anchor, self.style(12.0, true, DIM));
    }

    /// The least distance between the labels of an upright axis, as a fraction of it, if they fit at all.
    fn gap_along(&self, rows: &Range<i32>) -> Option<f64> {
        let points = rows.len() as f64 / f64::from(self.layout.pixels_per_point);
        (points >= 36.0).then(|| (points / 12.0).clamp(18.0, 40.0) / points)
    }

    fn frequency_axis(&mut self, rows: &Range<i32>) {
        let (layout, Some(gap)) = (self.layout, self.gap_along(rows)) else { return };
        let (left, inset) = (layout.plot_x.start, layout.pixels(4.0));
        for tick in ticks::frequencies(self.spec.display.axis(self.spec.tape.format().rate), gap) {
            let y = row_at(tick.position, rows);
            self.canvas.fill(left - layout.pixels(TICK)..left, self.stroke(y), DIM);
            // Labels stay clear of the next lane's.
            let at = [left - layout.pixels(LABEL), y.clamp(rows.start + inset, rows.end - inset)];
            self.canvas.text(&tick.label, at, Anchor::Right, self.small());
        }
    }

    /// On a plate in the lane's corner, or in place of the axis where the lane is too low for one.
    fn lane_name(&mut self, channel: Channel, rows: &Range<i32>) {
        let (layout, left) = (self.layout, self.layout.plot_x.start);
        if self.gap_along(rows).is_none() {
            let style = Style { size: self.small().size.min(rows.len() as f32), ..self.small() };
            let at = [left - layout.pixels(LABEL), rows.start.midpoint(rows.end)];
            return self.canvas.text(&channel.to_string(), at, Anchor::Right, style);
        }
        // A lone lane is named in the caption, and nothing covers it.
        if layout.lanes.len() > 1 {
            let (name, style, pad) = (channel.label(), self.style(12.0, true, TEXT), layout.pixels(7.0));
            let (x, y) = (left + pad, rows.start + pad);
            let width = self.canvas.width_of(&name, style);
            self.canvas.fill(x..x + width + 2 * pad, y..y + 3 * pad, GROUND);
            self.canvas.text(&name, [x + pad, y + 3 * pad / 2], Anchor::Left, style);
        }
    }

    fn time_axis(&mut self) {
        let (layout, rate) = (self.layout, self.spec.tape.format().rate);
        let (columns, bottom) = (&layout.plot_x, layout.plot_y.end);
        let (labels, frames) =
            (&self.spec.time_labels, [self.audio.start, self.audio.end].map(|frame| frame.0 as f64));
        let [from, to] = frames.map(|frame| frame / rate.hz());
        let points = match labels {
            TimeLabels::Take if to < 60.0 => 64.0,
            TimeLabels::Clock { .. } => 110.0,
            _ => 88.0,
        };
        let gap = (f64::from(layout.pixels(points)) / columns.len() as f64).min(1.0);
        let (unit, label): (_, fn(f64, usize) -> String) = match to {
            ..0.5 => ("ms", |time, decimals| {
                ticks::typeset(format!("{:.*}", decimals.saturating_sub(3), time * 1e3))
            }),
            ..60.0 => ("s", |time, decimals| ticks::typeset(format!("{time:.decimals$}"))),
            ..3600.0 => ("min:s", ticks::minutes_and_seconds),
            _ => ("h:min:s", ticks::minutes_and_seconds),
        };
        let (name, ticks) = match labels {
            TimeLabels::Take => (format!("Time ({unit})"), ticks::times(from, to, gap, label)),
            TimeLabels::BeforeNow(_) => ("Time".to_owned(), labels.ticks(frames, rate, gap)),
            TimeLabels::Clock { clock, .. } => {
                let form = if clock.has_zone {
                    "Time of day, from %a %-d %b %Y (UTC%:z)"
                } else {
                    "Time of day, from %a %-d %b %Y"
                };
                (clock.at(self.audio.start).strftime(form).to_string(), labels.ticks(frames, rate, gap))
            }
        };
        for tick in ticks {
            let x = (columns.start + (tick.position * columns.len() as f64) as i32).min(columns.end - 1);
            self.canvas.fill(self.stroke(x), bottom..bottom + layout.pixels(TICK), DIM);
            self.canvas.text(&tick.label, [x, bottom + layout.pixels(16.0)], Anchor::Centre, self.small());
        }
        let at = [columns.start.midpoint(columns.end), bottom + layout.pixels(37.0)];
        self.canvas.text(&name, at, Anchor::Centre, self.style(12.0, true, DIM));
    }

    fn colour_bar(&mut self) {
        let (layout, display) = (self.layout, self.spec.display);
        let (rows, [left, right]) =
            (&layout.plot_y, [16.0, 28.0].map(|x| layout.plot_x.end + layout.pixels(x)));
        for (step, y) in (0..).zip(rows.clone().rev()) {
            let [colour @ .., _] =
                palette_colour(display.palette, (f64::from(step) + 0.5) / rows.len() as f64);
            self.canvas.fill(left..right, y..y + 1, colour);
        }
        self.outline(&(left..right), rows);
        let scale = Calibration::shared(&self.spec.calibrations);
        let (unit, range) = match display.subtract_background {
            true => ("dB over", display.range),
            false => (
                if display.tilt.is_flat() { scale.unit() } else { "dB, tilted" },
                display.range.raised(scale.offset()),
            ),
        };
        self.unit(unit, left, Anchor::Left);
        for tick in self.gap_along(rows).map(|gap| ticks::levels(range, gap)).unwrap_or_default() {
            let y = row_at(tick.position, rows);
            self.canvas.fill(right..right + layout.pixels(TICK), self.stroke(y), DIM);
            self.canvas.text(&tick.label, [right + layout.pixels(LABEL), y], Anchor::Left, self.small());
        }
    }
}

/// The row that holds `position`, which runs from 0 at the bottom to 1 at the top.
fn row_at(position: f64, rows: &Range<i32>) -> i32 {
    (rows.end - 1 - (position * rows.len() as f64) as i32).max(rows.start)
}

/// The format, and the settings that a reader needs to make the picture again.
fn caption(FigureSpec { tape, lanes, calibrations, analysis, display, .. }: &FigureSpec) -> String {
    let rate = tape.format().rate;
    let mut responses: Vec<_> =
        calibrations.iter().filter_map(|lane| Some(lane.response.as_ref()?.name())).collect();
    responses.dedup();
    let offset = Calibration::shared(calibrations).spl_offset;
    let parts = [
        (lanes.len() == 1 && tape.format().channels > 1).then(|| lanes[0].label()),
        (display.mode != Mode::Standard).then(|| display.mode.to_string()),
        Some(format!("FFT {}", analysis.transform(rate).size)),
        (analysis.pad > 1).then(|| format!("padded × {}", analysis.pad)),
        Some(format!("{} window", analysis.window.label())),
        Some(format!("{}% overlap", (analysis.overlap_percent(rate) * 100.0).round() / 100.0)),
        (display.pool == Pool::Mean).then(|| "mean power".to_owned()),
        display.subtract_background.then(|| "background subtracted".to_owned()),
        (!display.tilt.is_flat() && !display.subtract_background)
            .then(|| ticks::typeset(format!("colours tilted {} about 1 kHz", display.tilt))),
        (!responses.is_empty()).then(|| format!("corrected by {}", responses.join(", "))),
        offset.map(|offset| ticks::typeset(format!("0 dBFS = {offset:.1} dB SPL"))),
    ];
    format!("{}     {}", tape.format(), parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}
