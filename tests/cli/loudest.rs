//! The default channel, in which nothing cancels and a silent channel dilutes nothing.

use serde_json::Value;

use crate::rig::{DEVICES, Folder, RATE, assert_near, decibels, noise, tone};

const FRAMES: usize = 96_000;

fn stereo(left: &[f32], right: &[f32]) -> Folder {
    let folder = Folder::new();
    folder.wav("in.wav", RATE, 2, &left.iter().zip(right).flat_map(|(&l, &r)| [l, r]).collect::<Vec<_>>());
    folder
}

fn sum(one: &[f32], other: &[f32], gain: f32) -> Vec<f32> {
    one.iter().zip(other).map(|(a, b)| a + gain * b).collect()
}

#[test]
fn a_microphone_on_one_input_of_two_reads_as_it_would_alone() {
    let sound = sum(&tone(997.0, 0.5, FRAMES), &noise(FRAMES), 0.001);
    let (alone, folder) = (Folder::with(&sound), stereo(&vec![0.0; FRAMES], &sound));
    for device in DEVICES {
        for kind in ["spectrogram --fft 256", "bands", "spectrum", "octaves", "pitch"] {
            let call = format!("export {kind} in.wav -o - --duration 0.3 --device {device}");
            assert_eq!(folder.run(&call, 0).out, alone.run(&call, 0).out, "{call}");
        }
    }
    let report = folder.analyze("in.wav --measure bands,peaks,distortion --device cpu");
    assert_near(&report["bands"][1]["dbfs"], decibels(0.25), 0.02);
    assert_eq!([&report["peaks"][0]["channel"], &report["distortion"]["channel"]], [2, 2]);
    assert_eq!(report["warnings"], Value::Array(Vec::new()));
    let lines = folder.run("monitor in.wav --json --interval 1s --device cpu", 0).json_lines();
    assert_near(&lines[0]["bands"][1]["dbfs"], decibels(0.25), 0.02);
}

#[test]
fn hum_in_opposite_polarity_is_listed_once_beside_each_channels_own_tones() {
    let (hum, left, right) = (tone(50.0, 0.02, FRAMES), tone(440.0, 0.5, FRAMES), tone(1234.0, 0.1, FRAMES));
    let report = stereo(&sum(&left, &hum, 0.5), &sum(&right, &hum, -1.0)).analyze("in.wav --measure peaks");
    let peaks = report["peaks"].as_array().unwrap();
    assert_eq!(peaks.len(), 3, "{peaks:?}");
    for (peak, (hz, amplitude, channel)) in
        peaks.iter().zip([(440.0, 0.5, 1), (1234.0, 0.1, 2), (50.0, 0.02, 2)])
    {
        assert_near(&peak["hz"], hz, 0.05);
        assert_near(&peak["dbfs"], decibels(amplitude * amplitude), 0.05);
        assert_eq!(peak["channel"], channel);
    }
    assert_eq!(peaks[2]["mains_hz"], 50);
}

#[test]
fn averages_are_taken_in_each_channel_first() {
    // The tone is on the left for the first half, and on the right for the second.
    let (half, silence) = (tone(1500.0, 0.5, FRAMES), vec![0.0; FRAMES]);
    let folder = stereo(&[&half[..], &silence].concat(), &[&silence[..], &half].concat());
    let report = folder.analyze("in.wav --measure bands,octaves --fraction 1 --device cpu");
    assert_near(&report["bands"][1]["dbfs"], decibels(0.125), 0.02);
    assert_near(&report["octaves"][6]["dbfs"], decibels(0.125), 0.05);
    let spectrum = folder.run("export spectrum in.wav -o - --device cpu", 0).csv_rows();
    assert_near(&spectrum[128][1].into(), decibels(0.125), 0.1);
}

#[test]
fn distortion_is_the_worst_of_the_channels_that_have_the_tone() {
    let clean = tone(997.0, 0.5, FRAMES);
    // x + a·x² has a second harmonic of a·A / 2.
    let bent = |gain: f32, a: f32| clean.iter().map(|x| gain * (x + a * x * x)).collect::<Vec<_>>();
    for (gain, channel, percent) in [(0.5, 2, 0.5), (0.05, 1, 0.025)] {
        let report =
            stereo(&bent(1.0, 0.001), &bent(gain, 0.02)).analyze("in.wav --measure distortion --device cpu");
        assert_eq!(report["distortion"]["channel"], channel);
        assert_near(&report["distortion"]["thd_percent"], percent, 0.001);
    }
}
