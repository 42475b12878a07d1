//! The numbers that `analyze` gives.

use hound::{SampleFormat, WavSpec};
use serde_json::json;

use crate::rig::{DEVICES, Folder, RATE, assert_near, band_total, decibels, noise, rms_dbfs, tone};

#[test]
fn a_full_scale_sine_reads_0_dbfs_in_its_band_under_every_tapered_window() {
    let folder = Folder::new();
    for (name, hz) in [("low.wav", 60.0), ("mid.wav", 997.0), ("high.wav", 10_000.0)] {
        folder.wav(name, RATE, 1, &tone(hz, 1.0, 96_000));
    }
    for device in DEVICES {
        for window in "hann hamming blackman blackman-harris nuttall flat-top kaiser gaussian".split(' ') {
            let call = format!(
                "analyze --json low.wav mid.wav high.wav --device {device} --window {window} --measure levels,bands"
            );
            let printed = folder.run(&call, 0);
            assert_eq!((printed.json_lines().len(), printed.err.as_str()), (3, ""));
            for (band, report) in printed.json_lines().iter().enumerate() {
                assert_near(&report["bands"][band]["dbfs"], 0.0, 0.01);
                assert_near(&report["levels"][0]["rms_dbfs"], 0.0, 1e-6);
                assert_eq!(report["device"]["id"] == "cpu", device == "cpu");
            }
        }
    }
}

#[test]
fn the_bands_of_noise_add_up_to_its_rms_level_at_every_size_and_overlap() {
    let samples = noise(30_000);
    let folder = Folder::with(&samples);
    let settings = [
        "--fft 16 --overlap 0",
        "--fft 256 --overlap 50%",
        "--fft 1001 --hop 5000 --window rectangular",
        "--fft 1024 --overlap 93.75 --pad 4 --window flat-top",
        "--fft 8192 --precision f64",
        "--fft 65536",
    ];
    for (device, flags) in DEVICES.into_iter().flat_map(|device| settings.map(|flags| (device, flags))) {
        let report = folder.analyze(&format!("in.wav --device {device} {flags} --measure levels,bands"));
        assert_near(&band_total(&report), rms_dbfs(&samples), 0.001);
    }
}

#[test]
fn an_impulse_at_either_end_is_shared_among_the_bands_by_their_widths() {
    for position in [0, 9999] {
        let mut samples = vec![0.0; 10_000];
        samples[position] = 1.0;
        for device in DEVICES {
            let report =
                Folder::with(&samples).analyze(&format!("in.wav --crossovers 1k,6kHz --device {device}"));
            for (band, width) in [1000.0, 5000.0, 18_000.0].into_iter().enumerate() {
                assert_near(&report["bands"][band]["dbfs"], decibels(2e-4 * width / 24_000.0), 0.001);
            }
        }
    }
}

#[test]
fn dc_nyquist_and_a_very_quiet_tone_read_right() {
    let cases = [(0.0, 0.5, 0, decibels(0.5)), (24_000.0, 0.5, 2, decibels(0.5)), (997.0, 1e-7, 1, -140.0)];
    for (hz, amplitude, band, level) in cases {
        let folder = Folder::with(&tone(hz, amplitude, 96_000));
        for device in DEVICES {
            assert_near(
                &folder.analyze(&format!("in.wav --device {device} --measure levels,bands"))["bands"][band]["dbfs"],
                level,
                0.01,
            );
        }
    }
}

#[test]
fn a_report_has_every_field_that_scripts_rely_on() {
    let folder = Folder::new();
    folder.wav("quiet.wav", 6000, 1, &[0.0; 3000]);
    let mut report = folder.analyze("quiet.wav --device cpu --measure LEVELS,bands,bandwidth");
    assert!(report["device"]["name"].take().is_string());
    let expected = json!({
        "source": "quiet.wav", "sample_rate": 6000, "channels": 1, "frames": 3000, "gaps": [], "warnings": [],
        "start_time": null,
        "device": { "id": "cpu", "name": null },
        "settings": {
            "fft": 512, "overlap": 75.0, "hop": 128, "window": "hann", "pad": 1, "precision": "f32",
            "channel": "loudest", "crossovers": [250.0, 4000.0], "start": 0.0, "duration": 0.5,
        },
        "levels": [{ "channel": 1, "rms_dbfs": null, "peak_dbfs": null, "dc_offset": 0.0, "clipped": 0 }],
        "bands": [
            { "name": "low", "from_hz": 0.0, "to_hz": 250.0, "dbfs": null },
            { "name": "mid", "from_hz": 250.0, "to_hz": 3000.0, "dbfs": null },
            { "name": "high", "from_hz": 3000.0, "to_hz": 3000.0, "dbfs": null },
        ],
        "bandwidth": {
            "cutoff_hz": null, "resampler_edge_hz": null, "holes_from_hz": null, "holes_share": null,
            "bits_used": null, "bits_stored": null,
        },
    });
    assert_eq!(report, expected);
    assert!(folder.analyze("quiet.wav --measure levels").get("bands").is_none());
    assert!(folder.analyze("quiet.wav --measure bands").get("levels").is_none());
}

#[test]
fn the_table_tells_silence_from_a_band_above_nyquist() {
    let folder = Folder::new();
    folder.wav("in.wav", 6000, 2, &[0.5, 0.0].repeat(600));
    let table = folder.run("analyze in.wav --channel 2", 0).out;
    let lines: Vec<_> =
        table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in ["1 -3.01 -6.02 0.500000 0", "mid 250 Hz 3 kHz -inf", "high 3 kHz 3 kHz none"] {
        assert!(lines.iter().any(|found| found == line), "{table}");
    }
}

#[test]
fn integers_clip_at_their_own_extremes() {
    for bits in [8, 16, 24] {
        let (folder, top) = (Folder::new(), (1 << (bits - 1)) - 1);
        let spec = WavSpec {
            channels: 1,
            sample_rate: RATE,
            bits_per_sample: bits,
            sample_format: SampleFormat::Int,
        };
        folder.wav_as("in.wav", spec, &[top, top - 1, -top, -top - 1, top, 0]);
        let levels = &folder.analyze("in.wav")["levels"][0];
        assert_eq!((&levels["clipped"], &levels["peak_dbfs"]), (&json!(3), &json!(0.0)), "{bits}");
    }
}

#[test]
fn channels_that_cancel_bring_a_warning_and_can_be_measured_alone() {
    let folder = Folder::new();
    let samples: Vec<_> = tone(1000.0, 1.0, 4800).into_iter().flat_map(|x| [0.5 * x, -x]).collect();
    folder.wav("in.wav", RATE, 2, &samples);
    for (channel, amplitude) in [("mix", 0.25), ("side", 0.75), ("1", 0.5), ("2", 1.0)] {
        let printed = folder.run(&format!("analyze --json in.wav --channel {channel}"), 0);
        assert_near(&band_total(&printed.json()), decibels(amplitude * amplitude), 0.001);
        assert_eq!(printed.err.contains("try --channel 2"), channel == "mix");
    }
    folder.assert_refuses("analyze in.wav --channel 3", 1, "the audio has 2");
}

#[test]
fn an_excerpt_that_spans_batches_reads_as_a_file_of_the_same_audio() {
    // Sixteen channels make a batch about five seconds long.
    let (folder, samples) = (Folder::new(), noise(16 * 600_000));
    folder.wav("long.wav", RATE, 16, &samples);
    folder.wav("part.wav", RATE, 16, &samples[16 * 288_000..16 * 576_000]);
    let excerpt = folder
        .analyze("long.wav --device cpu --channel 16 --start 0:06 --duration 6000ms --measure levels,bands");
    assert_eq!(excerpt["frames"], 288_000);
    assert_eq!(
        excerpt["bands"],
        folder.analyze("part.wav --device cpu --channel 16 --measure levels,bands")["bands"]
    );
    let last: Vec<_> = samples[16 * 288_000 + 15..16 * 576_000].iter().step_by(16).copied().collect();
    assert_near(&excerpt["levels"][15]["rms_dbfs"], rms_dbfs(&last), 1e-9);
    assert_near(&band_total(&excerpt), rms_dbfs(&last), 0.001);
}

#[test]
fn a_duration_stops_at_the_end_of_a_file_and_a_start_beyond_it_fails() {
    let folder = Folder::with(&noise(48_000));
    assert_eq!(folder.analyze("in.wav --start 0.75 --duration 2h")["frames"], 12_000);
    folder.assert_refuses("analyze in.wav --start 1", 1, "ends at 1.000 s");
}
