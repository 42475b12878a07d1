//! The faults of cpal's routes that `docs/capture.md` describes. If cpal mends one, capture can be simpler.

use std::sync::mpsc;

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, HostId, StreamConfig};

use super::*;
use crate::audio::input::device;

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
            println!("{id}: {received:?}");
            assert!(frame.iter().any(|sample| !received.contains(sample)), "{id} keeps every channel");
        }
    });
}
