//! Which of the audio's channels is analysed.

use std::fmt;
use std::str::FromStr;

use super::text::stored_as_text;
use crate::invalid::Invalid;

/// One signal made from a take's channels, or all of them side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    /// Every channel on its own. Each reading is the greatest of theirs.
    #[default]
    Loudest,
    /// The mean of every channel.
    Mix,
    /// Half of the first channel minus the second.
    Side,
    /// The channel with this index. Users count from 1, and this counts from 0.
    Index(usize),
}

impl Channel {
    /// The most channels that audio may have.
    pub(crate) const MAX_COUNT: usize = 64;

    /// The signals that are analysed for it, of audio with `channels` channels. There is at least one.
    pub(crate) fn parts(self, channels: usize) -> impl ExactSizeIterator<Item = Self> {
        let is_all = self == Self::Loudest;
        (0..if is_all { channels.max(1) } else { 1 })
            .map(move |index| if is_all { Self::Index(index) } else { self })
    }

    /// Its number as users count, if it is one of the audio's own channels.
    pub(crate) fn number(self) -> Option<usize> {
        if let Self::Index(index) = self { Some(index + 1) } else { None }
    }

    /// Its name as a heading.
    pub(crate) fn label(self) -> String {
        match self {
            Self::Loudest => "Loudest".to_owned(),
            Self::Mix => "Mix".to_owned(),
            Self::Side => "Side".to_owned(),
            Self::Index(_) => format!("Channel {self}"),
        }
    }

    /// Refuses a channel that audio with `channels` channels doesn't have.
    pub(crate) fn check(self, channels: usize) -> Result<(), Invalid> {
        let needed = match self {
            Self::Loudest | Self::Mix => 1,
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
            Self::Loudest => f.write_str("loudest"),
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
            "loudest" => Ok(Self::Loudest),
            "mix" => Ok(Self::Mix),
            "side" => Ok(Self::Side),
            number => match number.parse::<usize>() {
                Ok(number @ 1..) => Ok(Self::Index(number - 1)),
                _ => Err(Invalid("a channel is loudest, mix, side or a number from 1".to_owned())),
            },
        }
    }
}

stored_as_text!(Channel);
