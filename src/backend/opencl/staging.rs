//! Samples in pinned memory, on their way to a buffer. Integers travel at their own width.

use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Level, dispatch};
use ocl::core::ArgVal;

use super::Limits;
use super::driver::{Buffer, Context, Queue};
use super::pieces::{PIECE, in_pieces, read_in_pieces};
use super::pinned::Pinned;
use super::program::{Kernel, Program};
use crate::backend::error::Result;
use crate::settings::Precision;
use crate::tape::Signal;
use crate::units::{Frame, Frames, Span};

const FLOAT_BYTES: usize = size_of::<f32>();

pub(super) struct Staging {
    pinned: Pinned,
    /// Where integers land, for `kernels/widen.cl` to read.
    packed: Buffer,
    fewest_packed: usize,
    /// The samples that are staged, and the bytes of each.
    length: usize,
    width: usize,
}

impl Staging {
    /// `queue` maps the memory.
    pub(super) fn new(context: &Context, queue: &Queue, limits: Limits) -> Result<Self> {
        let (pinned, packed) = (Pinned::new(context, queue, 1)?, context.buffer(1)?);
        Ok(Self { pinned, packed, fewest_packed: limits.fewest_packed, length: 0, width: FLOAT_BYTES })
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// Room for `length` floats, which the caller fills.
    pub(super) fn floats(&mut self, context: &Context, length: usize) -> Result<&mut [f32]> {
        (self.length, self.width) = (length, FLOAT_BYTES);
        self.pinned.reserve(context, length * FLOAT_BYTES)?;
        self.pinned.values(length)
    }

    pub(super) fn stage(&mut self, context: &Context, signal: Signal<'_>, span: Span) -> Result<()> {
        let length = span.length().count();
        let width = signal.integer_bits().map_or(FLOAT_BYTES, |bits| (bits.div_ceil(8) as usize).max(2));
        if width < FLOAT_BYTES && length >= self.fewest_packed {
            (self.length, self.width) = (length, width);
            self.pinned.reserve(context, length * width)?;
            self.packed.reserve(context, (length * width).div_ceil(FLOAT_BYTES), Precision::F32)?;
            let bytes = self.pinned.values(length * width)?;
            // A file may have more bits than it says.
            if if width == 2 {
                pack::<2>(signal, span.start, bytes)
            } else {
                pack::<3>(signal, span.start, bytes)
            } {
                return Ok(());
            }
        }
        read_in_pieces(signal, span.start, self.floats(context, length)?);
        Ok(())
    }

    /// Sends what was staged through `uploads`, to lie in `samples` from `first` on, and makes `kernels` wait for it.
    pub(super) fn send(
        &mut self,
        [uploads, kernels]: [&Queue; 2],
        program: &Program,
        samples: &Buffer,
        first: usize,
    ) -> Result<()> {
        let (buffer, offset) =
            if self.width == FLOAT_BYTES { (samples, first * FLOAT_BYTES) } else { (&self.packed, 0) };
        kernels.hold_until(
            self.pinned.send(uploads, buffer, offset..offset + self.length * self.width)?,
            uploads,
        )?;
        if self.width == FLOAT_BYTES {
            return Ok(());
        }
        let [width, count, first] = [self.width, self.length, first].map(|number| number as u32);
        let arguments = [
            ArgVal::mem(&self.packed.memory),
            ArgVal::scalar(&width),
            ArgVal::scalar(&count),
            ArgVal::mem(&samples.memory),
            ArgVal::scalar(&first),
        ];
        let Kernel { handle, work_group_size } = &program.widen_samples;
        // SAFETY: these are the kernel's arguments. `stage` has made room in `packed`, and the caller in `samples`.
        unsafe { kernels.launch(handle, arguments, self.length, *work_group_size) }
    }
}

/// Fills `bytes` with the samples from `start` on, as integers. Returns whether that changed none.
fn pack<const WIDTH: usize>(signal: Signal<'_>, start: Frame, bytes: &mut [u8]) -> bool {
    let is_exact = AtomicBool::new(true);
    in_pieces(bytes.as_chunks_mut::<WIDTH>().0, PIECE, |offset, piece| {
        let span = Span::at(start + Frames::of(offset), Frames::of(piece.len()));
        let mut scratch = Vec::new();
        let samples = signal.borrow(span, &mut scratch);
        if !dispatch!(Level::new(), _ => narrow(samples, piece)) {
            is_exact.store(false, Ordering::Relaxed);
        }
    });
    is_exact.into_inner()
}

#[inline(always)]
fn narrow<const WIDTH: usize>(samples: &[f32], out: &mut [[u8; WIDTH]]) -> bool {
    /// Adding this leaves a whole number in the lowest bits. Unlike a cast, that becomes SIMD.
    const WHOLE: f64 = (3_u64 << 51) as f64;
    let (full_scale, spare_bits) = (f64::from(1 << (8 * WIDTH - 1)), 32 - 8 * WIDTH);
    let mut is_exact = true;
    for (slot, &sample) in out.iter_mut().zip(samples) {
        let number = ((f64::from(sample) * full_scale + WHOLE).to_bits() as i32) << spare_bits;
        is_exact &= number as f32 / 2_147_483_648.0 == sample;
        slot.copy_from_slice(&(number >> spare_bits).to_le_bytes()[..WIDTH]);
    }
    is_exact
}
