//! The `loudness` key.

use serde_json::json;

use crate::rig::{Folder, RATE, assert_near, tone};

const LOUDNESS: &str = "--measure loudness --device cpu";

#[test]
fn loudness_is_measured_by_default_from_every_channel() {
    let folder = Folder::new();
    let from_zero = tone(1000.0, 0.1, 150_000).into_iter().skip(12);
    folder.wav("in.wav", RATE, 2, &from_zero.flat_map(|x| [x, -x]).collect::<Vec<_>>());
    let loudness = &folder.analyze("in.wav --channel 2 --device cpu")["loudness"];
    for key in ["integrated_lufs", "max_momentary_lufs", "max_short_term_lufs", "true_peak_dbtp"] {
        assert_near(&loudness[key], -20.0, 0.02);
    }
    assert_near(&loudness["range_lu"], 0.0, 0.01);
    let table = folder.run(&format!("analyze in.wav {LOUDNESS}"), 0).out;
    assert!(table.contains("-19.99") && table.contains("-1.00"), "{table}");
}

#[test]
fn a_files_own_layout_decides_the_weights() {
    let folder = Folder::with(&tone(1000.0, 0.1, 24_000));
    // One front channel reads −23. By its count alone, each of these would be weighed otherwise.
    for (name, layout, expected) in [("a.wav", "4.0|FL=c0|BC=c0", -20.0), ("b.wv", "2.1|FL=c0|LFE=c0", -23.0)]
    {
        folder.encode(&format!("-af pan={layout} {name}"));
        assert_near(
            &folder.analyze(&format!("{name} {LOUDNESS}"))["loudness"]["integrated_lufs"],
            expected,
            0.05,
        );
    }
}

#[test]
fn silence_and_a_rate_too_low_give_nulls() {
    let folder = Folder::new();
    folder.wav("silence.wav", 8000, 1, &[0.0; 32_000]);
    folder.wav("slow.wav", 10, 1, &[0.5; 100]);
    let mut nulls = json!({
        "integrated_lufs": null, "range_lu": null, "max_momentary_lufs": null,
        "max_short_term_lufs": null, "true_peak_dbtp": null, "layout": "FC", "layout_assumed": false,
    });
    assert_eq!(folder.analyze(&format!("silence.wav {LOUDNESS}"))["loudness"], nulls);
    nulls["reason"] = "Loudness needs a sample rate of at least 4 kHz, and this audio has 10 Hz".into();
    assert_eq!(folder.analyze(&format!("slow.wav {LOUDNESS}"))["loudness"], nulls);
}
