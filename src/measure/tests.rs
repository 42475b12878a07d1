//! What holds for the list of measurements.

use std::fs;
use std::sync::Arc;

use super::distortion::settings::DistortionSettings;
use super::loudness::settings::LoudnessSettings;
use super::octaves::settings::{Fraction, OctavesSettings, Timing};
use super::spectrum::settings::SpectrumSettings;
use super::transfer::settings::TransferSettings;
use super::*;
use crate::backend::Compute;
use crate::calibration::Calibration;
use crate::dsp::test_signals::{noise, sine};
use crate::fuzz;
use crate::settings::{AnalysisSettings, SettingsFile};
use crate::tape::Tape;
use crate::units::{Frame, Hz};

fn sections_of(text: &str) -> (Sections, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    fs::write(&path, text).unwrap();
    let (file, notice) = SettingsFile::open(path, check_sections);
    (file.saved().sections.clone(), notice)
}

#[test]
fn every_saved_choice_of_each_version_reaches_its_measurement() {
    for text in [
        include_str!("../../tests/fixtures/settings-v1.toml"),
        include_str!("../../tests/fixtures/settings-v2.toml"),
    ] {
        let (sections, notice) = sections_of(text);
        assert_eq!(notice, None);
        let saved: toml::Table = text.parse().unwrap();
        for (name, found) in [
            ("spectrum", toml::Table::try_from(sections.get::<SpectrumSettings>())),
            ("octaves", toml::Table::try_from(sections.get::<OctavesSettings>())),
            ("loudness", toml::Table::try_from(sections.get::<LoudnessSettings>())),
            ("distortion", toml::Table::try_from(sections.get::<DistortionSettings>())),
            ("transfer", toml::Table::try_from(sections.get::<TransferSettings>())),
        ] {
            let found = found.unwrap();
            for (key, value) in saved[name].as_table().unwrap() {
                assert_eq!(found.get(key), Some(value), "{name}.{key}");
            }
        }
        let octaves = sections.get::<OctavesSettings>();
        assert_eq!((octaves.fraction.get(), octaves.timing), (12, Timing::Slow));
    }
}

#[test]
fn a_saved_choice_beyond_its_limits_is_refused() {
    for section in ["[octaves]\nfraction = 5", "[distortion]\nharmonics = 0", "[loudness]\ntarget = nan"] {
        let (_, notice) = sections_of(&format!("version = 2\n{section}"));
        assert!(notice.is_some_and(|notice| notice.contains("can't be used")), "{section}");
    }
}

#[test]
fn damaged_sections_are_refused_or_can_be_saved_again() {
    fuzz::check_text(&[include_str!("../../tests/fixtures/settings-v2.toml")], 400, |text| {
        let (sections, _) = sections_of(text);

        let saved = format!("version = 2\n{}", toml::to_string(&sections).unwrap());
        assert_eq!(sections_of(&saved), (check_sections(&sections).unwrap(), None));
    });
}

#[test]
fn any_text_is_refused_as_a_fraction_or_is_a_known_one() {
    fuzz::check_text(&["3", "1/12", " 48"], 400, |text| {
        assert!(text.parse().ok().is_none_or(|fraction| Fraction::ALL.contains(&fraction)));
    });
}

#[test]
fn the_example_measurement_is_offered_to_analyze() {
    let tape = Arc::new(Tape::of(48_000, 1, &sine(1500.0, 0.1, 4800)));
    let analyze = ALL.iter().find(|measure| measure.name == "crest").unwrap().analyze.as_ref().unwrap();
    let request = Request::new(AnalysisSettings::default(), Calibration::default(), Hz(440.0));
    let gauge = (analyze.start)(&request, Start { format: tape.format(), frame: Frame(0) }).unwrap();
    let mut audio = HeldAudio::new(&tape, tape.span());
    let reports = run_through(vec![gauge], &mut audio, &Compute::cpu()).unwrap();
    assert!((reports[0].json["crest_db"].as_f64().unwrap() - 10.0 * 2_f64.log10()).abs() < 1e-4);
}

/// Fails unless the two agree, but for the rounding of sums in another order.
fn assert_alike(found: &serde_json::Value, expected: &serde_json::Value, path: &str) {
    use serde_json::Value::{Array, Number, Object};
    match (found, expected) {
        (Number(a), Number(b)) => {
            assert!((a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-3, "{path}: {a}, {b}")
        }
        (Array(a), Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_alike(a, b, path))
        }
        (Object(a), Object(b)) if a.len() == b.len() => {
            a.iter().for_each(|(key, a)| assert_alike(a, &b[key], key))
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

#[test]
fn the_default_measurements_do_not_depend_on_the_threads_or_the_cuts() {
    let mut samples = noise(2 * 700_000);
    samples
        .iter_mut()
        .step_by(2)
        .zip(sine(997.0, 0.5, 700_000))
        .for_each(|(left, tone)| *left = 0.01 * *left + tone);
    let (tape, compute) = (Tape::of(48_000, 2, &samples), Compute::cpu());
    let request = Request::new(AnalysisSettings::default(), Calibration::default(), Hz(440.0));
    let measure = |step: usize| -> serde_json::Value {
        let defaults =
            ALL.iter().filter_map(|measure| measure.analyze.as_ref()).filter(|analyze| analyze.is_default);
        let start = Start { format: tape.format(), frame: Frame(0) };
        let mut all: Vec<_> = defaults.map(|analyze| (analyze.start)(&request, start).unwrap()).collect();
        (0..700_000).step_by(step).for_each(|end| all.add(&compute, &tape, Frame(end)));
        all.finish(&compute, &tape, Frame(700_000)).into_iter().map(|report| report.json).collect()
    };
    let expected = measure(699_999);
    assert_alike(&measure(30_011), &expected, "");
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_alike(&pool.install(|| measure(400_000)), &expected, "");
    }
}
