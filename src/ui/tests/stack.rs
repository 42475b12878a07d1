//! Several takes: each keeps its zoom, and two can be stacked.

use super::*;
use crate::engine::PitchRequest;
use crate::spectrogram::Rows;
use crate::units::Frame;

/// A second at 48 kHz and two at 24 kHz, of which the second is on screen.
fn desk_with_two_files(folder: &Path) -> Harness<'static, Desk> {
    let mut harness = desk_with_tone();
    show_file(&mut harness, &folder.join("a.wav"), 48_000, &sine(440.0, 0.1, 48_000));
    show_file(&mut harness, &folder.join("b.wav"), 24_000, &sine(932.0, 0.01, 48_000));
    harness
}

#[test]
fn each_take_keeps_its_zoom() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = desk_with_two_files(folder.path());
    let mut left = Vec::new();
    for (name, zooms) in [("Test input", 1), ("a.wav", 2), ("b.wav", 3)] {
        pick(&mut harness, "Source", &format!("Show {name}"));
        (0..zooms).for_each(|_| press(&mut harness, Key::Plus));
        left.push((name, edges(&harness)[1] - edges(&harness)[0]));
    }
    for (name, length) in left {
        pick(&mut harness, "Source", &format!("Show {name}"));
        assert!((edges(&harness)[1] - edges(&harness)[0] - length).abs() < 0.01, "{name}");
    }
}

#[test]
fn stacked_takes_share_their_axes_and_one_key_goes_over_to_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = desk_with_two_files(folder.path());
    harness.state_mut().holds_back = |command| matches!(command, Command::Listen(..));
    pick(&mut harness, "Source", "Stack a.wav");
    for key in [Key::N, Key::Plus] {
        press(&mut harness, key);
    }
    let [upper, lower] = &harness.state().screen.request.pitch[..] else { panic!("two lines are wanted") };
    let seconds = |request: &PitchRequest, rate: f64| {
        [0.0, 1.0].map(|side| (request.time.frame_from_position(side) / rate * 100.0).round())
    };
    assert_eq!([seconds(upper, 24e3), seconds(lower, 48e3)], [[50.0, 150.0]; 2]);
    let (upper, lower) = (upper.tape, lower.tape);
    let tiles = &harness.state().screen.request.tiles;
    assert!(
        tiles[..2]
            .iter()
            .all(|tiles| matches!(tiles.key.rows, Rows::Pixels { axis, .. } if axis.high.0 == 12_000.0))
    );
    assert!(harness.state().screen.tools.fitted_range.unwrap().get()[1] >= -20.0);

    type_into(&mut harness, "Playhead", "0.75");
    for (tape, from, level) in [(lower, 36_000, "−20.0"), (upper, 18_000, "−40.0")] {
        press(&mut harness, Key::X);
        press(&mut harness, Key::Space);
        let played = harness.state_mut().held_back.pop();
        assert!(
            matches!(played, Some(Command::Listen(id, listening)) if id == tape && listening.from == Frame(from))
        );
        harness.get_by_label(&format!("Mid band: {level} dBFS"));
    }
    click(&mut harness, "Unstack");
    assert_eq!(harness.state().screen.request.pitch.len(), 1);
}

#[test]
fn going_over_to_the_other_take_leaves_a_third_ones_selection_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut harness = desk_with_two_files(folder.path());
    press(&mut harness, Key::A);
    pick(&mut harness, "Source", "Show Test input");
    pick(&mut harness, "Source", "Stack a.wav");
    press(&mut harness, Key::X);
    assert_eq!(harness.state().screen.tools.selection, None);
}
