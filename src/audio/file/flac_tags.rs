//! The records before a FLAC file's audio, in which Hertzfall's recordings have their tags and their marks.

use flac_codec::metadata::{Block, read_blocks};

use super::bytes::Bytes;
use super::wav::cues::{self, Marks};
use crate::audio::record::FLAC_MARKS;
use crate::audio::tags::Tags;
use crate::tape::{Encoding, Format};
use crate::units::{Frames, SampleRate};

#[derive(Default)]
pub(super) struct FlacTags {
    pub(super) tags: Tags,
    pub(super) marks: Marks,
    /// The format and the length, if the file states both.
    pub(super) audio: Option<(Format, Frames)>,
}

/// `bytes` is at the file's marker. What follows a damaged record is left out.
pub(super) fn read(bytes: Bytes) -> FlacTags {
    let mut found = FlacTags::default();
    for block in read_blocks(bytes).map_while(Result::ok) {
        match block {
            Block::Streaminfo(info) => {
                let encoding = Encoding::Integer(info.bits_per_sample.into());
                let format = Format::new(SampleRate(info.sample_rate), info.channels.get().into(), encoding);
                found.audio = format.ok().zip(info.total_samples.map(|length| Frames(length.get() as i64)));
            }
            Block::VorbisComment(comment) => {
                found.tags = Tags::from_guano(comment.get("GUANO").unwrap_or_default())
            }
            Block::Application(record) if record.id == FLAC_MARKS => {
                found.marks = cues::read([&record.data, &[]])
            }
            _ => {}
        }
    }
    found
}
