//! Recognising HE-AAC whose headers call it AAC-LC.
//!
//! Its upper octave (spectral band replication, SBR) travels in a fill element near the end of each packet
//! (ISO/IEC 14496-3, 4.4.2.7). Reaching that from the front takes a decoder, so it is sought from the back.
//! About one packet of AAC-LC in twenty-five looks the same by chance.

/// Elements' three-bit ids.
const FILL: usize = 6;
const END: usize = 7;
/// A fill element's count that says that a second count follows.
const ESCAPE: usize = 15;
const MAX_FILL_BYTES: usize = ESCAPE + 254;
/// How many elements of padding may follow the one that is sought.
const MAX_PADDING: usize = 4;

pub(super) fn is_in(packet: &[u8]) -> bool {
    let Some(last) = packet.iter().rposition(|&byte| byte != 0) else { return false };
    // The bits that pad the last byte should be zeros, but some encoders leave anything there.
    let mut ends = (8 * last + 1..=8 * (last + 1)).filter_map(|used| used.checked_sub(3));
    ends.any(|end| bits(packet, end, 3) == END && ends_before(packet, end, MAX_PADDING))
}

/// Whether SBR data ends at bit `end`, or at most `padding` other fill elements before it.
fn ends_before(packet: &[u8], end: usize, padding: usize) -> bool {
    (0..=MAX_FILL_BYTES).any(|length| {
        let (header, width) = match length.checked_sub(ESCAPE) {
            None => (FILL << 4 | length, 7),
            Some(more) => ((FILL << 4 | ESCAPE) << 8 | (more + 1), 15),
        };
        let start = end.checked_sub(8 * length + width).filter(|&start| bits(packet, start, width) == header);
        start.is_some_and(|start| match (length, bits(packet, start + width, 4)) {
            (2.., 0xd | 0xe) => true,
            (0, _) | (_, 0 | 1 | 2 | 0xb) => padding > 0 && ends_before(packet, start, padding - 1),
            _ => false,
        })
    })
}

/// The number in `count` bits from bit `start`, with zeros beyond the packet.
fn bits(packet: &[u8], start: usize, count: usize) -> usize {
    let bit = |index: usize| packet.get(index / 8).map_or(0, |byte| usize::from(byte >> (7 - index % 8) & 1));
    (start..start + count).fold(0, |number, index| number << 1 | bit(index))
}
