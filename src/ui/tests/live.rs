//! The live view and its settings.

use super::*;

#[test]
fn a_preset_changes_the_picture_and_an_edit_makes_it_custom() {
    let mut harness = desk_with_tone();
    pick(&mut harness, "Preset", "Hum");
    harness.get_by_label_contains("FFT 65536");
    let shown = |harness: &Harness<'_, Desk>| harness.get_by_role_and_label(Role::ComboBox, "Preset").value();
    assert_eq!(shown(&harness).as_deref(), Some("Hum"));
    click(&mut harness, "Settings");
    pick(&mut harness, "Scale", "Mel");
    assert_eq!(shown(&harness).as_deref(), Some("Custom"));

    let own = harness.state().screen.settings.look();
    harness.get_by_role_and_label(Role::ComboBox, "Preset").click();
    harness.run_steps(3);
    type_into(&mut harness, "Preset name", " Cellar ");
    assert_eq!(shown(&harness).as_deref(), Some("Cellar"));
    pick(&mut harness, "Preset", "Default");
    pick(&mut harness, "Preset", "Cellar");
    assert_eq!(harness.state().screen.settings.look(), own);
    pick(&mut harness, "Preset", "Delete the preset Cellar");
    assert!(harness.state().screen.settings.presets.is_empty());
}

#[test]
fn modes_persistence_and_the_display_aids_work_from_their_controls() {
    let mut harness = desk_with_tone();
    pick(&mut harness, "Mode", "Multi-sharp");
    in_menu(&mut harness, "Overlays", &["Persistence"]);
    let snapshot = harness.state_mut().rig.settle();
    assert_eq!(
        snapshot.layers.iter().filter(|layer| layer.key.part.is_some() && layer.key.mode.is_sharp()).count(),
        6
    );
    assert!(snapshot.persistence[0].shares.iter().any(|&share| share > 0.99));
    let [_, high] = harness.state().screen.tools.fitted_range.unwrap().get();
    assert!((-20.0..=-15.0).contains(&high), "{high}");
}

#[test]
fn the_pickers_choose_an_input_its_format_and_a_device() {
    let mut harness = desk_with_tone();
    pick(&mut harness, "Source", "Bat microphone");
    click(&mut harness, "Settings");
    pick(&mut harness, "Sample rate", "96 kHz");
    pick(&mut harness, "Compute", "Test GPU");
    let [Command::Capture(own), Command::Capture(fast), Command::UseDevice(device)] =
        &harness.state().held_back[..]
    else {
        panic!("{} other commands were sent", harness.state().held_back.len());
    };
    assert_eq!((&own.choice, own.rate), (&InputChoice::Named("usb".to_owned()), None));
    assert_eq!((&fast.choice, fast.rate), (&own.choice, Some(SampleRate(96_000))));
    assert_eq!(*device, DeviceChoice::Named("opencl:1:0".to_owned()));
}

#[test]
fn settings_apply_to_the_picture_as_they_change() {
    let mut harness = desk_with_tone();
    harness.key_press(Key::S);
    harness.run_steps(3);
    let choices = [
        ("FFT size", "8192 (171 ms)"),
        ("Window", "Flat top"),
        ("Overlap", "87.5%"),
        ("Padding", "× 2"),
        ("Scale", "Mel"),
        ("Palette", "Viridis"),
    ];
    for (picker, entry) in choices {
        pick(&mut harness, picker, entry);
    }
    type_into(&mut harness, "Levels low", "-90");
    type_into(&mut harness, "Time span", "1:30");
    harness.get_by_label("FFT 8192 × 2 · Flat top · 87.5% · 2.93 Hz per bin");
    let settings = harness.state().screen.settings.clone();
    assert_eq!((settings.analysis.step, settings.display.palette), (Step::Overlap(87.5), Palette::Viridis));
    assert_eq!(
        (settings.display.range.get()[0], settings.display.auto_range, settings.display.seconds),
        (-90.0, false, 90.0)
    );
    let layers = harness.state_mut().rig.settle().layers;
    let shown = layers.iter().find(|layer| matches!(layer.key.rows, Rows::Pixels { .. })).unwrap();
    assert_eq!((shown.key.transform.length, shown.key.transform.window), (16_384, Window::FlatTop));
    assert!(matches!(shown.key.rows, Rows::Pixels { axis, .. } if axis.scale == Scale::Mel));
    let loudest = shown.column(10).unwrap().levels.iter().max().unwrap().db();
    assert!((loudest.0 + 20.0).abs() < 0.01);
}

#[test]
fn a_typed_size_is_used_or_refused_with_its_neighbours() {
    let mut harness = desk_with_tone();
    click(&mut harness, "Settings");
    type_into(&mut harness, "Another FFT size", "4097");
    harness.get_by_label_contains("4096 and 4116");
    type_into(&mut harness, "Another FFT size", "4800");
    harness.get_by_label("FFT 4800 · Hann · 75% · 10.0 Hz per bin");
}

#[test]
fn dragging_a_crossover_past_a_tone_moves_it_to_the_other_meter() {
    let mut harness = desk_with_tone();
    assert!(harness.query_by_label("High crossover").is_none());
    harness.get_by_label("Mid band: −20.0 dBFS").hover();
    harness.run_steps(2);
    let grip = harness.get_by_label("High crossover").rect().center();
    harness.hover_at(grip);
    harness.drag_at(grip);
    harness.hover_at(grip + vec2(0.0, 160.0));
    harness.run_steps(2);
    harness.drop_at(grip + vec2(0.0, 160.0));
    harness.run_steps(3);
    harness.get_by_label("High band: −20.0 dBFS");
}

#[test]
fn the_cursor_gives_frequency_note_level_and_time() {
    let mut harness = desk_with_tone();
    click(&mut harness, "Pause");
    let plot = harness.get_by_label("Spectrogram").rect();
    let y = plot.bottom() - plot.height() * (1500_f32 / 20.0).ln() / 1200_f32.ln();
    harness.hover_at([plot.left() + plot.width() * 0.75, y].into());
    harness.run_steps(3);
    let label = harness.get_by_label_contains("Cursor").accesskit_node().label().unwrap();
    assert!(label.starts_with("Cursor: 1500.0 Hz, F#6 +23¢, −20.0 dBFS, 0:01."), "{label}");
}

#[test]
fn pausing_holds_the_picture_while_capture_goes_on() {
    let mut harness = desk_with_tone();
    let reading = |harness: &mut Harness<'_, Desk>| {
        harness.hover_at([900.0, 400.0].into());
        harness.run_steps(3);
        harness.get_by_label_contains("Cursor").accesskit_node().label()
    };
    harness.key_press(Key::Space);
    let before = reading(&mut harness);
    harness.state_mut().rig.play(&[0.5; 480_000]);
    assert_eq!(reading(&mut harness), before);
    harness.get_by_label("History 0:13");
    click(&mut harness, "Go live");
    assert_ne!(reading(&mut harness), before);
}

#[test]
fn silence_a_lone_channel_and_dropouts_are_said() {
    let mut harness = desk(Rig::new(2), &[0.0; 96_000]);
    harness.get_by_label_contains("Test input is digital silence");
    click(&mut harness, "Dismiss");
    assert!(harness.query_by_label_contains("digital silence").is_none());
    let right_only: Vec<f32> = sine(1500.0, 0.1, 48_000).into_iter().flat_map(|x| [0.0, x]).collect();
    harness.state_mut().rig.play(&right_only);
    harness.state_mut().rig.play(&right_only);
    harness.run_steps(2);
    harness.get_by_label("Mid band: −20.0 dBFS");
    pick(&mut harness, "Channel", "Mix");
    harness.get_by_label_contains("Only channel 2 carries signal");
    click(&mut harness, "Use channel 2");
    assert_eq!(harness.state().screen.settings.analysis.channel, Channel::Index(1));
    harness.get_by_label("Mid band: −20.0 dBFS");
    pick(&mut harness, "Channel", "Side");
    harness.get_by_label("Mid band: −26.0 dBFS");
    harness.state_mut().rig.lose(Frames(480));
    harness.run_steps(2);
    harness.get_by_label("1 dropout, 10.0 ms lost");
}

#[test]
fn a_missing_saved_input_is_named_and_no_other_is_opened() {
    let mut harness = desk_with_tone();
    let input = &mut harness.state_mut().screen.settings.input;
    (input.choice, input.name) =
        (InputChoice::Named("gone".to_owned()), Some("Studio microphone".to_owned()));
    let saved = input.choice.clone();
    harness.state_mut().alter = |snapshot| {
        with_devices(snapshot);
        (snapshot.take, snapshot.status) =
            (None, Some(Status::Failed(AudioError::Failed("no such input".to_owned()))));
    };
    harness.run_steps(3);
    harness.get_by_label("Studio microphone is not available");
    assert!(matches!(&harness.state().held_back[..], [Command::Capture(input)] if input.choice == saved));
    click(&mut harness, "Play the demo");
    assert_eq!(harness.state().screen.settings.input.choice, InputChoice::Demo);
}
