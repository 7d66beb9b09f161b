//! Long work on other threads, so that the caller's is free to hear Ctrl-C.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

use crate::error::{Failure, Result};

const TICK: Duration = Duration::from_millis(100);

/// What rayon takes for one thread a core.
pub const ALL_CORES: usize = 0;

/// Work under way. Dropping it leaves the work to end unseen.
pub struct Worker<T>(Receiver<Result<T>>);

impl<T: Send + 'static> Worker<T> {
    /// Each piece of work has its own pool, since rayon's global one does not survive a fork.
    pub fn start(
        threads: usize,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Failure::other)?;
        let (sender, receiver) = mpsc::channel();
        let send = move || _ = sender.send(pool.install(work));
        thread::Builder::new().spawn(send).map_err(Failure::other)?;
        Ok(Self(receiver))
    }

    /// Waits without the GIL, until the work ends or a signal's handler raises.
    pub fn wait(&mut self, py: Python) -> Result<T> {
        self.watch(py, || Ok(()))
    }

    /// [`Self::wait`], with a call to `tick` ten times a second, which may raise too.
    pub fn watch(&mut self, py: Python, tick: impl Fn() -> PyResult<()>) -> Result<T> {
        loop {
            match self.receive(py) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => py.check_signals().and_then(|()| tick())?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Failure::other("pfd has panicked"));
                }
            }
        }
    }

    /// Waits for the work to end, if it has not, and drops its outcome.
    pub fn join(mut self, py: Python) -> PyResult<()> {
        while self.receive(py).is_err_and(|cause| cause == RecvTimeoutError::Timeout) {
            py.check_signals()?;
        }
        Ok(())
    }

    fn receive(&mut self, py: Python) -> std::result::Result<Result<T>, RecvTimeoutError> {
        let receiver = &mut self.0;
        py.detach(move || receiver.recv_timeout(TICK))
    }
}
