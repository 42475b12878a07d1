//! cpal's own hosts: ALSA without a sound server, WASAPI and Core Audio.

mod abilities;
#[cfg(target_os = "linux")]
mod alsa;
mod ids;
mod mode;
mod rate;

use std::any::Any;
use std::sync::{Once, mpsc};
use std::thread;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, Host, SupportedStreamConfig};

use self::abilities::Abilities;
use self::ids::{ALSA_DEFAULT, id_of, name_of};
use self::mode::{Direction, Mode};
use self::rate::RateGuard;
pub(crate) use self::rate::restore_rates;
use super::catalog::{missing_input, system_audio_name};
use super::errors::missing_output;
use super::{Catalog, Endpoint, FormatRequest, InputInfo, InputKind, OutputInfo, cannot_open, cannot_play};
use crate::audio::AudioError;
use crate::tape::{Format, Layout};
use crate::threads::spawn;

/// Whether an input stream on an output device carries what it plays.
const HAS_LOOPBACK: bool = cfg!(any(windows, target_os = "macos"));

/// The size to ask for. WASAPI takes it for the whole buffer, which costs no latency. ALSA's buffer is two such
/// periods, and Core Audio's is one.
const BUFFER: Duration = Duration::from_millis(match () {
    () if cfg!(windows) => 200,
    () if cfg!(target_os = "macos") => 21,
    () => 40,
});

/// Lists devices, and opens them to ask for their formats only when the list has changed.
#[derive(Default)]
pub(super) struct DeviceLister {
    outline: Catalog,
    catalog: Catalog,
}

impl DeviceLister {
    pub(super) fn survey(&mut self) -> Catalog {
        let host = host();
        let devices = usable_devices(&host);
        let outline = outline(&host, &devices);
        if outline != self.outline {
            let inputs = outline.inputs.iter().filter_map(|input| with_formats(&devices, input));
            self.catalog = Catalog { inputs: inputs.collect(), ..outline.clone() };
            self.outline = outline;
        }
        self.catalog.clone()
    }
}

pub(super) fn find_input(input: &InputInfo, request: FormatRequest) -> Result<Endpoint, AudioError> {
    let host = host();
    let devices = usable_devices(&host);
    // An id may be a slot's number, so the name has to match too.
    let inputs = outline(&host, &devices).inputs;
    let is_present = inputs.iter().any(|other| other.id == input.id && other.name == input.name);
    let device = devices.into_iter().find(|device| is_present && id_of(device) == input.id);
    let device = device.ok_or_else(|| missing_input(input))?;

    let direction = Direction::of(input);
    let mut endpoint = endpoint(&host, device, direction, request).map_err(|error| match error {
        AudioError::Failed(reason) => cannot_open(&input.name, reason),
        error => error,
    })?;
    // Windows mixes in the order of a WAV file. No other host tells what its channels are for.
    if !(cfg!(windows) && input.is_system_audio()) {
        endpoint.format = endpoint.format.with_layout(Some(Layout::AUX));
    }
    Ok(endpoint)
}

pub(super) fn find_output(id: Option<&str>, request: FormatRequest) -> Result<Endpoint, AudioError> {
    let host = host();
    let device = match id {
        Some(id) => find(&host, id),
        None => host.default_output_device(),
    };
    let device = device.ok_or_else(|| missing_output(id))?;
    let name = name_of(&device);
    endpoint(&host, device, Direction::Output, request).map_err(|error| cannot_play(&name, error))
}

fn endpoint(
    host: &Host,
    device: Device,
    direction: Direction,
    request: FormatRequest,
) -> Result<Endpoint, AudioError> {
    let name = name_of(&device);
    let abilities = Abilities::once_free(&device, direction)?;
    let wanted = request.applied_to(abilities.own_format()?)?;
    let unsupported =
        || AudioError::Failed(format!("it doesn't support {} channels at {}", wanted.channels, wanted.rate));
    let mode = abilities.best_mode(wanted).ok_or_else(unsupported)?;

    let mut guards = Vec::<Box<dyn Any>>::new();
    if cfg!(target_os = "macos") && wanted.rate.0 != abilities.own.sample_rate() {
        guards.push(Box::new(RateGuard::new(&device, direction, &abilities.own)));
    }
    if direction == Direction::Loopback {
        guards.push(Box::new(play_silence(&device, &abilities.own)));
    }
    Ok(Endpoint {
        name,
        device: device_for(host, device, mode).ok_or_else(unsupported)?,
        format: Format { encoding: mode.encoding(), ..wanted },
        sample_format: mode.range.sample_format(),
        buffer: BUFFER,
        cycle: None,
        warning: None,
        _guards: guards,
    })
}

/// cpal lacks the packed 24-bit samples that are the best of some cards. ALSA's `plughw` widens them.
fn device_for(host: &Host, device: Device, mode: &Mode) -> Option<Device> {
    if mode.is_packed {
        find(host, &id_of(&device).replacen("alsa:hw:", "alsa:plughw:", 1))
    } else {
        Some(device)
    }
}

/// Keeps an output running, since loopback delivers nothing while it is idle.
fn play_silence(device: &Device, own: &SupportedStreamConfig) -> Option<cpal::Stream> {
    let fill = |samples: &mut [f32], _: &cpal::OutputCallbackInfo| samples.fill(0.0);
    let stream = device.build_output_stream(own.config(), fill, |_| {}, None).ok()?;
    stream.play().ok().map(|()| stream)
}

/// cpal's host. On Windows, cpal keeps a COM object of the first thread that asks it for a device, and crashes
/// once that thread has ended. So the first to ask is a thread that never ends.
fn host() -> Host {
    static FIRST_CALL: Once = Once::new();
    FIRST_CALL.call_once(|| {
        let (done, finished) = mpsc::channel();
        spawn("audio host", move || {
            drop(cpal::default_host().default_output_device());
            let _ = done.send(());
            loop {
                thread::park();
            }
        });
        let _ = finished.recv();
    });
    cpal::default_host()
}

/// The host's device with this id, usable or not.
fn find(host: &Host, id: &str) -> Option<Device> {
    host.device_by_id(&id.parse().ok()?)
}

fn usable_devices(host: &Host) -> Vec<Device> {
    let devices = host.devices().into_iter().flatten().collect();
    #[cfg(target_os = "linux")]
    let devices = alsa::usable(devices);
    devices
}

/// The catalog without formats, which needs no device to be opened.
fn outline(host: &Host, devices: &[Device]) -> Catalog {
    let default_input = host.default_input_device().as_ref().map(id_of);
    let default_output = host.default_output_device().as_ref().map(id_of);
    let mut catalog = Catalog::default();
    for device in devices {
        let id = id_of(device);
        let name = name_of(device);
        let input = InputInfo { id: id.clone(), name: name.clone(), ..InputInfo::default() };
        if device.supports_input() {
            catalog.inputs.push(InputInfo { is_default: default_input.as_ref() == Some(&id), ..input });
        } else if HAS_LOOPBACK && device.supports_output() {
            let kind = InputKind::SystemAudio { output: id.clone() };
            catalog.inputs.push(InputInfo { name: system_audio_name(&name), kind, ..input });
        }
        if device.supports_output() {
            let is_default = default_output.as_ref() == Some(&id);
            catalog.outputs.push(OutputInfo { is_default, id, name, channels: None });
        }
    }
    catalog.sorted()
}

/// Adds the formats to an input. Hardware that won't tell is busy, and stays listed; a plug-in is unusable.
fn with_formats(devices: &[Device], input: &InputInfo) -> Option<InputInfo> {
    let device = devices.iter().find(|device| id_of(device) == input.id)?;
    let Ok(abilities) = Abilities::of(device, Direction::of(input)) else {
        return (input.id != ALSA_DEFAULT).then(|| input.clone());
    };
    Some(InputInfo {
        format: abilities.own_format().ok(),
        rates: abilities.rates(),
        channel_counts: abilities.channel_counts(),
        ..input.clone()
    })
}
