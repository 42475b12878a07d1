//! The chunks that say when and how a WAV file was recorded.

use super::cues::chunks;
use crate::audio::tags::{self, Tags};
use crate::units::SampleRate;

pub(super) struct Metadata {
    pub(super) tags: Tags,
    pub(super) comment: String,
    /// The rate of the sound itself, if the file plays it slower.
    pub(super) true_rate: Option<SampleRate>,
}

/// Reads the runs of chunks before and after the samples.
pub(super) fn read(runs: [&[u8]; 2], rate: SampleRate) -> Metadata {
    let contents = |id: [u8; 4]| {
        runs.into_iter().flat_map(chunks).filter(move |chunk| chunk.0 == id).map(|chunk| chunk.1)
    };
    let text = |bytes: Option<&[u8]>| String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned();
    let mut info = contents(*b"LIST").filter_map(|list| list.strip_prefix(b"INFO")).flat_map(chunks);
    let comment = text(info.find(|chunk| chunk.0 == *b"ICMT").map(|chunk| chunk.1));
    let guano = text(contents(*b"guan").next());
    let mut tags = Tags::from_guano(&guano);
    tags.stamp = (tags.stamp)
        .or_else(|| tags::audiomoth_stamp(&comment))
        .or_else(|| tags::bext_stamp(contents(*b"bext").next()?, rate));
    let expansion = tags::guano_field(&guano, "TE").and_then(|factor| factor.parse::<f64>().ok());
    let true_rate = expansion
        .filter(|&factor| factor > 1.0)
        .map(|factor| SampleRate((factor * rate.hz()).round() as u32));
    Metadata { tags, comment, true_rate }
}
