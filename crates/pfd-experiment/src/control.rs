//! Watching and stopping a run from another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Shared between a run and whoever shows its progress. It never affects the results.
#[derive(Debug, Default)]
pub struct Control {
    expected: AtomicU64,
    done: AtomicU64,
    stopped: AtomicBool,
}

impl Control {
    /// Adds to the work that [`Self::progress`] counts against; see [`crate::Plan::work`].
    pub fn expect(&self, work: u64) {
        self.expected.fetch_add(work, Relaxed);
    }

    /// The share of the expected work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / self.expected.load(Relaxed).max(1) as f64).min(1.0)
    }

    /// Makes the run end soon with [`crate::Error::Interrupted`].
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub(crate) fn advance(&self, work: u64) {
        self.done.fetch_add(work, Relaxed);
    }
}
