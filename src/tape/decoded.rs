//! The decoded chunks of takes that are read in place.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::TapeId;
use super::chunk::Block;
use super::size::ByteCount;

/// A chunk that is being decoded, or has been. A second reader waits for the first.
type Slot = Arc<OnceLock<Arc<Block>>>;

/// Keeps the chunks that were used last, within a budget.
#[derive(Debug)]
pub(super) struct DecodedChunks {
    pub(super) budget_bytes: u64,
    tally: ByteCount,
    state: Mutex<Entries>,
}

#[derive(Debug, Default)]
struct Entries {
    /// By tape and number.
    kept: BTreeMap<(TapeId, usize), Entry>,
    bytes: u64,
    uses: u64,
    /// Memory to use again, which spares the system mapping it anew.
    spare: Vec<Block>,
}

#[derive(Debug)]
struct Entry {
    slot: Slot,
    bytes: u64,
    last_use: u64,
}

impl DecodedChunks {
    pub(super) fn new(budget_bytes: u64, tally: ByteCount) -> Arc<Self> {
        Arc::new(Self { budget_bytes, tally, state: Mutex::default() })
    }

    pub(super) fn contains(&self, tape: TapeId, number: usize) -> bool {
        self.state.lock().kept.contains_key(&(tape, number))
    }

    /// A chunk of `length` samples, which `decode` fills unless it is kept.
    pub(super) fn get(
        &self,
        (tape, number): (TapeId, usize),
        length: usize,
        decode: impl FnOnce(&mut [f32]),
    ) -> Arc<Block> {
        let slot =
            self.state.lock().slot((tape, number), (length * size_of::<f32>()) as u64, self.budget_bytes);
        let block = slot.get_or_init(|| {
            let spare = self.state.lock().spare.pop().filter(|block| block.samples.len() == length);
            let mut block = spare.unwrap_or_else(|| Block::new(vec![0.0; length].into(), &self.tally));
            decode(&mut block.samples);
            Arc::new(block)
        });
        Arc::clone(block)
    }

    /// Drops some of a tape's chunks, and keeps their memory for its next ones.
    pub(super) fn forget(&self, tape: TapeId, numbers: Range<usize>) {
        let mut state = self.state.lock();
        let keys = state.kept.range((tape, numbers.start)..(tape, numbers.end)).map(|(&key, _)| key);
        for key in Vec::from_iter(keys) {
            state.remove(key);
        }
    }

    /// Frees all that a tape has used.
    pub(super) fn close(&self, tape: TapeId) {
        self.forget(tape, 0..usize::MAX);
        self.state.lock().spare.clear();
    }
}

impl Entries {
    fn slot(&mut self, key: (TapeId, usize), bytes: u64, budget_bytes: u64) -> Slot {
        if !self.kept.contains_key(&key) {
            self.bytes += bytes;
            while self.bytes > budget_bytes
                && let Some((&oldest, _)) = self.kept.iter().min_by_key(|(_, entry)| entry.last_use)
            {
                // One block is all that the new chunk can use.
                self.spare.clear();
                self.remove(oldest);
            }
        }
        self.uses += 1;
        let entry =
            self.kept.entry(key).or_insert_with(|| Entry { slot: Slot::default(), bytes, last_use: 0 });
        entry.last_use = self.uses;
        Arc::clone(&entry.slot)
    }

    fn remove(&mut self, key: (TapeId, usize)) {
        if let Some(entry) = self.kept.remove(&key) {
            self.bytes -= entry.bytes;
            self.spare
                .extend(Arc::into_inner(entry.slot).and_then(OnceLock::into_inner).and_then(Arc::into_inner));
        }
    }
}
