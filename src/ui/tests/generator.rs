//! The generator's panel, with a private sound server behind it.

use super::*;
use crate::audio::capture::tests::sound_server::{wait_until, with_sound_server};
use crate::engine::GeneratorStatus;
use crate::engine::tests::rig::Rig;

fn status(harness: &mut Harness<'_, Desk>) -> GeneratorStatus {
    harness.state_mut().rig.settle().generator
}

fn wait_for_sound(harness: &mut Harness<'_, Desk>) {
    harness.state_mut().rig.step_until(|snapshot| matches!(snapshot.generator, GeneratorStatus::Sounding(_)));
    harness.run_steps(2);
}

#[test]
fn the_generator_sounds_only_once_started_and_escape_stops_it_whatever_is_open() {
    with_sound_server(|server| {
        server.add_sink("Speaker", 8000, 2);
        let is_silent = || server.pactl(&["list", "short", "sink-inputs"]).is_empty();
        let mut harness = desk(Rig::new(1), &[0.1; 4800]);
        click(&mut harness, "Generator");
        assert_eq!(harness.state().screen.settings.generator.level.db().0, -20.0);
        type_into(&mut harness, "Generator frequency", "440");
        type_into(&mut harness, "Generator level", "-3");
        type_into(&mut harness, "Generator level", "20");
        assert!(status(&mut harness) == GeneratorStatus::Off && is_silent());

        click(&mut harness, "Start the generator");
        wait_for_sound(&mut harness);
        harness.get_by_label("Sine 440 Hz at −3.0 dBFS on Speaker");
        pick(&mut harness, "Signal", "Pink noise");
        harness.get_by_label("Pink noise at −20.0 dBFS on Speaker");
        assert!(!is_silent());
        harness.get_all_by_label("Generator level").last().unwrap().focus();
        harness.run_steps(2);
        press(&mut harness, Key::Escape);
        assert_eq!(status(&mut harness), GeneratorStatus::Off);
        wait_until("the stream closes", is_silent);

        press(&mut harness, Key::G);
        press(&mut harness, Key::G);
        press(&mut harness, Key::Enter);
        wait_for_sound(&mut harness);
        press(&mut harness, Key::F1);
        press(&mut harness, Key::Escape);
        assert_eq!(status(&mut harness), GeneratorStatus::Off);
        wait_until("the stream closes", is_silent);
        assert!(harness.state().screen.tools.aids.shows_help);
        press(&mut harness, Key::Escape);

        harness.state_mut().screen.settings.generator.output = Some("pulseaudio:Tuba".to_owned());
        click(&mut harness, "Start the generator");
        harness.state_mut().rig.step_until(|snapshot| !snapshot.notices.is_empty());
        harness.run_steps(2);
        harness.get_by_label("The generator is off: the output \"pulseaudio:Tuba\" is not connected.");
    });
}

#[test]
fn what_is_typed_and_entered_within_one_frame_is_no_shortcut() {
    let mut harness = desk(Rig::new(1), &[0.1; 4800]);
    click(&mut harness, "Generator");
    harness.get_all_by_label("Generator frequency").last().unwrap().focus();
    harness.run_steps(2);
    let key = |key| key_down(key, egui::Modifiers::NONE);
    harness.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    harness.run_steps(2);
    harness.input_mut().events.extend([key(Key::K), egui::Event::Text("2k".to_owned()), key(Key::Enter)]);
    harness.run_steps(3);
    assert_eq!(harness.state().screen.settings.generator.hz.0, 2000.0);
    assert!(!harness.state().screen.tools.aids.shows_piano);
}
