//! A cpal host that speaks the protocol of PulseAudio, which PipeWire speaks too.
//!
//! cpal's own host for it can't choose a channel map, pin a stream to its device or keep a backlog.

mod application;
mod connection;
mod device;
mod device_trait;
mod format;
mod mix;
mod pipewire;
mod playback;
mod record;
mod server;
mod stream;

use std::time::Duration;

use cpal::platform::CustomDevice;
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{BufferSize, SampleFormat, StreamConfig};

use self::connection::{Connection, Packet};
use self::device::{Device, MAX_CHANNELS, MAX_RATE, Role};
use self::server::{DEVICE_PREFIX, Server};
use super::catalog::{ascending, missing_input, rates_to_offer};
use super::errors::missing_output;
use super::{Catalog, Endpoint, FormatRequest, InputInfo, InputKind, OutputInfo, cannot_open, cannot_play};
use crate::audio::AudioError;
use crate::tape::Format;
use crate::units::{Frames, SampleRate};

/// How often a source is asked to deliver. The server queues whatever isn't read in time.
const PERIOD: Duration = Duration::from_millis(10);

/// Lists the server's devices, over one connection for as long as it lasts.
#[derive(Default)]
pub(super) struct DeviceLister(Option<Connection>);

impl DeviceLister {
    /// The catalog, or `None` if no server is running.
    pub(super) fn survey(&mut self) -> Result<Option<Catalog>, AudioError> {
        if let Some(Ok(catalog)) = self.0.as_mut().map(catalog) {
            return Ok(Some(catalog));
        }
        self.0 = None;
        self.0 = Connection::try_open()?;
        self.0.as_mut().map(catalog).transpose()
    }
}

fn catalog(connection: &mut Connection) -> Result<Catalog, AudioError> {
    let mut catalog = Catalog::default();
    for device in Server::survey(connection)?.devices()? {
        match device.role.clone() {
            Role::Source => catalog.inputs.push(input_info(device, InputKind::Device)),
            Role::Monitor { sink_id } => {
                catalog.inputs.push(input_info(device, InputKind::SystemAudio { output: sink_id }));
            }
            Role::Application => catalog.applications.push(input_info(device, InputKind::Application)),
            Role::Sink => catalog.outputs.push(OutputInfo {
                id: device.id,
                name: device.name,
                is_default: device.is_default,
                channels: Some(device.spec.channels.into()),
            }),
        }
    }
    Ok(catalog.sorted())
}

fn input_info(device: Device, kind: InputKind) -> InputInfo {
    let own_rate = SampleRate(device.spec.sample_rate);
    // PulseAudio would only resample to a higher rate, but PipeWire takes the hardware along.
    let highest = if device.graph.is_some() { MAX_RATE } else { own_rate };
    let channels = usize::from(device.spec.channels);
    InputInfo {
        format: format::own_format(&device).ok(),
        id: device.id,
        name: device.name,
        is_default: device.is_default,
        kind,
        rates: rates_to_offer(own_rate, |rate| rate <= highest),
        channel_counts: ascending([1, channels.min(2), channels]),
    }
}

pub(super) fn owns(input: &InputInfo) -> bool {
    input.id.starts_with(DEVICE_PREFIX) || input.kind == InputKind::Application
}

pub(super) fn find_input(input: &InputInfo, request: FormatRequest) -> Result<Endpoint, AudioError> {
    let device = present_input(&input.id)?.ok_or_else(|| missing_input(input))?;
    let own = format::own_format(&device)?;
    let wanted = request.applied_to(own)?;
    if wanted.rate > MAX_RATE.max(own.rate) || wanted.channels > MAX_CHANNELS.into() {
        let limit = format!("the sound server's limit is {MAX_CHANNELS} channels at {MAX_RATE}");
        return Err(cannot_open(&input.name, limit));
    }

    let (rate, warning) = true_rate(&device, wanted).map_err(|error| cannot_open(&input.name, error))?;
    // A cycle's length is known only if the graph runs at the stream's rate.
    let has_graphs_rate = device.graph.is_some_and(|graph| rate >= graph.default_rate);
    let cycle = has_graphs_rate.then(|| Frames(pipewire::cycle(rate).into()));
    let format = format::with_positions(Format { rate, ..wanted }, &device);
    Ok(Endpoint { cycle, warning, ..endpoint(device, format) })
}

fn present_input(id: &str) -> Result<Option<Device>, cpal::Error> {
    Ok(Server::survey(&mut Connection::open()?)?.input_devices()?.find(|device| device.id == id))
}

/// The rate to capture at, and a warning if the audio doesn't really have the rate that is wanted.
fn true_rate(device: &Device, wanted: Format) -> Result<(SampleRate, Option<String>), cpal::Error> {
    let name = &device.name;
    let own = SampleRate(device.spec.sample_rate);
    if let Some(graph) = device.graph {
        let locked = pipewire::locked_rate();
        if let Some(locked) = locked.filter(|&locked| locked < wanted.rate) {
            let cause = format!("PipeWire's clock.force-rate holds it at {locked}");
            return Ok((locked, Some(format!("{name} can't be captured at {}: {cause}", wanted.rate))));
        }
        if wanted.rate > graph.default_rate.max(own) && device.role == Role::Source {
            let reached = rate_reached(device, wanted)?.min(wanted.rate);
            let warning = format!("{name} can't be captured at {}: it runs at {reached}", wanted.rate);
            return Ok((reached, (reached < wanted.rate).then_some(warning)));
        }
        // What a sink or a program plays is taken from the graph itself.
        if device.role != Role::Source {
            return Ok((wanted.rate, None));
        }
    }
    let warning = format!("{name} runs at {own}, and is only converted to {}", wanted.rate);
    Ok((wanted.rate, (wanted.rate > own).then_some(warning)))
}

/// The rate at which a PipeWire source runs while a stream asks it for `wanted`.
fn rate_reached(device: &Device, wanted: Format) -> Result<SampleRate, cpal::Error> {
    let config = StreamConfig { channels: 1, sample_rate: wanted.rate.0, buffer_size: BufferSize::Default };
    let (mut connection, _) = record::open(device, config)?;
    // The source has changed its rate by the time that audio comes.
    while connection.listen()?.is_some_and(|packet| !matches!(packet, Packet::Audio(_))) {}
    let running = present_input(&device.id)?;
    Ok(SampleRate(running.as_ref().unwrap_or(device).default_input_config()?.sample_rate()))
}

/// `None` means that no server is running.
pub(super) fn find_output(id: Option<&str>, request: FormatRequest) -> Result<Option<Endpoint>, AudioError> {
    let Some(mut connection) = Connection::try_open()? else { return Ok(None) };
    let server = Server::survey(&mut connection)?;
    let device = match id {
        Some(id) => server.output_devices()?.find(|device| device.id == id),
        None => server.default_output_device(),
    };
    let device = device.ok_or_else(|| missing_output(id))?;
    let own = format::own_format(&device).map_err(|error| cannot_play(&device.name, error))?;
    let format = request.applied_to(own).map_err(|error| cannot_play(&device.name, error))?;
    if format.channels > own.channels {
        let reason = format!("it has no {} channels, only {}", format.channels, own.channels);
        return Err(cannot_play(&device.name, reason));
    }
    Ok(Some(endpoint(device, format)))
}

fn endpoint(device: Device, format: Format) -> Endpoint {
    Endpoint {
        name: device.name.clone(),
        device: CustomDevice::from_device(device).into(),
        format,
        sample_format: SampleFormat::F32,
        buffer: PERIOD,
        cycle: None,
        warning: None,
        _guards: Vec::new(),
    }
}
