//! Threads for the passes of the built-in network over whole tables.

use pfd_core::{Model, ScoreLoss};
use rayon::prelude::*;

use super::{Reaction, TableProblem};

/// The rows times the length of θ from which a pass repays handing it to other threads.
const LEAST_WORK: usize = 1_000_000;
/// The results for each thread that are held at once.
const WAITING: usize = 16;

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// `work(0)` to `work(count − 1)` in order, which together pass `rows` rows through the model.
    /// Within a rayon pool its threads share them, so the caller must hold no lock that other work needs.
    #[doc(hidden)]
    pub fn map_on_threads<T: Send>(
        &self,
        count: usize,
        rows: usize,
        work: impl Fn(usize) -> T + Sync,
    ) -> impl Iterator<Item = T> {
        // A user's own model may be tied to one thread.
        let gains = self.model.as_network().is_some()
            && rows.saturating_mul(self.penalties.len()) >= LEAST_WORK;
        let in_pool = rayon::current_thread_index().filter(|_| gains);
        let threads = in_pool.map_or(1, |_| rayon::current_num_threads());
        let at_once = if threads > 1 { threads * WAITING } else { 1 };
        (0..count).step_by(at_once).flat_map(move |first| match threads {
            1 => vec![work(first)],
            _ => (first..count.min(first + at_once)).into_par_iter().map(&work).collect(),
        })
    }
}
