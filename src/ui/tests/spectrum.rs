//! The Spectrum tab and its traces.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::*;
use crate::dsp::test_signals::sine;
use crate::engine::tests::rig::Rig;
use crate::measure::trace::Trace;
use crate::ui::action::Action;
use crate::ui::tools::Selection;
use crate::units::{Db, Frame, Hz, Span};

/// Points at 1500 Hz on the chart, and checks that the cursor gives each of `fields`.
#[track_caller]
fn assert_reads(harness: &mut Harness<'_, Desk>, fields: &[&str]) {
    harness.hover_at([1.0, 1.0].into());
    harness.run_steps(2);
    let mut plot = harness.get_by_label("Spectrum chart").rect();
    plot.min.x += 44.0;
    harness.hover_at(plot.lerp_inside([(1500_f32 / 20.0).ln() / 1200_f32.ln(), 0.5]));
    harness.run_steps(2);
    let reading = harness.get_by_label_contains("Cursor").accesskit_node().label().unwrap();
    assert!(reading.starts_with("Cursor: 1500.0 Hz"), "{reading}");
    assert!(fields.iter().all(|field| reading.contains(field)), "{reading}");
}

#[test]
fn traces_are_stored_named_subtracted_saved_and_loaded() {
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    let (mut harness, folder) = (desk(Rig::new(1), &sine(1500.0, 0.1, 24_000)), tempfile::tempdir().unwrap());
    harness.state_mut().screen.dialogs.ask = |_| Vec::from_iter(PATH.lock().clone());
    press(&mut harness, Key::Num1);
    click(&mut harness, "Store trace");
    click(&mut harness, "Reset");
    harness.state_mut().rig.play(&sine(1500.0, 0.05, 24_000));
    click(&mut harness, "Traces");
    type_into(&mut harness, "Trace name", "Before");
    press(&mut harness, Key::Escape);

    // Had these restarted the average, it would hold some of the louder tone. Hann's bandwidth is 12.45 dB.
    click(&mut harness, "Hold");
    in_menu(&mut harness, "View", &["Density"]);
    assert_reads(
        &mut harness,
        &["−38.47 dBFS/Hz  Average", "−38.47 dBFS/Hz  Hold", "−32.45 dBFS/Hz  Before"],
    );
    *PATH.lock() = Some(folder.path().join("after.csv"));
    click(&mut harness, "Export spectrum");
    wait_for(&mut harness, "after.csv");

    *PATH.lock() = Some(folder.path().join("before.json"));
    in_menu(&mut harness, "Traces", &["Subtract Before", "Save Before"]);
    wait_for(&mut harness, "before.json");
    assert_reads(&mut harness, &["−6.02 dB  Average − Before"]);

    in_menu(&mut harness, "Traces", &["Delete Before"]);
    click(&mut harness, "Traces");
    for (file, name) in [("before.json", "Show Before"), ("after.csv", "Show after")] {
        *PATH.lock() = Some(folder.path().join(file));
        while harness.state().screen.dialogs.is_open() {
            harness.step();
        }
        click(&mut harness, "Load…");
        wait_for(&mut harness, name);
    }
    press(&mut harness, Key::Escape);
    in_menu(&mut harness, "Traces", &["Subtract after", "Present measurement"]);
    assert_reads(&mut harness, &["+6.02 dB  Before − after"]);
    in_menu(&mut harness, "View", &["Level"]);
    harness.get_by_label_contains("after is in dBFS/Hz, so it can't be compared in dBFS");
}

#[test]
fn a_selection_has_its_own_mean_and_percentiles() {
    let mut harness = desk(Rig::new(1), &[sine(1500.0, 0.1, 9600), sine(1500.0, 0.01, 9600)].concat());
    let tape = harness.state_mut().rig.settle().take.unwrap().tape.id();
    let (span, band) = (Span::new(Frame(0), Frame(9600)), [Hz(20.0), Hz(200.0)]);
    harness.state_mut().screen.tools.selection =
        Some(Selection { tape, channel: Channel::Mix, span, band: Some(band) });
    press(&mut harness, Key::Num1);
    click(&mut harness, "Percentiles");
    assert_reads(&mut harness, &["−20.00 dBFS  Average", "−20.00 dBFS  10%", "−20.00 dBFS  Median"]);
}

#[test]
fn matched_traces_differ_only_in_shape_and_a_move_of_4_db_fills_the_chart() {
    let mut harness = desk_with_tone();
    press(&mut harness, Key::Num1);
    let hz: Arc<[f64]> = (1..=2000).map(|step| 10.0 * f64::from(step)).collect();
    let boosted = |hz: f64| if (1300.0..1700.0).contains(&hz) { -46.0 } else { -50.0 };
    for (name, level) in [("Flat", &(|_| -60.0) as &dyn Fn(f64) -> f64), ("Boosted", &boosted)] {
        let trace = Trace {
            hz: Arc::clone(&hz),
            powers: hz.iter().map(|&hz| Db(level(hz)).power().0).collect(),
            ..Trace::default()
        };
        let Desk { screen, snapshots, .. } = harness.state_mut();
        screen.apply(Action::StoreTrace(name.to_owned(), Arc::new(trace)), &snapshots[0], None);
    }
    in_menu(&mut harness, "Traces", &["Present measurement", "Subtract Flat"]);
    click(&mut harness, "Match levels");
    // A live axis narrows after 3 s.
    harness.run_steps(14);
    let chart = harness.get_by_label("Spectrum chart").rect();
    let on_axis = texts(&harness)
        .into_iter()
        .filter(|(_, place)| chart.with_max_x(chart.left() + 44.0).contains_rect(*place));
    let levels: Vec<f64> = on_axis.filter_map(|(text, _)| text.replace('−', "-").parse().ok()).collect();
    assert!(levels.len() >= 3 && levels.iter().all(|level| (-2.0..=6.0).contains(level)), "{levels:?}");
    harness.hover_at(chart.with_min_x(chart.left() + 44.0).lerp_inside([75_f32.ln() / 1200_f32.ln(), 0.5]));
    harness.run_steps(2);
    harness.get_by_label_contains("+4.00 dB  Boosted − Flat (−10.0 dB)");
}

#[test]
fn a_slope_changes_no_reading() {
    let mut harness = desk_with_tone();
    press(&mut harness, Key::Num1);
    in_menu(&mut harness, "View", &["4.5 dB"]);
    assert!(texts(&harness).iter().any(|(text, _)| text == "dBFS, tilted +4.5 dB/oct"));
    assert_reads(&mut harness, &["−20.00 dBFS  Average"]);
}
