//! The chunks of CAF and AIFF files, and Core Audio's channel layout, whose order may be any, unlike a WAV mask's.

use std::ops::Range;

use super::bytes::{Bytes, field};
use crate::audio::AudioError;
use crate::tape::{Layout, Position};

/// How many of a file's chunks are looked at, and how much of a layout is read.
const MAX_CHUNKS: usize = 256;
const MAX_BYTES: u64 = 12 + 20 * 64;
/// The upper halves of the tags that say where the layout is, and the bytes of each channel's description.
const BY_DESCRIPTIONS: u16 = 0;
const BY_BITMAP: u16 = 1;
const DESCRIPTION_BYTES: usize = 20;

/// The layout in the `chan` chunk of a CAF or an AIFF file.
pub(super) fn layout_in_chunks(bytes: &Bytes) -> Result<Option<Layout>, AudioError> {
    let Some(chunk) = find_chunk(bytes, b"chan")? else { return Ok(None) };
    Ok(layout(&bytes.at(chunk.start, (chunk.end - chunk.start).min(MAX_BYTES))?))
}

/// The bytes that a CAF or an AIFF file says its samples take.
pub(super) fn sample_bytes(bytes: &Bytes) -> Option<Range<u64>> {
    if let Some(chunk) = find_chunk(bytes, b"SSND").ok()? {
        let offset = u32::from_be_bytes(field(&bytes.at(chunk.start, 4).ok()?, 0)?);
        return Some(chunk.start + 8 + u64::from(offset)..chunk.end);
    }
    // CAF's chunk starts with a count of edits.
    find_chunk(bytes, b"data").ok()?.map(|chunk| chunk.start + 4..chunk.end)
}

/// The content of the first chunk with this id, in any letter case.
fn find_chunk(bytes: &Bytes, id: &[u8; 4]) -> Result<Option<Range<u64>>, AudioError> {
    let is_caf = bytes.at(bytes.position(), 4)? == b"caff";
    let (mut offset, header_bytes) = if is_caf { (8, 12) } else { (12, 8) };
    offset += bytes.position();
    for _ in 0..MAX_CHUNKS {
        let header = bytes.at(offset, header_bytes)?;
        let length = match is_caf {
            true => field(&header, 4).map(u64::from_be_bytes),
            false => field(&header, 4).map(|length| u64::from(u32::from_be_bytes(length))),
        };
        let Some(length) = length.filter(|&length| Some(length) < bytes.length()) else { break };
        offset += header_bytes;
        if header[..4].eq_ignore_ascii_case(id) {
            return Ok(Some(offset..offset + length));
        }
        offset += if is_caf { length } else { length.next_multiple_of(2) };
    }
    Ok(None)
}

/// Reads an `AudioChannelLayout`: a tag, a bitmap, a count, and that many descriptions.
pub(super) fn layout(record: &[u8]) -> Option<Layout> {
    let word = |offset| field(record, offset).map(u32::from_be_bytes);
    match u16::from_be_bytes(field(record, 0)?) {
        BY_DESCRIPTIONS => {
            let labels = (0..word(8)? as usize).map_while(|index| word(12 + index * DESCRIPTION_BYTES));
            Some(Layout::new(labels.map(position))).filter(|_| word(8) > Some(0))
        }
        BY_BITMAP => Layout::from_mask(word(4)?),
        tag => Layout::from_text(positions(tag)?),
    }
}

/// What an `AudioChannelLabel` stands for. The first 18 follow the bits of a WAV mask.
fn position(label: u32) -> Position {
    let text = match label {
        // Core Audio's surrounds are the pair at the sides, and its rear surrounds those behind.
        5 => "SL",
        6 => "SR",
        33 => "BL",
        34 => "BR",
        37 => "LFE",
        1..=18 => return <Position as strum::VariantArray>::VARIANTS[label as usize - 1],
        _ => "AUX",
    };
    text.parse().unwrap_or(Position::Aux)
}

/// The positions that an `AudioChannelLayoutTag` stands for, by its upper half.
fn positions(tag: u16) -> Option<&'static str> {
    Some(match tag {
        // Ambisonics, and channels that are only numbered.
        107 | 147 | 190 | 191 => "AUX",
        108 | 132 => "FL FR SL SR",
        109 | 118 => "FL FR SL SR FC",
        110 => "FL FR SL SR FC BC",
        113 => "FL FR FC",
        114 => "FC FL FR",
        115 => "FL FR FC BC",
        116 => "FC FL FR BC",
        117 => "FL FR FC SL SR",
        119 => "FL FC FR SL SR",
        120 => "FC FL FR SL SR",
        121 => "FL FR FC LFE SL SR",
        122 => "FL FR SL SR FC LFE",
        123 => "FL FC FR SL SR LFE",
        124 => "FC FL FR SL SR LFE",
        125 => "FL FR FC LFE SL SR BC",
        126 => "FL FR FC LFE SL SR FLC FRC",
        127 => "FC FLC FRC FL FR SL SR LFE",
        128 => "FL FR FC LFE SL SR BL BR",
        129 => "FL FR SL SR FC LFE FLC FRC",
        130 => "FL FR FC LFE SL SR AUX AUX",
        131 => "FL FR BC",
        133 => "FL FR LFE",
        134 => "FL FR LFE BC",
        135 => "FL FR LFE SL SR",
        136 => "FL FR FC LFE",
        137 => "FL FR FC LFE BC",
        138 => "FL FR SL SR LFE",
        139 => "FL FR SL SR FC BC",
        140 => "FL FR SL SR FC BL BR",
        141 => "FC FL FR SL SR BC",
        142 => "FC FL FR SL SR BC LFE",
        143 => "FC FL FR SL SR BL BR",
        144 => "FC FL FR SL SR BL BR BC",
        150 => "FL FC FR",
        151 => "FL FC FR BC",
        152 => "FL FC FR LFE",
        153 => "FL FR BC LFE",
        154 => "FL FC FR BC LFE",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::seeds;

    #[test]
    fn labels_in_any_order_are_read_back_and_any_bytes_are_harmless() {
        // From CoreAudioBaseTypes.h. 200 is the ambisonic W.
        let labels =
            [(1, "FL"), (2, "FR"), (3, "FC"), (4, "LFE"), (5, "SL"), (6, "SR"), (33, "BL"), (200, "AUX")];
        for seed in seeds("HERTZFALL_CASES", 200) {
            let mut random = fastrand::Rng::with_seed(seed);
            let chosen: Vec<_> = (0..random.usize(3..=8)).map(|_| random.choice(labels).unwrap()).collect();
            let descriptions = chosen.iter().flat_map(|&(label, _)| [label, 0, 0, 0, 0]);
            let words = [0, 0, chosen.len() as u32].into_iter().chain(descriptions);
            let mut record: Vec<u8> = words.flat_map(u32::to_be_bytes).collect();
            let text = chosen.iter().map(|label| label.1).collect::<Vec<_>>().join(" ");
            assert_eq!(layout(&record).unwrap().text(chosen.len()), text, "seed {seed}");
            record.truncate(random.usize(..record.len()));
            record.iter_mut().for_each(|byte| *byte ^= if random.u8(..8) == 0 { random.u8(..) } else { 0 });
            layout(&record);
        }
    }
}
