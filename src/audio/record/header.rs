//! The bytes before the samples of a WAV file, which turns into RF64 (EBU Tech 3306) at 4 GiB.

use crate::audio::tags::Tags;
use crate::settings::Depth;
use crate::tape::Format;

/// In a 32-bit length, this says that the real one is in the `ds64` chunk.
const SEE_DS64: u32 = u32::MAX;
/// The content of RF64's `ds64` chunk, whose place a `JUNK` chunk keeps until it is needed.
const DS64_BYTES: usize = 28;
const INTEGER_TAG: u16 = 1;
const FLOAT_TAG: u16 = 3;
const EXTENSIBLE_TAG: u16 = 0xfffe;
/// The GUID of an extensible format, after the tag that it starts with.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];

pub(super) struct Header {
    /// The chunks that never change.
    format_chunks: Vec<u8>,
    frame_bytes: u64,
    /// The RIFF length from which the file is RF64.
    pub(super) rf64_from: u64,
}

impl Header {
    pub(super) fn new(format: Format, depth: Depth, tags: &Tags) -> Self {
        let frame_bytes = format.channels as u16 * depth as u16 / 8;
        let mut format_chunks = format_chunks(format, depth, frame_bytes);
        format_chunks
            .extend(tags.bext(format.rate).map(|fields| chunk(b"bext", &[&fields])).unwrap_or_default());
        format_chunks
            .extend(tags.guano(format.rate).map(|text| text_chunk(b"guan", text, '\n')).unwrap_or_default());
        Self { format_chunks, frame_bytes: frame_bytes.into(), rf64_from: SEE_DS64.into() }
    }

    /// Its length, and so where the samples start.
    pub(super) fn length(&self) -> u64 {
        (12 + 8 + DS64_BYTES + self.format_chunks.len() + 8) as u64
    }

    pub(super) fn frame_bytes(&self) -> u64 {
        self.frame_bytes
    }

    /// `trailer_bytes` is the length of the chunks after the samples.
    pub(super) fn bytes(&self, data_bytes: u64, trailer_bytes: u64) -> Vec<u8> {
        let riff_bytes = self.length() - 8 + data_bytes + trailer_bytes;
        let (marker, riff_length, sizes, data_length) = if riff_bytes < self.rf64_from {
            (b"RIFF", riff_bytes as u32, chunk(b"JUNK", &[&[0; DS64_BYTES]]), data_bytes as u32)
        } else {
            let lengths = [riff_bytes, data_bytes, data_bytes / self.frame_bytes].map(u64::to_le_bytes);
            (b"RF64", SEE_DS64, chunk(b"ds64", &[lengths.as_flattened(), &[0; 4]]), SEE_DS64)
        };
        let parts: [&[u8]; _] = [
            marker,
            &riff_length.to_le_bytes(),
            b"WAVE",
            &sizes,
            &self.format_chunks,
            b"data",
            &data_length.to_le_bytes(),
        ];
        parts.concat()
    }
}

/// The format and, if they are known, the channels' positions: as a mask where one can say them, and in a `spkr`
/// chunk always.
fn format_chunks(format: Format, depth: Depth, frame_bytes: u16) -> Vec<u8> {
    let (tag, bits) = (
        if depth == Depth::Float32 { FLOAT_TAG } else { INTEGER_TAG }.to_le_bytes(),
        (depth as u16).to_le_bytes(),
    );
    let fields: [&[u8]; _] = [
        &(format.channels as u16).to_le_bytes(),
        &format.rate.0.to_le_bytes(),
        &(format.rate.0 * u32::from(frame_bytes)).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        &bits,
    ];
    let Some(layout) = format.layout else {
        return chunk(b"fmt ", &[&tag, &fields.concat(), &0_u16.to_le_bytes()]);
    };
    let mask = layout.mask().unwrap_or(0);
    let extension = [bits.as_slice(), &mask.to_le_bytes(), &tag, &GUID_TAIL].concat();
    let extension_length = (extension.len() as u16).to_le_bytes();
    [
        chunk(b"fmt ", &[&EXTENSIBLE_TAG.to_le_bytes(), &fields.concat(), &extension_length, &extension]),
        text_chunk(b"spkr", layout.text(format.channels), '\0'),
    ]
    .concat()
}

/// Some readers don't skip the padding of a chunk before the samples, so `filler` makes its length even.
fn text_chunk(id: &[u8; 4], mut text: String, filler: char) -> Vec<u8> {
    text.extend((text.len() % 2 == 1).then_some(filler));
    chunk(id, &[text.as_bytes()])
}

/// A RIFF chunk, padded to an even length.
pub(super) fn chunk(id: &[u8; 4], fields: &[&[u8]]) -> Vec<u8> {
    let content = fields.concat();
    let padding = &[0][..content.len() % 2];
    [id.as_slice(), &(content.len() as u32).to_le_bytes(), &content, padding].concat()
}
