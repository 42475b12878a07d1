//! Signals for tests and benchmarks, which owe nothing to the generator that users have.

/// A sine at 48 kHz.
#[cfg(test)]
pub(crate) fn sine(hz: f64, amplitude: f64, frames: usize) -> Vec<f32> {
    (0..frames)
        .map(|n| (amplitude * (std::f64::consts::TAU * hz * n as f64 / 48_000.0).sin()) as f32)
        .collect()
}

/// White noise, uniform between −0.5 and 0.5. Its mean square is 1/12.
pub(crate) fn noise(frames: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..frames).map(|_| random.f32() - 0.5).collect()
}

/// Writes mono samples at 48 kHz.
#[cfg(test)]
pub(crate) fn write_wav(path: &std::path::Path, samples: &[f32]) {
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
}
