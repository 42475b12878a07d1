//! Which audio input and which compute device to use.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use super::text::stored_as_text;

/// Where transforms run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum DeviceChoice {
    /// The best real GPU that passes a self-check, and otherwise the CPU.
    #[default]
    Auto,
    /// The built-in SIMD transforms.
    Cpu,
    /// The best real GPU.
    Gpu,
    /// The best OpenCL device of any type.
    OpenCl,
    /// An OpenCL device's id, or a part of its name.
    Named(String),
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::OpenCl => "opencl",
            Self::Named(name) => name,
        })
    }
}

impl FromStr for DeviceChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let mut words = [Self::Auto, Self::Cpu, Self::Gpu, Self::OpenCl].into_iter();
        let word = words.find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim()));
        Ok(word.unwrap_or_else(|| Self::Named(text.trim().to_owned())))
    }
}

stored_as_text!(DeviceChoice);

/// Where live audio comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum InputChoice {
    /// The system's default input.
    #[default]
    Default,
    /// What the default output is playing.
    System,
    /// The built-in demo signal.
    Demo,
    /// An input's id, or a unique part of its id or name.
    Named(String),
}

impl fmt::Display for InputChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Default => "default",
            Self::System => "system",
            Self::Demo => "demo",
            Self::Named(name) => name,
        })
    }
}

impl FromStr for InputChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let mut words = [Self::Default, Self::System, Self::Demo].into_iter();
        let word = words.find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim()));
        Ok(word.unwrap_or_else(|| Self::Named(text.trim().to_owned())))
    }
}

stored_as_text!(InputChoice);
