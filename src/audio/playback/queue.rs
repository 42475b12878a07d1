//! The ring from the player's thread to the callback.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ringbuf::traits::{Consumer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::Supply;
use super::playhead::Playhead;
use super::render::{Course, Stereo};
use crate::audio::source::AudioError;

/// The callback's end. It fills the first two channels, or mixes them for a mono output.
pub(super) struct Queue {
    ring: HeapCons<Stereo>,
    shared: Arc<Shared>,
}

impl Queue {
    pub(super) fn new(frames: usize, shared: &Arc<Shared>) -> (Self, HeapProd<Stereo>) {
        let (producer, ring) = HeapRb::new(frames.max(1)).split();
        (Self { ring, shared: Arc::clone(shared) }, producer)
    }
}

impl Supply for Queue {
    fn next_frame(&mut self, frame: &mut [f64]) -> bool {
        if self.shared.is_stopped.load(Ordering::Relaxed) {
            return false;
        }
        let Some([left, right]) = self.ring.try_pop() else { return false };
        match frame {
            [first, second, ..] => (*first, *second) = (left.into(), right.into()),
            mono => mono.fill(f64::from(left + right) / 2.0),
        }
        true
    }
}

/// What the player, its thread and the callback all see.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) is_stopped: AtomicBool,
    /// Known once the output has told its rate.
    pub(super) course: OnceLock<Course>,
    pub(super) playhead: Arc<Playhead>,
    pub(super) outcome: OnceLock<Result<(), AudioError>>,
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use ringbuf::traits::Producer;

    use super::*;
    use crate::audio::playback::callback::Callback;
    use crate::tape::Format;

    #[test]
    fn the_callback_fits_stereo_to_any_layout_and_falls_silent_without_allocating() {
        for (channels, expected) in [(1, [0.375, 0.0, 0.0, 0.0]), (4, [0.5, 0.25, 0.0, 0.0])] {
            let shared = Arc::default();
            let (queue, mut producer) = Queue::new(4, &shared);
            let mut callback = Callback::new(queue, Format::float(8000, channels), Arc::default());
            producer.try_push([0.5, 0.25]).unwrap();
            let mut out = [1_f32; 4];
            assert_eq!(allocation_counter::measure(|| callback.run(&mut out, Duration::ZERO)).count_total, 0);
            assert_eq!(out, expected);

            producer.try_push([0.5, 0.25]).unwrap();
            shared.is_stopped.store(true, Ordering::Relaxed);
            callback.run(&mut out, Duration::ZERO);
            assert_eq!(out, [0.0; 4]);
        }
    }
}
