//! `hertzfall export annotations`: what the workspace holds for a file or a folder.

use anyhow::{Context, bail};
use serde::Serialize;
use serde_json::json;

use crate::audio::Event;
use crate::audio::file::{self, Location};
use crate::audio::timeline::Placed;
use crate::cli::sources::Origin;
use crate::cli::terminal;
use crate::clock::{Clock, Timing};
use crate::plot::ticks::minutes_and_seconds;
use crate::table::{TextTable, as_spreadsheet_text};
use crate::units::{Db, Frame, Hz};
use crate::workspace::{Annotation, FileIdentity, Folder, Store, TakeWork};

/// Scripts rely on the names and the order of these fields. An annotation that a user drew has no measurements.
#[derive(Clone, Default, Serialize)]
pub(super) struct AnnotationRow {
    file: String,
    start_s: f64,
    end_s: f64,
    time: Option<String>,
    /// From 1. The loudest, the mix and the side have no number.
    channel: Option<usize>,
    low_hz: Option<Hz>,
    high_hz: Option<Hz>,
    peak_hz: Option<Hz>,
    dbfs: Option<Db>,
    snr_db: Option<Db>,
    score: Option<f64>,
    kind: &'static str,
    label: String,
    note: String,
}

/// The workspace's store, to read. One that can't be used is an error.
pub(super) fn open_store() -> anyhow::Result<Option<Store>> {
    let Some(folder) = Folder::usual() else { return Ok(None) };
    let store = Store::existing(&folder).and_then(|store| store.map(Store::checked).transpose());
    store.with_context(|| format!("the workspace {} can't be used", folder.store().display()))
}

/// A source's annotations, in order of time.
pub(super) fn rows(origin: &Origin, store: Option<&Store>) -> anyhow::Result<Vec<AnnotationRow>> {
    match origin {
        Origin::File(location, timing) if !location.is_stream() => {
            rows_of_file(location, timing, None, store)
        }
        Origin::Timeline(_, timeline) => {
            let rows = |file: &Placed| {
                let place = timeline.clock.as_ref().map(|clock| (clock, file.span.start));
                rows_of_file(&file.member.location, &Timing::default(), place, store)
                    .context(file.member.location.clone())
            };
            Ok(timeline.files.iter().map(rows).collect::<Result<Vec<_>, _>>()?.concat())
        }
        _ => bail!("only a file has annotations"),
    }
}

/// `place` is a timeline's clock and the file's first frame on that, which count before the file's own time.
fn rows_of_file(
    location: &Location,
    timing: &Timing,
    place: Option<(&Clock, Frame)>,
    store: Option<&Store>,
) -> anyhow::Result<Vec<AnnotationRow>> {
    let mut source = file::open_timed(location, timing)?;
    let identity = FileIdentity::of(location, &*source)?;
    let format = loop {
        match source.next()? {
            Event::Format(format) => break format,
            Event::End => bail!("there is no audio"),
            _ => {}
        }
    };
    let found = Store::recognise(store, &identity, format.rate)?;
    if found.has_changed {
        terminal::warn(&format!("{location}: it has changed since it was annotated"));
    }
    let mut parts = vec![found.work];
    while let Some(store) = store
        && let Some(part) = store.part(&identity, parts.len())?
    {
        parts.push(part);
    }
    let own = source.clock(format);
    let place = place.or(own.as_ref().map(|clock| (clock, Frame(0))));
    let time = |seconds| {
        place.map(|(clock, start)| {
            format!("{:.3}", clock.stamp(start + clock.rate().frames_from_seconds(seconds)))
        })
    };
    let rows = parts.iter().flat_map(|work| rows_of(work, &location.to_string()));
    Ok(rows.map(|row| AnnotationRow { time: time(row.start_s), ..row }).collect())
}

fn rows_of(work: &TakeWork, file: &str) -> Vec<AnnotationRow> {
    let seconds = |frame| work.seconds_before + work.rate.seconds_from_frames(frame - Frame(0));
    let row = |(_, Annotation { region, label, note, .. }): (_, &Annotation)| AnnotationRow {
        file: file.to_owned(),
        start_s: seconds(region.span.start),
        end_s: seconds(region.span.end),
        channel: region.channel.number(),
        low_hz: region.band.map(|[low, _]| low),
        high_hz: region.band.map(|[_, high]| high),
        kind: "user",
        label: label.clone(),
        note: note.clone(),
        ..AnnotationRow::default()
    };
    work.in_order().into_iter().map(row).collect()
}

pub(super) fn csv(rows: &[AnnotationRow]) -> anyhow::Result<Vec<u8>> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    csv.write_record(
        json!(AnnotationRow::default()).as_object().into_iter().flat_map(|fields| fields.keys()),
    )?;
    for row in rows {
        let [file, label, note] = [&row.file, &row.label, &row.note].map(|text| as_spreadsheet_text(text));
        csv.serialize(AnnotationRow { file, label, note, ..row.clone() })?;
    }
    Ok(csv.into_inner()?)
}

pub(super) fn json_lines(rows: &[AnnotationRow]) -> Vec<u8> {
    rows.iter().flat_map(|row| format!("{}\n", json!(row)).into_bytes()).collect()
}

pub(super) fn table(rows: &[AnnotationRow]) -> TextTable {
    let cells = |row: &AnnotationRow| {
        let band = row.low_hz.zip(row.high_hz).map(|(low, high)| format!("{:.0} to {:.0}", low.0, high.0));
        [
            row.file.clone(),
            row.label.clone(),
            row.note.clone(),
            row.time.clone().unwrap_or_default(),
            minutes_and_seconds(row.start_s, 3),
            minutes_and_seconds(row.end_s, 3),
            row.channel.map(|number| number.to_string()).unwrap_or_default(),
            band.unwrap_or_default(),
        ]
    };
    TextTable {
        numbers_from: 4,
        ..TextTable::new(
            &["File", "Label", "Note", "Time", "Start", "End", "Channel", "Hz"],
            rows.iter().map(cells),
        )
    }
}
