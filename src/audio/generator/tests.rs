//! The fades, sample by sample.

use std::f64::consts::{PI, TAU};

use super::mixer::{Mixer, Voice};
use crate::audio::playback::Supply;
use crate::dsp::signals::Wave;
use crate::settings::generator::Sound;
use crate::units::{Hz, SampleRate};

const RATE: SampleRate = SampleRate(8000);
/// The frames in a fade.
const FADE: usize = 240;

fn voice(wave: Wave, level: &str, channels: &str) -> Voice {
    let sound = Sound { wave, level: level.parse().unwrap(), routing: channels.parse().unwrap() };
    Voice::new(sound, RATE, 2).unwrap()
}

/// The next frames, which must come with no memory allocated or freed.
fn frames(mixer: &mut Mixer, count: usize) -> Vec<[f64; 2]> {
    let mut frames = vec![[0.0; 2]; count];
    let memory =
        allocation_counter::measure(|| frames.iter_mut().for_each(|frame| _ = mixer.next_frame(frame)));
    assert_eq!((memory.count_total, memory.count_current), (0, 0));
    frames
}

#[test]
fn there_is_no_step_at_the_start_at_any_change_or_at_the_stop() {
    let (mut mixer, mut remote) = Mixer::new(RATE, None);
    let mut heard = frames(&mut mixer, 10);
    assert_eq!(heard, [[0.0; 2]; 10]);
    // Each change comes near a crest, and the last comes during the fade before it.
    for (hz, level, channels, count, peaks) in [
        (20.0, "0", "all", 900, Some([1.0, 1.0])),
        (20.0, "-20", "all", 800, Some([0.1, 0.1])),
        (20.0, "0", "2", 800, Some([0.0, 1.0])),
        (10.0, "0", "all", 1000, Some([1.0, 1.0])),
        (20.0, "0", "1", 100, None),
        (10.0, "0", "all", 200, None),
    ] {
        assert!(remote.is_ready());
        remote.play(voice(Wave::Sine(Hz(hz)), level, channels));
        let part = frames(&mut mixer, count);
        for (channel, expected) in peaks.into_iter().flatten().enumerate() {
            let peak = part[FADE..].iter().fold(0.0, |peak, frame| frame[channel].abs().max(peak));
            assert!((peak - expected).abs() < 1e-9, "{peak} at {level} dBFS on {channels}");
        }
        heard.extend(part);
    }
    remote.stop();
    let end = (heard.len() + FADE) as u64;
    heard.extend(frames(&mut mixer, FADE + 50));
    assert!(remote.has_ended_by(end) && !remote.has_ended_by(end - 1));
    assert_eq!(heard[end as usize..], [[0.0; 2]; 50]);
    // The steepest slopes of the tone, of a change across the whole range and of the stop, together.
    let steepest = TAU * 20.0 / RATE.hz() + 1.5 * PI / FADE as f64;
    for channel in 0..2 {
        assert!(heard.windows(2).all(|pair| (pair[1][channel] - pair[0][channel]).abs() < steepest));
    }
}

#[test]
fn a_timed_sound_fades_out_within_its_length_and_is_the_same_on_every_channel() {
    for wave in [Wave::Pink, Wave::Square(Hz(997.0)), Wave::Sweep { ends: None, seconds: 1.0 }] {
        let (mut mixer, mut remote) = Mixer::new(RATE, Some(9000));
        frames(&mut mixer, 100);
        remote.play(voice(wave, "-10", "all"));
        let heard = frames(&mut mixer, 9100);
        assert!(heard.iter().all(|[left, right]| left == right));
        assert!(heard[1][0].abs() < 1e-4 && heard[8999][0].abs() < 1e-4 && heard[8999][0] != 0.0);
        assert!(heard[9000..] == [[0.0; 2]; 100] && remote.has_ended_by(9100));
    }
}
