use std::sync::Arc;

use super::read::parse;
use super::*;
use crate::calibration::Calibration;
use crate::fuzz::{self, odd_word};
use crate::settings::Channel;
use crate::tape::Tape;
use crate::units::{Frame, Frames, Hz, Span};
use crate::workspace::{Annotation, Region};

const RAVEN: &str = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tAnnotation\n\
                     1\tWaveform 1\t1\t1.5\t2.25\t300.5\t900\tOwl\n1\tSpectrogram 1\t1\t1.5\t2.25\t300.5\t900\tOwl\n";
const AUDACITY: &str = "1.500000\t2.250000\tOwl\n\\\t300.500000\t900.000000\n";
const CSV: &str = "start_s,end_s,low_hz,high_hz,label\n1.5,2.25,300.5,900,Owl\n";

fn boxes(text: &str) -> Vec<(f64, f64, Option<[Hz; 2]>, String)> {
    parse(text.as_bytes()).unwrap().into_iter().map(|row| (row.start, row.end, row.band, row.label)).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        RAVEN,
        AUDACITY,
        CSV,
        &RAVEN.replace('.', ",").replace('\t', ";").replace('\n', "\r\n\r\n"),
        &AUDACITY.replace('.', ","),
        "\u{feff}Night of 3 June\n;;\nLABEL;High_Hz;low_hz;End_S;start_s\n;;;;\nOwl;900;300,5;2,25;1,5\n",
        "Selection\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies Code\tCommon Name\tConfidence\n1\t1.5\t2.25\t300.5\t900\ttawowl1\tOwl\t0.9\n",
    ] {
        assert_eq!(boxes(text), [(1.5, 2.25, Some([Hz(300.5), Hz(900.0)]), "Owl".to_owned())], "{text}");
    }
}

#[test]
fn a_label_that_looks_like_a_header_is_a_label() {
    assert_eq!(boxes("1\t2\tstart, stop\n3\t4\tOwl\n")[0], (1.0, 2.0, None, "start, stop".to_owned()));
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for (text, cause) in [
        (format!("{CSV}\n\nsoon,3,1,2,Owl\n"), "line 5: \"soon\" is no time"),
        (format!("{CSV}3,2,1,2,Owl\n"), "line 3: it ends before it starts"),
        (format!("{CSV}3,5,4,5,1,2,Owl\n"), "line 3: it has more cells"),
        (format!("{AUDACITY}3\tlater\tOwl\n"), "line 3: \"later\" is no time"),
        (format!("{CSV}3,4,1,2,\"Owl\n5,6,1,2,Fox\n"), "line 3: a quotation mark"),
        ("start (ms),end (ms)\n1500,2250\n".to_owned(), "it has no columns"),
        (CSV.replace("_hz", " (kHz)"), "line 1: \"low (kHz)\" must be in Hz"),
        ("a shopping list\n".to_owned(), "it has no columns"),
    ] {
        let reason = parse(text.as_bytes()).unwrap_err().to_string();
        assert!(reason.starts_with(cause), "{reason}");
    }
}

fn files() -> Files {
    Files::new(&Arc::new(Tape::of(8000, 1, &[0.1; 16_000])), "night.wav", None)
}

#[test]
fn any_annotations_come_back_from_each_format() {
    let files = files();
    for seed in fuzz::seeds("HERTZFALL_CASES", 60) {
        let mut random = fastrand::Rng::with_seed(seed);
        let any = |_| {
            let (start, low) = (random.i64(0..15_000), f64::from(random.u32(1..3000)));
            let region = Region {
                span: Span::at(Frame(start), Frames(random.i64(0..1000))),
                band: Some([Hz(low), Hz(low + 100.25)]),
                channel: Channel::Loudest,
            };
            let label = [odd_word(&mut random), odd_word(&mut random)]
                .join(", ")
                .replace(char::is_control, "")
                .trim()
                .to_owned();
            (Annotation::new(region, label), Some(Default::default()))
        };
        let annotations: Vec<_> = (0..5).map(any).collect();
        for format in [TableFormat::Csv, TableFormat::Raven, TableFormat::Audacity] {
            let bytes = format.bytes(&rows_of(&files, &annotations, &Calibration::default())).unwrap();
            let read = files.annotations(&parse(&bytes).unwrap(), true);
            assert_eq!(
                Vec::from_iter(read.iter().map(|row| &row.1)),
                Vec::from_iter(annotations.iter().map(|row| &row.0)),
                "{format:?}, seed {seed}"
            );
        }
    }
}

#[test]
fn no_damaged_table_panics_or_gives_a_box_outside_the_audio() {
    let files = files();
    fuzz::check(&[RAVEN, AUDACITY, CSV], 3000, move |bytes| {
        for (_, Annotation { region, .. }) in files.annotations(&parse(bytes).unwrap_or_default(), true) {
            assert!(
                region.span.start >= Frame(0)
                    && region.span.start <= region.span.end
                    && region.span.end <= Frame(16_000)
            );
            assert!(region.band.is_none_or(|[low, high]| Hz(0.0) <= low && low < high && high <= Hz(4000.0)));
        }
    });
}
