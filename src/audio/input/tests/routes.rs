//! Streams built on cpal by hand.

use std::sync::mpsc;

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, HostId, StreamConfig};

use super::*;
use crate::audio::input::device;
use crate::audio::input::stream::{Callback, Driver};
use crate::tape::Format;

/// This is why the direct route exists. If it ever fails, that route can go.
#[test]
fn both_of_cpals_routes_remix_a_source_with_the_servers_default_six_channel_map() {
    with_sound_server(|server| {
        let sink = server.add_sink("Wire", 48_000, 6);
        let frame = [0.01, 0.02, 0.04, 0.08, 0.16, 0.32];
        server.play(&sink, &frame.repeat(48_000 * 30));
        for (host, id) in [(HostId::PulseAudio, "pulseaudio:Wire.monitor"), (HostId::Alsa, "alsa:pulse")] {
            let device = device::find(&cpal::host_from_id(host).unwrap(), id).unwrap();
            let config =
                StreamConfig { channels: 6, sample_rate: 48_000, buffer_size: BufferSize::Fixed(480) };
            let (sender, frames) = mpsc::channel();
            let on_data = move |samples: &[f32], _: &_| _ = sender.send(samples[..6].to_vec());
            let stream = device.build_input_stream(config, on_data, |_| {}, None).unwrap();
            stream.play().unwrap();
            let received = frames.iter().find(|frame| frame[0] != 0.0).unwrap();
            assert!(frame.iter().any(|sample| !received.contains(sample)), "{id} gave {received:?}");
        }
    });
}

#[test]
fn the_callback_never_allocates_in_any_sample_format() {
    use cpal::SampleFormat::*;
    with_sound_server(|_| {
        let device = device::find(&device::host().unwrap(), "alsa:null").unwrap();
        let config = StreamConfig { channels: 2, sample_rate: 48_000, buffer_size: BufferSize::Fixed(480) };
        for sample_format in [I8, I16, I24, I32, U8, U16, U24, U32, F32, F64] {
            let (mut callback, mut reader) = Callback::new(Format::float(48_000, 2), Driver::PulsePlugIn);
            let (sender, counts) = mpsc::channel();
            let on_data = move |data: &cpal::Data, _: &_| {
                _ = sender.send(allocation_counter::measure(|| callback.run(data)).count_total);
            };
            let stream = device.build_input_stream_raw(config, sample_format, on_data, |_| {}, None).unwrap();
            stream.play().unwrap();
            assert_eq!(counts.iter().take(4).collect::<Vec<_>>(), [0; 4], "{sample_format}");
            assert!(reader.read().unwrap().samples.len() >= 4 * 2 * 480, "{sample_format}");
        }
    });
}
