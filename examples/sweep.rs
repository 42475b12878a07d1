//! Follows a rising tone through a spectrogram, and prints its band levels.
//!
//! `cargo run --release --example sweep -- gpu` chooses the device.

use std::f64::consts::TAU;

use hertzfall::{Analyzer, Options};

const RATE: u32 = 48_000;

fn main() -> Result<(), hertzfall::Error> {
    // Four seconds at −20 dBFS, rising by 2 kHz a second.
    let seconds = (0..4 * RATE).map(|frame| f64::from(frame) / f64::from(RATE));
    let samples: Vec<f32> = seconds.map(|time| (0.1 * (TAU * 1000.0 * time * time).sin()) as f32).collect();

    let mut analyzer = Analyzer::new(&std::env::args().nth(1).unwrap_or("auto".to_owned()))?;
    let options = Options::new(RATE).fft(480).hop(RATE / 2).window("flat-top");
    let spectrogram = analyzer.spectrogram(&samples, &options)?;
    println!("On {}:", analyzer.device_name());
    for (index, levels) in spectrogram.windows().enumerate() {
        if let Some((bin, level)) = levels.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)) {
            println!("{:4.1} s {:6.0} Hz {level:6.1} dBFS", spectrogram.seconds(index), spectrogram.hz(bin));
        }
    }
    for band in analyzer.bands(&samples, &Options::new(RATE))? {
        println!("{:6} to {:5} Hz {:6.1} dBFS", band.from_hz, band.to_hz, band.dbfs.unwrap_or(f64::NAN));
    }
    analyzer.take_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(())
}
