//! Times and checks one length on one device, from host memory to host memory.

use std::time::{Duration, Instant};

use realfft::RealFftPlanner;
use serde_json::Value;

use crate::backend::{Compute, Job, Values};
use crate::dsp::{Pool, RowMap, Windows};
use crate::settings::{AnalysisSettings, DisplaySettings, FftSize, Precision, Transform};
use crate::tape::Signal;
use crate::units::{Frame, Frames, SampleRate};

const RATE: SampleRate = SampleRate(48_000);
/// The samples of a timed job: about three minutes.
const SAMPLES: usize = 1 << 23;
/// Each figure is measured for at least this long.
const SPELL: Duration = Duration::from_millis(200);

pub(super) struct Figures {
    pub(super) windows_per_second: f64,
    pub(super) times_real_time: f64,
    pub(super) round_trip_ms: f64,
    pub(super) check: Option<Check>,
}

#[derive(Clone, Copy)]
pub(super) struct Check {
    /// The greatest error of a column's amplitudes, relative to their norm. It is infinite if any is NaN.
    pub(super) error: f64,
    pub(super) passed: bool,
}

impl Figures {
    pub(super) fn add_to(&self, line: &mut Value) {
        line["windows_per_second"] = self.windows_per_second.into();
        line["times_real_time"] = self.times_real_time.into();
        line["round_trip_ms"] = self.round_trip_ms.into();
        if let Some(Check { error, passed }) = self.check {
            (line["relative_error"], line["verified"]) = (error.into(), passed.into());
        }
    }
}

/// Noise at 48 kHz, under Hann's window at 75% overlap.
pub(super) struct Trial {
    transform: Transform,
    hop: Frames,
    bands: RowMap,
    noise: Vec<f32>,
}

impl Trial {
    pub(super) fn new(size: FftSize, precision: Precision) -> Self {
        let settings = AnalysisSettings { fft: Some(size), precision, ..Default::default() };
        let (transform, mut random) = (settings.transform(RATE), fastrand::Rng::with_seed(1));
        let noise = (0..SAMPLES).map(|_| random.f32() - 0.5).collect();
        Self {
            transform,
            hop: settings.grid(RATE).hop,
            bands: settings.crossovers.rows(transform, RATE),
            noise,
        }
    }

    pub(super) fn run(&self, compute: &Compute, verify: bool) -> Figures {
        let every = (SAMPLES - self.transform.size) / self.hop.count() + 1;
        let round_trip_ms = 1e3 * median_seconds(compute, &self.job(1).reduced_to(&self.bands));
        let windows_per_second =
            every as f64 / median_seconds(compute, &self.job(every).reduced_to(&self.bands));
        let times_real_time = windows_per_second * RATE.seconds_from_frames(self.hop);
        Figures {
            windows_per_second,
            times_real_time,
            round_trip_ms,
            check: verify.then(|| self.check(compute, every)),
        }
    }

    fn job(&self, count: usize) -> Job<'_> {
        Job::new(
            self.transform,
            Signal::from_slice(&self.noise),
            Windows { start: Frame(0), hop: self.hop, count },
        )
    }

    /// Compares bins, bands, pixels, and the end of a job of many batches, with realfft's results in `f64`.
    fn check(&self, compute: &Compute, every: usize) -> Check {
        const WINDOWS: usize = 16;
        let reference: Vec<_> = (0..WINDOWS).map(|index| self.reference(index)).collect();
        let pixels =
            RowMap::pixels(self.transform.bins(RATE), DisplaySettings::default().axis(RATE), 400, Pool::Max);
        let (bins, mut values) = (self.job(WINDOWS), Values::default());
        let long = self.job(every).reduced_to(&self.bands);
        compute.run(&long, &mut values);
        let mut error =
            relative_error(values.column(every - 1), &reduced(&long, &[self.reference(every - 1)]));
        for job in [
            bins,
            bins.pooled(WINDOWS, Pool::Mean).reduced_to(&self.bands),
            bins.pooled(2, Pool::Max).reduced_to(&pixels),
        ] {
            compute.run(&job, &mut values);
            for (actual, group) in values.columns().zip(reference.chunks(job.group)) {
                error = error.max(relative_error(actual, &reduced(&job, group)));
            }
        }
        compute.run(&self.job(1).in_decibels(), &mut values);
        let level_error = relative_error(values.column(0).map(|db| 10_f64.powf(db / 10.0)), &reference[0]);
        let limit = if self.transform.precision == Precision::F32 { 2e-6 } else { 1e-13 };
        // A level in dB is rounded more coarsely than the power that it stands for.
        Check { error, passed: error < limit && level_error < 5.0 * limit }
    }

    /// The bin powers of window `index`.
    fn reference(&self, index: usize) -> Vec<f64> {
        let length = self.transform.length;
        let samples = self.noise[index * self.hop.count()..].iter();
        let mut input: Vec<f64> =
            samples.zip(self.transform.window.coefficients(length)).map(|(&x, w)| f64::from(x) * w).collect();
        let fft = RealFftPlanner::new().plan_fft_forward(length);
        let mut spectrum = fft.make_output_vec();
        fft.process(&mut input, &mut spectrum).expect("the buffers have the plan's lengths");
        let scale = |bin: usize| if bin == 0 || 2 * bin == length { 0.25 } else { 1.0 };
        spectrum.iter().enumerate().map(|(bin, value)| value.norm_sqr() * scale(bin)).collect()
    }
}

/// The column that `job` makes of a group of windows' bin powers.
fn reduced(job: &Job<'_>, group: &[Vec<f64>]) -> Vec<f64> {
    let pooled = |bin: usize| match job.pool {
        Pool::Max => group.iter().map(|powers| powers[bin]).fold(0.0, f64::max),
        Pool::Mean => group.iter().map(|powers| powers[bin]).sum::<f64>() / group.len() as f64,
    };
    let bins: Vec<f64> = (0..job.transform.bin_count()).map(pooled).collect();
    job.rows.map(|map| map.rows().iter().map(|row| row.power(&bins)).collect()).unwrap_or(bins)
}

fn relative_error(actual: impl Iterator<Item = f64>, expected: &[f64]) -> f64 {
    let squares: f64 = actual.zip(expected).map(|(a, b)| (a.sqrt() - b.sqrt()).powi(2)).sum();
    if squares.is_nan() { f64::INFINITY } else { (squares / expected.iter().sum::<f64>()).sqrt() }
}

/// The first run builds programs and buffers, and isn't counted.
fn median_seconds(compute: &Compute, job: &Job<'_>) -> f64 {
    let (mut values, mut times) = (Values::default(), Vec::new());
    compute.run(job, &mut values);
    let began = Instant::now();
    while times.is_empty() || began.elapsed() < SPELL {
        let start = Instant::now();
        compute.run(job, &mut values);
        times.push(start.elapsed());
    }
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64()
}
