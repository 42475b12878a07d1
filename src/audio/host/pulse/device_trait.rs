//! What makes a sound server's device a cpal device.

use std::time::Duration;

use cpal::traits::DeviceTrait;
use cpal::{
    Data, DeviceDescription, DeviceDescriptionBuilder, DeviceId, Error, ErrorKind, HostId, InputCallbackInfo,
    OutputCallbackInfo, SampleFormat, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
    SupportedStreamConfigRange,
};

use super::device::{Device, MAX_CHANNELS, MAX_RATE, Role};
use super::stream::{Callbacks, Stream};
use super::{application, playback, record};

impl Device {
    pub(super) fn is_sink(&self) -> bool {
        self.role == Role::Sink
    }

    /// The server converts to and from floats at any rate. It has no more channels to play on than the sink's.
    fn ranges(&self, for_output: bool) -> std::vec::IntoIter<SupportedStreamConfigRange> {
        let most_channels = match (self.is_sink(), for_output) {
            (true, true) => self.spec.channels.into(),
            (false, false) => MAX_CHANNELS,
            _ => 0,
        };
        let highest = MAX_RATE.0.max(self.spec.sample_rate);
        let range = |channels| {
            SupportedStreamConfigRange::new(
                channels,
                1,
                highest,
                SupportedBufferSize::Unknown,
                SampleFormat::F32,
            )
        };
        (1..=most_channels).map(range).collect::<Vec<_>>().into_iter()
    }

    fn own_config(&self, for_output: bool) -> Result<SupportedStreamConfig, Error> {
        let range = self.ranges(for_output).find(|range| range.channels() == u16::from(self.spec.channels));
        let config = range.and_then(|range| range.try_with_sample_rate(self.spec.sample_rate));
        config.ok_or_else(|| Error::new(ErrorKind::UnsupportedOperation))
    }

    fn check(&self, for_output: bool, config: StreamConfig, format: SampleFormat) -> Result<(), Error> {
        let fits = |range: SupportedStreamConfigRange| {
            (range.channels(), range.sample_format()) == (config.channels, format)
                && range.contains_rate(config.sample_rate)
        };
        if self.ranges(for_output).any(fits) { Ok(()) } else { Err(Error::new(ErrorKind::UnsupportedConfig)) }
    }
}

impl DeviceTrait for Device {
    type SupportedInputConfigs = std::vec::IntoIter<SupportedStreamConfigRange>;
    type SupportedOutputConfigs = std::vec::IntoIter<SupportedStreamConfigRange>;
    type Stream = Stream;

    fn description(&self) -> Result<DeviceDescription, Error> {
        Ok(DeviceDescriptionBuilder::new(&self.name).build())
    }

    fn id(&self) -> Result<DeviceId, Error> {
        Ok(DeviceId::new(HostId::Custom, &self.id))
    }

    fn supported_input_configs(&self) -> Result<Self::SupportedInputConfigs, Error> {
        Ok(self.ranges(false))
    }

    fn supported_output_configs(&self) -> Result<Self::SupportedOutputConfigs, Error> {
        Ok(self.ranges(true))
    }

    fn default_input_config(&self) -> Result<SupportedStreamConfig, Error> {
        self.own_config(false)
    }

    fn default_output_config(&self) -> Result<SupportedStreamConfig, Error> {
        self.own_config(true)
    }

    fn build_input_stream_raw<D, E>(
        &self,
        config: StreamConfig,
        format: SampleFormat,
        on_data: D,
        on_error: E,
        _timeout: Option<Duration>,
    ) -> Result<Stream, Error>
    where
        D: FnMut(&Data, &InputCallbackInfo) + Send + 'static,
        E: FnMut(Error) + Send + 'static,
    {
        self.check(false, config, format)?;
        let callbacks = Callbacks::for_input(on_data, on_error);
        match self.role {
            Role::Application => application::start(self, config, callbacks),
            _ => record::start(self, config, callbacks),
        }
    }

    fn build_output_stream_raw<D, E>(
        &self,
        config: StreamConfig,
        format: SampleFormat,
        on_data: D,
        on_error: E,
        _timeout: Option<Duration>,
    ) -> Result<Stream, Error>
    where
        D: FnMut(&mut Data, &OutputCallbackInfo) + Send + 'static,
        E: FnMut(Error) + Send + 'static,
    {
        self.check(true, config, format)?;
        playback::start(self, config, Callbacks::for_output(on_data, on_error))
    }
}
