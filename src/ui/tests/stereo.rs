//! The Stereo tab.

use super::*;

#[test]
fn a_quieter_inverted_right_channel_is_read_as_such_and_mono_is_explained() {
    let samples: Vec<f32> =
        sine(1000.0, 0.1, 48_000).into_iter().flat_map(|left| [left, -left / 2.0]).collect();
    let mut harness = desk(Rig::new(2), &samples);
    press(&mut harness, Key::Num7);
    for reading in [
        "Correlation: −1.00, out of phase",
        "Balance: 6.0 dB, left is louder",
        "Side to mid: 9.5 dB",
        "Right: −26.0 dBFS",
    ] {
        wait_for(&mut harness, reading);
    }
    let chart = harness.get_by_label("Balance by band").rect();
    harness.hover_at(
        chart
            .with_min_x(chart.left() + 44.0)
            .lerp_inside([(1000.0_f32 / 17.8).ln() / (22_400.0_f32 / 17.8).ln(), 0.5]),
    );
    harness.run_steps(2);
    harness.get_by_label("Cursor: 1 kHz, 6.0 dB");

    harness.state_mut().rig.change_format(Format::float(48_000, 1));
    wait_for(&mut harness, "This audio has one channel");
}
