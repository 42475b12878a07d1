//! The public API, as another program uses it.

use std::f64::consts::TAU;

use hertzfall::{Analyzer, Error, Options};

/// One second of 1 kHz at −20 dBFS.
fn tone() -> Vec<f32> {
    (0..48_000).map(|n| (0.1 * (TAU * f64::from(n) / 48.0).sin()) as f32).collect()
}

#[test]
fn a_tone_reads_its_frequency_and_level_on_each_backend() {
    for device in ["cpu", "opencl"] {
        let mut analyzer = Analyzer::new(device).unwrap();
        let (opened, options) =
            (analyzer.device_name().to_owned(), Options::new(48_000).fft(2400).pad(2).hop(1000));
        let spectrogram = analyzer.spectrogram(&tone(), &options).unwrap();
        assert_eq!((spectrogram.window_count(), spectrogram.bin_count()), (49, 2401));
        assert_eq!((spectrogram.hz(100), spectrogram.seconds(24)), (1000.0, 0.5));
        assert!((spectrogram.windows().nth(24).unwrap()[100] + 20.0).abs() < 0.001);
        assert_eq!(spectrogram.levels().len(), 49 * 2401);

        let [_, mid, high] = analyzer.bands(&tone(), &options.crossovers(100.0, 30_000.0)).unwrap();
        assert!((mid.dbfs.unwrap() + 20.0).abs() < 0.001);
        assert_eq!((mid.from_hz, mid.to_hz, high.dbfs), (100.0, 24_000.0, None));
        assert_eq!((analyzer.take_warnings(), analyzer.device_name()), (vec![], opened.as_str()));
    }
}

#[test]
fn double_precision_lowers_the_floor() {
    // A constant under Hann's window has nothing beyond bin 1, so the rest is rounding.
    let floor = |is_double| {
        let options = Options::new(48_000).fft(1000).overlap(0.0).window("HANN").double_precision(is_double);
        let spectrogram = Analyzer::new("cpu").unwrap().spectrogram(&[1.0; 3000], &options).unwrap();
        spectrogram.windows().nth(1).unwrap()[2..].iter().copied().fold(f32::MIN, f32::max)
    };
    assert!(floor(false) > -200.0 && floor(true) < -280.0);
}

#[test]
fn mistakes_are_errors_that_name_their_cause() {
    assert!(matches!(Analyzer::new("Voodoo 2"), Err(Error::Device(message)) if message.contains("Voodoo 2")));
    let (mut analyzer, options) = (Analyzer::new("cpu").unwrap(), || Options::new(48_000));
    let cases = [
        (options().fft(4097).hop(5), "4096 and 4116"),
        (options().fft(1 << 20).pad(2), "1048576"),
        (options().window("triangle"), "hann"),
        (options().overlap(f64::NAN), "overlap"),
        (Options::new(0), "sample rate"),
    ];
    for (options, cause) in cases {
        assert!(
            matches!(analyzer.bands(&[], &options), Err(Error::Options(message)) if message.contains(cause))
        );
    }
    assert_eq!(analyzer.spectrogram(&[0.0, f32::NAN], &options()), Err(Error::NotFinite(1)));
    assert_eq!(analyzer.bands(&[], &options()).unwrap().map(|band| band.dbfs), [None; 3]);
}
