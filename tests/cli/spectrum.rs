//! `export spectrum`.

use crate::export::array;
use crate::rig::{Folder, assert_near, decibels, noise, rms_dbfs, tone};

const CALL: &str = "export spectrum in.wav --device cpu";

#[test]
fn a_tone_reads_its_level_weighted_or_per_hertz() {
    // Bins are 50 Hz apart, and Hann's noise bandwidth is 1.5 of them.
    for (amplitude, flags, heading, expected, tolerance) in [
        (0.1, "", "hz,dbfs\n", -20.0, 0.001),
        (0.05, "", "hz,dbfs\n", -26.0206, 0.001),
        (0.1, "--weighting a", "hz,dbfs\n", -39.1, 0.05),
        (0.1, "--density", "hz,dbfs_per_hz\n", -20.0 - decibels(75.0), 0.001),
    ] {
        let folder = Folder::with(&tone(100.0, amplitude, 9600));
        let printed = folder.run(&format!("{CALL} --fft 960 -o - {flags}"), 0);
        let rows = printed.csv_rows();
        assert!(printed.out.starts_with(heading));
        assert_eq!((rows.len(), rows[2][0], rows[480][0]), (481, Some(100.0), Some(24_000.0)));
        assert_near(&rows[2][1].into(), expected, tolerance);
    }
}

#[test]
fn the_density_of_noise_adds_up_to_its_level_even_when_no_window_fits() {
    let samples = noise(96_000);
    let folder = Folder::with(&samples);
    for flags in ["--fft 256", "--fft 2000 --pad 2 --window flat-top", "--fft 131072 --window rectangular"] {
        folder.run(&format!("{CALL} --density --force -o out.npy {flags}"), 0);
        let (shape, cells) = array::<f64>(&folder, "out.npy");
        let total: f64 = cells.chunks(2).map(|row| 10_f64.powf(row[1] / 10.0) * cells[2]).sum();
        assert_eq!(shape[1], 2);
        assert_near(&decibels(total).into(), rms_dbfs(&samples), 0.1);
    }
}

#[test]
fn silence_is_minus_300() {
    let rows =
        Folder::with(&[0.0; 100]).run(&format!("{CALL} --fft 16 --density --weighting a -o -"), 0).csv_rows();
    assert!(rows.len() == 9 && rows.iter().all(|row| row[1] == Some(-300.0)));
}

#[test]
fn a_microphones_response_is_undone_and_an_offset_adds_db_spl() {
    let folder = Folder::with(&tone(1000.0, 0.1, 4800));
    folder.write("mic.txt", "20 0\n500 0\n1000 3\n2000 0\n20000 0\n");
    let printed = folder.run(&format!("{CALL} --fft 960 --calibration mic.txt --spl-offset 120 -o -"), 0);
    assert!(printed.out.starts_with("hz,dbfs,db_spl\n"));
    let row = &printed.csv_rows()[20];
    assert_near(&row[1].into(), -23.0, 0.001);
    assert_near(&row[2].into(), 97.0, 0.001);
}
