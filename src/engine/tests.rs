use super::cache::Cache;
use super::rig::{Rig, sine};
use super::*;
use crate::backend::Compute;
use crate::dsp::test_signals::noise;
use crate::dsp::{Pool, Window};
use crate::plot::{LayerKey, Level, Rows};
use crate::settings::{Channel, Crossovers, DeviceChoice, DisplaySettings, Mode, Transform};
use crate::tape::Tape;
use crate::units::{Frames, SampleRate};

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
    rig.engine.apply(Command::Show(vec![Wanted { key, columns: 0..2000 }]));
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
    assert_eq!(snapshot.notices, [""; 0]);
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
    assert!(snapshot.notices[0].contains("Voodoo 2"));
    assert!(rig.play(&sine(1000.0, 1.0, 48_000)).live.bands[1].unwrap().bar.0.abs() < 0.01);
}

#[test]
fn the_cursor_reads_a_tone_from_the_samples() {
    let mut rig = Rig::new(1);
    let key = key(&rig.play(&sine(1500.0, 0.1, 48_000)).take.unwrap().tape, 4);
    rig.engine.apply(Command::Probe(Some(Probe { key, column: 20, crossovers: Crossovers::default() })));
    let reading = rig.settle().reading.unwrap();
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
fn the_tile_cache_holds_its_budget_while_the_view_scrolls() {
    let tape = Tape::of(48_000, 1, &noise(1_000_000));
    let (key, mut tiler) = (key(&tape, 1), Tiler::with_cache(Cache::with_budget(200_000)));
    for first in (0..3500).step_by(250) {
        tiler.want(vec![Wanted { key, columns: first..first + 300 }]);
        while tiler.step(&tape, &mut Compute::cpu()) {}
        let layer = &tiler.layers()[0];
        assert_eq!(layer.columns(first..first + 300).count(), 300);
        assert!(layer.columns(0..4000).map(|column| 2 * column.levels.len()).sum::<usize>() <= 200_000);
    }
}

#[test]
fn a_column_too_long_for_one_slice_is_pooled_over_several() {
    let mut rig = Rig::new(1);
    let tape = rig.play(&sine(1500.0, 0.1, 70_000)).take.unwrap().tape;
    for pool in [Pool::Max, Pool::Mean] {
        let key = LayerKey { hop: Frames(1), pool, ..key(&tape, 1 << 15) };
        let mut tiler = Tiler::default();
        tiler.want(vec![Wanted { key, columns: 1..2 }]);
        let steps = (0..).take_while(|_| tiler.step(&tape, &mut Compute::cpu())).count();
        assert!(steps > 10, "{steps}");
        let column = tiler.layers()[0].column(1).cloned().unwrap();
        // The tone's row holds two bins, and Hann's window puts a quarter of its power in the second.
        let expected = if pool == Pool::Max { -20.0 } else { -20.0 + 10.0 * 0.625_f64.log10() };
        assert!(!column.is_draft && (column.levels.iter().max().unwrap().db().0 - expected).abs() < 0.01);
    }
}

#[test]
fn the_history_is_not_cleared_under_a_recording() {
    let (mut rig, folder) = (Rig::new(1), tempfile::tempdir().unwrap());
    let tape = rig.play(&noise(1000)).take.unwrap().tape;
    let recording = Output::Record(tape.hold(tape.span().start).into(), folder.path().join("take.wav"));
    rig.engine.apply(Command::Start(tape.id(), recording));
    rig.engine.apply(Command::ClearHistory);
    assert!(rig.settle().notices[0].contains("can't be cleared"));
    assert_eq!(tape.span().length(), Frames(1000));
}
