//! Figures, read back from their files.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::*;
use crate::audio::Cue;
use crate::backend::Compute;
use crate::dsp::Scale;
use crate::measure::{HeldAudio, run_through};
use crate::plot::look::Rgb;
use crate::settings::{AnalysisSettings, Channel, DisplaySettings, Mode, Palette, Step};
use crate::tape::{Format, GapCause, Tape};
use crate::units::{Frame, Frames, Hz, Span};

/// Two lanes of `tape` in gray, from −120 to 0 dBFS on a linear axis.
fn figure_of(tape: Tape) -> FigureSpec {
    tape.finish();
    FigureSpec {
        tape: Arc::new(tape),
        title: "A title\nthat is far too long for the picture. ".repeat(9),
        lanes: vec![Channel::Index(0), Channel::Index(1)],
        calibrations: Vec::new(),
        analysis: AnalysisSettings::default(),
        display: DisplaySettings { scale: Scale::Linear, palette: Palette::Gray, ..Default::default() },
        time_labels: Default::default(),
        annotations: Vec::new(),
        size: [458, 400],
    }
}

/// For each lane of the saved figure, its columns of pixels from the bottom up.
fn saved_lanes(figure: &FigureSpec) -> Vec<Vec<Vec<Rgb>>> {
    let (mut audio, mut file) = (HeldAudio::new(&figure.tape, figure.tape.span()), Vec::new());
    let empty = Figure::new(figure.clone(), Margins::Labelled, Frame(0)).unwrap();
    run_through(empty, &mut audio, &Compute::cpu()).unwrap().write(&mut file).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![Rgb::default(); figure.size[0] * figure.size[1]];
    let info = reader.next_frame(pixels.as_flattened_mut()).unwrap();
    assert_eq!([info.width as usize, info.height as usize], figure.size);
    let layout = figure.layout(Margins::Labelled).unwrap();
    let column = |x, ys: &Range<i32>| ys.clone().rev().map(|y| pixels[(y * 458 + x) as usize]).collect();
    layout.lanes.iter().map(|ys| layout.plot_x.clone().map(|x| column(x, ys)).collect()).collect()
}

#[test]
fn each_lanes_tone_lies_at_its_height_and_level_and_a_gap_is_hatched() {
    // Both lie on a bin.
    let tones = [(750.0, -20.0), (2750.0, -50.0)];
    let frame = |n| tones.map(|(hz, db)| 10_f64.powf(db / 20.0) * (TAU * hz * f64::from(n) / 8000.0).sin());
    let tape = Tape::new(Format::float(8000, 2));
    tape.append(&(0..8000).flat_map(frame).map(|x| x as f32).collect::<Vec<_>>(), Instant::now());
    tape.append_gap(Frames(8000), GapCause::Overrun);

    for (lane, (hz, db)) in saved_lanes(&figure_of(tape)).iter().zip(tones) {
        // Late in the tone, which is clear of the lane's name, and late in the gap.
        let [tone, gap] = [45, 90].map(|percent| &lane[lane.len() * percent / 100]);
        let (row, [gray, ..]) = tone.iter().enumerate().max_by_key(|(_, colour)| colour[0]).unwrap();
        assert_eq!(row, (hz / 4000.0 * tone.len() as f64) as usize);
        assert!((f64::from(*gray) / 255.0 * 120.0 - 120.0 - db).abs() < 0.3, "{db} dB is drawn as {gray}");
        let stripes = BTreeSet::from_iter(gap);
        assert!(stripes.len() == 2 && stripes.iter().all(|[red, _, blue]| red != blue), "{stripes:?}");
    }
}

#[test]
fn a_single_click_shows_where_a_pixel_covers_many_windows() {
    let (tape, mut samples) = (Tape::new(Format::float(8000, 1)), vec![0.0; 600_000]);
    samples[401_024] = 1.0;
    tape.append(&samples, Instant::now());
    let figure = FigureSpec { lanes: vec![Channel::Mix], ..figure_of(tape) };
    let along_time = saved_lanes(&figure)[0].iter().map(|column| column[100][0]).collect::<Vec<_>>();
    // A click in the middle of a Hann window of 512 frames reads 20·log10(4/512), or −42.1 dB.
    let click = along_time.len() * 401_024 / 600_000;
    assert!(along_time[click - 1..=click + 1].iter().max().unwrap().abs_diff(165) <= 1, "{along_time:?}");
    assert!(along_time[..click - 1].iter().chain(&along_time[click + 2..]).all(|&gray| gray == 0));
}

#[test]
fn a_sharp_click_is_thin_whatever_the_hop() {
    let (tape, mut samples) = (Tape::new(Format::float(8000, 1)), vec![0.0; 1200]);
    samples[600] = 1.0;
    tape.append(&samples, Instant::now());
    let mut figure = FigureSpec { lanes: vec![Channel::Mix], ..figure_of(tape) };
    (figure.display.mode, figure.analysis.step) = (Mode::Sharp, Step::Hop(127));
    let lit = saved_lanes(&figure)[0].iter().filter(|column| column[100][0] > 60).count();
    assert!((1..=3).contains(&lit), "the click is {lit} pixels wide");
}

#[test]
fn an_impossible_figure_is_refused() {
    let good = figure_of(Tape::new(Format::float(8000, 2)));
    for (figure, reason) in [
        (FigureSpec { size: [16_385, 400], ..good.clone() }, "limit of 16384"),
        (FigureSpec { size: [400, 100], ..good.clone() }, "no room"),
        (FigureSpec { lanes: vec![Channel::Index(2)], ..good }, "channel 3"),
    ] {
        let error = Figure::new(figure, Margins::Labelled, Frame(0)).err().unwrap();
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn an_annotation_is_outlined_around_its_sound_and_leaves_that_as_it_was() {
    let plain = FigureSpec {
        lanes: vec![Channel::Mix],
        ..figure_of(Tape::of(8000, 1, &crate::dsp::test_signals::noise(8000)))
    };
    let cue = Cue {
        span: Span::new(Frame(2000), Frame(6000)),
        band: Some([Hz(1000.0), Hz(3000.0)]),
        label: "Owl".to_owned(),
        ..Cue::default()
    };
    let annotated = saved_lanes(&FigureSpec { annotations: vec![cue], ..plain.clone() }).remove(0);
    let plain = saved_lanes(&plain).remove(0);
    let (width, height) = (plain.len(), plain[0].len());
    let is_same_inside = (width / 4..3 * width / 4)
        .all(|x| annotated[x][height / 4..3 * height / 4] == plain[x][height / 4..3 * height / 4]);
    assert!(is_same_inside);
    let is_outline = |column: &&Vec<_>| column[height / 2] == crate::plot::marks::colour("Owl");
    assert_eq!(annotated.iter().filter(is_outline).count(), 2);
}
