//! Which of the audio's channels is analysed.

use std::fmt;
use std::str::FromStr;

use super::{Invalid, stored_as_text};

/// One signal made from a take's channels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    /// The mean of every channel.
    #[default]
    Mix,
    /// Half of the first channel minus the second.
    Side,
    /// The channel with this index. Users count from 1, and this counts from 0.
    Index(usize),
}

impl Channel {
    /// The most channels that audio may have.
    pub(crate) const MAX_COUNT: usize = 64;

    /// Refuses a channel that audio with `channels` channels doesn't have.
    pub(crate) fn check(self, channels: usize) -> Result<(), Invalid> {
        let needed = match self {
            Self::Mix => 1,
            Self::Side => 2,
            Self::Index(index) => index + 1,
        };
        if needed <= channels {
            return Ok(());
        }
        Err(Invalid(format!("channel {self} needs {needed} channels, and the audio has {channels}")))
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mix => f.write_str("mix"),
            Self::Side => f.write_str("side"),
            Self::Index(index) => write!(f, "{}", index + 1),
        }
    }
}

impl FromStr for Channel {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text.trim().to_lowercase().as_str() {
            "mix" => Ok(Self::Mix),
            "side" => Ok(Self::Side),
            number => match number.parse::<usize>() {
                Ok(number @ 1..) => Ok(Self::Index(number - 1)),
                _ => Err(Invalid("a channel is mix, side or a number from 1".to_owned())),
            },
        }
    }
}

stored_as_text!(Channel);
