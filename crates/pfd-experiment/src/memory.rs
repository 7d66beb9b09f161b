//! The limit on an experiment's memory, which is checked before that memory is asked for.

use std::collections::HashSet;
use std::sync::Arc;

use pfd_analysis::peak_bytes;
use pfd_core::Rows;
use pfd_registry::case::{Case, Settings};
use pfd_registry::{MEMORY_VARIABLE, memory_limit};

use crate::error::Error;
use crate::measure::RECORDS_PER_DECADE;

/// The copies of all agents' θ in a running method and its checkpoint.
const WORKING_COPIES: f64 = 8.0;
const BYTES_PER_RECORD: f64 = 450.0;
/// A case's sensitivities and problem, and the analysis's.
const BYTES_PER_AGENT: f64 = 50.0;
const BYTES_PER_WEIGHT: usize = 30;

pub(crate) fn runs_of(settings: &Settings) -> u64 {
    settings.repeats.saturating_mul(settings.algorithms.len() as u64)
}

/// An estimate of the bytes that the cases seen so far will take.
#[derive(Default)]
pub(crate) struct Memory {
    /// What stays until the end.
    kept: f64,
    /// What the largest case needs while it runs.
    working: f64,
    /// What the largest analyses need, as many as run at once.
    analyses: Vec<f64>,
    /// The addresses of the data and networks counted, which cases share.
    counted: HashSet<usize>,
}

impl Memory {
    /// Adds a case by the sizes that its file states, before anything is built. It is taken to be
    /// partitioned over the `ranks` if it may be.
    pub fn add_stated(&mut self, settings: &Settings, ranks: usize) -> Result<(), Error> {
        let agents = settings.network.blueprint.agents.unwrap_or(1);
        self.working = self.working.max(settings.network.peak_bytes(agents));
        let held = if runs_of(settings) < ranks as u64 { agents.div_ceil(ranks) } else { agents };
        self.add_runs(settings, [agents, held], settings.problem.dimension().unwrap_or(1), 0)
    }

    /// Adds a case by its true sizes, which files may have set, before its runs are allocated.
    /// They are partitioned over the `ranks` if they can be.
    pub fn add_built(&mut self, case: &Case, ranks: usize) -> Result<(), Error> {
        let (agents, dimension) = (case.agents(), case.problem.dimension());
        let (address, bytes) = case.problem.cost_for(agents).data;
        if self.counted.insert(address) {
            self.kept += bytes as f64;
        }
        if self.counted.insert(Arc::as_ptr(&case.mixing).addr()) {
            self.kept += (BYTES_PER_WEIGHT * case.mixing.weights.stored()) as f64;
        }
        if let Some(exact) = case.problem.exact() {
            self.analyses.push(match case.problem.has_hidden_layers() {
                // A pilot with its path, which is all that such an analysis holds.
                true => 8.0 * dimension as f64 * (WORKING_COPIES * agents as f64 + 100.0),
                false => peak_bytes(dimension, agents, exact.affine().is_some()),
            });
            self.analyses.sort_by(|a, b| b.total_cmp(a));
            self.analyses.truncate(rayon::current_num_threads());
            self.working = self.working.max(self.analyses.iter().sum());
        }
        let vectors = case.profiles.iter().map(|profile| profile.vectors).max().unwrap_or(0);
        // To learn how long a budget lasts, every rank tries a few iterations of all agents.
        let is_divided = ranks <= agents
            && case.settings.budget.is_unlimited()
            && !case.scores_each_agent()
            && case.profiles.iter().all(|profile| profile.can_partition);
        let held = if is_divided { agents.div_ceil(ranks) } else { agents };
        self.add_runs(&case.settings, [agents, held], dimension, vectors)
    }

    /// This process holds the state of `held` agents.
    fn add_runs(
        &mut self,
        settings: &Settings,
        [agents, held]: [usize; 2],
        dimension: usize,
        vectors: usize,
    ) -> Result<(), Error> {
        let runs = runs_of(settings) as f64;
        let decisions = 8.0 * held as f64 * Rows::stride_for(dimension) as f64;
        let records = f64::from(RECORDS_PER_DECADE) * (settings.iterations as f64).log10() + 1.0;
        // A checkpoint copies a method's own vectors twice, and the records' θ̄ too.
        let running = WORKING_COPIES * decisions
            + 3.0 * (vectors as f64 * decisions + records * 8.0 * dimension as f64);
        self.kept +=
            runs * (decisions + records * BYTES_PER_RECORD) + agents as f64 * BYTES_PER_AGENT;
        self.working = self.working.max(runs.min(rayon::current_num_threads() as f64) * running);

        let [needed, limit] =
            [self.kept + self.working, memory_limit()?].map(|bytes| bytes / f64::from(1 << 30));
        if needed > limit {
            return Err(Error::Input(format!(
                "this experiment needs about {needed:.3} GiB of memory, and the limit is {limit} GiB; lower \
                 `network.agents`, `problem.dimension` or the features, `repeats` or the cases of the sweep, or raise {MEMORY_VARIABLE}"
            )));
        }
        Ok(())
    }
}
