//! A cpal stream whose thread reads a connection of its own.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use cpal::traits::StreamTrait;
use cpal::{
    Data, Error, ErrorKind, FrameCount, InputCallbackInfo, InputStreamTimestamp, OutputCallbackInfo,
    OutputStreamTimestamp, SampleFormat, StreamInstant,
};

use super::connection::Connection;
use crate::threads::spawn;

/// It runs from when it is built until it is dropped, which never waits for the server.
pub(super) struct Stream {
    socket: UnixStream,
    started: Instant,
    period: FrameCount,
}

impl Stream {
    /// Runs `serve` on a new thread. The error that ends it goes to the error callback.
    pub(super) fn spawn(
        mut connection: Connection,
        period: FrameCount,
        mut callbacks: Callbacks,
        serve: impl FnOnce(&mut Connection, &mut Callbacks) -> Result<(), Error> + Send + 'static,
    ) -> Result<Self, Error> {
        let stream = Self { socket: connection.socket()?, started: callbacks.started, period };
        spawn("sound server", move || {
            if let Err(error) = serve(&mut connection, &mut callbacks) {
                callbacks.report(error);
            }
        });
        Ok(stream)
    }
}

impl StreamTrait for Stream {
    fn play(&self) -> Result<(), Error> {
        Ok(())
    }

    fn pause(&self) -> Result<(), Error> {
        Err(Error::new(ErrorKind::UnsupportedOperation))
    }

    fn buffer_size(&self) -> Result<FrameCount, Error> {
        Ok(self.period)
    }

    fn now(&self) -> StreamInstant {
        StreamInstant::ZERO + self.started.elapsed()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // This fails only if the server has closed the socket already.
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// Takes the samples, the present, and when the samples were captured or will sound.
type DataCallback = dyn FnMut(&mut Data, StreamInstant, StreamInstant) + Send;

/// A stream's two callbacks.
pub(super) struct Callbacks {
    on_data: Box<DataCallback>,
    on_error: Box<dyn FnMut(Error) + Send>,
    started: Instant,
}

impl Callbacks {
    pub(super) fn for_input(
        mut on_data: impl FnMut(&Data, &InputCallbackInfo) + Send + 'static,
        on_error: impl FnMut(Error) + Send + 'static,
    ) -> Self {
        let on_data = move |data: &mut Data, callback, capture| {
            on_data(data, &InputCallbackInfo::new(InputStreamTimestamp { callback, capture }));
        };
        Self { on_data: Box::new(on_data), on_error: Box::new(on_error), started: Instant::now() }
    }

    pub(super) fn for_output(
        mut on_data: impl FnMut(&mut Data, &OutputCallbackInfo) + Send + 'static,
        on_error: impl FnMut(Error) + Send + 'static,
    ) -> Self {
        let on_data = move |data: &mut Data, callback, playback| {
            on_data(data, &OutputCallbackInfo::new(OutputStreamTimestamp { callback, playback }));
        };
        Self { on_data: Box::new(on_data), on_error: Box::new(on_error), started: Instant::now() }
    }

    /// Hands over captured samples. The protocol doesn't tell when they were captured, so that time stands still.
    pub(super) fn deliver(&mut self, samples: &mut [f32]) {
        if !samples.is_empty() {
            self.call(samples, |_| StreamInstant::ZERO);
        }
    }

    /// Has `samples` filled with audio that will sound after `latency`.
    pub(super) fn fill(&mut self, samples: &mut [f32], latency: Duration) {
        self.call(samples, |now| now + latency);
    }

    pub(super) fn report(&mut self, error: Error) {
        (self.on_error)(error);
    }

    #[allow(unsafe_code)]
    fn call(&mut self, samples: &mut [f32], time: impl Fn(StreamInstant) -> StreamInstant) {
        // SAFETY: a custom host has no other way to make a `Data`. The pointer, length and format are those of
        // `samples`, which is borrowed exclusively for as long as `data` lives.
        let mut data =
            unsafe { Data::from_parts(samples.as_mut_ptr().cast(), samples.len(), SampleFormat::F32) };
        let now = StreamInstant::ZERO + self.started.elapsed();
        (self.on_data)(&mut data, now, time(now));
    }
}
