//! Where each channel's loudspeaker stands, which decides its weight (ITU-R BS.1770).

use ebur128::Channel;

use crate::tape::Format;

/// Bits of [`Format::speakers`].
const LFE: u32 = 0x8;
const BACK_PAIR: u32 = 0x30;
const SIDE_PAIR: u32 = 0x600;
/// What 4 to 8 channels are taken for when the source doesn't say: quad, 5.0, 5.1, 6.1 and 7.1, as in FLAC.
const USUAL: [(usize, u32); 5] = [(4, 0x33), (5, 0x37), (6, 0x3f), (7, 0x70f), (8, 0x63f)];

/// Surrounds weigh 1.41, the LFE channel nothing, and every other channel 1.
pub(super) fn channel_map(format: Format) -> Vec<Channel> {
    let usual = || USUAL.into_iter().find(|&(count, _)| count == format.channels).map_or(0, |usual| usual.1);
    // Some writers just set a bit for each channel, which for five makes half a back pair.
    let is_unknown = format.speakers == 0 || (format.speakers & BACK_PAIR).count_ones() == 1;
    let speakers = if is_unknown { usual() } else { format.speakers };
    // The back pair stands at the sides, unless another pair does.
    let surrounds = if speakers & SIDE_PAIR == 0 { BACK_PAIR } else { SIDE_PAIR };
    let mut bits = (0..u32::BITS).map(|bit| 1 << bit).filter(|bit| speakers & bit != 0);
    let weigh = |_| match bits.next() {
        Some(LFE) => Channel::Unused,
        Some(bit) if bit & surrounds != 0 => Channel::LeftSurround,
        _ => Channel::Center,
    };
    (0..format.channels).map(weigh).collect()
}
