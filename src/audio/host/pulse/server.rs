//! A sound server's devices at one moment, as a cpal host.

use std::ffi::{CStr, CString};

use cpal::Error;
use cpal::traits::HostTrait;
use pulseaudio::protocol::{
    Command, ServerInfo, SinkInfo, SinkInfoList, SinkInputInfoList, SourceInfo, SourceInfoList,
};

use super::application;
use super::connection::Connection;
use super::device::{Device, Role};
use super::pipewire::Graph;
use crate::audio::host::catalog::{APPLICATION_PREFIX, system_audio_name};

pub(super) struct Server {
    devices: Vec<Device>,
}

impl Server {
    pub(super) fn survey(connection: &mut Connection) -> Result<Self, Error> {
        let info: ServerInfo = connection.ask(&Command::GetServerInfo)?;
        let sinks: SinkInfoList = connection.ask(&Command::GetSinkInfoList)?;
        let sources: SourceInfoList = connection.ask(&Command::GetSourceInfoList)?;
        let players: SinkInputInfoList = connection.ask(&Command::GetSinkInputInfoList)?;

        let mut devices: Vec<_> = sources.iter().map(|source| source_device(source, &sinks, &info)).collect();
        devices.extend(sinks.iter().map(|sink| sink_device(sink, &info)));
        for player in &players {
            let Some(name) = application::name_of(player) else { continue };
            let Some(sink) = sinks.iter().find(|sink| sink.index == player.sink_index) else { continue };
            // A program's sound is taken after the server has converted it for its output.
            let device = Device {
                id: format!("{APPLICATION_PREFIX}{name}"),
                name,
                role: Role::Application,
                is_default: false,
                ..sink_device(sink, &info)
            };
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
        Ok(Self { devices })
    }
}

impl HostTrait for Server {
    type Devices = std::vec::IntoIter<Device>;
    type Device = Device;

    fn is_available() -> bool {
        Connection::open().is_ok()
    }

    fn devices(&self) -> Result<Self::Devices, Error> {
        Ok(self.devices.clone().into_iter())
    }

    fn default_input_device(&self) -> Option<Device> {
        self.input_devices().ok()?.find(|device| device.is_default)
    }

    fn default_output_device(&self) -> Option<Device> {
        self.output_devices().ok()?.find(|device| device.is_default)
    }
}

fn source_device(source: &SourceInfo, sinks: &[SinkInfo], info: &ServerInfo) -> Device {
    let (name, role) = match sinks.iter().find(|sink| Some(sink.index) == source.monitor_of_sink_index) {
        Some(sink) => {
            let name = system_audio_name(&label(&sink.description, &sink.name));
            (name, Role::Monitor { sink_id: id_from_name(&sink.name) })
        }
        None => (label(&source.description, &source.name), Role::Source),
    };
    Device {
        id: id_from_name(&source.name),
        name,
        role,
        index: source.index,
        is_default: info.default_source_name.as_ref() == Some(&source.name),
        spec: source.sample_spec,
        map: source.channel_map,
        graph: Graph::of(info),
    }
}

fn sink_device(sink: &SinkInfo, info: &ServerInfo) -> Device {
    Device {
        id: id_from_name(&sink.name),
        name: label(&sink.description, &sink.name),
        role: Role::Sink,
        index: sink.index,
        is_default: info.default_sink_name.as_ref() == Some(&sink.name),
        spec: sink.sample_spec,
        map: sink.channel_map,
        graph: Graph::of(info),
    }
}

fn id_from_name(name: &CStr) -> String {
    format!("{DEVICE_PREFIX}{}", name.to_string_lossy())
}

fn label(description: &Option<CString>, name: &CStr) -> String {
    description.as_deref().unwrap_or(name).to_string_lossy().into_owned()
}

/// What the ids of sources and sinks start with.
pub(super) const DEVICE_PREFIX: &str = "pulseaudio:";
