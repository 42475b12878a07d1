//! The extremes and the power of stretches of a tape, from which a waveform of any length is drawn.

use std::sync::Arc;

use super::size::CHUNK;

/// The frames that one entry of a summary stands for.
pub(super) const CELL: usize = 2048;
/// Independent running values, which let the compiler use vector instructions.
const LANES: usize = 8;

/// What some samples of one channel come to.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Envelope {
    pub(crate) low: f32,
    pub(crate) high: f32,
    /// The sum of their squares.
    pub(crate) squares: f32,
}

impl Envelope {
    pub(crate) const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY, squares: 0.0 };

    pub(super) fn of(samples: &[f32]) -> Self {
        let (blocks, rest) = samples.as_chunks::<LANES>();
        let mut lows = [f32::INFINITY; LANES];
        let mut highs = [f32::NEG_INFINITY; LANES];
        let mut squares = [0.0; LANES];
        for block in blocks {
            for (lane, &sample) in block.iter().enumerate() {
                lows[lane] = if sample < lows[lane] { sample } else { lows[lane] };
                highs[lane] = if sample > highs[lane] { sample } else { highs[lane] };
                squares[lane] += sample * sample;
            }
        }
        let lanes =
            (0..LANES).map(|lane| Self { low: lows[lane], high: highs[lane], squares: squares[lane] });
        let rest = rest.iter().map(|&sample| Self { low: sample, high: sample, squares: sample * sample });
        lanes.chain(rest).fold(Self::EMPTY, Self::joined)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(super) fn joined(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            squares: self.squares + other.squares,
        }
    }
}

/// The envelope of each channel of each chunk, by the chunk's number.
pub(crate) type Outline = std::collections::BTreeMap<usize, Vec<Envelope>>;

/// One channel of a full chunk. It stays in memory when the samples go to the spool.
#[derive(Debug)]
pub(super) struct Summary {
    pub(super) cells: [Envelope; CHUNK / CELL],
    pub(super) whole: Envelope,
}

impl Summary {
    /// One for each channel of a chunk.
    pub(super) fn of_chunk<'a>(planes: impl Iterator<Item = &'a [f32]>) -> Arc<[Self]> {
        let of_plane = |plane: &[f32]| {
            let cells = std::array::from_fn(|cell| Envelope::of(&plane[cell * CELL..][..CELL]));
            Self { cells, whole: cells.into_iter().fold(Envelope::EMPTY, Envelope::joined) }
        };
        planes.map(of_plane).collect()
    }
}
