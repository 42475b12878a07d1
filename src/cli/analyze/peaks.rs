//! SKELETON.

use std::io;

use serde::Serialize;

use super::measures::UnderWay;
use crate::cli::request::Request;
use crate::tape::Format;
use crate::units::Frame;

/// It serializes as the value of this measurement's key.
#[derive(Serialize)]
pub(super) struct Found;

/// Use `measures::boxed(measurement, |result| Finding::…(Found …))`.
pub(super) fn start(_: &Request, _: Format, _: Frame) -> anyhow::Result<Box<dyn UnderWay>> {
    anyhow::bail!("not built")
}

impl Found {
    pub(super) fn print(&self, _: &Request) -> io::Result<()> {
        Ok(())
    }
}
