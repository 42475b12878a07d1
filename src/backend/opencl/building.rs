//! A program that is being built on another thread.

use std::thread::{self, JoinHandle};

use crate::backend::BackendError;
use crate::backend::error::Result;

pub(super) struct Building<T>(Option<JoinHandle<Result<T>>>);

impl<T: Send + 'static> Building<T> {
    pub(super) fn idle() -> Self {
        Self(None)
    }

    /// Starts `build`, unless an earlier one has yet to be taken.
    pub(super) fn start(&mut self, build: impl FnOnce() -> Result<T> + Send + 'static) -> Result<()> {
        if self.0.is_none() {
            let thread = thread::Builder::new().name("kernel build".to_owned()).spawn(build);
            self.0 = Some(thread.map_err(|error| BackendError::Failed(error.to_string()))?);
        }
        Ok(())
    }

    /// What was built, once it is ready. This never waits.
    pub(super) fn take(&mut self) -> Result<Option<T>> {
        let crashed = |_| Err(BackendError::Failed("a kernel build crashed".to_owned()));
        let finished = self.0.take_if(|thread| thread.is_finished());
        finished.map(|thread| thread.join().unwrap_or_else(crashed)).transpose()
    }
}

impl<T> Drop for Building<T> {
    /// Waits, because a driver's compiler may crash if the process exits under it.
    fn drop(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}
