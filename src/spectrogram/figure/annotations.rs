//! Annotations on a figure: an outline around each box, ticks above and below each marker, and the labels that fit.

use std::ops::Range;

use super::canvas::{Anchor, Canvas, Style};
use super::layout::Layout;
use super::spec::FigureSpec;
use crate::audio::Cue;
use crate::plot::TimeAxis;
use crate::plot::look::GROUND;
use crate::plot::marks::{self, Area, TagPlacer};

/// With less than this many points of width for each, annotations are only ticks above the plot.
const ROOM_FOR_OUTLINE: f32 = 6.0;

pub(super) fn draw(spec: &FigureSpec, layout: &Layout, time: TimeAxis, canvas: &mut Canvas) {
    let (xs, ys) = (&layout.plot_x, &layout.plot_y);
    let plot = [xs.start, ys.start, xs.end, ys.end].map(|edge| edge as f32);
    let mut placed: Vec<(&Cue, Area)> = Vec::new();
    let mut count = 0;
    for cue in &spec.annotations {
        // One that is on none of the lanes' channels is drawn on all of them.
        let own = spec.lanes.iter().position(|&lane| lane == cue.channel);
        let lanes = own.map_or(&layout.lanes[..], |lane| &layout.lanes[lane..=lane]);
        let before = placed.len();
        placed.extend(lanes.iter().filter_map(|rows| Some((cue, place(cue, spec, layout, rows, time)?))));
        count += i32::from(placed.len() > before);
    }
    let is_crowded = count * layout.pixels(ROOM_FOR_OUTLINE) > xs.len() as i32;
    let (line, tick) = (layout.pixels(1.0).max(1), layout.pixels(if is_crowded { 5.0 } else { 9.0 }));
    for &(cue, area) in &placed {
        let (colour, [left, top, right, bottom]) = (marks::colour(&cue.label), area.map(|edge| edge as i32));
        if is_crowded || cue.span.is_empty() {
            let middle = left.midpoint(right);
            canvas.fill(middle - line..middle + line, ys.start - tick..ys.start, colour);
            canvas.fill(middle - line..middle + line, ys.end..ys.end + tick, colour);
        } else {
            canvas.fill(left..left + line, top..bottom, colour);
            canvas.fill(right - line..right, top..bottom, colour);
            canvas.fill(left..right, top..top + line, colour);
            canvas.fill(left..right, bottom - line..bottom, colour);
        }
    }
    if is_crowded {
        return;
    }

    let style = Style { size: 11.5 * layout.pixels_per_point, is_bold: true, colour: GROUND };
    let (padding, height) = (layout.pixels(5.0), layout.pixels(16.0) as f32);
    let mut placer = TagPlacer::new(plot, placed.iter().map(|(_, area)| *area).collect());
    placed.dedup_by(|(cue, _), (earlier, _)| std::ptr::eq(*cue, *earlier));
    for &(cue, area) in placed.iter().filter(|(cue, _)| !cue.label.is_empty()) {
        let text = marks::tag_text(&cue.label);
        let Some(tag) = placer.find(area, [(canvas.width_of(&text, style) + 2 * padding) as f32, height])
        else {
            continue;
        };
        placer.take(tag);
        let [left, top, right, bottom] = tag.map(|edge| edge as i32);
        canvas.fill(left..right, top..bottom, marks::colour(&cue.label));
        canvas.text(&text, [left + padding, top.midpoint(bottom)], Anchor::Left, style);
    }
}

/// The outline, which lies a little outside the box and inside its lane.
fn place(cue: &Cue, spec: &FigureSpec, layout: &Layout, rows: &Range<i32>, time: TimeAxis) -> Option<Area> {
    let xs = &layout.plot_x;
    let [left, right] = [cue.span.start, cue.span.end].map(|frame| time.position_from_frame(frame.0 as f64));
    let axis = spec.display.axis(spec.tape.format().rate);
    let [low, high] =
        cue.band.map_or([0.0, 1.0], |band| band.map(|hz| axis.position_from_hz(hz.max(axis.low))));
    let margin = f64::from(layout.pixels(2.0));
    let x = |position: f64, outwards: f64| {
        f64::from(xs.start) + (xs.len() as f64 * position + outwards).clamp(0.0, xs.len() as f64)
    };
    let y = |position: f64, outwards: f64| {
        f64::from(rows.end) - (rows.len() as f64 * position + outwards).clamp(0.0, rows.len() as f64)
    };
    let area = [x(left, -margin), y(high, margin), x(right, margin), y(low, -margin)];
    (left <= 1.0 && right >= 0.0 && low < 1.0 && high > 0.0).then(|| area.map(|edge| edge.round() as f32))
}
