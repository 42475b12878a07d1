//! The colour bar, and the background that can be subtracted.

use super::*;
use crate::dsp::test_signals::noise;

#[test]
fn quiet_noise_opens_dark_and_the_colour_bar_is_dragged_from_there() {
    let night: Vec<f32> = noise(96_000).into_iter().map(|sample| sample / 1000.0).collect();
    let mut harness = desk(Rig::new(1), &night);
    press(&mut harness, Key::W);
    harness.run_steps(4);
    // White noise of this RMS has 6·rms²/4096 in each bin of a Hann window.
    let power = night.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / 96_000.0;
    let [low, high] = harness.state().screen.tools.fitted_range.unwrap().get();
    assert!(
        (-0.1..0.25).contains(&((10.0 * (6.0 * power / 4096.0).log10() - low) / (high - low))),
        "{low} to {high}"
    );

    let end = harness.get_by_label("Colour bar").rect().lerp_inside([0.9, 0.5]);
    drag(&mut harness, end, end - vec2(50.0, 0.0));
    let display = harness.state().screen.settings.display;
    assert!(
        !display.auto_range
            && display.range.get()[0] == low
            && (display.range.get()[1] - high + 20.0).abs() < 0.1,
        "{display:?}"
    );
    click(&mut harness, "Fit the levels");
    assert!(harness.state().screen.settings.display.auto_range);
}

#[test]
fn subtracting_the_background_is_labelled_and_changes_no_reading() {
    let mut harness = desk_with_tone();
    press(&mut harness, Key::W);
    press(&mut harness, Key::U);
    harness.get_by_label("dB over background");
    assert_eq!(harness.state().screen.tools.fitted_range.unwrap().get()[0], 0.0);
    harness.get_by_label("Mid band: −20.0 dBFS");
    harness.hover_at(plot(&harness).lerp_inside([0.5, 1.0 - 75_f32.ln() / 1200_f32.ln()]));
    harness.run_steps(3);
    harness.get_by_label_contains("F#6 +23¢, −20.0 dBFS");
}

#[test]
fn a_still_view_over_a_running_input_asks_for_no_frames() {
    let mut harness = desk_with_tone();
    press(&mut harness, Key::Space);
    // This completes the columns at the right edge.
    harness.state_mut().rig.play(&sine(1500.0, 0.1, 50_000));
    harness.run_steps(8);
    harness.state_mut().rig.play(&sine(1500.0, 0.1, 480));
    harness.step();
    assert!(harness.state().snapshots[0].is_routine);
    let delay = harness.output().viewport_output.values().map(|output| output.repaint_delay).min().unwrap();
    // egui tells the causes a frame later.
    harness.step();
    assert!(delay.as_secs() >= 1, "{delay:?} for {:?}", harness.ctx.repaint_causes());
}
