//! Noticing that the other ranks have fallen silent.
//!
//! MPI waits for a host that is cut off for as long as TCP does, which on an idle connection is for ever.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::Duration;

/// What the thread that calls MPI shows to the one that watches it.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    /// How often an exchange has begun or ended, so it is odd during one.
    turns: AtomicU64,
    is_on: AtomicBool,
}

impl Watch {
    pub fn set(&self, is_on: bool) {
        self.is_on.store(is_on, Relaxed);
    }

    pub fn during<T>(&self, exchange: impl FnOnce() -> T) -> T {
        let turns = self.turns.load(Relaxed);
        self.turns.store(turns + 1, Relaxed);
        let outcome = exchange();
        self.turns.store(turns + 2, Relaxed);
        outcome
    }

    /// Calls `give_up` on a thread of its own once one watched exchange has lasted so many `seconds`.
    pub fn start(self: Arc<Self>, seconds: u64, give_up: impl FnOnce() + Send + 'static) {
        thread::spawn(move || {
            // Naps are counted, and no clock is read, so that a job that was suspended goes on.
            let (mut seen, mut waited) = (0, 0);
            while waited < seconds {
                thread::sleep(Duration::from_secs(1));
                let turns = self.turns.load(Relaxed);
                let is_stuck = turns == seen && turns % 2 == 1 && self.is_on.load(Relaxed);
                (seen, waited) = (turns, if is_stuck { waited + 1 } else { 0 });
            }
            give_up();
        });
    }
}
