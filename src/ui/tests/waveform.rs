//! The waveform on screen.

use super::*;

/// The highest point of the waveform that is drawn within `reach` of `x`.
fn top_near(harness: &Harness<'_, Desk>, plot: Rect, x: f32, reach: f32) -> f32 {
    let points = shapes(harness).into_iter().flat_map(|(_, shape)| match shape {
        egui::Shape::Mesh(mesh) => mesh.vertices.iter().map(|vertex| vertex.pos).collect(),
        egui::Shape::LineSegment { points, .. } => points.to_vec(),
        _ => Vec::new(),
    });
    points
        .filter(|point| plot.shrink(1.0).contains(*point) && (point.x - x).abs() <= reach)
        .map(|point| point.y)
        .fold(f32::MAX, f32::min)
}

#[test]
fn a_click_of_one_sample_reaches_the_top_at_every_zoom_and_its_clipping_is_counted() {
    let (mut harness, folder) = (desk_with_tone(), tempfile::tempdir().unwrap());
    let mut samples = vec![0.0; 3_000_001];
    samples[1_500_000] = 1.0;
    click(&mut harness, "Plot: Waveform");
    harness.state_mut().screen.settings.analysis.step = crate::settings::Step::Hop(100_000);
    show_file(&mut harness, &folder.path().join("click.wav"), 48_000, &samples);
    harness.get_by_label("Peak 0.0 dBFS, 1 clipped");
    for _ in 0..17 {
        let (plot, [left, right]) = (harness.get_by_label("Waveform").rect(), edges(&harness));
        let x = plot.left() + plot.width() * ((1_500_000.5 - left) / (right - left)) as f32;
        assert!(top_near(&harness, plot, x, 2.0) < plot.top() + 5.0, "{} frames", right - left);
        assert!(top_near(&harness, plot, x + 60.0, 30.0) > plot.center().y - 2.0, "{} frames", right - left);
        press(&mut harness, Key::Plus);
    }
    assert!((edges(&harness)[1] - edges(&harness)[0] - 96.0).abs() < 0.01);
}

#[test]
fn a_triggered_wave_stands_still_while_audio_arrives() {
    let tone = sine(437.0, 0.1, 60_000);
    let mut harness = desk(Rig::new(1), &tone[..48_000]);
    in_menu(&mut harness, "Overlays", &["Trigger"]);
    for block in tone[48_000..].chunks(3001) {
        let reading = harness.state_mut().rig.play(block).waveforms.remove(0);
        let cycles = reading.time.frame_from_position(0.1) * 437.0 / 48_000.0;
        assert!(reading.is_triggered && (cycles - cycles.round()).abs() < 0.02, "{cycles}");
    }
    harness.run_steps(2);
    assert!(texts(&harness).iter().any(|(text, _)| text == "Triggered, 20.0 ms across"));
}
