//! What a take's samples are, and where some are missing.

use std::fmt;

use serde::Serialize;

use super::Layout;
use crate::invalid::Invalid;
use crate::settings::Channel;
use crate::units::{Frame, Frames, SampleRate, Span};

/// How the source stored its samples before they became `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Integers of this many bits.
    Integer(u32),
    Float,
    /// A lossy codec of this name, which decodes to floats.
    Lossy(&'static str),
    /// G.711's A-law, whose extremes lie a little inside full scale.
    ALaw,
    /// G.711's µ-law, likewise.
    MuLaw,
}

impl Encoding {
    /// The greatest sample that the format holds. Samples at or above it are clipped.
    pub(crate) fn ceiling(self) -> f32 {
        match self {
            Self::Integer(bits) => (1.0 - 0.5_f64.powi(bits as i32 - 1)) as f32,
            Self::Float | Self::Lossy(_) => 1.0,
            Self::ALaw => 32_256.0 / 32_768.0,
            Self::MuLaw => 32_124.0 / 32_768.0,
        }
    }

    /// The least sample that the format holds. Samples at or below it are clipped.
    pub(crate) fn floor(self) -> f32 {
        match self {
            Self::Integer(_) | Self::Float | Self::Lossy(_) => -1.0,
            Self::ALaw | Self::MuLaw => -self.ceiling(),
        }
    }
}

/// The rate and layout of a take, within the program's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) struct Format {
    pub(crate) rate: SampleRate,
    pub(crate) channels: usize,
    pub(crate) encoding: Encoding,
    /// The positions of more than two channels, if the source tells them.
    pub(crate) layout: Option<Layout>,
}

impl Format {
    pub(crate) fn new(rate: SampleRate, channels: usize, encoding: Encoding) -> Result<Self, Invalid> {
        if !(1..=Channel::MAX_COUNT).contains(&channels) {
            return Err(Invalid(format!(
                "{channels} channels is outside the limit of 1 to {}",
                Channel::MAX_COUNT
            )));
        }
        if !(SampleRate(1)..=SampleRate::MAX).contains(&rate) {
            return Err(Invalid(format!(
                "a sample rate of {rate} is outside the limit of 1 Hz to 1.536 MHz"
            )));
        }
        Ok(Self { rate, channels, encoding, layout: None })
    }

    pub(crate) fn with_layout(self, layout: Option<Layout>) -> Self {
        Self { layout: layout.filter(|_| self.channels > 2), ..self }
    }

    /// Float samples, for formats that the program itself chooses.
    pub(crate) const fn float(rate: u32, channels: usize) -> Self {
        Self { rate: SampleRate(rate), channels, encoding: Encoding::Float, layout: None }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} · {} ch · ", self.rate, self.channels)?;
        match self.encoding {
            Encoding::Integer(bits) => write!(f, "{bits}-bit"),
            Encoding::Float => f.write_str("float"),
            Encoding::Lossy(codec) => f.write_str(codec),
            Encoding::ALaw => f.write_str("A-law"),
            Encoding::MuLaw => f.write_str("µ-law"),
        }
    }
}

/// Why audio was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum GapCause {
    /// A buffer filled before it was read.
    Overrun,
    /// The input, its server or a file's drive went away.
    Disconnected,
    /// The input stopped delivering.
    Stalled,
    /// A part of a file could not be decoded.
    Damaged,
    /// A file that is read in place was cut short or rewritten.
    Changed,
    /// The machine was asleep.
    Asleep,
    /// The application that is captured played nothing.
    Idle,
    /// No recorder was running: between two files, or until a trigger.
    Unrecorded,
}

impl GapCause {
    /// Whether there was sound to lose, so that the user must be told.
    pub(crate) fn is_a_loss(self) -> bool {
        !matches!(self, Self::Idle | Self::Unrecorded)
    }
}

/// Audio that was lost. It keeps its length on the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Gap {
    pub(crate) frame: Frame,
    pub(crate) lost_frames: Frames,
    pub(crate) cause: GapCause,
}

impl Gap {
    pub(crate) fn of(span: Span, cause: GapCause) -> Self {
        Self { frame: span.start, lost_frames: span.length(), cause }
    }

    pub(crate) fn span(self) -> Span {
        Span::at(self.frame, self.lost_frames)
    }

    /// The text of the cue point that marks this gap in a recording.
    pub(crate) fn label(self) -> String {
        format!("{} frames lost ({})", self.lost_frames.0, self.cause)
    }

    /// The gap that a cue point at `frame` marks, if its text is a gap's label.
    pub(crate) fn from_label(frame: Frame, label: &str) -> Option<Self> {
        let (lost, cause) = label.strip_suffix(')')?.split_once(" frames lost (")?;
        let lost = lost.parse().ok().filter(|lost| (1..i64::MAX / 2).contains(lost))?;
        Some(Self { frame, lost_frames: Frames(lost), cause: cause.parse().ok()? })
    }
}
