//! The ring between cpal's callback and the thread that reads it.

use std::thread::{self, Thread};
use std::time::Instant;

use cpal::{Data, FromSample, I24, SampleFormat, SizedSample, U24};
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::tap::Block;
use crate::tape::GapCause;
use crate::units::Frames;

/// The most callbacks that can wait in the ring.
const MAX_CALLBACKS: usize = 4096;

/// What one callback put in the ring.
struct Receipt {
    samples: usize,
    arrived: Instant,
    overrun: Frames,
    after_xrun: bool,
}

impl Receipt {
    fn follows_a_loss(&self) -> bool {
        self.overrun > Frames(0) || self.after_xrun
    }
}

/// A ring for `capacity` frames, to be read on the calling thread, which each write unparks.
pub(super) fn ring(capacity: Frames, channels: usize) -> (Writer, Reader) {
    let (samples, samples_out) = HeapRb::new(capacity.count().max(1) * channels).split();
    let (receipts, receipts_out) = HeapRb::new(MAX_CALLBACKS).split();
    let reader = thread::current();
    let writer = Writer { samples, receipts, channels, overrun: Frames(0), after_xrun: false, reader };
    (writer, Reader { samples: samples_out, receipts: receipts_out })
}

/// The callback's end.
pub(super) struct Writer {
    samples: HeapProd<f32>,
    receipts: HeapProd<Receipt>,
    channels: usize,
    /// The frames dropped since the last receipt.
    overrun: Frames,
    after_xrun: bool,
    reader: Thread,
}

impl Writer {
    /// Notes that the driver lost frames before the next write.
    pub(super) fn note_xrun(&mut self) {
        self.after_xrun = true;
    }

    pub(super) fn write(&mut self, data: &Data) {
        match data.sample_format() {
            SampleFormat::I8 => self.push::<i8>(data.as_slice()),
            SampleFormat::I16 => self.push::<i16>(data.as_slice()),
            SampleFormat::I24 => self.push::<I24>(data.as_slice()),
            SampleFormat::I32 => self.push::<i32>(data.as_slice()),
            SampleFormat::I64 => self.push::<i64>(data.as_slice()),
            SampleFormat::U8 => self.push::<u8>(data.as_slice()),
            SampleFormat::U16 => self.push::<u16>(data.as_slice()),
            SampleFormat::U24 => self.push::<U24>(data.as_slice()),
            SampleFormat::U32 => self.push::<u32>(data.as_slice()),
            SampleFormat::U64 => self.push::<u64>(data.as_slice()),
            SampleFormat::F32 => self.push::<f32>(data.as_slice()),
            SampleFormat::F64 => self.push::<f64>(data.as_slice()),
            // DSD is never asked for.
            _ => {}
        }
    }

    /// Pushes the whole frames that fit, and counts the rest.
    fn push<T: SizedSample>(&mut self, samples: Option<&[T]>)
    where
        f32: FromSample<T>,
    {
        let arrived = Instant::now();
        let samples = samples.unwrap_or_default();
        let offered = samples.len() / self.channels;
        let room = if self.receipts.is_full() { 0 } else { self.samples.vacant_len() / self.channels };
        let taken = offered.min(room);
        if taken > 0 {
            let converted = samples.iter().take(taken * self.channels).map(|sample| sample.to_sample());
            let receipt = Receipt {
                samples: self.samples.push_iter(converted),
                arrived,
                overrun: std::mem::take(&mut self.overrun),
                after_xrun: std::mem::take(&mut self.after_xrun),
            };
            // There is room, as checked above.
            let _ = self.receipts.try_push(receipt);
        }
        self.overrun = self.overrun + Frames::of(offered - taken);
        self.reader.unpark();
    }
}

/// The reading thread's end.
pub(super) struct Reader {
    samples: HeapCons<f32>,
    receipts: HeapCons<Receipt>,
}

impl Reader {
    /// Everything that is waiting, up to the next loss.
    pub(super) fn read(&mut self) -> Option<Block> {
        let first = self.receipts.try_pop()?;
        let (mut count, mut arrived) = (first.samples, first.arrived);
        while let Some(next) = self.receipts.first().filter(|next| !next.follows_a_loss()) {
            (count, arrived) = (count + next.samples, next.arrived);
            self.receipts.skip(1);
        }
        let mut samples = vec![0.0; count];
        self.samples.pop_slice(&mut samples);
        let interruption = first.after_xrun.then_some(GapCause::Overrun);
        Some(Block { samples, arrived, overrun: first.overrun, interruption })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted<T: SizedSample>(samples: [T; 3]) -> Vec<f32>
    where
        f32: FromSample<T>,
    {
        let (mut writer, mut reader) = ring(Frames(8), 1);
        writer.push(Some(&samples));
        reader.read().unwrap().samples
    }

    #[test]
    fn every_sample_format_maps_its_lowest_value_to_minus_one() {
        let expected = [-1.0, 0.0, 0.5];
        assert_eq!(converted([i8::MIN, 0, 1 << 6]), expected);
        assert_eq!(converted([i16::MIN, 0, 1 << 14]), expected);
        assert_eq!(converted([-1 << 23, 0, 1 << 22].map(|n| I24::new(n).unwrap())), expected);
        assert_eq!(converted([i32::MIN, 0, 1 << 30]), expected);
        assert_eq!(converted([i64::MIN, 0, 1 << 62]), expected);
        assert_eq!(converted([0_u8, 1 << 7, 3 << 6]), expected);
        assert_eq!(converted([0_u16, 1 << 15, 3 << 14]), expected);
        assert_eq!(converted([0, 1 << 23, 3 << 22].map(|n| U24::new(n).unwrap())), expected);
        assert_eq!(converted([0_u32, 1 << 31, 3 << 30]), expected);
        assert_eq!(converted([0_u64, 1 << 63, 3 << 62]), expected);
        assert_eq!(converted([-1.0_f64, 0.0, 0.5]), expected);
        assert_eq!(converted([-1.0_f32, 0.0, 2.5]), [-1.0, 0.0, 2.5]);
    }

    #[test]
    fn an_overrun_drops_whole_frames_and_is_reported_where_it_happened() {
        let (mut writer, mut reader) = ring(Frames(3), 2);
        writer.push(Some(&[1.0_f32, -1.0, 2.0, -2.0]));
        writer.push(Some(&[3.0_f32, -3.0, 4.0, -4.0]));
        writer.push(Some(&[5.0_f32, -5.0]));
        let before = reader.read().unwrap();
        writer.push(Some(&[6.0_f32, -6.0]));
        let after = reader.read().unwrap();
        assert_eq!((before.overrun, before.samples), (Frames(0), vec![1.0, -1.0, 2.0, -2.0, 3.0, -3.0]));
        assert_eq!((after.overrun, after.samples), (Frames(2), vec![6.0, -6.0]));
        assert_eq!(reader.read(), None);
    }

    #[test]
    fn a_block_never_spans_a_drivers_xrun() {
        let (mut writer, mut reader) = ring(Frames(8), 1);
        writer.push(Some(&[1.0_f32]));
        writer.note_xrun();
        writer.push(Some(&[2.0_f32]));
        let blocks = std::iter::from_fn(|| reader.read()).map(|block| (block.interruption, block.samples));
        assert_eq!(blocks.collect::<Vec<_>>(), [(None, vec![1.0]), (Some(GapCause::Overrun), vec![2.0])]);
    }

    #[test]
    fn writing_never_allocates_even_when_the_ring_is_full() {
        let (mut writer, mut reader) = ring(Frames(1000), 2);
        let allocations = allocation_counter::measure(|| {
            for _ in 0..10 {
                writer.push(Some(&[1_i16; 256]));
                writer.note_xrun();
                writer.push(Some(&[0.5_f32; 256]));
            }
        });
        assert_eq!(allocations.count_total, 0);
        assert_eq!(
            std::iter::from_fn(|| reader.read()).map(|block| block.samples.len()).sum::<usize>(),
            2000
        );
    }
}
