//! The devices of cpal's own hosts: ALSA without a sound server, WASAPI and Core Audio.

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, Host, SampleFormat, SupportedStreamConfig, SupportedStreamConfigRange};

use super::catalog::{ascending, rates_to_offer, system_audio_name};
use super::stream::{Driver, Stream};
use super::tap::{Block, Tap, cannot_open, unplugged};
use super::{Catalog, FormatRequest, InputInfo, OutputInfo};
use crate::audio::AudioError;
use crate::settings::Channel;
use crate::tape::{Encoding, Format};
use crate::units::SampleRate;

/// Whether an input stream on an output device carries what it plays.
const HAS_LOOPBACK: bool = cfg!(any(windows, target_os = "macos"));
/// ALSA's default device, which shares a card with other programs.
const ALSA_DEFAULT: &str = "alsa:default";

/// Lists devices, and opens them to ask for their formats only when the list has changed.
#[derive(Default)]
pub(super) struct Surveyor {
    outline: Catalog,
    catalog: Catalog,
}

impl Surveyor {
    pub(super) fn survey(&mut self) -> Result<Catalog, AudioError> {
        let host = host()?;
        let devices = usable_devices(&host);
        let outline = outline(&host, &devices);
        if outline != self.outline {
            let inputs = outline.inputs.iter().filter_map(|input| with_formats(&host, &devices, input));
            self.catalog = Catalog { inputs: inputs.collect(), outputs: outline.outputs.clone() };
            self.outline = outline;
        }
        Ok(self.catalog.clone())
    }
}

pub(super) fn connect(input: &InputInfo, request: FormatRequest) -> Result<Box<dyn Tap>, AudioError> {
    let host = host()?;
    let devices = usable_devices(&host);
    // An id may be a slot's number, so the name has to match too.
    let inputs = outline(&host, &devices).inputs;
    let is_present = inputs.iter().any(|other| other.id == input.id && other.name == input.name);
    let device = device_for(&host, &devices, input).filter(|_| is_present).ok_or_else(|| unplugged(input))?;
    let abilities = Abilities::of(&device, input).map_err(|error| cannot_open(input, error))?;
    let wanted = request.applied_to(abilities.own_format()?)?;
    let sample_format = abilities.sample_format_for(wanted).ok_or_else(|| {
        cannot_open(input, format!("it doesn't support {} channels at {}", wanted.channels, wanted.rate))
    })?;
    let format = Format::new(wanted.rate, wanted.channels, encoding(sample_format))?;
    let stream = Stream::start(&device, format, sample_format, Driver::Native)
        .map_err(|error| cannot_open(input, error))?;
    let silence = input.is_system_audio.then(|| play_silence(&device, &abilities.own)).flatten();
    Ok(Box::new(DeviceTap { stream, _silence: silence }))
}

struct DeviceTap {
    stream: Stream,
    _silence: Option<cpal::Stream>,
}

impl Tap for DeviceTap {
    fn format(&self) -> Format {
        self.stream.format()
    }

    fn read(&mut self) -> Result<Option<Block>, AudioError> {
        self.stream.read()
    }
}

/// Keeps an output running, since loopback delivers nothing while it is idle.
fn play_silence(device: &Device, own: &SupportedStreamConfig) -> Option<cpal::Stream> {
    let fill = |samples: &mut [f32], _: &cpal::OutputCallbackInfo| samples.fill(0.0);
    let stream = device.build_output_stream(own.config(), fill, |_| {}, None).ok()?;
    stream.play().ok().map(|()| stream)
}

pub(super) fn host() -> Result<Host, AudioError> {
    #[cfg(target_os = "linux")]
    return cpal::host_from_id(cpal::HostId::Alsa).map_err(|error| AudioError::Failed(error.to_string()));
    #[cfg(not(target_os = "linux"))]
    Ok(cpal::default_host())
}

fn id_of(device: &Device) -> String {
    device.id().map(|id| id.to_string()).unwrap_or_default()
}

fn name_of(device: &Device) -> String {
    device.description().map_or_else(|_| id_of(device), |description| description.name().to_owned())
}

/// The host's device with this id, usable or not.
pub(super) fn find(host: &Host, id: &str) -> Option<Device> {
    host.devices().ok()?.find(|device| id_of(device) == id)
}

fn usable_devices(host: &Host) -> Vec<Device> {
    let mut devices: Vec<_> = host.devices().into_iter().flatten().collect();
    if cfg!(target_os = "linux") {
        let ids: Vec<_> = devices.iter().map(id_of).collect();
        let usable = usable_alsa_ids(&ids);
        devices.retain(|device| usable.contains(&id_of(device).as_str()));
    }
    devices
}

/// Picks each piece of hardware once, by its card's name if possible, and the default if there is hardware.
fn usable_alsa_ids(ids: &[String]) -> Vec<&str> {
    let hardware = ids.iter().map(String::as_str).filter(|id| id.starts_with("alsa:hw:CARD="));
    let (numbered, named): (Vec<_>, Vec<_>) =
        hardware.partition(|id| id.split(['=', ',']).nth(1).is_some_and(|card| card.parse::<u32>().is_ok()));
    let mut usable = if named.is_empty() { numbered } else { named };
    if !usable.is_empty() {
        usable.push(ALSA_DEFAULT);
    }
    usable
}

/// The catalog without formats, which needs no device to be opened.
fn outline(host: &Host, devices: &[Device]) -> Catalog {
    let default_input = host.default_input_device().as_ref().map(id_of);
    let default_output = host.default_output_device().as_ref().map(id_of);
    let mut catalog = Catalog::default();
    let mut loopbacks = Vec::new();
    for device in devices {
        let (id, name) = (id_of(device), name_of(device));
        let input = InputInfo { id: id.clone(), name: name.clone(), ..InputInfo::default() };
        if device.supports_input() {
            catalog.inputs.push(InputInfo { is_default: default_input.as_ref() == Some(&id), ..input });
        } else if HAS_LOOPBACK && device.supports_output() {
            loopbacks.push(InputInfo { name: system_audio_name(&name), is_system_audio: true, ..input });
        }
        if device.supports_output() {
            catalog.outputs.push(OutputInfo {
                is_default: default_output.as_ref() == Some(&id),
                id,
                name,
                channels: None,
            });
        }
    }
    loopbacks.sort_by_key(|input| default_output.as_ref() != Some(&input.id));
    catalog.inputs.append(&mut loopbacks);
    catalog
}

/// The device to open for `input`.
fn device_for(host: &Host, devices: &[Device], input: &InputInfo) -> Option<Device> {
    let device = devices.iter().find(|device| id_of(device) == input.id)?;
    // cpal lacks the packed 24-bit samples that are all some USB cards offer. ALSA's `plughw` widens them.
    let has_no_formats = || device.supported_input_configs().is_ok_and(|mut ranges| ranges.next().is_none());
    match input.id.strip_prefix("alsa:hw:") {
        Some(address) if has_no_formats() => find(host, &format!("alsa:plughw:{address}")),
        _ => Some(device.clone()),
    }
}

/// Adds the formats to an input. Hardware that won't tell is busy, and stays listed; a plug-in is unusable.
fn with_formats(host: &Host, devices: &[Device], input: &InputInfo) -> Option<InputInfo> {
    let Ok(abilities) = Abilities::of(&device_for(host, devices, input)?, input) else {
        return (input.id != ALSA_DEFAULT).then(|| input.clone());
    };
    let supports = |rate: SampleRate| abilities.ranges.iter().any(|range| range.contains_rate(rate.0));
    let counts = abilities.ranges.iter().map(|range| usize::from(range.channels()));
    Some(InputInfo {
        format: abilities.own_format().ok(),
        rates: rates_to_offer(SampleRate(abilities.own.sample_rate()), supports),
        channel_counts: ascending(counts.filter(|&count| count <= Channel::MAX_COUNT)),
        ..input.clone()
    })
}

/// The formats that a device can capture.
struct Abilities {
    own: SupportedStreamConfig,
    ranges: Vec<SupportedStreamConfigRange>,
}

impl Abilities {
    fn of(device: &Device, input: &InputInfo) -> Result<Self, cpal::Error> {
        Ok(if input.is_system_audio {
            Self {
                own: device.default_output_config()?,
                ranges: device.supported_output_configs()?.collect(),
            }
        } else {
            Self { own: device.default_input_config()?, ranges: device.supported_input_configs()?.collect() }
        })
    }

    fn own_format(&self) -> Result<Format, AudioError> {
        let (rate, channels) = (SampleRate(self.own.sample_rate()), usize::from(self.own.channels()));
        let own = Format::new(rate, channels, encoding(self.own.sample_format()))?;
        Ok(Format::new(rate, channels, self.sample_format_for(own).map_or(own.encoding, encoding))?)
    }

    /// The sample format that keeps the most at this rate and channel count. Floats keep everything.
    fn sample_format_for(&self, format: Format) -> Option<SampleFormat> {
        let ranges = self.ranges.iter().filter(|range| usize::from(range.channels()) == format.channels);
        let offered =
            ranges.filter(|range| range.contains_rate(format.rate.0)).map(|range| range.sample_format());
        let is_own = (self.own.sample_rate(), self.own.channels().into()) == (format.rate.0, format.channels);
        offered
            .chain(is_own.then(|| self.own.sample_format()))
            .filter(|sample_format| !sample_format.is_dsd())
            .max_by_key(|&sample_format| {
                (sample_format == SampleFormat::F32, sample_format.bits_per_sample())
            })
    }
}

fn encoding(format: SampleFormat) -> Encoding {
    if format.is_float() { Encoding::Float } else { Encoding::Integer(format.bits_per_sample()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usable(ids: &str) -> String {
        let ids: Vec<_> = ids.split(' ').map(|id| format!("alsa:{id}")).collect();
        usable_alsa_ids(&ids).join(" ").replace("alsa:", "")
    }

    #[test]
    fn alsa_hardware_is_listed_once_and_plug_ins_not_at_all() {
        assert_eq!(usable("null lavrate jack oss pulse upmix default"), "");
        assert_eq!(usable("default dsnoop:CARD=PCH,DEV=0 hw:CARD=0,DEV=0"), "hw:CARD=0,DEV=0 default");
        assert_eq!(
            usable("hw:CARD=PCH,DEV=0 plughw:CARD=PCH,DEV=0 hw:CARD=0,DEV=0 plughw:CARD=0,DEV=0"),
            "hw:CARD=PCH,DEV=0 default"
        );
    }
}
