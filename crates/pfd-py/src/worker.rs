//! Long work on other threads, so that the caller's is free to hear Ctrl-C.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use pfd_experiment::Control;
use pyo3::prelude::*;

use crate::caller::{self, Call};
use crate::error::{Failure, Result};

const TICK: Duration = Duration::from_millis(100);

/// What rayon takes for one thread a core.
pub const ALL_CORES: usize = 0;

enum Message<T> {
    Call(Call),
    Outcome(Result<T>),
}

/// Work under way. Dropping it asks the work to stop, and does not wait for that.
pub struct Worker<T> {
    messages: Receiver<Message<T>>,
    control: Arc<Control>,
}

impl<T: Send + 'static> Worker<T> {
    /// Each piece of work has its own pool, since rayon's global one does not survive a fork.
    pub fn start(
        threads: usize,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let (sender, messages) = mpsc::channel();
        let for_calls = sender.clone();
        let delegate = move |_| {
            let sender = for_calls.clone();
            caller::delegate(move |call| _ = sender.send(Message::Call(call)));
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(delegate);
        let pool = pool.build().map_err(Failure::other)?;
        let control = Arc::new(Control::default());
        let shared = control.clone();
        let send = move || _ = sender.send(Message::Outcome(pool.install(|| work(&shared))));
        thread::Builder::new().spawn(send).map_err(Failure::other)?;
        Ok(Self { messages, control })
    }

    /// Waits without the GIL, and calls the user's functions for the work, until that ends or one of
    /// them or a signal's handler raises.
    pub fn wait(&mut self, py: Python) -> Result<T> {
        self.watch(py, None)
    }

    /// [`Self::wait`] that gives `progress` the share of the work done, ten times a second.
    pub fn watch(&mut self, py: Python, progress: Option<&Bound<PyAny>>) -> Result<T> {
        let (progress, control) = (progress.cloned().map(Bound::unbind), self.control.clone());
        let mut told = Instant::now();
        let tell = move |py: Python| {
            if told.elapsed() >= TICK {
                told = Instant::now();
                py.check_signals()?;
                progress
                    .iter()
                    .try_for_each(|call| call.call1(py, (control.progress(),)).map(drop))?;
            }
            Ok(())
        };
        caller::ticking(Box::new(tell), || self.serve(py))
    }

    fn serve(&mut self, py: Python) -> Result<T> {
        loop {
            match self.receive(py) {
                Ok(Message::Outcome(outcome)) => return outcome,
                Ok(Message::Call(call)) => call(py)?,
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Failure::other("pfd has panicked"));
                }
            }
            caller::tick(py)?;
        }
    }

    /// Stops the work if it has not ended, and waits while it saves its state.
    pub fn finish(mut self, py: Python) -> PyResult<()> {
        self.control.stop();
        loop {
            match self.receive(py) {
                // A run whose metric raises again has failed, and keeps its last checkpoint.
                Ok(Message::Call(call)) => _ = call(py),
                Err(RecvTimeoutError::Timeout) if !self.control.is_overdue() => {
                    py.check_signals()?
                }
                _ => return Ok(()),
            }
        }
    }

    fn receive(&mut self, py: Python) -> std::result::Result<Message<T>, RecvTimeoutError> {
        let messages = &mut self.messages;
        py.detach(move || messages.recv_timeout(TICK))
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.control.stop();
    }
}
