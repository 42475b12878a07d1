//! The server's sample formats and channel maps, and what a stream asks for.

use std::ffi::CStr;

use cpal::{BufferSize, FrameCount, StreamConfig};
use pulseaudio::protocol::{ChannelMap, ChannelPosition, Prop, Props, SampleFormat, SampleSpec};

use super::device::Device;
use super::pipewire;
use crate::invalid::Invalid;
use crate::tape::{Encoding, Format, Layout, Position};
use crate::units::SampleRate;

pub(super) const SAMPLE_BYTES: usize = size_of::<f32>();

pub(super) fn own_format(device: &Device) -> Result<Format, Invalid> {
    use SampleFormat::*;
    let encoding = match device.spec.format {
        U8 => Encoding::Integer(8),
        Alaw => Encoding::ALaw,
        Ulaw => Encoding::MuLaw,
        S16Le | S16Be => Encoding::Integer(16),
        S24Le | S24Be | S24In32Le | S24In32Be => Encoding::Integer(24),
        S32Le | S32Be => Encoding::Integer(32),
        _ => Encoding::Float,
    };
    let format = Format::new(SampleRate(device.spec.sample_rate), device.spec.channels.into(), encoding)?;
    Ok(with_positions(format, device))
}

/// Adds the positions that a stream of this format has on `device`.
pub(super) fn with_positions(format: Format, device: &Device) -> Format {
    let map = channel_map(device, format.channels);
    format.with_layout(Some(Layout::new(map.into_iter().map(position))))
}

/// The device's own map, a mix for mono, and otherwise as many of its channels as are wanted.
pub(super) fn channel_map(device: &Device, channels: usize) -> ChannelMap {
    if channels == 1 && device.map.num_channels() > 1 {
        return ChannelMap::mono();
    }
    let positions: Vec<_> = device.map.into_iter().collect();
    ChannelMap::new(positions.into_iter().cycle().take(channels))
}

fn position(position: ChannelPosition) -> Position {
    match position {
        ChannelPosition::FrontLeft => Position::FrontLeft,
        ChannelPosition::FrontRight => Position::FrontRight,
        ChannelPosition::FrontCenter => Position::FrontCenter,
        ChannelPosition::Lfe => Position::Lfe,
        ChannelPosition::RearLeft => Position::BackLeft,
        ChannelPosition::RearRight => Position::BackRight,
        ChannelPosition::RearCenter => Position::BackCenter,
        ChannelPosition::FrontLeftOfCenter => Position::FrontLeftOfCenter,
        ChannelPosition::FrontRightOfCenter => Position::FrontRightOfCenter,
        ChannelPosition::SideLeft => Position::SideLeft,
        ChannelPosition::SideRight => Position::SideRight,
        ChannelPosition::TopCenter => Position::TopCenter,
        ChannelPosition::TopFrontLeft => Position::TopFrontLeft,
        ChannelPosition::TopFrontCenter => Position::TopFrontCenter,
        ChannelPosition::TopFrontRight => Position::TopFrontRight,
        ChannelPosition::TopRearLeft => Position::TopBackLeft,
        ChannelPosition::TopRearCenter => Position::TopBackCenter,
        ChannelPosition::TopRearRight => Position::TopBackRight,
        _ => Position::Aux,
    }
}

/// Streams carry floats, which hold integers of up to 24 bits exactly.
pub(super) fn stream_spec(config: StreamConfig) -> SampleSpec {
    let format = if cfg!(target_endian = "big") { SampleFormat::Float32Be } else { SampleFormat::Float32Le };
    SampleSpec { format, channels: config.channels as u8, sample_rate: config.sample_rate }
}

/// The frames that `config` asks for in each callback, or 10 ms.
pub(super) fn wanted_period(config: StreamConfig) -> FrameCount {
    match config.buffer_size {
        BufferSize::Fixed(frames) => frames,
        BufferSize::Default => config.sample_rate.div_ceil(100),
    }
}

/// `frames`, or more if so few would speed up PipeWire's cycle.
pub(super) fn allowed_period(frames: FrameCount, device: &Device, config: StreamConfig) -> FrameCount {
    let shortest = if device.graph.is_some() { pipewire::cycle(SampleRate(config.sample_rate)) } else { 1 };
    frames.max(shortest)
}

pub(super) fn bytes_in(frames: FrameCount, config: StreamConfig) -> u32 {
    frames * u32::from(config.channels) * SAMPLE_BYTES as u32
}

/// The properties of a stream that mixers call `name`.
pub(super) fn stream_props(name: &CStr, device: &Device, config: StreamConfig) -> Props {
    let mut props = Props::new();
    props.set(Prop::MediaName, name);
    if let Some(graph) = device.graph {
        graph.add_stream_props(SampleRate(config.sample_rate), &mut props);
    }
    props
}
