//! A peak as tables and files give it.

use serde::Serialize;

use super::feedback::slider;
use super::series::Peak;
use super::{Peaks, Ring};
use crate::dsp::Note;
use crate::units::{Db, Hz};

/// A peak belongs to a ring that lies within this ratio of its frequency.
const SAME_TONE: f64 = 0.005;

/// Scripts rely on the names of these fields.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct PeakRow {
    pub(crate) hz: Hz,
    pub(crate) dbfs: Db,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) db_spl: Option<Db>,
    pub(crate) note: Option<String>,
    pub(crate) cents: Option<f64>,
    pub(crate) above_floor_db: f64,
    pub(crate) harmonic: Option<u32>,
    pub(crate) fundamental_hz: Option<Hz>,
    pub(crate) mains_hz: Option<u32>,
    pub(crate) feedback_slider_hz: Option<Hz>,
    /// From 1. The mix and the side have no number.
    pub(crate) channel: Option<usize>,
}

impl Peaks {
    /// Strongest first.
    pub(crate) fn rows(&self, a4: Hz, spl_offset: Option<f64>) -> Vec<PeakRow> {
        let row = |peak: &Peak| {
            let note = Note::nearest(peak.hz, a4);
            let ring = self.rings.iter().find(|ring| (ring.hz.0 / peak.hz.0 - 1.0).abs() < SAME_TONE);
            PeakRow {
                hz: peak.hz,
                dbfs: peak.level,
                db_spl: spl_offset.map(|offset| Db(peak.level.0 + offset)),
                note: note.map(|note| note.to_string()),
                cents: note.map(|note| note.cents),
                above_floor_db: peak.height,
                harmonic: peak.harmonic.map(|place| place.order),
                fundamental_hz: peak.harmonic.map(|place| place.fundamental),
                mains_hz: peak.mains(),
                feedback_slider_hz: ring.map(Ring::slider),
                channel: peak.channel.number(),
            }
        };
        self.list.iter().map(row).collect()
    }
}

impl Ring {
    pub(crate) fn slider(&self) -> Hz {
        slider(self.hz)
    }
}

impl PeakRow {
    /// In dB SPL if there is an offset, and otherwise in dBFS.
    pub(crate) fn level(&self) -> Db {
        self.db_spl.unwrap_or(self.dbfs)
    }

    /// Such as `A4 +3¢`.
    pub(crate) fn note_and_cents(&self) -> String {
        let both = self.note.as_ref().zip(self.cents);
        // Adding zero turns −0 into 0.
        both.map(|(note, cents)| format!("{note} {:+}¢", cents.round() + 0.0)).unwrap_or_default()
    }

    /// What the peak seems to be and, if that is wanted, which channel has it.
    pub(crate) fn remark(&self, names_channel: bool) -> String {
        match (self.channel.filter(|_| names_channel), self.source()) {
            (Some(number), source) if source.is_empty() => format!("ch {number}"),
            (Some(number), source) => format!("ch {number}, {source}"),
            (None, source) => source,
        }
    }

    fn source(&self) -> String {
        match (self.feedback_slider_hz, self.mains_hz, self.harmonic.zip(self.fundamental_hz)) {
            (Some(slider), ..) => format!("Feedback, {slider} slider"),
            (_, Some(grid), Some((1, _))) => format!("{grid} Hz mains"),
            (_, Some(grid), Some((order, _))) => format!("{grid} Hz mains × {order}"),
            (.., Some((1, _))) => "Fundamental".to_owned(),
            (.., Some((order, fundamental))) => format!("{:.1} Hz × {order}", fundamental.0),
            (.., None) => String::new(),
        }
    }
}
