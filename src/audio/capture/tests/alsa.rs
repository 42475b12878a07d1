//! cpal's ALSA host, with no sound server in reach.

use std::fs;

use super::clock::stop_for;
use super::sound_server::compile;
use super::*;
use crate::audio::playback::{Listening, Player};
use crate::tape::Encoding;
use crate::units::{Frame, SampleRate};

/// Makes ALSA list one card, "Test card", whose `hw` device has this definition.
fn plug_in(server: &mut SoundServer, definition: &str, preamble: &str) {
    server.kill();
    let arguments = "@args [ CARD DEV ] @args.CARD.type string @args.DEV.type integer";
    let configuration = format!(
        r#"{preamble}
           pcm.!hw {{ {arguments} {definition} hint {{ show on description "Test card" }} }}
           pcm.!plughw {{ {arguments} type plug slave.pcm "hw:CARD=Test,DEV=0" hint {{ show on description "Plug" }} }}
           pcm."hw:CARD=Test,DEV=0" {{ type null }}
           pcm."plughw:CARD=Test,DEV=0" {{ type null }}"#
    );
    fs::write(server.home().join(".asoundrc"), configuration).unwrap();
}

fn plug_in_packed_card(server: &mut SoundServer, also_16_bits: bool) {
    let library =
        format!(r#"pcm_type.packed_card.lib "{}""#, compile("packed_card", server.home()).display());
    plug_in(server, &format!("type packed_card also_16_bits {also_16_bits}"), &library);
}

#[test]
fn hardware_is_listed_and_captured() {
    with_sound_server(|server| {
        // The card is played by a second server, which only ALSA's configuration knows.
        let mut hardware = SoundServer::start();
        let sink = hardware.add_sink("Wire", 48_000, 2);
        plug_in(
            server,
            &format!(r#"type pulse server "unix:{}/pulse/native""#, hardware.home().display()),
            "",
        );
        let inputs = list().inputs;
        let listed = inputs.iter().find(|input| input.name == "Test card").unwrap();
        assert!(listed.rates.contains(&SampleRate(96_000)) && listed.channel_counts.contains(&2));
        assert!(inputs.iter().all(|input| input.id.starts_with("alsa:hw:") || input.id == "alsa:default"));
        Capture::start("test card").assert_resumes(&mut hardware, &sink);
    });
}

#[test]
fn hardware_is_played_on_at_its_own_rate_and_depth() {
    with_sound_server(|server| {
        plug_in_packed_card(server, true);
        let tape = Arc::new(Tape::of(96_000, 1, &[0.5; 96_000]));
        let output = Some(list().choose_output("test card").unwrap().id.clone());
        let listening = Listening { output, ..Listening::of(Span::new(Frame(24_000), Frame(72_000))) };
        let player = Player::start(tape, listening, || {});
        wait_until("the playing ends", || player.outcome().is_some());
        assert_eq!(player.outcome(), Some(Ok(())));
        let played = fs::read(server.home().join("played")).unwrap();
        let samples = played
            .as_chunks()
            .0
            .iter()
            .map(|&[low, middle, high]| i32::from_le_bytes([0, low, middle, high]) >> 8);
        // Dither adds a step at most, and each end has a fade of 5 ms.
        let heard = samples.filter(|sample| (sample - (1 << 22)).abs() <= 1).count();
        assert!((47_000..=48_000).contains(&heard), "{heard} frames were heard");
    });
}

fn assert_packed_card_is_true(also_16_bits: bool) {
    with_sound_server(|server| {
        plug_in_packed_card(server, also_16_bits);
        let card = list().choose(&"test card".parse().unwrap()).unwrap().clone();
        let format = Format::new(SampleRate(96_000), 1, Encoding::Integer(24)).unwrap();
        assert_eq!((card.format, card.rates), (Some(format), vec![format.rate]));
        let false_rate = FormatRequest { rate: Some(SampleRate(192_000)), channels: None };
        assert!(open(&"test card".parse().unwrap(), false_rate).is_err());

        let capture = Capture::start("test card");
        assert_eq!(capture.tape.format(), format);
        capture.wait_for_seconds(0.5);
        stop_for(0.5);
        capture.wait_for_audio();
        // The count wraps at 23 bits. Wherever else it skips, the card has overrun.
        let skips =
            capture.skips().into_iter().map(|(from, to, missing)| (from, to, missing.rem_euclid(1 << 23)));
        let losses: Vec<_> = skips.filter(|&(.., missing)| missing > 1).collect();
        assert!(losses.len() < 10 && losses.iter().any(|&(.., missing)| missing > 40_000), "{losses:?}");
        for (from, to, missing) in losses {
            let marked = (to - from).0 - 1;
            assert!((marked - missing).abs() < 960, "{missing} frames were lost, and {marked} marked");
        }
        assert!(capture.gap_causes().iter().all(|&cause| cause == GapCause::Overrun));
    });
}

#[test]
fn a_card_with_only_packed_samples_opens_at_its_true_rate_and_its_overrun_has_its_length() {
    assert_packed_card_is_true(false);
}

#[test]
fn a_card_with_packed_and_16_bit_samples_opens_at_24_bits() {
    assert_packed_card_is_true(true);
}
