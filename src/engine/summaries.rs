//! What is remembered of a long file from one run to the next: its whole picture, its overview and its waveform.
//!
//! All of it is only ever shown as a draft, so an entry that is missing, stale or damaged costs nothing but time.

use std::hash::Hash;
use std::mem::discriminant;
use std::ops::Range;

use crate::cache::{DiskCache, digest};
use crate::spectrogram::{Column, Layer, LayerKey, Level};
use crate::tape::{Envelope, Outline, Tape};
use crate::threads::spawn;
use crate::workspace::FileIdentity;

const MAX_BYTES: u64 = 256 << 20;
/// A take of fewer samples is analysed too quickly to be worth remembering.
const LEAST_SAMPLES: usize = if cfg!(test) { 1 << 18 } else { 1 << 25 };
/// Raise this when an entry's form or meaning changes.
const VERSION: u32 = 2;

/// The folder of summaries.
pub(super) fn users_cache() -> Option<DiskCache> {
    DiskCache::of_user("summaries", "summary-", MAX_BYTES)
}

/// The entries for one take.
#[derive(Clone, Debug)]
pub(crate) struct Summaries {
    cache: DiskCache,
    take: u128,
}

impl Summaries {
    pub(super) fn new(cache: DiskCache, file: &FileIdentity) -> Self {
        Self { cache, take: digest((VERSION, file.version())) }
    }

    /// The name of the entry for layers like `key`. Each replaces the last, whatever its size and settings.
    pub(super) fn entry_of(&self, key: &LayerKey) -> u128 {
        self.entry((key.channel, discriminant(&key.rows), discriminant(&key.pool), key.part))
    }

    fn entry(&self, name: impl Hash) -> u128 {
        digest((self.take, name))
    }

    /// The layer like `wanted` that was finished last, with its columns.
    pub(super) fn layer(&self, wanted: &LayerKey) -> Option<(Layer, Range<i64>)> {
        let entry = self.cache.load(self.entry_of(wanted))?;
        let (header, levels) = entry.split_at(entry.iter().position(|&byte| byte == b'\n')? + 1);
        let (key, columns): (LayerKey, Range<i64>) = serde_json::from_slice(header).ok()?;
        let mut layer = Layer { key: LayerKey { tape: wanted.tape, ..key }, tiles: Default::default() };
        for (index, column) in columns.clone().zip(levels.as_chunks().0.chunks_exact(key.rows.count().max(1)))
        {
            let levels = column.iter().map(|&bytes| Level(u16::from_le_bytes(bytes))).collect();
            layer.insert(index, Column { levels, is_draft: true, serial: 0 });
        }
        Some((layer, columns))
    }

    /// An entry is a line of JSON with the key and the columns, and then their levels.
    pub(super) fn keep_layer(&self, layer: Layer, tape: &Tape) {
        let columns = layer.key.complete_columns(tape);
        self.keep(self.entry_of(&layer.key), tape, move || {
            let mut entry = serde_json::to_vec(&(layer.key, &columns)).ok()?;
            entry.push(b'\n');
            for column in layer.columns(columns) {
                entry.extend(column.levels.iter().flat_map(|level| level.0.to_le_bytes()));
            }
            Some(entry)
        });
    }

    pub(super) fn outline(&self, channels: usize) -> Option<Outline> {
        let chunk = |bytes: &[u8]| {
            let (number, envelopes) = bytes.split_first_chunk()?;
            let envelopes = envelopes.chunks_exact(size_of::<Envelope>()).map(bytemuck::pod_read_unaligned);
            Some((u64::from_le_bytes(*number) as usize, envelopes.collect()))
        };
        self.cache
            .load(self.entry("outline"))?
            .chunks_exact(8 + channels * size_of::<Envelope>())
            .map(chunk)
            .collect()
    }

    /// An entry has each chunk's number, and then its channels' envelopes.
    pub(super) fn keep_outline(&self, tape: &Tape) {
        let Some(outline) = tape.outline().filter(|_| tape.is_finished()) else { return };
        let chunk = |(number, all): (usize, Vec<Envelope>)| {
            [&(number as u64).to_le_bytes(), bytemuck::cast_slice(&all)].concat()
        };
        let heard = outline.into_iter().filter(|(_, all)| !all.is_empty());
        self.keep(self.entry("outline"), tape, move || Some(heard.flat_map(chunk).collect()));
    }

    /// Writes on another thread, unless `tape` is short or is no longer all of its file.
    fn keep(&self, entry: u128, tape: &Tape, content: impl FnOnce() -> Option<Vec<u8>> + Send + 'static) {
        let is_long = tape.span().length().count() * tape.format().channels >= LEAST_SAMPLES;
        if is_long && tape.lost_from().is_none() {
            let cache = self.cache.clone();
            spawn("summary", move || cache.store(entry, content));
        }
    }
}
