//! The engine, stepped by hand.

mod files;
pub(crate) mod rig;

use std::fs;
use std::sync::Arc;

use self::rig::Rig;
use super::*;
use crate::calibration::Calibration;
use crate::dsp::test_signals::{noise, sine, write_wav};
use crate::dsp::{Pool, Window};
use crate::measure::crest::CrestGauge;
use crate::measure::{HeldAudio, Request, export_named};
use crate::settings::{
    AnalysisSettings, Channel, Crossovers, DeviceChoice, DisplaySettings, Mode, Transform,
};
use crate::spectrogram::{LayerKey, Level, Rows, TileRequest};
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, SampleRate};

fn key(tape: &Tape, group: usize) -> LayerKey {
    LayerKey {
        mode: Default::default(),
        part: None,
        tape: tape.id(),
        channel: Channel::Mix,
        transform: Transform::plain(1024, Window::Hann),
        hop: Frames(256),
        group,
        pool: Pool::Max,
        rows: Rows::Pixels { axis: DisplaySettings::default().axis(SampleRate(48_000)), height: 100 },
    }
}

fn show_all(rig: &mut Rig, group: usize) -> LayerKey {
    show_in_mode(rig, group, Mode::Standard)
}

fn show_in_mode(rig: &mut Rig, group: usize, mode: Mode) -> LayerKey {
    let key = key(&rig.settle().take.unwrap().tape, group).in_mode(mode);
    rig.want(FrameRequest { tiles: vec![TileRequest { key, columns: 0..2000 }], ..Default::default() });
    key
}

fn finished_columns(snapshot: &Snapshot, key: LayerKey) -> Vec<Arc<[Level]>> {
    let layer = snapshot.layers.iter().find(|layer| layer.key == key).unwrap();
    assert!(layer.columns(0..2000).all(|column| !column.is_draft));
    layer.columns(0..2000).map(|column| Arc::clone(&column.levels)).collect()
}

#[test]
fn columns_made_live_equal_columns_recomputed_later() {
    let samples = noise(400_000);
    for (group, mode) in [(1, Mode::Standard), (8, Mode::Standard), (1, Mode::Sharp), (8, Mode::Sharp)] {
        let (mut live, mut later) = (Rig::new(1), Rig::new(1));
        let live_key = show_in_mode(&mut live, group, mode);
        let (mut random, mut rest) = (fastrand::Rng::with_seed(4), samples.as_slice());
        while let Some(block) =
            rest.split_off(..random.usize(1..9000).min(rest.len())).filter(|b| !b.is_empty())
        {
            live.play(block);
        }
        later.play(&samples);
        let later_key = show_in_mode(&mut later, group, mode);
        let columns = finished_columns(&live.settle(), live_key);
        assert_eq!(columns.len(), (1 + (400_000 - 512) / 256 - live_key.reach()) / group);
        assert_eq!(columns, finished_columns(&later.settle(), later_key));
    }
}

#[test]
fn a_draft_comes_first_and_the_finished_view_shows_a_single_click() {
    let mut samples = vec![0.0; 8_000_000];
    samples[256 * 20_001] = 1.0;
    let mut rig = Rig::new(1);
    rig.play(&samples);
    let key = show_all(&mut rig, 32);
    rig.engine.step();
    assert!(rig.engine.snapshot().layers[0].columns(0..2000).all(|column| column.is_draft));
    let columns = finished_columns(&rig.settle(), key);
    // At a window's centre, an impulse reads 2 / Σw in every bin.
    let level = columns[20_001 / 32][90].db();
    assert!((level.0 - 20.0 * (2.0_f64 / 512.0).log10()).abs() < 0.01, "{level}");
}

#[test]
fn switching_device_while_audio_runs_loses_nothing() {
    let (block, mut switched, mut steady) = (noise(5000), Rig::new(1), Rig::new(1));
    let (switched_key, steady_key) = (show_all(&mut switched, 1), show_all(&mut steady, 1));
    let cpu = switched.play(&block).compute.in_use;
    switched.engine.apply(Command::UseDevice(DeviceChoice::OpenCl));
    // Audio goes on arriving while the device opens and builds its programs.
    let mut blocks = 1;
    while switched.play(&block).compute.in_use == cpu {
        blocks += 1;
        assert!(blocks < 100, "the device never took over");
        std::thread::sleep(std::time::Duration::from_millis(40 * blocks as u64));
    }
    let (snapshot, samples) = (switched.play(&block), block.repeat(blocks + 2));
    assert_eq!(snapshot.notices, []);
    let (ours, theirs) =
        (finished_columns(&snapshot, switched_key), finished_columns(&steady.play(&samples), steady_key));
    assert_eq!(ours.len(), theirs.len());
    let levels = |columns: &[Arc<[Level]>]| columns.concat().into_iter().map(|level| level.0);
    assert!(levels(&ours).zip(levels(&theirs)).all(|(a, b)| a.abs_diff(b) <= 1));
}

#[test]
fn a_missing_compute_device_is_named_and_the_cpu_carries_on() {
    let mut rig = Rig::new(1);
    rig.engine.apply(Command::UseDevice(DeviceChoice::Named("Voodoo 2".to_owned())));
    let snapshot = rig.step_until(|snapshot| !snapshot.compute.is_switching);
    assert!(snapshot.notices[0].text.contains("Voodoo 2"));
    assert!(rig.play(&sine(1000.0, 1.0, 48_000)).live.bands[1].unwrap().bar.0.abs() < 0.01);
}

#[test]
fn the_cursor_reads_a_tone_from_the_samples() {
    let mut rig = Rig::new(1);
    let key = key(&rig.play(&sine(1500.0, 0.1, 48_000)).take.unwrap().tape, 4);
    let probe = Probe { key, column: 20, crossovers: Crossovers::default(), response: None };
    rig.want(FrameRequest { probe: Some(probe), ..Default::default() });
    let reading = rig.settle().cursor.unwrap();
    assert!((reading.spectrum.powers[32] - 0.01).abs() < 1e-7);
    assert!((reading.bands[1].unwrap().bar.0 + 20.0).abs() < 0.01);
}

#[test]
fn silence_clipping_and_cancelling_channels_are_noticed() {
    let mut rig = Rig::new(2);
    assert!(rig.play(&[0.0; 96_000]).live.health.is_digital_silence());
    let opposed: Vec<f32> = sine(1000.0, 1.0, 48_000).iter().flat_map(|&x| [-0.9 * x, x]).collect();
    rig.play(&opposed);
    let health = rig.play(&opposed).live.health;
    assert!(!health.is_digital_silence());
    assert_eq!((health.louder_than_mix, health.clipped), (Some(Channel::Index(1)), 4000));
    rig.engine.apply(Command::ResetPeak);
    assert_eq!(rig.lose(Frames(48_000)).live.health.clipped, 0);
    assert!(!rig.settle().live.health.is_digital_silence());
}

#[test]
fn the_history_is_not_cleared_under_a_recording() {
    let (mut rig, folder) = (Rig::new(1), tempfile::tempdir().unwrap());
    let tape = rig.play(&noise(1000)).take.unwrap().tape;
    let recording = Save::Recording(HeldAudio::new(&tape, tape.span()), Default::default());
    rig.engine.apply(Command::Save(recording, folder.path().join("take.wav")));
    rig.engine.apply(Command::ClearHistory);
    assert!(rig.settle().notices[0].text.contains("can't be cleared"));
    assert_eq!(tape.span().length(), Frames(1000));
}

#[test]
fn audio_that_is_gone_fails_an_export_and_leaves_the_old_file() {
    let (mut rig, folder) = (Rig::new(1), tempfile::tempdir().unwrap());
    let tape = rig.play(&noise(9000)).take.unwrap().tape;
    let path = folder.path().join("old.csv");
    fs::write(&path, "precious").unwrap();
    let audio = HeldAudio::new(&tape, tape.span());
    tape.forget_before(Frame(1));
    let request = Request::new(AnalysisSettings::default(), Calibration::default(), Hz(440.0));
    let table = Save::Table(audio, export_named("bands").unwrap(), Box::new(request));
    rig.engine.apply(Command::Save(table, path.clone()));
    assert!(
        rig.step_until(|snapshot| !snapshot.notices.is_empty()).notices[0].text.contains("no longer kept")
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(path).unwrap(), "precious");
}

#[test]
fn a_take_that_is_off_screen_is_measured_while_the_live_one_is_drawn_and_measured() {
    let (mut rig, folder) = (Rig::new(1), tempfile::tempdir().unwrap());
    let path = folder.path().join("pulses.wav");
    write_wav(&path, &[0.5, 0.0, 0.0, 0.0].repeat(500_000));
    rig.engine.apply(Command::open(path));
    let opened = rig.step_until(|snapshot| snapshot.takes.iter().any(|take| take.tape.is_finished()));
    let [live, file] = [0, 1].map(|index| Arc::clone(&opened.takes[index].tape));

    let key = key(&live, 1);
    let visible = MeasureRequest::new::<CrestGauge>(live.id(), ());
    let hidden = MeasureRequest::new::<CrestGauge>(file.id(), ()).in_background();
    rig.want(FrameRequest {
        tiles: vec![TileRequest { key, columns: 0..2000 }],
        measurements: vec![hidden.clone(), visible.clone()],
        ..Default::default()
    });
    let snapshot = rig.play(&sine(1500.0, 0.1, 48_000));
    let crest = |request| snapshot.reading::<CrestGauge>(request).result.unwrap().unwrap().0;
    // A sine's peak has twice its mean power, and one pulse in four samples has four times.
    assert!((crest(&visible) - 3.0103).abs() < 1e-3 && (crest(&hidden) - 6.0206).abs() < 1e-3);
    assert!((finished_columns(&snapshot, key)[100].iter().max().unwrap().db().0 + 20.0).abs() < 0.01);
    assert!((snapshot.live.bands[1].unwrap().bar.0 + 20.0).abs() < 0.01);
}

#[test]
fn dismissing_a_notice_leaves_a_later_one_with_the_same_text() {
    let mut rig = Rig::new(1);
    rig.engine.apply(Command::Notify("Again".to_owned()));
    let first = rig.settle().notices[0].id;
    for command in [Command::Dismiss(first), Command::Notify("Again".to_owned()), Command::Dismiss(first)] {
        rig.engine.apply(command);
    }
    assert_eq!(rig.settle().notices.len(), 1);
}
