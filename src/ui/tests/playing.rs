//! What the transport asks to be played, and the playing itself on a private sound server.

use super::*;
use crate::audio::playback::Listening;
use crate::units::{Frame, Hz, Span};

fn last_listening(harness: &mut Harness<'_, Desk>) -> Listening {
    let Some(Command::Listen(_, listening)) = harness.state_mut().held_back.pop() else {
        panic!("nothing was played")
    };
    listening
}

#[test]
fn play_starts_at_the_playhead_or_the_selection_under_the_chosen_settings() {
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    harness.state_mut().holds_back = |command| matches!(command, Command::Listen(..));
    show_file(&mut harness, &folder.path().join("a.wav"), 48_000, &sine(1500.0, 0.1, 96_000));
    let whole =
        Listening { channel: Some(Default::default()), ..Listening::of(Span::new(Frame(0), Frame(96_000))) };
    click(&mut harness, "Play");
    assert_eq!(last_listening(&mut harness), whole);

    let plot = plot(&harness);
    click_at(&mut harness, plot.center());
    press(&mut harness, Key::Space);
    assert!((last_listening(&mut harness).from.0 - 48_000).abs() < 100);
    type_into(&mut harness, "Playhead", "0:01.5");
    in_menu(&mut harness, "Playback", &["Heterodyne", "1/20"]);
    click(&mut harness, "Play");
    assert_eq!(last_listening(&mut harness), Listening { from: Frame(72_000), speed: 0.05, ..whole.clone() });
    in_menu(&mut harness, "Playback", &["Automatic gain", "Heterodyne"]);
    click(&mut harness, "Loop");
    click(&mut harness, "Play");
    let chosen = Listening { auto_gain: true, heterodyne: Some(Hz(19_200.0)), is_looped: true, ..whole };
    assert_eq!(last_listening(&mut harness), Listening { from: Frame(72_000), ..chosen.clone() });

    click(&mut harness, "Select");
    drag(&mut harness, plot.lerp_inside([0.2, 0.2]), plot.lerp_inside([0.4, 0.6]));
    click(&mut harness, "Play the box only");
    press(&mut harness, Key::Space);
    let selection = harness.state().screen.tools.selection.unwrap();
    assert_eq!(
        last_listening(&mut harness),
        Listening { span: selection.span, from: selection.span.start, band: selection.band, ..chosen }
    );
}

#[test]
fn a_picked_marker_is_played_from_its_place_and_space_in_events_pauses_a_live_view() {
    let mut harness = desk_with_tone();
    harness.state_mut().holds_back = |command| matches!(command, Command::Listen(..));
    for key in [Key::M, Key::Enter, Key::P] {
        press(&mut harness, key);
    }
    assert!(last_listening(&mut harness).from > Frame(100_000));
    for key in [Key::Escape, Key::E, Key::Space] {
        press(&mut harness, key);
    }
    assert!(harness.state().held_back.is_empty() && !harness.state().screen.viewing.is_live());
}

#[test]
#[cfg(target_os = "linux")]
fn the_view_the_meters_and_the_tabs_follow_the_playhead_and_a_pause_keeps_its_place() {
    crate::audio::capture::tests::sound_server::with_sound_server(|server| {
        server.add_sink("Speaker", 8000, 1);
        let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
        // At a sixth of the rate these are 1 kHz, and then 100 Hz.
        let samples = [sine(6000.0, 0.1, 4000), sine(600.0, 0.01, 480_000)].concat();
        show_file(&mut harness, &folder.path().join("a.wav"), 8000, &samples);
        in_menu(&mut harness, "Playback", &["The tabs follow"]);
        for key in [Key::Plus; 6].into_iter().chain([Key::Home, Key::Num3, Key::Space]) {
            press(&mut harness, key);
        }
        for reading in
            ["Bands at the playhead, dBFS", "Low band: −40.0 dBFS", "At the playhead", "Total: −40.0 dBFS"]
        {
            wait_for(&mut harness, reading);
        }
        press(&mut harness, Key::Space);
        let (paused, [left, right]) = (harness.state().screen.tools.playhead.unwrap().frame, edges(&harness));
        assert!(
            left > 0.0 && (left..right + 2000.0).contains(&(paused.0 as f64)),
            "{paused:?} in {left} to {right}"
        );
        harness.get_by_label("Play").click();
        harness.run_steps(2);
        let (_, player) = harness.state_mut().rig.settle().outputs.player.unwrap();
        assert_eq!(player.listening().from, paused);
    });
}
