//! What cpal doesn't tell about ALSA's devices.

use alsa::pcm::{Format, HwParams, PCM};
use cpal::{Device, SampleFormat, SupportedBufferSize, SupportedStreamConfigRange};

use super::ids::{ALSA_DEFAULT, id_of};
use super::mode::{Direction, Mode};
use crate::audio::host::catalog::{ascending, rates_to_offer};
use crate::settings::Channel;
use crate::units::SampleRate;

/// Each piece of hardware once, and the default if there is hardware.
pub(super) fn usable(mut devices: Vec<Device>) -> Vec<Device> {
    let ids: Vec<_> = devices.iter().map(id_of).collect();
    let usable = usable_ids(&ids);
    devices.retain(|device| usable.contains(&id_of(device).as_str()));
    devices
}

/// Hardware goes by its card's name if possible, since its number may change.
fn usable_ids(ids: &[String]) -> Vec<&str> {
    let hardware = ids.iter().map(String::as_str).filter(|id| id.starts_with("alsa:hw:CARD="));
    let (numbered, named): (Vec<_>, Vec<_>) =
        hardware.partition(|id| id.split(['=', ',']).nth(1).is_some_and(|card| card.parse::<u32>().is_ok()));
    let mut usable = if named.is_empty() { numbered } else { named };
    if !usable.is_empty() {
        usable.push(ALSA_DEFAULT);
    }
    usable
}

/// The rates and channel counts at which the hardware itself has packed 24-bit samples.
pub(super) fn packed_modes(device: &Device, direction: Direction) -> Vec<Mode> {
    let id = id_of(device);
    let Some(name) = id.strip_prefix("alsa:").filter(|name| name.starts_with("hw:")) else {
        return Vec::new();
    };
    // It is an error to ask for the format of a card that lacks it.
    probe_packed(name, direction).unwrap_or_default()
}

fn probe_packed(name: &str, direction: Direction) -> alsa::Result<Vec<Mode>> {
    let stream =
        if direction == Direction::Output { alsa::Direction::Playback } else { alsa::Direction::Capture };
    let pcm = PCM::new(name, stream, true)?;
    let mut modes = Vec::new();
    for channels in 1..=Channel::MAX_COUNT as u16 {
        let params = HwParams::any(&pcm)?;
        params.set_format(Format::S243LE)?;
        if params.set_channels(channels.into()).is_err() {
            continue;
        }
        let usual =
            rates_to_offer(SampleRate(params.get_rate_max()?), |rate| params.test_rate(rate.0).is_ok());
        for SampleRate(rate) in ascending(usual.into_iter().chain([SampleRate(params.get_rate_min()?)])) {
            let sizes = SupportedBufferSize::Unknown;
            let range = SupportedStreamConfigRange::new(channels, rate, rate, sizes, SampleFormat::I32);
            modes.push(Mode { range, is_packed: true });
        }
    }
    Ok(modes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usable(ids: &str) -> String {
        let ids: Vec<_> = ids.split(' ').map(|id| format!("alsa:{id}")).collect();
        usable_ids(&ids).join(" ").replace("alsa:", "")
    }

    #[test]
    fn hardware_is_listed_once_and_plug_ins_not_at_all() {
        assert_eq!(usable("null lavrate jack oss pulse upmix default"), "");
        assert_eq!(usable("default dsnoop:CARD=PCH,DEV=0 hw:CARD=0,DEV=0"), "hw:CARD=0,DEV=0 default");
        assert_eq!(
            usable("hw:CARD=PCH,DEV=0 plughw:CARD=PCH,DEV=0 hw:CARD=0,DEV=0 plughw:CARD=0,DEV=0"),
            "hw:CARD=PCH,DEV=0 default"
        );
    }
}
