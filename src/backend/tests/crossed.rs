//! Auto and cross powers, against the DFT.

use super::reference::window_bins;
use super::{columns, noise, on_each_backend, open_within, windows};
use crate::backend::opencl::Limits;
use crate::backend::{Job, Partner};
use crate::dsp::Window;
use crate::settings::{Precision, Transform};
use crate::tape::Signal;
use crate::units::Frames;

/// A job whose two signals differ in length, and whose windows run past both ends.
fn job(samples: &[f32], transform: Transform, hop: usize, count: usize, group: usize) -> Job<'_> {
    let partner = Partner { signal: Signal::from_slice(&samples[11..]), lag: Frames(-9) };
    Job::new(transform, Signal::from_slice(samples), windows(-20, hop, count)).crossed_with(partner, group)
}

fn assert_matches_the_dft(name: &str, job: &Job<'_>, columns: &[Vec<f64>]) {
    let partner = job.partner.unwrap();
    assert_eq!(columns.len(), job.column_count());
    for (index, actual) in columns.iter().enumerate() {
        let run = job.windows.part(index * job.group..(index + 1) * job.group);
        let mut expected = vec![[0.0; 4]; job.transform.bin_count()];
        for start in (0..run.count).map(|window| run.start + run.hop * window as i64) {
            let xs = window_bins(job.transform, job.signal, start);
            let ys = window_bins(job.transform, partner.signal, start + partner.lag);
            for (mean, (x, y)) in expected.iter_mut().zip(xs.iter().zip(ys)) {
                let terms = [x.norm_sqr(), y.norm_sqr(), (x.conj() * y).re, (x.conj() * y).im];
                *mean = std::array::from_fn(|part| mean[part] + terms[part] / run.count as f64);
            }
        }
        let expected = expected.as_flattened();
        let error = actual.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
        let norm = expected.iter().map(|value| value * value).sum::<f64>().sqrt();
        let tolerance = if job.transform.precision == Precision::F32 { 2e-6 } else { 1e-13 };
        assert!(actual.len() == expected.len() && error <= tolerance * norm, "{name}: {error:e} in {job:?}");
    }
}

#[test]
fn every_backend_matches_in_any_grouping() {
    let (samples, padded) = (noise(700), Transform { length: 64, ..Transform::plain(50, Window::Hann) });
    let odd = Transform { precision: Precision::F64, ..Transform::plain(45, Window::Blackman) };
    for (transform, hop, count, group) in [(padded, 17, 44, 44), (padded, 90, 7, 3), (odd, 20, 5, 1)] {
        let job = job(&samples, transform, hop, count, group);
        on_each_backend(&job).iter().for_each(|(name, columns)| assert_matches_the_dft(name, &job, columns));
    }
}

#[test]
fn a_tiny_device_sums_a_long_column_in_several_launches_and_batches() {
    let mut device = open_within(|limits| Limits { buffer_bytes: 4096, ..limits });
    let samples = noise(700);
    for group in [30, 2] {
        let job = job(&samples, Transform::plain(64, Window::Hann), 7, 33, group);
        assert_matches_the_dft("OpenCL", &job, &columns(&mut device, &job));
    }
}
