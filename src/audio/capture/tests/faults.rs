//! Inputs that go away, stall and come back.

use super::*;
use crate::audio::AudioError;

const UNPLUGGED: &str = "System audio (Wire) is disconnected";
const STALLED: &str = "System audio (Wire) has stopped delivering audio";
/// A level that the counting signal never reaches.
const INTRUDER: f32 = -0.75;

/// Adds a default input that carries nothing but [`INTRUDER`].
fn add_intruder(server: &mut SoundServer) {
    let other = server.add_sink("Other", 48_000, 2);
    server.pactl(&["set-default-source", "Other.monitor"]);
    server.play(&other, &vec![INTRUDER; 2 * 48_000 * 30]);
    let capture = Capture::start("other");
    wait_until("the other input is loud", || capture.samples().contains(&INTRUDER));
}

fn assert_no_intruder(capture: &Capture) {
    assert!(capture.samples().iter().all(|&sample| sample >= 0.0), "another input reached the tape");
}

fn assert_survives_unplugging(server: &mut SoundServer, channels: usize) {
    let sink = server.add_sink("Wire", 48_000, channels);
    let capture = Capture::start("wire");
    server.remove(&sink);
    capture.wait_for_reason(UNPLUGGED);
    capture.wait_for_seconds(0.3);
    let sink = server.add_sink("Wire", 48_000, channels);
    capture.assert_resumes(server, &sink);
    assert_eq!(capture.gap_causes(), [GapCause::Disconnected]);
    assert!(capture.tape.gaps()[0].lost_frames.0 >= 14_400);
    assert_no_intruder(&capture);
}

#[test]
fn the_only_input_resumes_after_being_unplugged() {
    with_sound_server(|server| assert_survives_unplugging(server, 2));
}

#[test]
fn an_unplugged_input_is_never_replaced_by_another() {
    with_sound_server(|server| {
        add_intruder(server);
        assert_survives_unplugging(server, 2);
    });
}

#[test]
fn a_stream_cannot_be_moved_to_another_input() {
    for_each_server(|server| {
        add_intruder(server);
        server.add_sink("Wire", 48_000, 2);
        let capture = Capture::start("wire");
        wait_until("one stream is left", || server.recorded_sources() == ["Wire.monitor"]);
        let streams = server.pactl(&["list", "short", "source-outputs"]);
        let mut mover = std::process::Command::new("pactl");
        mover
            .args(["move-source-output", streams.split('\t').next().unwrap(), "Other.monitor"])
            .output()
            .unwrap();
        capture.wait_for_seconds(1.0);
        wait_until("the stream is on its input", || server.recorded_sources() == ["Wire.monitor"]);
        assert_no_intruder(&capture);
    });
}

#[test]
fn an_input_that_returns_at_another_rate_starts_a_new_take() {
    with_sound_server(|server| {
        let sink = server.add_sink("Wire", 48_000, 2);
        let capture = Capture::start("wire");
        server.remove(&sink);
        server.add_sink("Wire", 44_100, 2);
        wait_until("the take ends", || capture.tape.is_finished());
        assert_eq!(capture.feed.new_takes()[0].format(), Format::float(44_100, 2));
    });
}

#[test]
fn a_suspended_input_is_a_stall() {
    with_sound_server(|server| {
        let sink = server.add_sink("Wire", 48_000, 2);
        let capture = Capture::start("wire");
        server.pactl(&["suspend-sink", "Wire", "1"]);
        capture.wait_for_reason(STALLED);
        capture.wait_for_seconds(0.2);
        server.pactl(&["suspend-sink", "Wire", "0"]);
        capture.assert_resumes(server, &sink);
        assert_eq!(capture.gap_causes(), [GapCause::Stalled]);
    });
}

#[test]
fn capture_resumes_when_a_crashed_server_restarts() {
    with_sound_server(|server| {
        server.add_sink("Wire", 48_000, 2);
        let capture = Capture::start("wire");
        server.kill();
        capture.wait_for_reason("the sound server is not running");
        capture.wait_for_seconds(0.2);
        server.restart();
        let sink = server.add_sink("Wire", 48_000, 2);
        capture.assert_resumes(server, &sink);
        assert_eq!(capture.gap_causes(), [GapCause::Disconnected]);
    });
}

#[test]
fn a_frozen_server_hangs_nothing() {
    with_sound_server(|server| {
        let sink = server.add_sink("Wire", 48_000, 2);
        let (capture, abandoned) = (Capture::start("wire"), Capture::start("wire"));
        server.signal("STOP");
        capture.wait_for_reason(STALLED);
        drop(abandoned.feed);
        wait_until("the feed stops", || abandoned.tape.is_finished());
        let refusal = open(&"wire".parse().unwrap(), FormatRequest::default()).err();
        assert_eq!(refusal, Some(AudioError::Failed("the sound system is not answering".to_owned())));
        server.signal("CONT");
        capture.assert_resumes(server, &sink);
        assert_eq!(capture.gap_causes(), []);
    });
}

#[test]
fn dropping_a_feed_closes_its_stream() {
    with_sound_server(|server| {
        server.add_sink("Wire", 48_000, 2);
        let capture = Capture::start("wire");
        assert_eq!(server.recorded_sources(), ["Wire.monitor"]);
        drop(capture);
        wait_until("the stream closes", || server.recorded_sources().is_empty());
    });
}
