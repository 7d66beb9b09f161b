//! Exact expected curves, where a recursion gives them.

use pfd_registry::Metric;

use super::job::Job;
use crate::error::Error;
use crate::measure::{Recorder, next_mark};
use crate::results::{Expected, Record};

/// The multiplications that a curve may always take: about a second.
const LEAST_BUDGET: u64 = 4_000_000_000;

/// On a large network the curves end early, rather than take much longer than the simulation.
pub(super) fn expected(
    job: &Job,
    should_stop: impl Fn() -> bool,
) -> Result<Option<Expected>, Error> {
    let Recorder { case, algorithm, analysis, .. } = job.recorder;
    let Some(mut moments) = case.moments(algorithm, job.verdict())? else { return Ok(None) };
    let stored = case.mixing.weights.stored();
    let simulated =
        job.profile().work.saturating_mul(job.series.repeats.saturating_mul(job.length()));
    let per_iteration = (1000 + stored * (case.agents() + case.problem.dimension())) as u64;
    let last = job.length().min(LEAST_BUDGET.max(simulated) / per_iteration);

    let (mut records, mut iteration) = (Vec::new(), 0);
    while iteration < last {
        if should_stop() {
            return Err(Error::Interrupted);
        }
        let due = next_mark(iteration).min(last);
        iteration = due.min(iteration + (LEAST_BUDGET / 20).div_ceil(per_iteration));
        moments.advance_to(iteration);
        if iteration < due {
            continue;
        }
        let expected = moments.metrics(analysis.stable_point.as_deref());
        // Past this the runs have diverged, and the recursion is about to overflow.
        if !(..1e200).contains(&(expected.risk + expected.consensus_error.abs())) {
            break;
        }
        let values = [
            (Metric::Gap, expected.gap),
            (Metric::ConsensusError, Some(expected.consensus_error.max(0.0))),
            (Metric::SquaredGradientNorm, Some(expected.squared_gradient_norm)),
            (Metric::Risk, Some(expected.risk)),
        ];
        records.push(Record::new(iteration, values));
    }
    Ok(Some(Expected { algorithm: job.verdict().algorithm.clone(), records }))
}
