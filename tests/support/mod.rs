//! What the integration tests share.

pub(crate) mod display;
pub(crate) mod sound_server;
