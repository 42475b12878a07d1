//! Reading the store.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use rusqlite::{OptionalExtension, Row};

use super::Store;
use crate::audio::file::Location;
use crate::measure::events::Region;
use crate::measure::trace::file;
use crate::settings::Channel;
use crate::units::{Frame, Hz, SampleRate, Span};
use crate::workspace::annotation::{Annotation, AnnotationId, Verdict};
use crate::workspace::error::StoreError;
use crate::workspace::identity::{Address, FileIdentity, TakeId};
use crate::workspace::take::TakeWork;
use crate::workspace::trace::{StoredTrace, TraceId};

/// The files that are listed as recent. Every clip is.
const RECENT_FILES: usize = 15;

/// A file or a clip that can be opened again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recent {
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) is_clip: bool,
    pub(crate) annotations: usize,
}

/// What the workspace has for a file.
pub(crate) struct Recognised {
    pub(crate) work: TakeWork,
    /// Whether the store has yet to get `work`.
    pub(in crate::workspace) is_new: bool,
    pub(in crate::workspace) is_clip: bool,
    /// Whether the annotations were made on an earlier state of the file.
    pub(crate) has_changed: bool,
}

/// What is known of the files that have annotations, with the seconds at which the last of each one's ends.
#[derive(Default)]
pub(in crate::workspace) struct Annotated {
    pub(in crate::workspace) paths: HashMap<PathBuf, f64>,
    pub(in crate::workspace) fingerprints: HashMap<i64, f64>,
}

impl Store {
    /// Finds a file by its content, or else by its path. A file that is new starts with its cues.
    pub(crate) fn recognise(
        store: Option<&Self>,
        file: &FileIdentity,
        rate: SampleRate,
    ) -> Result<Recognised, StoreError> {
        let clip = store.and_then(|store| store.folder.clip_at(file.address.path.as_ref()));
        let twin = store.map(|store| store.take(file.id_by_name())).transpose()?.flatten();
        let id = clip.or(twin.map(|twin| twin.id)).unwrap_or(file.id());
        let mut work = TakeWork { seconds_before: file.seconds_before, ..TakeWork::new(id, rate) };
        let (is_clip, mut has_changed) = (clip.is_some(), false);
        if let Some(store) = store {
            let last = store.last_at(&file.address)?;
            // The earlier state keeps its own, since a copy of it may be opened again.
            let earlier = last
                .filter(|(take, _)| *take != work.id && !file.is_timeline())
                .map(|(take, _)| store.take(take))
                .transpose()?
                .flatten();
            has_changed = earlier.as_ref().is_some_and(|earlier| !earlier.annotations.is_empty());
            let known = store.take(work.id)?.filter(|known| !has_changed || !known.annotations.is_empty());
            if let Some(work) = known {
                let was_written =
                    last.is_some_and(|(take, modified)| take == work.id && modified != file.modified);
                let has_changed = was_written && !is_clip && !work.annotations.is_empty();
                return Ok(Recognised { work, is_new: false, is_clip, has_changed });
            }
            if let Some(earlier) = earlier {
                work.inherit(earlier);
            }
        }
        work.import(file);
        Ok(Recognised { work, is_new: true, is_clip, has_changed })
    }

    /// A later part of a file, if it has been opened.
    pub(crate) fn part(&self, file: &FileIdentity, part: usize) -> Result<Option<TakeWork>, StoreError> {
        self.take(file.part(part, 0.0).id())
    }

    fn last_at(&self, address: &Address) -> Result<Option<(TakeId, Option<SystemTime>)>, StoreError> {
        let query = "SELECT take, modified FROM files WHERE address = ?";
        let row = self
            .connection
            .query_row(query, [serde_json::to_string(address)?], |row| <(i64, String)>::try_from(row));
        row.optional()?
            .map(|(take, modified)| Ok((TakeId(take), serde_json::from_str(&modified)?)))
            .transpose()
    }

    pub(in crate::workspace) fn take(&self, id: TakeId) -> Result<Option<TakeWork>, StoreError> {
        let query = "SELECT rate, seconds_before, view FROM takes WHERE id = ?";
        let row = self.connection.query_row(query, [id.0], |row| <(u32, f64, String)>::try_from(row));
        let Some((rate @ 1.., seconds_before, view)) = row.optional()? else { return Ok(None) };
        let annotations = self.rows(&format!("{ANNOTATIONS} WHERE take = {}", id.0), annotation)?;
        let calibrations = self
            .rows(&format!("SELECT channel, calibration FROM calibrations WHERE take = {}", id.0), |row| {
                Ok((channel(row, 0)?, serde_json::from_str(&row.get::<_, String>(1)?)?))
            })?;
        // A view that can't be read is no reason to refuse the rest.
        let view = serde_json::from_str(&view).unwrap_or_default();
        Ok(Some(TakeWork { id, rate: SampleRate(rate), seconds_before, annotations, calibrations, view }))
    }

    pub(in crate::workspace) fn traces(&self) -> Result<BTreeMap<TraceId, StoredTrace>, StoreError> {
        self.rows("SELECT id, name, colour, is_shown, file FROM traces", |row| {
            let (id, name, colour, is_shown, bytes): (_, _, _, _, Vec<u8>) = row.try_into()?;
            let (_, trace) = file::parse(String::new(), &bytes).map_err(StoreError::damaged)?;
            Ok((TraceId(id), StoredTrace { name, colour, is_shown, trace: Arc::new(trace) }))
        })
    }

    /// The table of the annotations that weren't rejected.
    fn confirmed(&self) -> Result<&'static str, StoreError> {
        let has_verdicts = self.connection.column_exists(None, "annotations", "is_rejected")?;
        Ok(if has_verdicts { "(SELECT * FROM annotations WHERE NOT is_rejected)" } else { "annotations" })
    }

    pub(in crate::workspace) fn annotated(&self) -> Result<Annotated, StoreError> {
        let confirmed = self.confirmed()?;
        let ends = format!(
            "JOIN (SELECT take, 1.0 * max(end) / rate AS seconds FROM {confirmed} JOIN takes ON takes.id = take GROUP BY take) USING (take)"
        );
        let paths = self.rows(&format!("SELECT address, seconds FROM files {ends}"), |row| {
            Ok((serde_json::from_str::<Address>(&row.get::<_, String>(0)?)?.path.into(), row.get(1)?))
        })?;
        let fingerprints = match self.connection.table_exists(None, "fingerprints")? {
            true => self.rows(&format!("SELECT fingerprint, seconds FROM fingerprints {ends}"), |row| {
                Ok(row.try_into()?)
            })?,
            false => HashMap::new(),
        };
        Ok(Annotated { paths, fingerprints })
    }

    /// The most recently opened first, each take once.
    pub(in crate::workspace) fn recent(&self) -> Result<Vec<Recent>, StoreError> {
        let query = |is_clip: bool, tail: &str| {
            let columns = format!(
                "address, name, max(opened) AS last, (SELECT count(*) FROM {} WHERE take = files.take) AS count",
                self.confirmed()?
            );
            let query = format!(
                "SELECT {columns} FROM files WHERE is_clip = {is_clip} AND opened > 0 AND address ->> 'part' = 0 GROUP BY take {tail}"
            );
            self.rows::<_, Vec<_>>(&query, |row| {
                let (address, name, _, count): (String, _, i64, u32) = row.try_into()?;
                let location = serde_json::from_str::<Address>(&address)?.location();
                Ok(Recent { name, location, is_clip, annotations: count as usize })
            })
        };
        Ok([
            query(false, &format!("ORDER BY last DESC LIMIT {RECENT_FILES}"))?,
            query(true, "HAVING count > 0 ORDER BY last DESC")?,
        ]
        .concat())
    }

    pub(in crate::workspace) fn edit_count(&self) -> Result<i64, StoreError> {
        Ok(self.connection.query_row("SELECT count FROM edits", [], |row| row.get(0))?)
    }

    /// A number that changes whenever another connection has written.
    pub(in crate::workspace) fn data_version(&self) -> Result<i64, StoreError> {
        Ok(self.connection.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    fn rows<T, C: FromIterator<T>>(
        &self,
        query: &str,
        read: impl Fn(&Row<'_>) -> Result<T, StoreError>,
    ) -> Result<C, StoreError> {
        self.connection.prepare(query)?.query_and_then([], read)?.collect()
    }
}

pub(super) const ANNOTATIONS: &str = "SELECT * FROM annotations";

/// A row of [`ANNOTATIONS`].
pub(super) fn annotation(row: &Row<'_>) -> Result<(AnnotationId, Annotation), StoreError> {
    let band = Option::zip(row.get(4)?, row.get(5)?).map(|(low, high)| [Hz(low), Hz(high)]);
    let region =
        Region { span: Span::new(Frame(row.get(2)?), Frame(row.get(3)?)), band, channel: channel(row, 6)? };
    let mut annotation = Annotation { note: row.get(8)?, ..Annotation::new(region, row.get(7)?) };
    // Version 1 ends here.
    if row.as_ref().column_count() > 9 {
        annotation.kind = row.get::<_, String>(9)?.parse().map_err(StoreError::damaged)?;
        annotation.score = row.get(10)?;
        annotation.verdict = if row.get(11)? { Verdict::Rejected } else { Verdict::Confirmed };
    }
    Ok((AnnotationId(row.get(1)?), annotation))
}

fn channel(row: &Row<'_>, column: usize) -> Result<Channel, StoreError> {
    row.get_ref(column)?.as_str().map_err(StoreError::damaged)?.parse().map_err(StoreError::damaged)
}
