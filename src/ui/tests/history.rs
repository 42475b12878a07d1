//! Going back: zoom, select, save, takes, files and lanes.

use std::path::PathBuf;
use std::sync::{Barrier, LazyLock};

use egui::Event;

use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;
use crate::measure::contents::ContentsGauge;
use crate::measure::loudest::PerChannel;

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::temp_dir().join(format!("hertzfall-ui-{}", std::process::id())));

#[test]
fn a_zoomed_selection_is_measured_saved_bit_exact_and_opened_again() {
    let samples = sine(1510.0, 0.1, 144_000);
    let mut harness = desk(Rig::new(1), &samples);
    press(&mut harness, Key::W);
    assert_eq!(edges(&harness), [0.0, 144_000.0]);
    let plot = harness.get_by_label("Spectrogram").rect();
    harness.hover_at(plot.lerp_inside([0.3, 0.5]));
    harness.event(Event::Zoom(2.0));
    harness.run_steps(3);
    let [left, right] = edges(&harness);
    assert!((right - left - 72_000.0).abs() < 1.0 && (20_000.0..30_000.0).contains(&left), "{left} {right}");

    click(&mut harness, "Select");
    drag(&mut harness, plot.lerp_inside([0.2, 0.1]), plot.lerp_inside([0.6, 0.6]));
    harness.get_by_label("Level: −20.0 dBFS");
    // A parabola through Hann's main lobe errs by up to 1.6% of a bin.
    let snapshot = harness.state_mut().rig.settle();
    let mut requests = harness.state().screen.request.measurements.iter();
    let contents = requests.find_map(|request| snapshot.reading::<PerChannel<ContentsGauge>>(request).result);
    let strongest = contents.unwrap().unwrap().strongest.unwrap();
    assert!((strongest.0 - 1510.0).abs() < 0.016 * 48_000.0 / 4096.0, "{strongest}");
    let span = harness.state().screen.tools.selection.unwrap().span;
    std::fs::create_dir_all(&*FOLDER).unwrap();
    harness.state_mut().screen.dialogs.ask = |_| vec![FOLDER.join("selection.wav")];
    click(&mut harness, "Save");
    wait_for(&mut harness, "Saved");
    let saved = hound::WavReader::open(FOLDER.join("selection.wav")).unwrap().into_samples::<f32>();
    assert_eq!(
        saved.map(Result::unwrap).collect::<Vec<_>>(),
        samples[span.start.0 as usize..span.end.0 as usize]
    );

    click(&mut harness, "Open");
    wait_for(&mut harness, "Length ");
    assert_eq!(edges(&harness), [0.0, span.length().0 as f64]);
    click(&mut harness, "Go live");
    harness.get_by_label("History 0:03");
    std::fs::remove_dir_all(&*FOLDER).unwrap();
}

#[test]
fn audio_that_ages_while_the_save_dialog_is_open_is_still_saved() {
    static ANSWER: Barrier = Barrier::new(2);
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| FOLDER.with_extension("wav"));
    let samples = sine(1510.0, 0.1, 144_000);
    let mut harness = desk(Rig::new(1), &samples);
    harness.state_mut().screen.settings.history.seconds = 30.0;
    harness.state_mut().screen.dialogs.ask = |_| {
        ANSWER.wait();
        vec![PATH.clone()]
    };
    click(&mut harness, "Export");
    click(&mut harness, "Whole take as WAV…");
    harness.state_mut().rig.play(&vec![0.0; 35 * 48_000]);
    ANSWER.wait();
    wait_for(&mut harness, "Saved");
    let saved = hound::WavReader::open(&*PATH).unwrap().into_samples::<f32>();
    assert!(saved.map(Result::unwrap).eq(samples));
    std::fs::remove_file(&*PATH).unwrap();
}

#[test]
fn keys_and_the_overview_move_the_view_and_one_key_returns_to_live() {
    let mut harness = desk_with_tone();
    for key in [Key::W, Key::Plus, Key::Plus, Key::ArrowLeft] {
        press(&mut harness, key);
    }
    assert_eq!(edges(&harness).map(f64::round), [46_800.0, 82_800.0]);
    let strip = harness.get_by_label("Overview").rect();
    drag(&mut harness, strip.center(), strip.right_center() + vec2(50.0, 0.0));
    assert_eq!(edges(&harness).map(f64::round), [108_000.0, 144_000.0]);
    press(&mut harness, Key::M);
    press(&mut harness, Key::Enter);
    harness.get_by_label("Annotation Marker 1");
    press(&mut harness, Key::L);
    let [left, right] = edges(&harness);
    assert!(harness.state().screen.viewing.is_live() && (right - left - 576_000.0).abs() < 1e-3);
    press(&mut harness, Key::F1);
    harness.get_by_label("Return to live");
}

#[test]
fn all_channels_get_a_lane_each() {
    let stereo: Vec<f32> = sine(1500.0, 0.1, 48_000).into_iter().flat_map(|x| [x, x / 10.0]).collect();
    let mut harness = desk(Rig::new(2), &stereo);
    pick(&mut harness, "Channel", "All");
    let layers = harness.state_mut().rig.settle().layers;
    let loudest = |index| {
        let lane = layers.iter().find(|layer| layer.key.channel == Channel::Index(index)).unwrap();
        lane.column(10).unwrap().levels.iter().max().unwrap().db().0.round()
    };
    assert_eq!([loudest(0), loudest(1)], [-20.0, -40.0]);
}

#[test]
fn an_earlier_take_stays_viewable_until_the_history_is_cleared() {
    let mut harness = desk_with_tone();
    let demo = crate::settings::InputSettings { choice: InputChoice::Demo, ..Default::default() };
    let rig = &mut harness.state_mut().rig;
    rig.engine.apply(Command::Capture(demo));
    rig.hang_up();
    harness.run_steps(2);
    harness.state_mut().rig.step_until(|snapshot| snapshot.takes.len() == 2);
    harness.run_steps(2);
    pick(&mut harness, "Source", "Show Test input");
    assert_eq!(edges(&harness), [0.0, 144_000.0]);
    click(&mut harness, "History 0:03");
    click(&mut harness, "Clear…");
    assert_eq!(harness.state_mut().rig.settle().takes.len(), 2);
    click(&mut harness, "Clear the history");
    harness
        .state_mut()
        .rig
        .step_until(|snapshot| snapshot.takes.iter().all(|take| take.name != "Test input"));
}

#[test]
fn a_history_that_the_limit_cuts_short_says_so_and_the_limit_can_be_raised() {
    let mut harness = desk(Rig::new(2), &[0.0; 9600]);
    harness.state_mut().alter = |snapshot| snapshot.usage.free_bytes = Some(20 << 30);
    click(&mut harness, "History 0:00");
    click(&mut harness, "12 hours");
    // 4 GiB of disk and 256 MiB of memory hold 11,884 s of stereo at 48 kHz, and 12 hours are 15.45 GiB.
    harness.get_by_label("Only 3.3 hours will be kept. This input needs 16 GiB, and the limit is 4 GiB.");
    click(&mut harness, "Raise the limit to 16 GiB");
    assert_eq!(harness.state().screen.settings.history.limit_bytes, 16 << 30);
    assert!(harness.query_by_label_contains("will be kept").is_none());
    click(&mut harness, "24 hours");
    harness.get_by_label_contains("This input needs 31 GiB, and the disk has 20 GiB free.");
    assert!(harness.query_by_label_contains("Raise the limit").is_none());
}

#[test]
fn an_application_is_picked_like_any_input() {
    let mut harness = desk(Rig::new(1), &[0.0; 4800]);
    pick(&mut harness, "Source", "Radio");
    assert_eq!(harness.state().screen.settings.input.choice, InputChoice::Named("app:Radio".to_owned()));
}
