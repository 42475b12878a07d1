//! A quick test that a device computes what the CPU does.

use super::cpu::Cpu;
use super::{BackendError, Job, Values};
use crate::dsp::{Pool, Row, RowMap, Window, Windows};
use crate::settings::Transform;
use crate::tape::Signal;
use crate::units::{Frame, Frames};

/// How far a level may lie from the CPU's. Rounding moves the weakest bins of noise by a tenth of this.
const TOLERANCE_DB: f64 = 0.01;

/// Has `run` do small jobs of this length, which between them use every kernel and every kind of row.
pub(super) fn self_check(
    length: usize,
    mut run: impl FnMut(&Job<'_>, &mut Values) -> Result<(), BackendError>,
) -> Result<(), BackendError> {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<f32> = (0..4 * length).map(|_| random.f32() - 0.5).collect();
    let rows = RowMap::new(vec![
        Row::Between { below: 2, fraction: 0.25 },
        Row::Max { first: 3, last: length / 3 },
        Row::Sum { first: 5, last: length / 2, first_weight: 0.5, weight: 1.0, last_weight: 2.0 },
    ]);
    let job = |count| {
        let windows = Windows { start: Frame(-2), hop: Frames::of(length / 16 + 1), count };
        Job::new(Transform::plain(length, Window::Hann), Signal::from_slice(&noise), windows).in_decibels()
    };
    let (mut cpu, mut expected, mut actual) = (Cpu::default(), Values::default(), Values::default());
    for job in [job(3), job(5).pooled(2, Pool::Max).reduced_to(&rows), job(32).pooled(32, Pool::Mean)] {
        cpu.compute(&job, &mut expected);
        run(&job, &mut actual)?;
        let mut levels = actual.columns().flatten().zip(expected.columns().flatten());
        if let Some((actual, expected)) = levels.find(|(a, b)| a.is_nan() || (a - b).abs() > TOLERANCE_DB) {
            return Err(BackendError::Failed(format!(
                "its self-check read {actual:.2} dB for {expected:.2} dB"
            )));
        }
    }
    Ok(())
}
