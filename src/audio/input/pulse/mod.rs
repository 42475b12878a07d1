//! The sources of a PulseAudio or PipeWire server.

mod connection;
mod direct;
mod pinned;

use std::ffi::{CStr, CString};

use pulseaudio::protocol::{
    Command, ProtocolError, SampleFormat, SampleSpec, ServerInfo, SinkInfo, SinkInfoList, SourceInfo,
    SourceInfoList,
};

use self::connection::is_timeout;
pub(in crate::audio) use self::connection::{Connection, Packet};
pub(in crate::audio) use self::direct::channel_map;
use super::catalog::{ascending, rates_to_offer, system_audio_name};
use super::tap::{Tap, cannot_open, not_answering, unplugged};
use super::{Catalog, FormatRequest, InputInfo, OutputInfo};
use crate::audio::AudioError;
use crate::settings::Invalid;
use crate::tape::{Encoding, Format};
use crate::units::SampleRate;

/// What ids start with, as in cpal.
const ID_PREFIX: &str = "pulseaudio:";
/// The limits of the server's converters.
const MAX_RATE: SampleRate = SampleRate(384_000);
const MAX_CHANNELS: usize = 32;

impl From<ProtocolError> for AudioError {
    fn from(error: ProtocolError) -> Self {
        match error {
            ProtocolError::Io(error) if is_timeout(&error) => not_answering(),
            ProtocolError::Io(_) => not_running(),
            error => Self::Failed(format!("the sound server refused a request ({error})")),
        }
    }
}

pub(in crate::audio) fn not_running() -> AudioError {
    AudioError::Failed("the sound server is not running".to_owned())
}

/// Lists the server's devices, over one connection for as long as it lasts.
#[derive(Default)]
pub(super) struct Surveyor(Option<Connection>);

impl Surveyor {
    /// The catalog, or `None` if no server is running.
    pub(super) fn survey(&mut self) -> Result<Option<Catalog>, AudioError> {
        if let Some(Ok(catalog)) = self.0.as_mut().map(catalog) {
            return Ok(Some(catalog));
        }
        self.0 = None;
        self.0 = Connection::open()?;
        Ok(self.0.as_mut().map(catalog).transpose()?)
    }
}

fn catalog(server: &mut Connection) -> Result<Catalog, ProtocolError> {
    let defaults: ServerInfo = server.ask(&Command::GetServerInfo)?;
    let sinks: SinkInfoList = server.ask(&Command::GetSinkInfoList)?;
    let mut sources: SourceInfoList = server.ask(&Command::GetSourceInfoList)?;
    sources.sort_by_key(|source| {
        source.monitor_of_sink_index.map(|_| source.monitor_of_sink_name != defaults.default_sink_name)
    });
    let inputs = sources.iter().map(|source| input_info(source, &sinks, &defaults)).collect();
    let outputs = sinks.iter().map(|sink| OutputInfo {
        id: id_from_name(&sink.name),
        name: label(&sink.description, &sink.name),
        is_default: defaults.default_sink_name.as_ref() == Some(&sink.name),
        channels: Some(sink.sample_spec.channels.into()),
    });
    Ok(Catalog { inputs, outputs: outputs.collect() })
}

fn input_info(source: &SourceInfo, sinks: &[SinkInfo], defaults: &ServerInfo) -> InputInfo {
    let monitored = sinks.iter().find(|sink| Some(sink.index) == source.monitor_of_sink_index);
    let channels = usize::from(source.sample_spec.channels);
    InputInfo {
        id: id_from_name(&source.name),
        name: match monitored {
            Some(sink) => system_audio_name(&label(&sink.description, &sink.name)),
            None => label(&source.description, &source.name),
        },
        is_default: defaults.default_source_name.as_ref() == Some(&source.name),
        is_system_audio: monitored.is_some(),
        format: format_of(source.sample_spec).ok(),
        rates: rates_to_offer(SampleRate(source.sample_spec.sample_rate), |rate| rate <= MAX_RATE),
        channel_counts: ascending([1, channels.min(2), channels]),
    }
}

pub(in crate::audio) fn id_from_name(name: &CStr) -> String {
    format!("{ID_PREFIX}{}", name.to_string_lossy())
}

pub(in crate::audio) fn label(description: &Option<CString>, name: &CStr) -> String {
    description.as_deref().unwrap_or(name).to_string_lossy().into_owned()
}

pub(in crate::audio) fn format_of(spec: SampleSpec) -> Result<Format, Invalid> {
    use SampleFormat::*;
    let encoding = match spec.format {
        U8 => Encoding::Integer(8),
        Alaw => Encoding::ALaw,
        Ulaw => Encoding::MuLaw,
        S16Le | S16Be => Encoding::Integer(16),
        S24Le | S24Be | S24In32Le | S24In32Be => Encoding::Integer(24),
        S32Le | S32Be => Encoding::Integer(32),
        _ => Encoding::Float,
    };
    Format::new(SampleRate(spec.sample_rate), spec.channels.into(), encoding)
}

pub(super) fn owns(input: &InputInfo) -> bool {
    input.id.starts_with(ID_PREFIX)
}

/// Opens a source through cpal or, where cpal can't deliver its samples unchanged, from the server itself.
pub(super) fn connect(input: &InputInfo, request: FormatRequest) -> Result<Box<dyn Tap>, AudioError> {
    let open = || Connection::open()?.ok_or_else(not_running);
    let mut server = open()?;
    let sources: SourceInfoList = server.ask(&Command::GetSourceInfoList)?;
    let source = sources.iter().find(|source| id_from_name(&source.name) == input.id);
    let source = source.ok_or_else(|| unplugged(input))?;
    let own = format_of(source.sample_spec)?;
    let format = request.applied_to(own)?;
    if format.rate > MAX_RATE.max(own.rate) || format.channels > MAX_CHANNELS {
        let limit = format!("the sound server's limit is {MAX_CHANNELS} channels at {MAX_RATE}");
        return Err(cannot_open(input, limit));
    }
    Ok(match pinned::Pinned::open(server, source, format) {
        Some(tap) => Box::new(tap),
        None => Box::new(direct::Direct::open(open()?, source, format)?),
    })
}
