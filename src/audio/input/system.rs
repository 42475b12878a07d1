//! The choice between a PulseAudio or PipeWire server and cpal's own devices.

#[cfg(target_os = "linux")]
use super::pulse;
use super::tap::Tap;
use super::{Catalog, FormatRequest, InputInfo, device};
use crate::audio::AudioError;

/// The machine's audio, with what makes the next survey cheap.
#[derive(Default)]
pub(super) struct System {
    #[cfg(target_os = "linux")]
    server: pulse::Surveyor,
    devices: device::Surveyor,
}

impl System {
    /// Lists the sound server's devices if one is running, since it then owns the hardware.
    pub(super) fn survey(&mut self) -> Result<Catalog, AudioError> {
        #[cfg(target_os = "linux")]
        if let Some(catalog) = self.server.survey()? {
            return Ok(catalog);
        }
        self.devices.survey()
    }
}

/// Opens `input`, and never another in its place. This may hang.
pub(super) fn connect(input: &InputInfo, request: FormatRequest) -> Result<Box<dyn Tap>, AudioError> {
    #[cfg(target_os = "linux")]
    if pulse::owns(input) {
        return pulse::connect(input, request);
    }
    device::connect(input, request)
}
