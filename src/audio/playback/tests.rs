//! Rendering against closed forms, and playing through a private sound server.

use std::f64::consts::TAU;
use std::time::Instant;

use super::*;
use crate::settings::Channel;
use crate::tape::Format;
use crate::units::{Hz, SampleRate, Span};

const AMPLITUDE: f64 = 0.25;
/// 80 dB below a tone.
const TOLERANCE: f64 = AMPLITUDE * 1e-4;

fn tone(hz: f64, seconds: f64) -> f64 {
    AMPLITUDE * (TAU * hz * seconds).sin()
}

/// A tape with the sum of some tones in each channel.
fn tape_of(rate: u32, seconds: f64, channels: &[&[f64]]) -> Arc<Tape> {
    let tape = Tape::new(Format::float(rate, channels.len()));
    let times = (0..(seconds * f64::from(rate)) as u32).map(|n| f64::from(n) / f64::from(rate));
    let frame = |time| channels.iter().map(move |hz| hz.iter().map(|&hz| tone(hz, time) as f32).sum());
    tape.append(&times.flat_map(frame).collect::<Vec<f32>>(), Instant::now());
    Arc::new(tape)
}

fn plain(start: i64, end: i64) -> Listening {
    Listening::of(Span::new(Frame(start), Frame(end)))
}

/// Checks the length, and that between the fades each ear has only its tone, as it goes on from `seconds`.
fn assert_renders(renderer: Renderer, length: usize, hz: [f64; 2], seconds: f64) {
    let rate = renderer.course().rate.hz();
    let (frames, fade): (Vec<_>, _) = (renderer.collect(), (0.005 * rate) as usize + 1);
    assert_eq!(frames.len(), length);
    for (n, frame) in frames.iter().enumerate().take(length - fade).skip(fade) {
        for (&sample, hz) in frame.iter().zip(hz) {
            let error = f64::from(sample) - tone(hz, seconds + n as f64 / rate);
            assert!(error.abs() < TOLERANCE, "{hz} Hz is off by {error} at frame {n}");
        }
    }
}

#[test]
fn tones_keep_their_pitch_level_phase_and_side_at_any_pair_of_rates() {
    for (from, to) in [(48_000, 48_000), (44_100, 48_000), (48_000, 44_100), (8000, 96_000)] {
        let (hz, tenth) = ([440.0, 0.45 * f64::from(from.min(to))], i64::from(from / 10));
        let tape = tape_of(from, 0.4, &[&hz[..1], &hz[1..], &[100.0]]);
        let renderer = Renderer::new(tape, &plain(tenth, 3 * tenth), SampleRate(to)).unwrap();
        assert_renders(renderer, to as usize / 5, hz, 0.1);
    }
}

#[test]
fn ultrasound_does_not_alias_and_is_heard_when_slowed() {
    let tape = tape_of(1_536_000, 0.06, &[&[1000.0, 24_100.0, 700_000.0], &[110_000.0, 250_000.0]]);
    let listening = Listening { channel: Some(Channel::Index(0)), ..plain(15_360, 76_800) };
    let renderer = Renderer::new(Arc::clone(&tape), &listening, SampleRate(48_000)).unwrap();
    assert_renders(renderer, 1920, [1000.0; 2], 0.01);

    let slowed = Listening { channel: Some(Channel::Index(1)), speed: 0.1, ..listening };
    assert_renders(Renderer::new(tape, &slowed, SampleRate(48_000)).unwrap(), 19_200, [11_000.0; 2], 0.1);
}

#[test]
fn a_speed_multiplies_every_frequency_and_playing_may_begin_within_the_span() {
    for speed in [0.05, 0.75, 2.0] {
        let listening = Listening { speed, from: Frame(2400), ..plain(1200, 3600) };
        let renderer = Renderer::new(tape_of(8000, 0.6, &[&[600.0]]), &listening, SampleRate(8000)).unwrap();
        assert_renders(renderer, (1200.0 / speed).round() as usize, [600.0 * speed; 2], 0.3 / speed);
    }
}

#[test]
fn a_heterodyne_brings_down_what_lies_near_its_tuning_and_within_the_box() {
    for (tones, band) in [([42e3, 3e3, 60e3], None), ([42e3, 36e3, 60e3], Some([Hz(41e3), Hz(90e3)]))] {
        let listening = Listening { heterodyne: Some(Hz(40e3)), band, ..plain(9600, 28_800) };
        let renderer = Renderer::new(tape_of(192_000, 0.2, &[&tones]), &listening, SampleRate(48_000));
        assert_renders(renderer.unwrap(), 4800, [2000.0; 2], 0.05);
    }
}

#[test]
fn a_band_keeps_its_tone_and_drops_those_just_outside_it() {
    let tape = tape_of(8000, 3.0, &[&[985.0, 1015.0, 2030.0]]);
    let listening = Listening { band: Some([Hz(1000.0), Hz(2000.0)]), ..plain(4000, 20_000) };
    assert_renders(Renderer::new(tape, &listening, SampleRate(8000)).unwrap(), 16_000, [1015.0; 2], 0.5);
}

#[test]
fn a_loop_repeats_without_a_click_and_the_position_wraps_with_it() {
    // The span starts on a crest and ends in a trough.
    let listening = Listening { is_looped: true, ..plain(840, 1720) };
    let renderer = Renderer::new(tape_of(8000, 0.3, &[&[50.0]]), &listening, SampleRate(16_000)).unwrap();
    assert_eq!(renderer.course().frame_after(2 * 1760 + 200), Frame(940));
    let left: Vec<_> = renderer.take(3 * 1760).map(|[left, _]| f64::from(left)).collect();
    assert_eq!(left[..2 * 1760], left[1760..]);
    assert!((left[1760 + 320] - AMPLITUDE).abs() < TOLERANCE);
    // The steepest slopes of the tone and of an 80-frame fade, together.
    let steepest = AMPLITUDE * TAU * (50.0 / 16_000.0 + 0.25 / 80.0);
    assert!(left[0] == 0.0 && left.windows(2).all(|pair| (pair[1] - pair[0]).abs() < steepest));
}

#[test]
fn what_cannot_be_heard_is_refused_with_the_reason() {
    let tape = tape_of(192_000, 0.01, &[&[40_000.0]]);
    for (listening, reason) in [
        (plain(5, 5), "there is no audio to play there"),
        (
            Listening { band: Some([Hz(30e3), Hz(50e3)]), ..plain(0, 1000) },
            "nothing above 22.08 kHz can be played; slow it down to hear more",
        ),
        (
            Listening { channel: Some(Channel::Side), ..plain(0, 1000) },
            "channel side needs 2 channels, and the audio has 1",
        ),
    ] {
        assert_eq!(Renderer::new(Arc::clone(&tape), &listening, SampleRate(48_000)).err().unwrap().0, reason);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn only_the_chosen_output_plays_and_a_missing_or_lost_one_is_named() {
    use crate::audio::capture::tests::Capture;
    use crate::audio::capture::tests::sound_server::{wait_until, with_sound_server};

    with_sound_server(|server| {
        let _sinks = ["First", "Second"].map(|name| server.add_sink(name, 16_000, 2));
        let monitors = ["First.monitor", "Second.monitor"].map(Capture::start);
        let (tape, (wake, woken)) = (tape_of(16_000, 1.0, &[&[500.0], &[]]), std::sync::mpsc::channel());
        let start = |output: Option<&str>, is_looped| {
            let listening = Listening { output: output.map(str::to_owned), is_looped, ..plain(4000, 99_000) };
            let wake = wake.clone();
            Player::start(Arc::clone(&tape), listening, move || _ = wake.send(()))
        };
        let wait_for_end = || woken.recv_timeout(Duration::from_secs(30)).unwrap();

        let player = start(Some("pulseaudio:Second"), false);
        wait_for_end();
        assert_eq!((player.outcome(), player.position()), (Some(Ok(())), Frame(16_000)));
        monitors[1].wait_for_seconds(0.3);
        let [first, second] = monitors.map(|monitor| monitor.samples());
        assert!(first.iter().chain(second.iter().skip(1).step_by(2)).all(|&sample| sample == 0.0));
        // Each fade of 80 frames keeps three eighths of its energy.
        let frames = second.iter().map(|&x| f64::from(x * x)).sum::<f64>() / (AMPLITUDE * AMPLITUDE / 2.0);
        assert!((frames - 11_900.0).abs() < 10.0, "{frames} frames of the tone arrived");

        let player = start(Some("pulseaudio:Third"), false);
        wait_for_end();
        assert_eq!(
            player.outcome().unwrap().unwrap_err().to_string(),
            "the output \"pulseaudio:Third\" is not connected"
        );

        let player = start(None, true);
        wait_until("the playhead moves", || player.position() > Frame(8000));
        drop(player);
        wait_for_end();
        wait_until("the stream closes", || server.pactl(&["list", "short", "sink-inputs"]).is_empty());

        let player = start(None, true);
        wait_until("the playhead moves", || player.position() > Frame(4000));
        server.kill();
        wait_for_end();
        let message = player.outcome().unwrap().unwrap_err().to_string();
        assert!(message.starts_with("can't play on \"First\""), "{message}");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn the_playhead_is_within_30_ms_of_what_the_server_plays() {
    use crate::audio::capture::tests::Capture;
    use crate::audio::capture::tests::sound_server::{wait_until, with_sound_server};

    const RATE: u32 = 48_000;
    with_sound_server(|server| {
        let _sink = server.add_sink("Speaker", RATE, 1);
        let monitor = Capture::start("Speaker.monitor");
        // Each sample is a tenth of its own time in seconds.
        let ramp: Vec<f32> = (0..8 * RATE).map(|frame| frame as f32 / RATE as f32 / 10.0).collect();
        let listening = Listening { from: Frame(RATE.into()), ..plain(0, ramp.len() as i64) };
        let player = Player::start(Arc::new(Tape::of(RATE, 1, &ramp)), listening, || {});
        wait_until("the playhead moves", || player.position() > Frame(60_000));
        let error = |_| {
            thread::sleep(Duration::from_millis(23));
            let (newest, arrived) = monitor.newest();
            let played = 10.0 * f64::from(newest) + arrived.elapsed().as_secs_f64();
            player.position().0 as f64 / f64::from(RATE) - played
        };
        // The median leaves out the moments at which a busy machine held up the monitor.
        let mut errors: Vec<f64> = (0..61).map(error).collect();
        errors.sort_by(f64::total_cmp);
        println!("the playhead leads by {:.1} ms", 1000.0 * errors[30]);
        assert!(errors[30].abs() < 0.03, "{errors:?}");
    });
}
