//! A test signal as a float WAV file. It has no fades, so that all of it can be measured.

use std::fs::File;
use std::io;

use crate::audio::record::write_wav;
use crate::dsp::signals::Oscillator;
use crate::invalid::Invalid;
use crate::settings::generator::{Routing, Sound};
use crate::tape::Format;
use crate::units::{Db, Frames};

/// Noise up to this long is scaled to its exact level. Longer noise is within 0.01 dB by itself.
const LONGEST_SCALED: Frames = Frames(1 << 25);

/// A sound of a given length, ready to be written.
pub(crate) struct Clip {
    oscillator: Oscillator,
    gain: f64,
    routing: Routing,
    format: Format,
    length: Frames,
}

impl Clip {
    /// Refuses a sound that `format` can't hold.
    pub(crate) fn new(sound: Sound, format: Format, seconds: f64) -> Result<Self, Invalid> {
        let (length, seed) = (format.rate.frames_from_seconds(seconds), fastrand::u64(..));
        if length == Frames(0) {
            return Err(Invalid(format!("the duration is shorter than a frame at {}", format.rate)));
        }
        sound.routing.check(format.channels)?;
        let oscillator = || Oscillator::new(sound.wave, format.rate, seed);
        let mut gain = sound.level.gain();
        if sound.wave.is_noise() && length <= LONGEST_SCALED {
            let mut rehearsal = oscillator()?;
            let energy: f64 = (0..length.0).map(|_| rehearsal.sample().powi(2)).sum();
            gain /= (2.0 * energy / length.0 as f64).sqrt().max(f64::EPSILON);
        }
        Ok(Self { oscillator: oscillator()?, gain, routing: sound.routing, format, length })
    }

    /// Writes it to an empty file, and returns its peak level.
    pub(crate) fn write(self, file: File) -> io::Result<Db> {
        let Self { mut oscillator, gain, routing, format, length } = self;
        let mut peak = 0_f32;
        let samples = (0..length.0).flat_map(|_| {
            let sample = (gain * oscillator.sample()) as f32;
            peak = peak.max(sample.abs());
            (0..format.channels).map(move |index| if routing.carries(index) { sample } else { 0.0 })
        });
        write_wav(file, format, samples)?;
        Ok(Db::from_amplitude(peak.into()))
    }
}
