//! How samples are stored in a file, and what WAV and FLAC writers have in common.

use std::fs::File;
use std::io;

use crate::audio::Cue;
use crate::invalid::Invalid;
use crate::settings::{Container, Depth, RecordingSettings};
use crate::tape::{Encoding, Format, Gap};
use crate::units::Frames;

/// A kind of file, and a depth, that can hold a take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coding {
    pub(super) container: Container,
    pub(super) depth: Depth,
}

impl Coding {
    pub(super) const FLOAT_WAV: Self = Self { container: Container::Wav, depth: Depth::Float32 };

    /// Refuses what FLAC can't hold, and a loss of bits that wasn't asked for.
    pub(crate) fn of(settings: RecordingSettings, format: Format) -> Result<Self, Invalid> {
        let container = settings.format;
        let depth = match (settings.bits, container) {
            (Some(depth), _) => depth,
            (None, Container::Wav) => Depth::Float32,
            (None, Container::Flac) => Self::exact_depth(format),
        };
        let is_usual_rate =
            format.rate.0 <= 65_535 || format.rate.0 <= 655_350 && format.rate.0.is_multiple_of(10);
        let refusal = match container {
            Container::Flac if depth == Depth::Float32 => {
                "FLAC has no floats or 32-bit samples, so choose 16 or 24 bits"
            }
            Container::Flac if format.channels > 8 => "FLAC has at most 8 channels, so choose WAV",
            Container::Flac if !is_usual_rate => "FLAC doesn't have this sample rate, so choose WAV",
            _ => return Ok(Self { container, depth }),
        };
        Err(Invalid(refusal.to_owned()))
    }

    /// The least depth that loses nothing.
    pub(crate) fn exact_depth(format: Format) -> Depth {
        match format.encoding {
            Encoding::Integer(..=16) | Encoding::ALaw | Encoding::MuLaw => Depth::Integer16,
            Encoding::Integer(..=24) => Depth::Integer24,
            _ => Depth::Float32,
        }
    }

    /// What a second takes. FLAC mostly takes less.
    pub(crate) fn bytes_per_second(self, format: Format) -> f64 {
        format.rate.hz() * (format.channels * self.depth as usize / 8) as f64
    }
}

/// The nearest integer sample of so many bits.
pub(super) fn quantised(sample: f32, depth: Depth) -> i32 {
    let full_scale = (1 << (depth as u32 - 1)) as f32;
    (sample * full_scale).round_ties_even().clamp(-full_scale, full_scale - 1.0) as i32
}

/// Lays audio out in a file, which can be read after every call.
pub(super) trait FileWriter: Send {
    fn frames(&self) -> Frames;

    /// The frames that are zeros because they were lost.
    fn gaps(&self) -> &[Gap];

    /// Appends whole frames, of which `gaps` were lost. After a failure, the file holds as many as fitted.
    fn append(&mut self, file: &File, samples: &[f32], gaps: &[Gap]) -> io::Result<()>;

    /// Replaces the cues, whose frames count from the file's start. The file may be finished.
    fn set_cues(&mut self, file: &File, cues: Vec<Cue>) -> io::Result<()>;

    fn finish(&mut self, _: &File) -> io::Result<()> {
        Ok(())
    }
}
