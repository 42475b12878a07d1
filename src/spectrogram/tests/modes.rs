//! What each mode's picture must show, on both backends.

use std::f64::consts::TAU;
use std::sync::LazyLock;
use std::time::Duration;

use crate::backend::Compute;
use crate::dsp::test_signals::sine;
use crate::dsp::{FrequencyAxis, Pool, Scale};
use crate::plot::TimeAxis;
use crate::settings::{AnalysisSettings, Mode};
use crate::spectrogram::blend::Part;
use crate::spectrogram::layer::{LayerKey, Rows, TileRequest};
use crate::spectrogram::picture::Picture;
use crate::spectrogram::tiler::Tiler;
use crate::tape::Tape;
use crate::units::Hz;

const RATE: f64 = 48_000.0;
const AUDIBLE: FrequencyAxis = FrequencyAxis { scale: Scale::Log, low: Hz(20.0), high: Hz(24_000.0) };

/// A view of some audio, at the default size of 4096.
#[derive(Clone, Copy)]
struct View {
    mode: Mode,
    seconds: [f64; 2],
    axis: FrequencyAxis,
    size: [usize; 2],
    pool: Pool,
}

impl View {
    fn new(mode: Mode, seconds: [f64; 2], axis: FrequencyAxis, size: [usize; 2]) -> Self {
        Self { mode, seconds, axis, size, pool: Pool::Max }
    }

    fn time(&self) -> TimeAxis {
        TimeAxis::ending_at(self.seconds[1] * RATE, (self.seconds[1] - self.seconds[0]) * RATE, self.size[0])
    }

    /// Each backend's picture, as columns of levels in dB.
    fn pictures(&self, samples: &[f32]) -> [Vec<Vec<f64>>; 2] {
        static OPENCL: LazyLock<Compute> = LazyLock::new(|| {
            let choice = std::env::var("HERTZFALL_TEST_DEVICE").unwrap_or("opencl".to_owned());
            Compute::open(&choice.parse().unwrap()).unwrap()
        });
        let (tape, time) = (Tape::of(48_000, 1, samples), self.time());
        tape.finish();
        let rows = Rows::Pixels { axis: self.axis, height: self.size[1] };
        let key = LayerKey::new(&tape, &AnalysisSettings::default(), self.pool, rows)
            .in_mode(self.mode)
            .fitted_to(time);
        [&Compute::cpu(), &*OPENCL].map(|compute| {
            let wanted = |part: Part| TileRequest { key: part.key, columns: part.key.columns_for(time) };
            let mut tiler = Tiler::default();
            tiler.want(key.parts(time).into_iter().map(wanted).collect());
            while tiler.step(&tape, compute, Duration::from_secs(1)) {}
            let layers = tiler.layers();
            assert_eq!(compute.new_notices(), [""; 0]);
            let (picture, mut levels) = (Picture::new(key, time, &layers, tape.span(), &[]), Vec::new());
            let column = |pixel| {
                picture.levels(&picture.recipe(pixel), &mut levels);
                levels.iter().map(|level| level.db().0).collect()
            };
            time.pixels().map(column).collect()
        })
    }

    fn row_of(&self, hz: f64) -> f64 {
        self.axis.position_from_hz(Hz(hz)) * self.size[1] as f64
    }

    fn column_of(&self, seconds: f64) -> f64 {
        self.time().position_from_frame(seconds * RATE) * self.size[0] as f64
    }
}

fn linear(low: f64, high: f64) -> FrequencyAxis {
    FrequencyAxis { scale: Scale::Linear, low: Hz(low), high: Hz(high) }
}

fn power<'a>(levels: impl IntoIterator<Item = &'a f64>) -> f64 {
    levels.into_iter().map(|db| 10_f64.powf(db / 10.0)).sum()
}

fn loudest<'a>(levels: impl IntoIterator<Item = &'a f64>) -> f64 {
    levels.into_iter().copied().fold(f64::MIN, f64::max)
}

/// A sine of amplitude 0.1 that has made `turns` by each time.
fn glide(seconds: f64, turns: impl Fn(f64) -> f64) -> Vec<f32> {
    (0..(seconds * RATE) as usize).map(|n| (0.1 * (TAU * turns(n as f64 / RATE)).sin()) as f32).collect()
}

#[test]
fn sharp_puts_an_off_bin_tone_within_half_a_hertz() {
    for hz in [100.3, 1001.953, 15_007.7] {
        let view = View::new(Mode::Sharp, [0.4, 0.6], linear(hz - 40.0, hz + 40.0), [10, 800]);
        let near = view.row_of(hz - 0.5).ceil() as usize..view.row_of(hz + 0.5) as usize;
        for column in view.pictures(&sine(hz, 1.0, 48_000)).concat() {
            assert!(power(&column[near.clone()]) > 0.99, "{hz} Hz");
        }
    }
}

#[test]
fn sharp_puts_a_click_within_half_a_millisecond() {
    let mut samples = vec![0.0; 48_000];
    samples[24_123] = 1.0;
    let (view, at) = (View::new(Mode::Sharp, [0.48, 0.52], AUDIBLE, [200, 40]), 24_123.0 / RATE);
    let near = view.column_of(at - 0.0005).ceil() as usize..view.column_of(at + 0.0005) as usize;
    for picture in view.pictures(&samples) {
        let share = power(picture[near.clone()].iter().flatten()) / power(picture.iter().flatten());
        assert!(share > 0.99, "{share}");
    }
}

#[test]
fn sharp_puts_a_chirp_within_a_pixel_of_its_line() {
    // It climbs a row for each column.
    let view = View::new(Mode::Sharp, [0.5, 1.5], linear(3000.0, 7000.0), [400, 400]);
    for picture in view.pictures(&glide(2.0, |time| 1000.0 * time + 2000.0 * time * time)) {
        for x in 1..399 {
            // A column may fall between two bins, which lie further apart than the rows.
            let near = power(&picture[x][x - 1..=x + 1]);
            assert!(power(&picture[x]) - near < 1e-6, "column {x}");
            assert!(loudest(picture[x].iter().chain(&picture[x + 1])) > -23.0, "column {x}");
        }
    }
}

#[test]
fn a_steady_tone_reads_its_level_at_every_zoom_in_the_sharp_modes() {
    // 1000 Hz lies on the edge between two rows of both linear axes.
    let samples: Vec<f32> =
        sine(1000.0, 0.1, 480_000).iter().zip(sine(99.6, 0.1, 480_000)).map(|(a, b)| a + b).collect();
    for mode in [Mode::Sharp, Mode::MultiSharp] {
        for (seconds, axis, width) in [
            ([1.0, 9.0], AUDIBLE, 7),
            ([2.0, 4.0], linear(0.0, 24_000.0), 150),
            ([3.0, 3.01], AUDIBLE, 60),
            ([3.0, 3.5], linear(999.0, 1001.0), 90),
            ([3.0, 3.5], linear(99.5, 99.7), 9),
        ] {
            for column in View::new(mode, seconds, axis, [width, 240]).pictures(&samples).concat() {
                assert!((loudest(&column) + 20.0).abs() < 0.1, "{mode}, {seconds:?}: {}", loudest(&column));
            }
        }
    }
}

#[test]
fn sharp_conserves_the_power_of_noise() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut samples = vec![0.0; 131_072];
    samples[30_000..100_000].fill_with(|| random.f32() - 0.4);
    let expected = 2.0 * samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64;
    let view = View::new(Mode::Sharp, [0.0, 131_072.0 / RATE], linear(0.0, 24_000.0), [32, 50]);
    for picture in (View { pool: Pool::Mean, ..view }).pictures(&samples) {
        let error = 10.0 * (power(picture.iter().flatten()) / 32.0 / expected).log10();
        assert!(error.abs() < 0.01, "{error} dB");
    }
}

#[test]
fn multi_parts_close_bass_notes_and_close_clicks_in_one_picture() {
    let mut samples: Vec<f32> =
        sine(50.0, 0.1, 96_000).iter().zip(sine(56.0, 0.1, 96_000)).map(|(a, b)| a + b).collect();
    samples[48_000] += 1.0;
    samples[48_480] += 1.0;
    let view = View::new(Mode::Multi, [0.9, 1.1], AUDIBLE, [200, 1080]);
    let dip = |levels: &[f64], [first, second]: [usize; 2]| {
        let floor = levels[first..second].iter().copied().fold(f64::MAX, f64::min);
        loudest(&levels[first - 1..=first + 1]).min(loudest(&levels[second - 1..=second + 1])) - floor
    };
    for picture in view.pictures(&samples) {
        for column in &picture {
            assert!(dip(column, [50.0, 56.0].map(|hz| view.row_of(hz) as usize)) >= 6.0);
        }
        for row in view.row_of(5000.0) as usize..1080 {
            let levels: Vec<_> = picture.iter().map(|column| column[row]).collect();
            assert!(
                dip(&levels, [1.0, 1.01].map(|seconds| view.column_of(seconds) as usize)) >= 6.0,
                "row {row}"
            );
        }
    }
}

#[test]
fn a_sweep_keeps_its_level_through_every_transition_of_multi() {
    let growth = (20_000.0_f64 / 30.0).ln() / 120.0;
    let samples = glide(120.0, |time| 30.0 * (growth * time).exp_m1() / growth);
    for picture in View::new(Mode::Multi, [0.0, 120.0], AUDIBLE, [1920, 1080]).pictures(&samples) {
        // The longest window is half empty at the start.
        let maxima: Vec<_> = picture[6..].iter().map(loudest).collect();
        let worst = maxima.iter().map(|db| (db + 20.0).abs()).fold(0.0, f64::max);
        assert!(worst < 2.0, "{worst} dB");
    }
}

#[test]
fn noise_shows_no_seam_in_multi() {
    let mut random = fastrand::Rng::with_seed(6);
    let samples: Vec<f32> = (0..960_000).map(|_| random.f32() - 0.5).collect();
    let axis = FrequencyAxis { low: Hz(100.0), ..AUDIBLE };
    let view = View { pool: Pool::Mean, ..View::new(Mode::Multi, [1.0, 19.0], axis, [4, 64]) };
    for picture in view.pictures(&samples) {
        // Halving the window raises noise by 3 dB, and a row is an eighth of an octave.
        let means: Vec<f64> =
            (0..64).map(|row| picture.iter().map(|column| column[row]).sum::<f64>() / 4.0).collect();
        assert!(means.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 1.0), "{means:?}");
    }
}
