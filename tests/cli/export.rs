//! The numbers that `export` writes.

use std::f64::consts::TAU;

use npyz::NpyFile;
use num_complex::Complex64;

use crate::rig::{DEVICES, Folder, assert_near, decibels, noise, tone};

/// The shape and values of an array whose elements must be of type `T`.
pub(crate) fn array<T: npyz::Deserialize + Into<f64>>(folder: &Folder, name: &str) -> (Vec<u64>, Vec<f64>) {
    let bytes = folder.read(name);
    let file = NpyFile::new(&bytes[..]).unwrap();
    (file.shape().to_vec(), file.into_vec::<T>().unwrap().into_iter().map(T::into).collect())
}

/// A bin's amplitude by its definition, for a Hann window of 256 frames padded to 512.
fn amplitude(samples: &[f32], centre: usize, bin: usize) -> f64 {
    let term = |n: usize| {
        let sample = (centre + n).checked_sub(128).and_then(|at| samples.get(at)).unwrap_or(&0.0);
        let weight = 0.5 - 0.5 * (TAU * n as f64 / 256.0).cos();
        Complex64::from_polar(f64::from(*sample) * weight, -TAU * (bin * n) as f64 / 512.0)
    };
    (0..256).map(term).sum::<Complex64>().norm() / if bin.is_multiple_of(256) { 128.0 } else { 64.0 }
}

#[test]
fn a_spectrogram_matches_the_dft_in_both_precisions() {
    let samples = noise(1000);
    let folder = Folder::with(&samples);
    for device in DEVICES {
        let call = format!("export spectrogram in.wav --fft 256 --pad 2 --hop 100 --force --device {device}");
        folder.run(&format!("{call} -o single.npy"), 0);
        folder.run(&format!("{call} -o double.NPY --precision f64"), 0);
        let arrays =
            [(array::<f32>(&folder, "single.npy"), 2e-7), (array::<f64>(&folder, "double.NPY"), 1e-13)];
        for ((shape, levels), tolerance) in arrays {
            assert_eq!(shape, [11, 257]);
            for (index, level) in levels.into_iter().enumerate() {
                let expected = amplitude(&samples, index / 257 * 100, index % 257);
                assert_near(&10_f64.powf(level / 20.0).into(), expected, tolerance);
            }
        }
    }
}

#[test]
fn a_spectrogram_in_csv_is_headed_by_frequencies() {
    let printed = Folder::with(&tone(6000.0, 1.0, 64)).run("export spectrogram in.wav -o - --fft 16", 0);
    assert!(printed.out.starts_with("seconds,0,3000,6000,9000,12000,15000,18000,21000,24000\n"));
    let rows = printed.csv_rows();
    assert_eq!((rows.len(), rows[6][0]), (17, Some(0.0005)));
    assert_near(&rows[6][3].into(), 0.0, 1e-5);
}

#[test]
fn density_divides_by_the_noise_bandwidth_and_leaves_silence_alone() {
    let folder = Folder::with(&[tone(6000.0, 1.0, 1024), vec![0.0; 1024]].concat());
    let rows = folder.run("export spectrogram in.wav -o - --fft 256 --pad 2 --density", 0).csv_rows();
    assert_near(&rows[4][1 + 64].into(), -decibels(1.5 * 48_000.0 / 256.0), 1e-4);
    assert_eq!(rows[32][1..], [Some(-300.0); 257]);
}

#[test]
fn bands_follow_a_tone_that_changes() {
    let folder = Folder::with(&[tone(100.0, 1.0, 24_000), tone(9000.0, 0.1, 24_000)].concat());
    for device in DEVICES {
        let printed = folder.run(&format!("export bands in.wav -o - --device {device}"), 0);
        assert!(printed.out.starts_with("seconds,low_dbfs,mid_dbfs,high_dbfs\n"));
        let rows = printed.csv_rows();
        assert_eq!(rows.len(), 1 + 48_000 / 1024);
        assert_near(&rows[10][1].into(), 0.0, 0.01);
        assert_near(&rows[40][3].into(), -20.0, 0.01);
    }
}

#[test]
fn times_count_from_the_start_of_the_source() {
    let folder = Folder::with(&noise(96_000));
    folder.run("export bands in.wav -o out.npy --start 1.01 --duration 0.5 --hop 4800", 0);
    let (shape, values) = array::<f64>(&folder, "out.npy");
    assert_eq!(shape, [6, 4]);
    assert_eq!(values.into_iter().step_by(4).collect::<Vec<_>>(), [1.01, 1.11, 1.21, 1.31, 1.41, 1.51]);
}

#[test]
fn a_band_above_nyquist_has_empty_cells() {
    let folder = Folder::new();
    folder.wav("in.wav", 8000, 1, &[0.0; 2]);
    assert_eq!(
        folder.run("export bands in.wav -o -", 0).csv_rows(),
        [[Some(0.0), Some(-300.0), Some(-300.0), None]]
    );
}

#[test]
fn rows_do_not_depend_on_where_batches_end() {
    // Sixteen channels make batches a sixteenth as long.
    let samples = noise(300_000);
    let folder = Folder::with(&samples);
    folder.wav("wide.wav", 48_000, 16, &samples.iter().flat_map(|&x| [x; 16]).collect::<Vec<_>>());
    for step in ["--overlap 75", "--hop 50000"] {
        let rows =
            |name| folder.run(&format!("export bands {name} -o - --device cpu --channel 1 {step}"), 0).out;
        assert_eq!(rows("in.wav"), rows("wide.wav"));
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_live_export_takes_its_name_and_a_killed_one_does_not() {
    for signal in ["-INT", "-KILL"] {
        let folder = Folder::new();
        let mut command = folder.command("export bands --input demo --duration 60s --device cpu -o out.csv");
        let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        while folder.names().iter().all(|name| folder.read(name).is_empty()) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert_cmd::Command::new("kill").args([signal, &child.id().to_string()]).assert().success();
        assert!(!child.wait().unwrap().success());
        assert_eq!(folder.path("out.csv").exists(), signal == "-INT");
        assert_eq!(folder.names().len(), 1);
    }
}
