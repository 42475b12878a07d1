//! What devices are called.

use cpal::Device;
use cpal::traits::DeviceTrait;

/// ALSA's default device, which shares a card with other programs.
pub(super) const ALSA_DEFAULT: &str = "alsa:default";

pub(super) fn id_of(device: &Device) -> String {
    device.id().map(|id| id.to_string()).unwrap_or_default()
}

pub(super) fn name_of(device: &Device) -> String {
    device.description().map_or_else(|_| id_of(device), |description| description.name().to_owned())
}
