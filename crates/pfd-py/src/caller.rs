//! Calling the user's functions from Rust, always in the thread that called pfd.
//!
//! They then see that thread's settings, need not be thread-safe, and are interrupted by Ctrl-C.

use std::cell::{OnceCell, RefCell};
use std::sync::mpsc;

use pyo3::prelude::*;

use crate::error::Result;

/// What a worker's thread asks the waiting one to do.
pub type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

thread_local! {
    /// In a worker's thread: the way to the one that waits.
    static WAITING: OnceCell<Box<dyn Fn(Call)>> = const { OnceCell::new() };
    /// In the caller's: an exception on its way through Rust.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Makes this thread hand its calls to `send`.
pub fn delegate(send: impl Fn(Call) + 'static) {
    WAITING.with(|waiting| _ = waiting.set(Box::new(send)));
}

/// What `function` returns. Its exception goes to the waiting worker or to [`with_exceptions`], and
/// the error here only makes Rust give up.
pub fn call<T: Send + 'static>(
    function: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
) -> std::result::Result<T, String> {
    let value = WAITING.with(|waiting| match waiting.get() {
        Some(send) => {
            let (reply, value) = mpsc::sync_channel(1);
            send(Box::new(move |py| function(py).map(|value| _ = reply.send(value))));
            value.recv().ok()
        }
        None if RAISED.with_borrow(Option::is_some) => None,
        None => Python::attach(function).map_err(|error| RAISED.set(Some(error))).ok(),
    });
    value.ok_or_else(|| "a Python function has raised an exception".into())
}

/// Does `work` in the caller's thread, and raises what any [`call`] in it has raised.
pub fn with_exceptions<T>(work: impl FnOnce() -> T) -> Result<T> {
    let outcome = work();
    RAISED.take().map_or(Ok(outcome), |error| Err(error.into()))
}
