//! Calling the user's functions from Rust, always in the thread that called pfd.
//!
//! They then see that thread's settings, need not be thread-safe, and are interrupted by Ctrl-C.

use std::cell::{OnceCell, RefCell};
use std::sync::mpsc;
use std::thread;

use pyo3::prelude::*;

use crate::error::Result;

/// What a worker's thread asks the waiting one to do.
pub type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// What the waiting thread does now and then, also while it is [borrowed](borrow_thread).
pub type Tick = Box<dyn FnMut(Python) -> PyResult<()>>;

const RAISED_MESSAGE: &str = "a Python function has raised an exception";

thread_local! {
    /// In a worker's thread: the way to the one that waits.
    static WAITING: OnceCell<Box<dyn Fn(Call)>> = const { OnceCell::new() };
    /// In the caller's: an exception on its way through Rust.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
    /// In the caller's, while it waits.
    static TICK: RefCell<Option<Tick>> = const { RefCell::new(None) };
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
        None => call_here(function).ok(),
    });
    value.ok_or_else(|| RAISED_MESSAGE.into())
}

/// Whether this is the caller's thread.
pub fn is_here() -> bool {
    WAITING.with(|waiting| waiting.get().is_none())
}

/// [`call`] in the caller's own thread, where `function` may borrow.
pub fn call_here<T>(
    function: impl FnOnce(Python) -> PyResult<T>,
) -> std::result::Result<T, String> {
    if RAISED.with_borrow(Option::is_some) {
        return Err(RAISED_MESSAGE.into());
    }
    Python::attach(function).map_err(|error| {
        RAISED.set(Some(error));
        RAISED_MESSAGE.into()
    })
}

/// Does `work` in the caller's thread, where a [`call`] costs no hand-over. It is left undone if the
/// caller has stopped waiting.
///
/// Only a thread of a pool takes work that borrows, so the caller's becomes one for that long.
pub fn borrow_thread(work: &mut (dyn FnMut() + Send)) {
    let mut main_loop = None;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).spawn_handler(|thread| {
        main_loop = Some(thread);
        Ok(())
    });
    let (Ok(pool), Some(main_loop)) = (pool.build(), main_loop) else { return work() };
    let (begin, begun) = mpsc::sync_channel(1);
    let serve = move |py: Python| {
        // It is in a pool already if the user's function has itself called pfd.
        let is_free = rayon::current_thread_index().is_none();
        if is_free {
            _ = begin.send(());
            py.detach(|| main_loop.run());
        }
        RAISED.take().map_or(Ok(is_free), Err)
    };
    let was_free = thread::scope(|scope| {
        let work = &mut *work;
        // A thread of another pool would take up more jobs while it waits, and these might wait for the caller.
        scope.spawn(move || begun.recv().map(|()| pool.install(work)));
        call(serve)
    });
    if was_free == Ok(false) {
        work();
    }
}

/// Does `wait`, in which [`tick`] calls `each`.
pub fn ticking<T>(each: Tick, wait: impl FnOnce() -> T) -> T {
    let outer = TICK.replace(Some(each));
    let outcome = wait();
    TICK.set(outer);
    outcome
}

/// To be called often in the caller's thread.
pub fn tick(py: Python) -> PyResult<()> {
    let Some(mut each) = TICK.take() else { return Ok(()) };
    let outcome = each(py);
    TICK.set(Some(each));
    outcome
}

/// Does `work` in the caller's thread, and raises what any [`call`] in it has raised.
pub fn with_exceptions<T>(work: impl FnOnce() -> T) -> Result<T> {
    let outcome = work();
    RAISED.take().map_or(Ok(outcome), |error| Err(error.into()))
}
