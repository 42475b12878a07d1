//! The catalog of a real server.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::audio::AudioError;
use crate::audio::host::CatalogWatcher;
use crate::settings::InputChoice;
use crate::tape::Layout;
use crate::units::SampleRate;

#[test]
fn inputs_are_listed_in_plain_words_with_their_formats() {
    with_sound_server(|server| {
        server.add_sink("Headphones", 44_100, 2);
        server.add_sink("Speakers", 12_345, 6);
        server.add_microphone("Microphone", 16_000, 1);
        server.pactl(&["set-default-sink", "Speakers"]);
        let catalog = list();
        let inputs: Vec<_> =
            catalog.inputs.iter().map(|input| (input.name.as_str(), input.is_default)).collect();
        assert_eq!(
            inputs,
            [("Microphone", true), ("System audio (Speakers)", false), ("System audio (Headphones)", false)]
        );
        let outputs: Vec<_> =
            catalog.outputs.iter().map(|output| (output.id.as_str(), output.is_default)).collect();
        assert_eq!(outputs, [("pulseaudio:Headphones", false), ("pulseaudio:Speakers", true)]);
        let system = catalog.choose(&InputChoice::System).unwrap();
        assert_eq!(system.id, "pulseaudio:Speakers.monitor");
        // This is PulseAudio's own map for six channels.
        let layout = Layout::from_text("FL FLC FC FR FRC BC");
        assert_eq!(system.format, Some(Format::float(12_345, 6).with_layout(layout)));
        assert_eq!(system.rates, [8_000, 12_345].map(SampleRate));
        assert_eq!(system.channel_counts, [1, 2, 6]);
    });
}

#[test]
fn a_server_without_devices_has_no_input() {
    with_sound_server(|_| {
        assert_eq!(open(&InputChoice::Default, FormatRequest::default()).err(), Some(AudioError::NoInput));
    });
}

#[test]
fn the_watcher_follows_plugging_unplugging_and_a_restart() {
    with_sound_server(|server| {
        static CHANGES: AtomicUsize = AtomicUsize::new(0);
        let watcher = CatalogWatcher::spawn(|| _ = CHANGES.fetch_add(1, Ordering::Relaxed));
        let wait_for = |names: &[&str]| {
            wait_until("the list follows", || {
                watcher
                    .latest()
                    .is_some_and(|catalog| catalog.inputs.iter().map(|input| &input.name).eq(names))
            });
        };
        wait_for(&[]);
        let microphone = server.add_microphone("First", 48_000, 1);
        wait_for(&["First"]);
        server.remove(&microphone);
        wait_for(&[]);
        wait_until("each change is announced", || CHANGES.load(Ordering::Relaxed) == 3);
        server.restart();
        server.add_microphone("Second", 48_000, 1);
        wait_for(&["Second"]);
    });
}
