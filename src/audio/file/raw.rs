//! Headerless PCM.

use std::str::FromStr;

use crate::settings::Invalid;

/// What `--raw` says of the samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawFormat;

impl FromStr for RawFormat {
    type Err = Invalid;

    fn from_str(_: &str) -> Result<Self, Invalid> {
        Err(Invalid("headerless audio is not supported".to_owned()))
    }
}
