//! The real window, on a private display, listening to a private sound server.

#![cfg(target_os = "linux")]
// A helper's panic fails its test, which is what it is for.
#![allow(clippy::unwrap_used)]

mod disk;
mod drivers;
mod picture;
mod rig;
mod sound;
mod start;
#[path = "../support/mod.rs"]
mod support;
mod workspace;
