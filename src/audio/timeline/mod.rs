//! Many files as one take, placed by their start times. `docs/reference/timeline.md` has the rules.

mod decoded;
mod listing;
mod member;
mod placed;
mod placing;
mod scanner;
#[cfg(test)]
mod tests;

pub(crate) use listing::Listing;
pub(crate) use member::{FileState, Member, fingerprint};
pub(crate) use placed::{Placed, Timeline};
pub(crate) use placing::{MOST_NAMED, arrange};
pub(crate) use scanner::{Scanner, name_of};
