//! The ring between cpal's callback and the capture thread.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::thread::Thread;

use cpal::{Data, FromSample, I24, SampleFormat, SizedSample, StreamInstant, U24};
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::moment::Moment;
use crate::tape::Format;
use crate::units::Frames;

/// The most callbacks that can wait in the ring.
const MAX_CALLBACKS: usize = 8192;

/// The frames of one callback, and what is missing just before them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Block {
    /// Whole frames, interleaved.
    pub(super) samples: Vec<f32>,
    pub(super) arrived: Moment,
    /// The frames that didn't fit the ring, or that the driver's own clock skipped.
    pub(super) overrun: Frames,
    /// A break that the host reported without its length.
    pub(super) interruption: Option<Interruption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub(super) enum Interruption {
    /// A buffer of the host's overflowed.
    Xrun = 1,
    /// The input was suspended, or the application played nothing.
    Pause,
}

/// The interruption since the last callback, which cpal tells on a path of its own.
#[derive(Clone, Default)]
pub(super) struct Notices(Arc<AtomicU8>);

impl Notices {
    pub(super) fn post(&self, interruption: Interruption) {
        self.0.store(interruption as u8, Ordering::Release);
    }

    fn take(&self) -> Option<Interruption> {
        Interruption::from_repr(self.0.swap(0, Ordering::AcqRel))
    }
}

/// A block whose samples are still in the ring.
struct Receipt {
    samples: usize,
    arrived: Moment,
    overrun: Frames,
    interruption: Option<Interruption>,
}

/// A ring for `capacity` frames. Each write unparks `reader`.
pub(super) fn ring(capacity: Frames, format: Format, reader: Thread) -> (Writer, Reader) {
    let (samples, samples_out) = HeapRb::new(capacity.count().max(1) * format.channels).split();
    let (receipts, receipts_out) = HeapRb::new(MAX_CALLBACKS).split();
    let notices = Notices::default();
    let writer = Writer {
        samples,
        receipts,
        notices: notices.clone(),
        format,
        reader,
        last: Last { arrived: Moment::now(), captured: None, frames: Frames(0) },
        overrun: Frames(0),
        interruption: None,
    };
    (writer, Reader { samples: samples_out, receipts: receipts_out, notices })
}

/// The callback's end. It never allocates, locks, logs or panics.
pub(super) struct Writer {
    samples: HeapProd<f32>,
    receipts: HeapProd<Receipt>,
    notices: Notices,
    format: Format,
    reader: Thread,
    last: Last,
    /// What has been lost since the last receipt.
    overrun: Frames,
    interruption: Option<Interruption>,
}

/// The callback before this one.
struct Last {
    arrived: Moment,
    captured: Option<StreamInstant>,
    frames: Frames,
}

impl Writer {
    pub(super) fn notices(&self) -> Notices {
        self.notices.clone()
    }

    /// `captured` is the time of the first frame on the driver's clock.
    pub(super) fn write(&mut self, data: &Data, captured: StreamInstant) {
        match data.sample_format() {
            SampleFormat::I8 => self.push::<i8>(data.as_slice(), captured),
            SampleFormat::I16 => self.push::<i16>(data.as_slice(), captured),
            SampleFormat::I24 => self.push::<I24>(data.as_slice(), captured),
            SampleFormat::I32 => self.push::<i32>(data.as_slice(), captured),
            SampleFormat::I64 => self.push::<i64>(data.as_slice(), captured),
            SampleFormat::U8 => self.push::<u8>(data.as_slice(), captured),
            SampleFormat::U16 => self.push::<u16>(data.as_slice(), captured),
            SampleFormat::U24 => self.push::<U24>(data.as_slice(), captured),
            SampleFormat::U32 => self.push::<u32>(data.as_slice(), captured),
            SampleFormat::U64 => self.push::<u64>(data.as_slice(), captured),
            SampleFormat::F32 => self.push::<f32>(data.as_slice(), captured),
            SampleFormat::F64 => self.push::<f64>(data.as_slice(), captured),
            // DSD is never asked for.
            _ => {}
        }
    }

    /// Pushes the whole frames that fit, and counts the rest.
    fn push<T: SizedSample>(&mut self, samples: Option<&[T]>, captured: StreamInstant)
    where
        f32: FromSample<T>,
    {
        let channels = self.format.channels;
        let samples = samples.unwrap_or_default();
        let offered = samples.len() / channels;
        let this = Last { arrived: Moment::now(), captured: Some(captured), frames: Frames::of(offered) };
        match (self.notices.take(), self.skipped_before(&this)) {
            (Some(Interruption::Xrun), Some(skipped)) => self.overrun = self.overrun + skipped,
            (notice, _) => self.interruption = self.interruption.or(notice),
        }

        let room = if self.receipts.is_full() { 0 } else { self.samples.vacant_len() / channels };
        let taken = offered.min(room);
        if taken > 0 {
            let converted = samples.iter().take(taken * channels).map(|sample| sample.to_sample());
            let receipt = Receipt {
                samples: self.samples.push_iter(converted),
                arrived: this.arrived,
                overrun: mem::take(&mut self.overrun),
                interruption: self.interruption.take(),
            };
            // There is room, as checked above.
            let _ = self.receipts.try_push(receipt);
        }
        self.overrun = self.overrun + Frames::of(offered - taken);
        self.last = this;
        self.reader.unpark();
    }

    /// The frames between the last callback's and `this` one's by the driver's clock, if that is believable.
    fn skipped_before(&self, this: &Last) -> Option<Frames> {
        let rate = self.format.rate;
        let by_driver = this.captured?.checked_duration_since(self.last.captured?)?.as_secs_f64();
        let skipped = by_driver - rate.seconds_from_frames(self.last.frames);
        // A driver's clock may jump, and it stands still while the machine sleeps.
        let by_arrival = this.arrived.seconds - self.last.arrived.seconds;
        let agrees = (by_driver - by_arrival).abs() < 0.1;
        Some(rate.frames_from_seconds(skipped)).filter(|&frames| agrees && frames > Frames(0))
    }
}

/// The capture thread's end.
pub(super) struct Reader {
    samples: HeapCons<f32>,
    receipts: HeapCons<Receipt>,
    notices: Notices,
}

impl Reader {
    pub(super) fn read(&mut self) -> Option<Block> {
        let Receipt { samples: count, arrived, overrun, interruption } = self.receipts.try_pop()?;
        let mut samples = vec![0.0; count];
        self.samples.pop_slice(&mut samples);
        Some(Block { samples, arrived, overrun, interruption })
    }

    /// Whether the input has paused since the last block was written.
    pub(super) fn is_paused(&self) -> bool {
        self.notices.0.load(Ordering::Acquire) == Interruption::Pause as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: StreamInstant = StreamInstant::ZERO;

    fn ring_of(frames: i64, channels: usize) -> (Writer, Reader) {
        ring(Frames(frames), Format::float(1000, channels), std::thread::current())
    }

    fn converted<T: SizedSample>(samples: [T; 3]) -> Vec<f32>
    where
        f32: FromSample<T>,
    {
        let (mut writer, mut reader) = ring_of(8, 1);
        writer.push(Some(&samples), START);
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
        let (mut writer, mut reader) = ring_of(3, 2);
        writer.push(Some(&[1.0_f32, -1.0, 2.0, -2.0]), START);
        writer.push(Some(&[3.0_f32, -3.0, 4.0, -4.0]), START);
        writer.push(Some(&[5.0_f32, -5.0]), START);
        let mut read = || reader.read().map(|block| (block.overrun.0, block.samples));
        assert_eq!([read(), read()], [Some((0, vec![1.0, -1.0, 2.0, -2.0])), Some((0, vec![3.0, -3.0]))]);
        writer.push(Some(&[6.0_f32, -6.0]), START);
        assert_eq!([read(), read()], [Some((2, vec![6.0, -6.0])), None]);
    }

    #[test]
    fn an_xrun_has_the_length_that_the_drivers_clock_gives_if_it_gives_one() {
        let (mut writer, mut reader) = ring_of(80, 1);
        let mut after_xrun = |ms| {
            writer.notices().post(Interruption::Xrun);
            writer.push(Some(&[1.0_f32; 10]), StreamInstant::from_millis(ms));
            reader.read().map(|block| (block.overrun.0, block.interruption)).unwrap()
        };
        after_xrun(0);
        assert_eq!(after_xrun(37), (27, None));
        assert_eq!(after_xrun(37), (0, Some(Interruption::Xrun)));
        assert_eq!(after_xrun(3_600_000), (0, Some(Interruption::Xrun)));
    }

    #[test]
    fn a_pause_lasts_until_the_next_block_which_tells_of_it() {
        let (mut writer, mut reader) = ring_of(8, 1);
        writer.notices().post(Interruption::Pause);
        assert!(reader.is_paused());
        writer.push(Some(&[1.0_f32]), START);
        assert!(!reader.is_paused());
        assert_eq!(reader.read().unwrap().interruption, Some(Interruption::Pause));
    }

    #[test]
    fn writing_never_allocates_even_when_the_ring_is_full() {
        let (mut writer, mut reader) = ring_of(1000, 2);
        let allocations = allocation_counter::measure(|| {
            for _ in 0..10 {
                writer.push(Some(&[1_i16; 256]), START);
                writer.notices().post(Interruption::Xrun);
                writer.push(Some(&[0.5_f32; 256]), START);
            }
        });
        assert_eq!(allocations.count_total, 0);
        let blocks = std::iter::from_fn(|| reader.read());
        assert_eq!(blocks.map(|block| block.samples.len()).sum::<usize>(), 2000);
    }
}
