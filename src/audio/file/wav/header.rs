//! The chunks before a WAV file's samples, in RIFF, big-endian RIFX, RF64 and BW64.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};

use crate::audio::file::bytes::{Bytes, field};
use crate::audio::file::pcm::Blocks;
use crate::audio::file::refusal::{Refusal, failed};
use crate::audio::file::sample::Sample;
use crate::tape::{Encoding, Format, Layout};
use crate::units::SampleRate;

/// The format chunk's tags.
const PCM: u32 = 1;
const MS_ADPCM: u32 = 2;
const FLOAT: u32 = 3;
const A_LAW: u32 = 6;
const MU_LAW: u32 = 7;
const IMA_ADPCM: u32 = 0x11;
const EXTENSIBLE: u32 = 0xfffe;
/// What follows the tag in the GUID of an ambisonic B-format file.
const AMBISONIC: u32 = 0x0721;
/// The most that is needed of a format chunk.
const LONGEST_FIELDS: u64 = 40;
/// The longest `spkr` chunk, in which Hertzfall's recordings name their channels' positions.
const LONGEST_LAYOUT: u64 = 4 * 64;
const LONGEST_METADATA: u64 = 100_000;

pub(super) struct Header {
    pub(super) blocks: Blocks,
    /// Where the samples start.
    pub(super) start: u64,
    /// The bytes of samples, and where the file ends, by the header's word. Either may be false.
    pub(super) data_bytes: u64,
    pub(super) file_end: u64,
    /// A pipe's chunks that may have tags, since it can't go back for them.
    pub(super) metadata: Vec<u8>,
}

/// The start of a chunk, whose numbers read as 0 beyond its end.
#[derive(Clone)]
struct Fields {
    bytes: Vec<u8>,
    is_big_endian: bool,
}

impl Header {
    /// Reads from the file's marker up to its first sample.
    pub(super) fn read(bytes: &mut Bytes) -> Result<Self, Refusal> {
        let is_big_endian = bytes.peek(4)?.starts_with(b"RIFX");
        let fields = |bytes: &mut Bytes, length: u64| {
            let found = bytes.peek(length as usize)?.get(..length as usize);
            let bytes = found.ok_or_else(|| failed("the file ends before any audio"))?.to_vec();
            Ok::<_, Refusal>(Fields { bytes, is_big_endian })
        };
        let form_start = bytes.position() + 8;
        let mut form_bytes = u64::from(fields(bytes, 12)?.number::<4>(4));
        bytes.skip(12)?;
        let (mut format, mut layout, mut long_data_bytes) = (None, None, None);
        let mut metadata = Vec::new();
        loop {
            let chunk = fields(bytes, 8)?;
            let length = u64::from(chunk.number::<4>(4));
            bytes.skip(8)?;
            match &chunk.bytes[..4] {
                b"fmt " => format = Some(fields(bytes, length.min(LONGEST_FIELDS))?),
                b"spkr" if length <= LONGEST_LAYOUT => {
                    let text = fields(bytes, length)?.bytes;
                    layout = Layout::from_text(String::from_utf8_lossy(&text).trim_end_matches('\0'));
                }
                b"LIST" | b"bext" | b"guan"
                    if bytes.length().is_none() && metadata.len() as u64 + length < LONGEST_METADATA =>
                {
                    metadata.extend(
                        [chunk.bytes.clone(), fields(bytes, length)?.bytes, vec![0; length as usize % 2]]
                            .concat(),
                    );
                }
                b"ds64" => {
                    let sizes = fields(bytes, 16)?.bytes;
                    let size = |offset| field(&sizes, offset).map_or(0, u64::from_le_bytes);
                    (form_bytes, long_data_bytes) = (size(0), Some(size(8)));
                }
                b"data" => {
                    let unusual = || chunk.unusual("with its samples before their format");
                    return Ok(Self {
                        blocks: format.ok_or_else(unusual)?.blocks(layout)?,
                        start: bytes.position(),
                        data_bytes: long_data_bytes.unwrap_or(length),
                        file_end: form_start.saturating_add(form_bytes),
                        metadata,
                    });
                }
                [0, 0, 0, 0] if length == 0 && bytes.position() > form_start + (1 << 20) => {
                    return Err(failed("the file is damaged: its header is overwritten with zeros").into());
                }
                _ => {}
            }
            bytes.skip(length)?;
            // Chunks are padded to an even length, but some writers forget that.
            if length % 2 == 1 && bytes.peek(1)?.first().is_some_and(|byte| !byte.is_ascii_alphabetic()) {
                bytes.skip(1)?;
            }
        }
    }
}

impl Fields {
    fn number<const N: usize>(&self, offset: usize) -> u32 {
        let mut digits = field(&self.bytes, offset).unwrap_or([0; N]);
        if !self.is_big_endian {
            digits.reverse();
        }
        digits.iter().fold(0, |number, &digit| number << 8 | u32::from(digit))
    }

    /// What a format chunk describes. A recording's own `layout` comes before the chunk's mask.
    fn blocks(&self, layout: Option<Layout>) -> Result<Blocks, Refusal> {
        let [tag, channels, block_bytes, bits, valid_bits] =
            [0, 2, 12, 14, 18].map(|at| self.number::<2>(at));
        let is_extensible = tag == EXTENSIBLE;
        let tag = if is_extensible { self.number::<4>(24) } else { tag };
        let format = |encoding| Format::new(SampleRate(self.number::<4>(4)), channels as usize, encoding);
        let unusual = || self.unusual(&format!("with {bits}-bit samples in format {tag:#06x}"));

        if let (MS_ADPCM | IMA_ADPCM, 4, false) = (tag, bits, self.is_big_endian) {
            let codec = if tag == MS_ADPCM { CODEC_ID_ADPCM_MS } else { CODEC_ID_ADPCM_IMA_WAV };
            return Blocks::adpcm(codec, block_bytes.into(), format(Encoding::Integer(16))?)
                .ok_or_else(unusual);
        }
        let bytes = bits.div_ceil(8) as usize;
        let sample = match tag {
            PCM if bits == 24 && block_bytes == 4 * channels => Sample::integer(24, 4, self.is_big_endian),
            PCM if bits > 1 => Sample::integer(bits, bytes, self.is_big_endian),
            FLOAT => Sample::float(bytes, self.is_big_endian),
            A_LAW => Some(Sample::A_LAW),
            MU_LAW => Some(Sample::MU_LAW),
            _ => None,
        };
        let sample = sample.ok_or_else(unusual)?;
        let has_spare_bits = is_extensible && tag == PCM && (2..bits).contains(&valid_bits);
        let format = format(if has_spare_bits { Encoding::Integer(valid_bits) } else { sample.encoding })?;
        // Some writers give one sample's length for a frame's, or bits for bytes, or nothing. Any other longer frame has no one meaning.
        let is_in_bits = [bits, bits * channels].contains(&block_bytes);
        if block_bytes as usize > sample.bytes * format.channels && !is_in_bits {
            let sizes =
                format!("{channels} samples of {bits} bits don't make a frame of {block_bytes} bytes");
            return Err(failed(format!("the file's header contradicts itself: {sizes}")).into());
        }
        let masked = match self.number::<4>(20) {
            _ if !is_extensible => None,
            // A mask of 0 says that the channels are for no loudspeakers.
            mask if mask == 0 || self.number::<2>(28) == AMBISONIC => Some(Layout::AUX),
            mask => Layout::from_mask(mask),
        };
        Ok(Blocks::pcm(sample, format.with_layout(layout.or(masked))))
    }

    /// Leaves a file to ffmpeg, unless it is big-endian, which ffmpeg may misread.
    fn unusual(&self, how: &str) -> Refusal {
        match self.is_big_endian {
            true => failed(format!("big-endian WAV (RIFX) {how} is not supported")).into(),
            false => Refusal::foreign(format!("WAV {how}")),
        }
    }
}
