//! Files that can be sought exactly, and so are read where they lie.
//!
//! Anything unusual, such as files that were joined, is left to the decoders that read from the start.

mod flac;
mod flac_frames;
mod flac_header;
mod handle;
mod pcm;
#[cfg(test)]
mod tests;
mod watched;

use std::mem;
use std::sync::Arc;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;

use self::handle::Handle;
use super::bytes::Bytes;
use super::kind::{self, Kind};
use super::pcm::SampleRun;
use super::sample::Sample;
use super::wav::Wav;
use super::wav::triggered::BLOCK_BYTES;
use super::{Location, apple};
use crate::audio::source::Access;
use crate::tape::{Faults, Format, Gap, Splice, StoredTake, Tape};
use crate::units::{Frame, Frames, Span};

/// A shorter file fits in memory, so it is loaded as it is read rather than searched first.
const WORTH_SEARCHING: u64 = if cfg!(test) { 0 } else { 64 << 20 };

/// The audio at `location`, whose first frames are in `format`. `codec` and `marked` are what its container says.
pub(super) fn open(
    location: &Location,
    format: Format,
    codec: Option<&AudioCodecParameters>,
    marked: &[Gap],
    access: Access,
) -> Option<StoredTake> {
    if location.is_stream() {
        return None;
    }
    let mut bytes = Bytes::open(location).ok()?;
    let length = bytes.length()?;
    let file = match access {
        Access::AmongMany => Handle::Shared(location.path.as_path().into()),
        Access::Once | Access::Anywhere => Handle::Kept(bytes.file().ok()?.into()),
    };
    let may_search = access == Access::AmongMany || access == Access::Anywhere && length > WORTH_SEARCHING;
    let mut run = match location.raw {
        Some(_) if kind::is_wav(bytes.peek(1).ok()?) => return None,
        Some(raw) => SampleRun::new(raw.sample, 0..length),
        None => match Kind::of(&mut bytes).ok()? {
            Kind::Wav => Wav::open(bytes, location).ok()?.sample_run(may_search)?,
            Kind::Other("AIFF" | "CAF") => {
                let sample =
                    Sample::of_codec(codec?.codec).filter(|sample| sample.encoding == format.encoding)?;
                SampleRun::new(sample, apple::sample_bytes(&bytes).filter(|run| run.end <= length)?)
            }
            Kind::Flac => {
                let take =
                    flac::open(&bytes, file, format, codec.filter(|codec| codec.codec == CODEC_ID_FLAC)?)?;
                return Some(with_gaps(take, marked, format));
            }
            _ => return None,
        },
    };
    let (marked, dropped, start) = (mem::take(&mut run.gaps), mem::take(&mut run.dropped), run.bytes.start);
    let take = with_gaps(pcm::open(file, format, run)?, &marked, format);
    Some(if dropped.is_empty() { take } else { expanded(take, &dropped, start) })
}

/// An editor may have moved the audio and kept the marks, and those must hide nothing.
fn with_gaps(mut take: StoredTake, marked: &[Gap], format: Format) -> StoredTake {
    let (whole, mut samples) = (Span::at(Frame(0), take.length), Vec::new());
    let mut is_silent = |piece: Span| {
        samples.resize(piece.length().count() * format.channels, 0.0);
        take.store.read(piece, 0..format.channels, &mut samples);
        samples.iter().all(|&sample| sample == 0.0)
    };
    let inside = marked.iter().map(|gap| Gap::of(gap.span().intersect(whole), gap.cause));
    take.faults.gaps = inside.filter(|gap| Tape::pieces(gap.span()).all(&mut is_silent)).collect();
    take
}

/// A triggered recording, whose 16-bit samples begin at the offset `start`, with its `dropped` stretches put back.
fn expanded(take: StoredTake, dropped: &[(u64, u64)], start: u64) -> StoredTake {
    let (mut splices, mut from, mut end) = (Vec::new(), Frame(0), Frame(0));
    let blocks =
        dropped.iter().map(|&(offset, frames)| (Frame((offset - start) as i64 / 2), Frames(frames as i64)));
    for (block, frames) in blocks.chain([(Frame(0) + take.length, Frames(0))]) {
        let span = Span::at(end, block - from);
        splices.extend((!span.is_empty()).then(|| Splice { span, store: Arc::clone(&take.store), from }));
        (from, end) = (block + Frames(BLOCK_BYTES as i64 / 2), span.end + frames);
    }
    StoredTake::spliced(splices, end - Frame(0), Faults { gaps: Vec::new(), ..take.faults })
}
