//! A sensitivity, a batch and a length of run that suit a table.

use pfd_algo::Step;
use pfd_analysis::Analysis;
use pfd_datasets::Target;

use super::table::TableSummary;

/// Up to this size a batch costs little beside the rest of an agent's step.
const BATCH: usize = 16;
/// A run lasts until its step has fallen this many times.
const STEP_FALL: f64 = 30.0;
const USUAL_ITERATIONS: f64 = 1e5;
/// Only a slow run is shorter than usual, and never shorter than this.
const FEWEST_ITERATIONS: f64 = 1e4;
const BUDGET_NANOSECONDS: f64 = 8e9;

/// The keys that `init` chooses for a table.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub(super) sensitivity: f64,
    pub(super) batch: usize,
    /// What "auto" comes to.
    pub(super) step: Option<Step>,
    pub(super) iterations: u64,
}

impl Schedule {
    /// What can be chosen before the problem is analysed.
    pub fn draft(summary: &TableSummary) -> Self {
        // In a regression θ grows with the label's unit, and users should not move further for it.
        let magnitude = match summary.report.target {
            Target::Number { deviation, .. } => deviation.log10().round().max(0.0),
            Target::Classes { .. } | Target::ManyClasses { .. } => 0.0,
        };
        Self {
            sensitivity: 1.0 / 10f64.powf(1.0 + magnitude),
            batch: BATCH.min(summary.training_rows() / summary.shards.len()),
            step: None,
            iterations: USUAL_ITERATIONS as u64,
        }
    }

    /// The schedule with the step that the `cases` of the draft got, and a length for it.
    pub fn completed(&self, summary: &TableSummary, cases: &[Analysis]) -> Self {
        let step = cases.first().and_then(|case| case.algorithms.first()?.step);
        let needed = match step {
            Some(Step::Decaying { a1, .. }) => USUAL_ITERATIONS.max(STEP_FALL * a1),
            _ => USUAL_ITERATIONS,
        };
        let affordable = FEWEST_ITERATIONS.max(BUDGET_NANOSECONDS / self.iteration_cost(summary));
        let mut within_budget = round_numbers().take_while(|&round| round <= affordable);
        let mut iterations = FEWEST_ITERATIONS;
        while iterations < needed
            && let Some(round) = within_budget.next()
        {
            iterations = round;
        }
        Self { step, iterations: iterations as u64, ..*self }
    }

    /// Roughly the nanoseconds on one core. It is a formula, so that every machine writes the same file.
    fn iteration_cost(&self, summary: &TableSummary) -> f64 {
        if let Some(parameters) = summary.parameters {
            let per_sample = 200.0 + parameters as f64 / 2.0;
            return (summary.shards.len() * (self.batch + 1)) as f64 * per_sample;
        }
        let features = summary.report.features.len().max(24) as f64;
        // A batch of sparse rows costs a few passes over θ, whatever its size.
        let passes = if summary.sparse { 4 } else { self.batch };
        summary.shards.len() as f64 * (25.0 + 10.0 * passes as f64) * features / 48.0
    }
}

/// 1, 2, 5, 10, 20, …
fn round_numbers() -> impl Iterator<Item = f64> {
    (0..).flat_map(|exponent| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(exponent)))
}
