//! Handing a file's bytes to symphonia, past whatever must watch them.

use std::io::{Read, Seek, SeekFrom};

use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::probe::{Hint, Probe, ProbeOptions};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};

use super::skipped::SkippedBytes;
use super::{flac, fragments, ogg};
use crate::audio::AudioError;
use crate::audio::file::bytes::{Bytes, unreadable};
use crate::audio::file::kind::{self, Kind};

/// How many stray bytes may come before the audio, tags and zeros aside. Any large file has some like MPEG.
const PROBE_DEPTH: u32 = 16 << 10;

/// What watches the bytes for things that symphonia keeps quiet about.
pub(super) enum Tap {
    None,
    Bare(SkippedBytes),
    Ogg(ogg::Pages),
    Flac(flac::Part),
}

impl Tap {
    /// The tap for this kind, and the rest of `bytes`. A tapped stream may not seek, so that it is seen in
    /// order. Nor may a file that is cut short, where symphonia would look for chunks after the samples.
    pub(super) fn on(
        bytes: Bytes,
        kind: Kind,
        is_cut: bool,
    ) -> Result<(Self, MediaSourceStream<'static>), AudioError> {
        let start = bytes.position();
        if kind == Kind::Mp4 {
            fragments::check_file(&bytes)?;
        }
        Ok(match kind {
            Kind::Bare => {
                let length = kind::end_before_tags(&bytes)?.map_or(u64::MAX, |end| end.saturating_sub(start));
                let skipped = SkippedBytes::default();
                let stream = in_order(skipped.follow(bytes.take(length)));
                (Self::Bare(skipped), stream)
            }
            Kind::Ogg => {
                let pages = ogg::Pages::default();
                (Self::Ogg(pages.clone()), in_order(pages.follow(bytes)))
            }
            Kind::Flac => {
                let part = flac::Part::first(bytes);
                (Self::Flac(part.clone()), in_order(part))
            }
            Kind::Mp4 if bytes.length().is_none() => (Self::None, in_order(fragments::Checked::new(bytes))),
            _ if is_cut || bytes.length().is_none() => (Self::None, in_order(bytes)),
            _ => {
                let mut stream = MediaSourceStream::new(Box::new(bytes.file()?), Default::default());
                stream.seek(SeekFrom::Start(start)).map_err(unreadable)?;
                (Self::None, stream)
            }
        })
    }
}

pub(super) fn in_order(source: impl Read + Send + Sync + 'static) -> MediaSourceStream<'static> {
    MediaSourceStream::new(Box::new(ReadOnlySource::new(source)), Default::default())
}

/// Symphonia's reader for whatever `stream` holds.
pub(super) fn probe(stream: MediaSourceStream<'static>) -> Result<Box<dyn FormatReader>, Error> {
    let mut probe =
        Probe::new_with_options(&ProbeOptions { max_probe_depth: PROBE_DEPTH, ..Default::default() });
    symphonia::default::register_enabled_formats(&mut probe);
    probe.probe(&Hint::new(), stream, Default::default(), Default::default())
}
