//! Traces as files: their own versioned JSON, the CSV that `export` writes, and FRD.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::calibration::ResponseCurve;
use crate::measure::trace::{LevelUnit, Trace};
use crate::table::{FileFormat, Sheet};
use crate::units::{Db, Power};

const VERSION: u64 = 1;
/// The longest transform's trace takes half of this, with phase and coherence.
const MOST_MIB: u64 = 80;
/// No level or offset is greater, in either direction.
const MOST_DB: f64 = 1000.0;
/// The headings of a transfer function.
const MAGNITUDE: &str = "magnitude_db";
const PHASE: &str = "phase_deg";
const COHERENCE: &str = "coherence";
const UNITS: [LevelUnit; 4] = [LevelUnit::Dbfs, LevelUnit::DbfsPerHz, LevelUnit::DbfsPerBand, LevelUnit::Db];

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    version: u64,
    name: String,
    unit: LevelUnit,
    spl_offset: Option<f64>,
    noise_bandwidth_hz: Option<f64>,
    hz: Vec<f64>,
    db: Vec<f64>,
    phase_deg: Option<Vec<f64>>,
    coherence: Option<Vec<f64>>,
}

fn heading(unit: LevelUnit) -> &'static str {
    match unit {
        LevelUnit::Dbfs => "dbfs",
        LevelUnit::DbfsPerHz => "dbfs_per_hz",
        LevelUnit::DbfsPerBand => "dbfs_per_band",
        LevelUnit::Db => "db",
    }
}

/// A row for each point, with a further column for each of `others`, which have the same points.
pub(crate) fn sheet(trace: &Trace, others: &[(&'static str, &Trace)]) -> Sheet {
    let plain = Trace { spl_offset: None, ..trace.clone() };
    let mut columns = vec![(
        if trace.phase.is_some() && trace.unit == LevelUnit::Db { MAGNITUDE } else { heading(trace.unit) },
        &plain,
    )];
    let lists = [(PHASE, &trace.phase), (COHERENCE, &trace.coherence)];
    let lists: Vec<_> = lists.into_iter().filter_map(|(name, list)| Some((name, list.as_deref()?))).collect();
    columns.extend(trace.spl_offset.map(|_| ("db_spl", trace)).iter().chain(others));
    let mut cells = Vec::with_capacity(trace.hz.len() * (columns.len() + 1));
    for (index, &hz) in trace.hz.iter().enumerate() {
        cells.push(Some(hz));
        cells.extend(columns.iter().map(|(_, trace)| Some(trace.level(*trace.powers.get(index)?).0)));
        cells.extend(lists.iter().map(|(_, list)| list.get(index).copied()));
    }
    let headings = columns.iter().map(|column| column.0).chain(lists.iter().map(|list| list.0));
    Sheet { headings: ["hz"].into_iter().chain(headings).collect(), cells }
}

/// Frequency, level and phase, as loudspeaker programs read them.
pub(crate) fn frd(trace: &Trace) -> Vec<u8> {
    let line = |(index, (hz, &power)): (usize, (&f64, &f64))| {
        let degrees = trace.phase.as_ref().and_then(|phase| phase.get(index)).unwrap_or(&0.0);
        format!("{hz:.4}\t{:.4}\t{degrees:.3}\n", trace.level(power).0).into_bytes()
    };
    trace.hz.iter().zip(trace.powers.iter()).enumerate().flat_map(line).collect()
}

/// A trace file or, if `path` ends in .csv, .npy or .frd, a table.
pub(crate) fn bytes(name: &str, trace: &Trace, path: &Path) -> std::io::Result<Vec<u8>> {
    if let Some(format) = FileFormat::of(path) {
        return sheet(trace, &[]).bytes(format);
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("frd")) {
        return Ok(frd(trace));
    }
    json(name, trace)
}

/// The contents of a trace file.
pub(crate) fn json(name: &str, trace: &Trace) -> std::io::Result<Vec<u8>> {
    let saved = Saved {
        version: VERSION,
        name: name.to_owned(),
        unit: trace.unit,
        spl_offset: trace.spl_offset,
        noise_bandwidth_hz: trace.noise_hz,
        hz: trace.hz.to_vec(),
        db: trace.powers.iter().map(|&power| Power(power).db().0).collect(),
        phase_deg: trace.phase.as_deref().map(Vec::from),
        coherence: trace.coherence.as_deref().map(Vec::from),
    };
    Ok(serde_json::to_vec(&saved)?)
}

/// A trace and its name.
pub(crate) fn load(path: &Path) -> anyhow::Result<(String, Trace)> {
    let mut bytes = Vec::new();
    File::open(path)?.take((MOST_MIB << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_MIB << 20, "it is larger than the limit of {MOST_MIB} MiB");
    parse(path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), &bytes)
}

/// The same from a file's contents. A table gets `name`.
pub(crate) fn parse(name: String, bytes: &[u8]) -> anyhow::Result<(String, Trace)> {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let saved = match text.trim_ascii_start().starts_with(b"{") {
        true => from_json(text)?,
        false => Saved { name, ..from_csv(text).transpose().unwrap_or_else(|| from_curve(bytes))? },
    };
    saved.check()?;
    let power = |&db: &f64| if Db(db).is_silence() { 0.0 } else { Db(db).power().0 };
    let trace = Trace {
        unit: saved.unit,
        spl_offset: saved.spl_offset,
        noise_hz: saved.noise_bandwidth_hz,
        hz: saved.hz.into(),
        powers: saved.db.iter().map(power).collect(),
        phase: saved.phase_deg.map(Arc::from),
        coherence: saved.coherence.map(Arc::from),
    };
    Ok((saved.name, trace))
}

fn from_json(bytes: &[u8]) -> anyhow::Result<Saved> {
    let Versioned { version } = serde_json::from_slice(bytes).context("it is not a whole trace file")?;
    ensure!(
        version == VERSION,
        "its format is version {version}, and this Hertzfall reads version {VERSION}"
    );
    Ok(serde_json::from_slice(bytes)?)
}

/// Any table that `--calibration` takes. Its levels are relative, unless a heading of ours says otherwise.
fn from_curve(bytes: &[u8]) -> anyhow::Result<Saved> {
    let curve = ResponseCurve::parse("", bytes)?;
    let column = |index: usize| curve.points().iter().map(|point| point[index]).collect::<Vec<_>>();
    let text = encoding_rs::UTF_8.decode(bytes).0.to_lowercase();
    let is_named = |unit: &LevelUnit| {
        text.split(|c: char| !c.is_alphabetic() && c != '_').any(|word| word == heading(*unit))
    };
    Ok(Saved {
        unit: UNITS.into_iter().find(is_named).unwrap_or(LevelUnit::Db),
        hz: column(0),
        db: column(1),
        phase_deg: Some(column(2)).filter(|phases| phases.iter().any(|&phase| phase != 0.0)),
        ..Saved::default()
    })
}

/// `None` unless the first line has the headings that `export` writes.
fn from_csv(bytes: &[u8]) -> anyhow::Result<Option<Saved>> {
    let mut csv = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(bytes);
    let headings = csv.headers().cloned().unwrap_or_default();
    let column = |name: &str| headings.iter().position(|heading| heading.eq_ignore_ascii_case(name));
    let levels = UNITS.into_iter().find_map(|unit| Some((unit, column(heading(unit))?)));
    let levels = levels.or(column(MAGNITUDE).map(|level| (LevelUnit::Db, level)));
    let (Some(hz), Some((unit, level)), spl) = (column("hz"), levels, column("db_spl")) else {
        return Ok(None);
    };
    let mut saved = Saved { unit, ..Saved::default() };
    for row in csv.records() {
        let row = row?;
        let number = |column: usize| {
            let (cell, line) =
                (row.get(column).unwrap_or_default(), row.position().map_or(0, csv::Position::line));
            let number = cell.parse::<f64>().ok().filter(|number| number.is_finite());
            number.with_context(|| format!("line {line} has {cell:.20?} in place of a number"))
        };
        let db = number(level)?;
        saved.hz.push(number(hz)?);
        saved.db.push(db);
        for (name, list) in [(PHASE, &mut saved.phase_deg), (COHERENCE, &mut saved.coherence)] {
            if let Some(column) = column(name) {
                list.get_or_insert_default().push(number(column)?);
            }
        }
        if let Some(spl) = spl.filter(|_| saved.spl_offset.is_none() && !Db(db).is_silence()) {
            saved.spl_offset = Some(number(spl)? - db);
        }
    }
    Ok(Some(saved))
}

impl Saved {
    fn check(&self) -> anyhow::Result<()> {
        let mut lists = [&self.db].into_iter().chain(&self.phase_deg).chain(&self.coherence);
        ensure!(lists.all(|list| list.len() == self.hz.len()), "its lists differ in length");
        ensure!(self.hz.len() >= 2, "it has fewer than two points");
        if let Some(pair) = self.hz.windows(2).find(|pair| pair[0] >= pair[1]) {
            bail!("its frequencies must rise, and {} Hz follows {} Hz", pair[1], pair[0]);
        }
        ensure!(self.hz.iter().all(|hz| (0.0..=1e9).contains(hz)), "a frequency lies outside 0 Hz to 1 GHz");
        let is_level = |db: &f64| db.abs() <= MOST_DB;
        ensure!(self.db.iter().chain(&self.spl_offset).all(is_level), "a level lies beyond ±{MOST_DB} dB");
        let is_width = |hz| (1e-9..=1e9).contains(&hz);
        ensure!(self.noise_bandwidth_hz.is_none_or(is_width), "its noise bandwidth is out of range");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &str = include_str!("../../../tests/fixtures/trace-v1.json");

    fn loaded(name: &str, bytes: impl AsRef<[u8]>) -> Result<(String, Trace), String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        load(&folder.path().join(name)).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_trace_comes_back_from_version_1_and_from_its_own_files() {
        let trace = Trace {
            unit: LevelUnit::DbfsPerHz,
            spl_offset: Some(120.0),
            noise_hz: Some(75.0),
            hz: [0.0, 50.0, 100.5].into(),
            powers: [0.0, 1.0, 100.0].into(),
            phase: Some([0.0, -90.0, 45.0].into()),
            coherence: Some([0.0, 1.0, 0.5].into()),
        };
        let named = Ok(("Before, \"süd\"".to_owned(), trace.clone()));
        assert_eq!(loaded("a.json", FIXTURE), named);
        let saved = |file: &str| loaded(file, bytes("Before, \"süd\"", &trace, Path::new(file)).unwrap());
        assert_eq!(saved("a.json"), named);
        let table = Trace { noise_hz: None, ..trace.clone() };
        assert_eq!(saved("room.CSV"), Ok(("room".to_owned(), table)));
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_finite_trace_that_can_be_saved_again() {
        let tables = [
            "hz,dbfs,db_spl\n0,-300,-300\n10,-20,80\n",
            "hz,magnitude_db,phase_deg,coherence\n1,0,9,1\n2,-3,-9,0.5\n",
        ];
        crate::fuzz::check_text(&[FIXTURE, FIXTURE, tables[0], tables[1]], 1000, |text| {
            let file = if text.starts_with('{') { "a.json" } else { "a.csv" };
            let Ok((name, trace)) = loaded(file, text) else { return };
            assert!(sheet(&trace, &[]).cells.iter().flatten().all(|cell| cell.is_finite()));
            let (same_name, again) =
                loaded("b.json", bytes(&name, &trace, Path::new("b.json")).unwrap()).unwrap();
            assert_eq!((same_name, again.unit, again.hz.len()), (name, trace.unit, trace.hz.len()));
            let is_same = |(&a, &b): (&f64, &f64)| (Power(a).db().0 - Power(b).db().0).abs() < 1e-9;
            assert!(trace.powers.iter().zip(again.powers.iter()).all(is_same));
        });
    }

    #[test]
    fn a_response_file_loads_as_a_relative_trace_and_a_spectrum_keeps_its_unit_in_any_spelling() {
        let (_, frd) = loaded("woofer.frd", "* Freq(Hz) SPL(dB) Phase\n20 -10 45\n200 0 -5\n").unwrap();
        assert_eq!(
            (frd.unit, &*frd.hz, frd.phase.as_deref()),
            (LevelUnit::Db, &[20.0, 200.0][..], Some(&[45.0, -5.0][..]))
        );
        assert!((frd.powers[0] - 0.1).abs() < 1e-12);
        assert_eq!(
            loaded("a.csv", "Mine\nHz;dBFS\n100;-3,5\n2000;-6\n"),
            loaded("a.csv", "hz,dbfs\n100,-3.5\n2000,-6\n")
        );
    }

    #[test]
    fn a_spreadsheets_csv_is_read_and_a_bad_file_is_explained() {
        let clean = loaded("a.csv", "hz,dbfs\n0,-300\n10,-20\n");
        assert!(
            clean.is_ok() && clean == loaded("a.csv", "\u{feff}\"Hz\", dBFS\r\n0, -300\r\n10, -2e1\r\n\r\n")
        );
        for (name, text, cause) in [
            ("a.csv", "hz;dbfs\n0;-3,5\n", "at least two frequencies"),
            ("a.csv", "hz,dbfs\n0,-3\n1,NaN\n", "line 3 has \"NaN\""),
            ("a.csv", "hz,dbfs\n5,-3\n1,-3\n", "1 Hz follows 5 Hz"),
            ("a.csv", "hz,dbfs\n", "fewer than two"),
            ("a.csv", "hz,dbfs\n0,0\n1,1e9\n", "beyond ±1000 dB"),
            ("a.wav", "RIFF", "not text with rows"),
            ("a.json", "{\"version\": 2}", "version 2"),
            ("a.json", &FIXTURE.replace("-90.0, ", ""), "differ in length"),
        ] {
            let message = loaded(name, text).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
