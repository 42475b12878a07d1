//! PCM samples, which lie at an offset that follows from their frame.

use std::ops::Range;
use std::sync::Arc;

use super::super::sample;
use super::handle::Handle;
use super::watched::{Loss, WatchedFile};
use crate::audio::file::pcm::SampleRun;
use crate::audio::file::sample::Sample;
use crate::tape::{Encoding, Faults, Format, Store, StoredTake};
use crate::units::{Frame, Frames, Span};

/// The samples that are read at once, which stay in a core's cache until they are sorted by channel.
const SAMPLES_AT_ONCE: usize = 1 << 15;

#[derive(Debug)]
struct Pcm {
    file: WatchedFile,
    sample: Sample,
    channels: usize,
    start: u64,
    length: Frames,
}

/// `None` for samples that need checks which only reading from the start makes.
pub(super) fn open(file: Handle, format: Format, run: SampleRun) -> Option<StoredTake> {
    let SampleRun { sample, bytes, warning, .. } = run;
    let (total, frame_bytes) = (bytes.end.checked_sub(bytes.start)?, (sample.bytes * format.channels) as u64);
    if sample.is_at_low_end() || total == 0 || !total.is_multiple_of(frame_bytes) {
        return None;
    }
    let length = Frames((total / frame_bytes) as i64);
    let pcm = Pcm {
        start: bytes.start,
        file: WatchedFile::new(file, bytes)?,
        sample,
        channels: format.channels,
        length,
    };
    Some(StoredTake {
        store: Arc::new(pcm),
        length,
        faults: Faults { gaps: Vec::new(), warnings: Vec::from_iter(warning) },
    })
}

impl Pcm {
    fn frame_bytes(&self) -> usize {
        self.sample.bytes * self.channels
    }

    /// Fills `out` as [`Store::read`] does, as far as `present` goes.
    fn read_present(
        &self,
        present: Span,
        channels: Range<usize>,
        stride: usize,
        out: &mut [f32],
    ) -> Result<(), Loss> {
        let (count, at_once) = (present.length().count(), SAMPLES_AT_ONCE / self.channels);
        let (mut bytes, mut interleaved) = (Vec::new(), Vec::new());
        for done in (0..count).step_by(at_once) {
            let frames = at_once.min(count - done);
            bytes.resize(frames * self.frame_bytes(), 0);
            self.file.read(
                self.start + (present.start.0 as u64 + done as u64) * self.frame_bytes() as u64,
                &mut bytes,
            )?;
            if self.channels == 1 {
                out.chunks_exact_mut(stride).for_each(|plane| self.sample.decode(&bytes, &mut plane[done..]));
                continue;
            }
            interleaved.resize(frames * self.channels, 0.0);
            self.sample.decode(&bytes, &mut interleaved);
            for (channel, plane) in channels.clone().zip(out.chunks_exact_mut(stride)) {
                pick(&interleaved, self.channels, channel, &mut plane[done..]);
            }
        }
        Ok(())
    }
}

impl Store for Pcm {
    fn is_costly(&self) -> bool {
        self.channels > 2
    }

    fn read(&self, span: Span, channels: Range<usize>, out: &mut [f32]) -> Faults {
        let (stride, mut present, mut faults) = (span.length().count(), span, Faults::default());
        while let Err(loss) = self.read_present(present, channels.clone(), stride, out) {
            let lost = match loss {
                Loss::ChangedFrom(offset) => {
                    let first = offset.saturating_sub(self.start) / self.frame_bytes() as u64;
                    Span::new(Frame(first as i64), Frame(0) + self.length)
                }
                Loss::Unreadable(_) => span,
            };
            faults = loss.faults(lost);
            present = Span::new(span.start, lost.start);
            out.fill(0.0);
        }
        if self.sample.encoding == Encoding::Float {
            faults.warnings.extend(sample::mend(out).into_iter().map(str::to_owned));
        }
        faults
    }
}

/// Copies one of the `channels` of `interleaved`.
fn pick(interleaved: &[f32], channels: usize, channel: usize, out: &mut [f32]) {
    // Only a fixed stride is vectorised.
    match (channels, channel) {
        (2, 0) => out.iter_mut().zip(interleaved.as_chunks().0).for_each(|(slot, &[left, _])| *slot = left),
        (2, _) => out.iter_mut().zip(interleaved.as_chunks().0).for_each(|(slot, &[_, right])| *slot = right),
        _ => out
            .iter_mut()
            .zip(interleaved.chunks_exact(channels))
            .for_each(|(slot, frame)| *slot = frame[channel]),
    }
}
