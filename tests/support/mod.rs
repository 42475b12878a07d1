//! What the integration tests share.

pub(crate) mod display;
pub(crate) mod faulty_driver;
pub(crate) mod sound_server;
