//! A running cpal input stream.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{ErrorKind, StreamConfig};

use super::ring::{self, Interruption, Reader};
use crate::audio::host::{Endpoint, Priority};
use crate::units::Frames;

/// How long the reader may be away before frames are lost.
const RING_SECONDS: f64 = 4.0;
/// The fewest and most samples in the ring. The fewest are twice the backlog that a sound server sends at once.
const RING_SAMPLES: [usize; 2] = [1 << 21, 1 << 24];

pub(super) struct Stream {
    has_failed: Arc<AtomicBool>,
    _stream: cpal::Stream,
}

impl Stream {
    /// Starts to fill a ring. Each callback unparks `reader`, and a failure unparks the calling thread.
    pub(super) fn start(endpoint: &Endpoint, reader: &Thread) -> Result<(Self, Reader), cpal::Error> {
        endpoint.build_with_buffer(endpoint.buffer, |config| Self::start_with(endpoint, config, reader))
    }

    fn start_with(
        endpoint: &Endpoint,
        config: StreamConfig,
        reading_thread: &Thread,
    ) -> Result<(Self, Reader), cpal::Error> {
        let format = endpoint.format;
        let [fewest, most] = RING_SAMPLES.map(|samples| Frames::of(samples / format.channels));
        let capacity = format.rate.frames_from_seconds(RING_SECONDS).clamp(fewest, most);
        let (mut writer, reader) = ring::ring(capacity, format, reading_thread.clone());
        let has_failed = Arc::<AtomicBool>::default();

        let on_error = {
            let (notices, has_failed, owner) = (writer.notices(), Arc::clone(&has_failed), thread::current());
            move |error: cpal::Error| match error.kind() {
                ErrorKind::RealtimeDenied => {}
                ErrorKind::Xrun => notices.post(Interruption::Xrun),
                ErrorKind::DeviceBusy => notices.post(Interruption::Pause),
                _ => {
                    has_failed.store(true, Ordering::Release);
                    owner.unpark();
                }
            }
        };
        let on_data = {
            let (has_failed, mut priority) = (Arc::clone(&has_failed), Priority::default());
            move |data: &cpal::Data, info: &cpal::InputCallbackInfo| {
                priority.raise();
                // Frames that follow a failure may be another device's.
                if !has_failed.load(Ordering::Acquire) {
                    writer.write(data, info.timestamp().capture);
                }
            }
        };
        let stream = endpoint.device.build_input_stream_raw(
            config,
            endpoint.sample_format,
            on_data,
            on_error,
            None,
        )?;
        stream.play()?;
        Ok((Self { has_failed, _stream: stream }, reader))
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Acquire)
    }
}
