//! Watching and stopping an analysis or a run from another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{OnceLock, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::error::Error;

/// How long runs get to finish their iteration after a stop.
const GRACE: Duration = Duration::from_millis(500);

/// Shared between a run and whoever shows its progress. It never affects the results.
#[derive(Debug, Default)]
pub struct Control {
    cases: AtomicUsize,
    analysed: AtomicUsize,
    expected: AtomicU64,
    done: AtomicU64,
    /// While steps are tuned: the work that was expected for that, and what has been done of it.
    tuning: [AtomicU64; 2],
    stopped: OnceLock<Instant>,
    /// Held for reading by each run that is writing its checkpoint.
    saving: RwLock<()>,
}

/// What the work under a [`Control`] is busy with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading files and building the cases.
    SettingUp,
    /// Working out what will happen in each case.
    Analysing {
        /// The cases that have been analysed.
        done: usize,
        /// All of them.
        cases: usize,
    },
    /// Searching for tuned steps, with [`Control::progress`].
    Tuning(f64),
    /// Simulating, with [`Control::progress`].
    Running(f64),
}

impl Control {
    /// What to show now.
    pub fn stage(&self) -> Stage {
        match (self.analysed.load(Relaxed), self.cases.load(Relaxed)) {
            (done, cases) if done < cases => Stage::Analysing { done, cases },
            _ if self.tuning[0].load(Relaxed) > 0 => Stage::Tuning(self.progress()),
            _ if self.expected.load(Relaxed) > 0 => Stage::Running(self.progress()),
            _ => Stage::SettingUp,
        }
    }

    /// Adds to the work that [`Self::progress`] counts against; see [`crate::Plan::work`].
    pub fn expect(&self, work: u64) {
        self.expected.fetch_add(work, Relaxed);
    }

    /// The share of the expected work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let done = self.done.load(Relaxed) as f64;
        let [allotted, tried] = self.tuning.each_ref().map(|work| work.load(Relaxed) as f64);
        // A search's length is not known, so its part slows down towards what was allotted to it.
        let tuned = tried / (1.0 + (tried / allotted.max(1.0)).powi(4)).powf(0.25);
        ((done + tuned) / self.expected.load(Relaxed).max(1) as f64).min(1.0)
    }

    /// Makes the run end soon with [`Error::Interrupted`].
    pub fn stop(&self) {
        self.stopped.get_or_init(Instant::now);
    }

    /// Whether to give up waiting after [`Self::stop`]: no run is saving, and what is still at work
    /// is in one long iteration or analysis. Its last checkpoint stands.
    pub fn is_overdue(&self) -> bool {
        self.stopped.get().is_some_and(|at| at.elapsed() > GRACE) && self.saving.try_write().is_ok()
    }

    /// Analyses `groups` of cases in parallel, and counts the cases for [`Self::stage`]. No group
    /// begins after a stop.
    pub(crate) fn analyse_each<C: Sync, A: Send>(
        &self,
        groups: &[Vec<C>],
        analyse: impl Fn(&[C]) -> Vec<A> + Sync,
    ) -> Result<Vec<A>, Error> {
        self.analysed.store(0, Relaxed);
        self.cases.store(groups.iter().map(Vec::len).sum(), Relaxed);
        let counted = |group: &Vec<C>| {
            let analyses =
                if self.is_stopped() { Err(Error::Interrupted) } else { Ok(analyse(group)) };
            self.analysed.fetch_add(group.len(), Relaxed);
            analyses
        };
        let each: Vec<_> =
            groups.par_iter().with_max_len(1).map(counted).collect::<Result<_, _>>()?;
        Ok(each.into_iter().flatten().collect())
    }

    pub(crate) fn saving(&self) -> Option<RwLockReadGuard<'_, ()>> {
        self.saving.read().ok()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    pub(crate) fn advance(&self, work: u64) {
        let is_tuning = self.tuning[0].load(Relaxed) > 0;
        if is_tuning { &self.tuning[1] } else { &self.done }.fetch_add(work, Relaxed);
    }

    /// Counts `search` as so much `work`, however much it does.
    pub(crate) fn tuning<T>(&self, work: u64, search: impl FnOnce() -> T) -> T {
        self.tuning[0].store(work, Relaxed);
        let found = search();
        self.tuning.iter().rev().for_each(|work| work.store(0, Relaxed));
        self.advance(work);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stages_follow_the_work() {
        let control = Control::default();
        assert_eq!(control.stage(), Stage::SettingUp);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let seen = pool
            .install(|| control.analyse_each(&[vec![(); 2], vec![()]], |_| vec![control.stage()]));
        assert_eq!(seen.unwrap(), [0, 2].map(|done| Stage::Analysing { done, cases: 3 }));
        control.expect(4);
        control.advance(1);
        assert_eq!(control.stage(), Stage::Running(0.25));
        control.tuning(2, || {
            control.advance(10);
            assert!(matches!(control.stage(), Stage::Tuning(0.74..0.75)));
        });
        assert_eq!(control.stage(), Stage::Running(0.75));
    }
}
