//! What holds for any text at all, as a setting's value or as a stored file.

use std::fmt::{Debug, Display};
use std::fs;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::calibration::{Calibration, ResponseCurve, parse_spl_offset};
use crate::dsp::Window;
use crate::fuzz;
use crate::settings::generator::{Level, Routing};
use crate::settings::quantity::YEAR;
use crate::settings::*;
use crate::units::{Hz, SampleRate};

const VALUES: &str = "90 1.5s 250ms 1:02:03 2h off 440 20kHz 4GiB 1.5MB 20,20k 250,4000 -120,0 −100dBFS,-10dB 4800 \
    kaiser:8.6 flat-top mix 2 1,3,64 1/12 4.5dB/oct -6dBFS 120,5dB opencl:0:0 system";

/// A value that was accepted comes back from the settings file unchanged, which NaN would not.
fn is_stored_whole<T: FromStr + Serialize + DeserializeOwned + PartialEq + Debug>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(toml::Value::try_from(&value).unwrap().try_into(), Ok(value));
    }
}

/// What a field shows of a value can be typed in again.
fn is_shown_as_typed<T: FromStr + Display>(text: &str) {
    if let Ok(shown) = text.parse::<T>().map(|value| value.to_string()) {
        assert_eq!(shown.parse::<T>().ok().map(|value| value.to_string()), Some(shown));
    }
}

#[test]
fn a_typed_value_is_refused_or_lies_within_its_limits_and_comes_back_as_written() {
    fuzz::check_text(&VALUES.split(' ').collect::<Vec<_>>(), 5000, |text| {
        for seconds in [parse_seconds(text), parse_history(text)].into_iter().flatten() {
            assert!((0.0..=YEAR).contains(&seconds) && parse_seconds(&format!("{seconds}s")) == Ok(seconds));
        }
        if let Ok(hz) = parse_hz(text) {
            assert!((0.0..=f64::MAX).contains(&hz.0) && parse_hz(&format!("{} Hz", hz.0)) == Ok(hz));
        }
        if let Ok(limit_bytes) = parse_bytes(text) {
            assert_eq!(HistorySettings { limit_bytes, ..Default::default() }.check(), Ok(()));
        }
        assert!(parse_spl_offset(text).iter().all(|offset| offset.is_finite()));
        is_stored_whole::<Channel>(text);
        is_stored_whole::<Crossovers>(text);
        is_stored_whole::<DeviceChoice>(text);
        is_stored_whole::<FftSize>(text);

        is_stored_whole::<FrequencyRange>(text);
        is_stored_whole::<InputChoice>(text);
        is_stored_whole::<LevelRange>(text);
        is_stored_whole::<Routing>(text);
        is_stored_whole::<Tilt>(text);
        is_stored_whole::<Window>(text);
        is_shown_as_typed::<Level>(text);
        is_shown_as_typed::<Tilt>(text);
    });
}

#[test]
fn a_damaged_settings_file_gives_usable_settings_that_can_be_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    fuzz::check(&[include_bytes!("../../../tests/fixtures/settings-v1.toml")], 400, move |bytes| {
        let folder = tempfile::tempdir_in(&folder).unwrap();
        let path = folder.path().join("settings.toml");
        fs::write(&path, bytes).unwrap();
        let settings = SettingsFile::open(path, |_| Ok(Sections::default())).0.saved().clone();
        assert_eq!(toml::from_str(&toml::to_string(&settings).unwrap()).as_ref(), Ok(&settings));
        let (rate, channels) = (settings.input.rate.unwrap_or(SampleRate(1)), settings.input.channels);
        assert!((1..=1_536_000).contains(&rate.0) && (1..=64).contains(&channels.unwrap_or(1)));
        for rate in [rate, SampleRate::MAX] {
            let axis = settings.display.axis(rate);
            assert!(axis.low < axis.high && axis.high <= rate.nyquist());
            assert!(FftSize::is_supported(settings.analysis.transform(rate).length));
            assert!(settings.analysis.grid(rate).hop.0 > 0);
        }
    });
}

#[test]
fn a_damaged_response_file_is_refused_or_corrects_by_finite_amounts() {
    let originals: [&[u8]; 3] = [
        include_bytes!("../../../tests/fixtures/responses/quoted.txt"),
        include_bytes!("../../../tests/fixtures/responses/spreadsheet.csv"),
        b"Freq (kHz),dB,Phase\n0.02,-1.5,10\n1,0,0\n20,2,-170\n",
    ];
    fuzz::check(&originals, 2000, |bytes| {
        let calibration = Calibration { spl_offset: None, response: ResponseCurve::parse("mic", bytes).ok() };
        for hz in [0.0, 1e-3, 20.0, 997.0, 768_000.0].map(Hz) {
            assert!(calibration.gain(hz).is_normal() && calibration.phase(hz).is_finite());
        }
        assert_eq!(toml::from_str(&toml::to_string(&calibration).unwrap()), Ok(calibration));
    });
}
