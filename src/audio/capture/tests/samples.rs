//! What is played is what reaches the tape.

use super::*;
use crate::tape::Encoding;
use crate::units::SampleRate;

/// Plays half a second to a sink that isn't the default, and checks every sample.
fn assert_bit_exact(rate: u32, channels: usize, options: &str, encoding: Encoding) {
    with_sound_server(|server| {
        server.add_microphone("Other", 16_000, 1);
        let sink = server.add_sink_with("Wire", rate, channels, options);
        let capture = Capture::start("wire");
        assert_eq!(capture.feed.name().unwrap(), "System audio (Wire)");
        assert_eq!(
            capture.tape.format().with_layout(None),
            Format::new(SampleRate(rate), channels, encoding).unwrap()
        );
        let mut signal = counting(rate as usize / 2 * channels);
        if encoding == Encoding::Integer(16) {
            signal.iter_mut().for_each(|sample| *sample *= 256.0);
        }
        server.play(&sink, &signal);
        capture.assert_receives(&signal);
        assert_eq!(capture.tape.gaps(), []);
    });
}

#[test]
fn a_counting_signal_is_bit_exact_at_44_1_khz_mono() {
    assert_bit_exact(44_100, 1, "format=s16le", Encoding::Integer(16));
}

#[test]
fn a_counting_signal_is_bit_exact_at_96_khz() {
    assert_bit_exact(96_000, 2, "format=s24le", Encoding::Integer(24));
}

#[test]
fn a_counting_signal_is_bit_exact_on_all_six_channels_in_the_sources_order() {
    let map = "format=float32le channel_map=front-left,front-right,front-center,lfe,rear-left,rear-right";
    assert_bit_exact(48_000, 6, map, Encoding::Float);
}

#[test]
fn six_channels_in_the_servers_default_map_are_bit_exact_too() {
    assert_bit_exact(48_000, 6, "format=float32le", Encoding::Float);
}

#[test]
fn nothing_is_lost_while_the_process_is_stopped_for_half_a_second() {
    with_sound_server(|server| {
        let sinks = [server.add_sink("Stereo", 48_000, 2), server.add_sink("Six", 16_000, 6)];
        let captures = ["stereo", "six"].map(Capture::start);
        let signal = counting(2 * 96_000);
        sinks.iter().for_each(|sink| server.play(sink, &signal));
        wait_until("the signal starts", || {
            captures.iter().all(|capture| capture.samples().contains(&signal[0]))
        });
        clock::stop_for(0.5);
        for capture in captures {
            capture.assert_receives(&signal);
            assert_eq!(capture.tape.gaps(), []);
        }
    });
}

#[test]
fn a_requested_format_is_delivered_at_the_same_level_and_pitch() {
    with_sound_server(|server| {
        let sink = server.add_sink("Wire", 48_000, 2);
        let request = FormatRequest { rate: Some(SampleRate(16_000)), channels: Some(1) };
        let capture = Capture::start_as("wire", request);
        assert_eq!(capture.tape.format(), Format::float(16_000, 1));
        let tone =
            (0..48_000).flat_map(|n| [0.5 * (std::f64::consts::TAU * f64::from(n) / 48.0).sin() as f32; 2]);
        server.play(&sink, &tone.collect::<Vec<_>>());
        let onset = || capture.samples().iter().position(|&sample| sample > 0.1);
        wait_until("the tone starts", || onset().is_some());
        capture.wait_for_seconds(0.3);
        // 1 kHz repeats every 16 frames.
        let steady = &capture.samples()[onset().unwrap() + 1600..][..1600];
        assert!(steady.iter().zip(&steady[16..]).all(|(now, later)| (now - later).abs() < 1e-4));
        let power = steady.iter().map(|sample| sample * sample).sum::<f32>() / 1600.0;
        assert!((power / 0.125 - 1.0).abs() < 0.01, "{power}");
    });
}

#[test]
fn a_format_beyond_the_limits_is_refused_with_the_limit() {
    with_sound_server(|server| {
        server.add_sink("Wire", 48_000, 2);
        for (channels, limit) in [(40, "32 channels"), (65, "1 to 64")] {
            let request = FormatRequest { rate: None, channels: Some(channels) };
            let refusal = open(&"wire".parse().unwrap(), request).err().unwrap().to_string();
            assert!(refusal.contains(limit), "{refusal}");
        }
    });
}
