//! The settings file, with the sections of measurements left as they stand.

use std::fs;
use std::path::PathBuf;

use toml::Table;

use crate::calibration::{Calibration, ResponseCurve};
use crate::dsp::{Pool, Scale, Window};
use crate::settings::generator::{GeneratorSettings, SignalKind};
use crate::settings::{Mode, Palette, Precision, Step, *};
use crate::units::{Hz, SampleRate};

fn version_1() -> Settings {
    let mut calibrations = Calibrations::default();
    calibrations.edit("pulseaudio:usb-mic", Channel::Mix, |mix| mix.spl_offset = Some(110.0));
    calibrations.edit("pulseaudio:usb-mic", Channel::Index(2), |third| {
        let response = ResponseCurve::parse("mic.txt", b"*1000Hz -38.5\n20 -1.5 10\n20000 2 -30").ok();
        *third = Calibration { spl_offset: Some(123.4), response };
    });
    Settings {
        a4: Hz(415.3),
        device: DeviceChoice::Named("opencl:1:0".to_owned()),
        input: InputSettings {
            choice: InputChoice::Named("pulseaudio:usb-mic".to_owned()),
            name: Some("USB microphone".to_owned()),
            rate: Some(SampleRate(96_000)),
            channels: Some(4),
        },
        analysis: AnalysisSettings {
            fft_seconds: Some(0.5),
            fft: "4800".parse().ok(),
            step: Step::Hop(480),
            window: Window::Kaiser(12.5),
            pad: 2,
            precision: Precision::F64,
            channel: Channel::Index(2),
            crossovers: "120,2.5k".parse().unwrap(),
        },
        display: DisplaySettings {
            mode: Mode::MultiSharp,
            auto_range: true,
            tilt: "4.5".parse().unwrap(),
            scale: Scale::Erb,
            freq: "10,5k".parse().ok(),
            range: "-100,-10".parse().unwrap(),
            palette: Palette::Viridis,
            pool: Pool::Mean,
            seconds: 30.0,
            all_channels: true,
            pitch: true,
            persistence: true,
            subtract_background: false,
        },
        window: Default::default(),
        playback: Default::default(),
        presets: Default::default(),
        recording: RecordingSettings::default(),
        history: HistorySettings { seconds: 43_200.0, limit_bytes: 1 << 30 },
        generator: GeneratorSettings {
            signal: SignalKind::TwoTone,
            hz: Hz(440.0),
            tones: [Hz(19_000.0), Hz(20_000.0)],
            sweep: Some([Hz(30.0), Hz(300.0)]),
            sweep_seconds: 5.0,
            impulse_seconds: 8.0,
            level: Default::default(),
            output: Some("pulseaudio:usb".to_owned()),
            channels: "2,64".parse().unwrap(),
        },
        calibrations,
        given_calibration: Calibration::default(),
        sections: sections_in(include_str!("../../../tests/fixtures/settings-v1.toml")),
    }
}

fn sections_in(text: &str) -> Sections {
    let mut table: toml::Table = text.parse().unwrap();
    table.retain(|key, _| ["spectrum", "octaves", "loudness", "distortion", "transfer"].contains(&key));
    table.try_into().unwrap()
}

fn open(path: PathBuf) -> (SettingsFile, Option<String>) {
    SettingsFile::open(path, |sections| Ok(sections.clone()))
}

fn folder_with(contents: &[u8]) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    fs::write(&path, contents).unwrap();
    (folder, path)
}

#[test]
fn a_version_1_file_with_every_key_opens_whole() {
    let text = include_str!("../../../tests/fixtures/settings-v1.toml");
    let (_folder, path) = folder_with(text.as_bytes());
    let (store, message) = open(path);
    assert_eq!((store.saved(), message), (&version_1(), None));
}

#[test]
fn a_version_2_file_has_every_key() {
    let text = include_str!("../../../tests/fixtures/settings-v2.toml");
    let mut settings = version_1();
    (settings.analysis.channel, settings.sections) = (Channel::Loudest, sections_in(text));
    settings.display.subtract_background = true;
    settings.recording = RecordingSettings {
        format: crate::settings::Container::Flac,
        bits: Some(crate::settings::Depth::Integer24),
        split_seconds: 600.0,
        keep_bytes: None,
    };
    settings.window = WindowSettings {
        plot: PlotKind::Both,
        waveform_db: true,
        side_spectrum: false,
        picture_size: [800, 600],
    };
    settings.playback = PlaybackSettings {
        output: Some("pulseaudio:usb".to_owned()),
        auto_gain: true,
        view_follows: false,
        dock_follows: true,
        ..Default::default()
    };
    settings.presets.insert("Owls".to_owned(), Look::default());
    let (_folder, path) = folder_with(text.as_bytes());
    assert_eq!(open(path).0.saved(), &settings);
    let mut written = Table::try_from(settings).unwrap();
    written.insert("version".to_owned(), 2.into());
    assert_eq!(text.parse(), Ok(written));
}

#[test]
fn the_mix_of_version_1_becomes_the_loudest_with_one_notice_unless_it_has_a_calibration() {
    for (text, channel, is_told) in [
        ("version = 1\n[analysis]\nchannel = 'mix'", Channel::Loudest, true),
        (
            "version = 1\n[analysis]\nchannel = 'mix'\n[calibrations.usb.1]\nspl_offset = 99",
            Channel::Loudest,
            true,
        ),
        (
            "version = 1\n[analysis]\nchannel = 'mix'\n[calibrations.usb.mix]\nspl_offset = 99",
            Channel::Mix,
            false,
        ),
        ("version = 2\n[analysis]\nchannel = 'mix'", Channel::Mix, false),
    ] {
        let (_folder, path) = folder_with(text.as_bytes());
        for is_told in [is_told, false] {
            let (store, message) = open(path.clone());
            assert_eq!((store.saved().analysis.channel, message.is_some()), (channel, is_told), "{text}");
        }
    }
}

#[test]
fn changes_come_back_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/settings.toml");
    for (before, after) in [(Settings::default(), version_1()), (version_1(), Settings::default())] {
        open(path.clone()).0.save_changes(&before, &after).unwrap();
        assert_eq!(open(path.clone()).0.saved(), &after);
    }
}

#[test]
fn a_value_from_the_command_line_is_not_saved() {
    let mut launched = Settings::default();
    launched.input.choice = InputChoice::Demo;
    launched.display.scale = Scale::Mel;
    launched.given_calibration.spl_offset = Some(120.0);
    let mut edited = launched.clone();
    edited.display.palette = Palette::Gray;
    let mut expected = Settings::default();
    expected.display.palette = Palette::Gray;
    assert_eq!(Settings::default().with_changes(&launched, &edited), expected);
}

#[test]
fn a_format_is_saved_with_its_input_and_other_windows_changes_survive() {
    let (_folder, path) = folder_with(b"version = 1");
    let (mut first, mut second) = (open(path.clone()).0, open(path.clone()).0);
    first.save_changes(&Settings::default(), &version_1()).unwrap();
    let mut launched = Settings::default();
    launched.input.choice = InputChoice::System;
    let mut edited = launched.clone();
    edited.input.rate = Some(SampleRate(8000));
    second.save_changes(&launched, &edited).unwrap();
    assert_eq!(open(path).0.saved(), &Settings { input: edited.input, ..version_1() });
}

#[test]
fn an_unusable_file_is_kept_aside_and_defaults_are_used() {
    let faults: [&[u8]; _] = [
        b"version = 1\na4 = 0",
        b"version = 1\n[display",
        b"\xff\xfe\0",
        b"version = 99",
        b"version = 1\n[input]\nrate = 0",
        b"version = 1\n[input]\nchannels = 65",
        b"version = 1\n[analysis]\npad = 0",
        b"version = 1\n[display]\nseconds = nan",
        b"version = 1\n[calibrations.usb.1]\nspl_offset = nan",
        b"version = 1\n[calibrations.usb.1.response]\nname = 'mic.txt'\npoints = []",
    ];
    let (folder, path) = folder_with(b"");
    for (number, fault) in (1..).zip(faults) {
        fs::write(&path, fault).unwrap();
        let (store, message) = open(path.clone());
        let aside = format!("settings.unreadable-{number}.toml");
        assert_eq!(store.saved(), &Settings::default());
        assert!(message.unwrap().contains(&aside));
        assert_eq!(fs::read(folder.path().join(aside)).unwrap(), fault);
    }
}

#[test]
fn the_levels_of_version_1_become_automatic_unless_they_were_chosen() {
    for (range, is_automatic) in [("[-120.0, 0.0]", true), ("[-90.0, 0.0]", false)] {
        let (_folder, path) =
            folder_with(format!("version = 1\n[display]\nauto_range = false\nrange = {range}").as_bytes());
        assert_eq!(open(path).0.saved().display.auto_range, is_automatic);
    }
}
