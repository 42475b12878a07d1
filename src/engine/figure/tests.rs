//! Figures, read back from their files.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::fs;
use std::io::Cursor;
use std::time::Instant;

use super::*;
use crate::dsp::Scale;
use crate::plot::look::Rgb;
use crate::settings::{Mode, Palette, Step};
use crate::tape::{Format, GapCause};
use crate::units::Frames;

/// Two lanes of `tape` in gray, from −120 to 0 dBFS on a linear axis.
fn figure_of(tape: Tape, frames: [f64; 2]) -> Figure {
    tape.finish();
    Figure {
        tape: Arc::new(tape),
        title: "A title\nthat is far too long for the picture. ".repeat(9),
        lanes: vec![Channel::Index(0), Channel::Index(1)],
        calibrations: Vec::new(),
        analysis: AnalysisSettings::default(),
        display: DisplaySettings { scale: Scale::Linear, palette: Palette::Gray, ..Default::default() },
        frames,
        size: [458, 400],
    }
}

/// For each lane of the saved figure, its columns of pixels from the bottom up.
fn saved_lanes(figure: &Figure) -> Vec<Vec<Vec<Rgb>>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("view.png");
    save(figure, &mut Compute::cpu(), &path).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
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

    for (lane, (hz, db)) in saved_lanes(&figure_of(tape, [0.0, 24_000.0])).iter().zip(tones) {
        // This column lies clear of the lane's name.
        let (row, [gray, ..]) = lane[90].iter().enumerate().max_by_key(|(_, colour)| colour[0]).unwrap();
        assert_eq!(row, (hz / 4000.0 * lane[90].len() as f64) as usize);
        assert!((f64::from(*gray) / 255.0 * 120.0 - 120.0 - db).abs() < 0.3, "{db} dB is drawn as {gray}");
        let stripes = BTreeSet::from_iter(&lane[150]);
        assert!(stripes.len() == 2 && stripes.iter().all(|[red, _, blue]| red != blue), "{stripes:?}");
        assert!(lane[250].iter().all(|&colour| colour == GROUND));
    }
}

#[test]
fn a_single_click_shows_where_a_pixel_covers_many_windows() {
    let (tape, mut samples) = (Tape::new(Format::float(8000, 1)), vec![0.0; 600_000]);
    samples[401_024] = 1.0;
    tape.append(&samples, Instant::now());
    let figure = Figure { lanes: vec![Channel::Mix], ..figure_of(tape, [0.0, 600_000.0]) };
    let along_time = saved_lanes(&figure)[0].iter().map(|column| column[100][0]).collect::<Vec<_>>();
    // A click in the middle of a Hann window of 512 frames reads 20·log10(4/512), or −42.1 dB.
    assert!(along_time[199..=201].iter().max().unwrap().abs_diff(165) <= 1, "{along_time:?}");
    assert!(along_time[..199].iter().chain(&along_time[202..]).all(|&gray| gray == 0));
}

#[test]
fn a_sharp_click_is_thin_whatever_the_hop() {
    let (tape, mut samples) = (Tape::new(Format::float(8000, 1)), vec![0.0; 1200]);
    samples[600] = 1.0;
    tape.append(&samples, Instant::now());
    let mut figure = Figure { lanes: vec![Channel::Mix], ..figure_of(tape, [0.0, 1200.0]) };
    (figure.display.mode, figure.analysis.step) = (Mode::Sharp, Step::Hop(127));
    let lit = saved_lanes(&figure)[0].iter().filter(|column| column[100][0] > 60).count();
    assert!((1..=3).contains(&lit), "the click is {lit} pixels wide");
}

#[test]
fn an_impossible_figure_is_refused_and_leaves_no_file() {
    let (good, folder) =
        (figure_of(Tape::new(Format::float(8000, 2)), [0.0, 1.0]), tempfile::tempdir().unwrap());
    for (figure, reason) in [
        (Figure { size: [16_385, 400], ..good.clone() }, "limit of 16384"),
        (Figure { size: [400, 100], ..good.clone() }, "no room"),
        (Figure { frames: [5.0, 5.0], ..good.clone() }, "no time"),
        (Figure { lanes: vec![Channel::Index(2)], ..good }, "channel 3"),
    ] {
        let error = save(&figure, &mut Compute::cpu(), &folder.path().join("view.png")).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
