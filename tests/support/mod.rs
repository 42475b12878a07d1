//! What the integration tests share.

pub(crate) mod sound_server;
