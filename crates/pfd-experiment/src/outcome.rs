//! What has become of a run: whether it diverged against its own scale, and whether it settled.

use pfd_algo::Simulation;
use pfd_analysis::{Verdict, has_settled};
use pfd_core::Rows;
use pfd_registry::Metric;

use crate::decisions::Decisions;
use crate::measure::Recorder;
use crate::results::{Reached, Record, Run, Status};

/// A run is stopped at this many times its scale.
const STOPPED_AT: f64 = 1e12;
/// One that ends beyond this many times its scale has diverged too. It is not stopped there, since
/// a step that decays can still bring it back.
const DIVERGED_AT: f64 = 1e6;

impl<'a> Recorder<'a> {
    fn verdict(self) -> &'a Verdict {
        &self.analysis.algorithms[self.algorithm]
    }

    /// The size of a coordinate at which the run is stopped. Only a world of the user's own needs `records`.
    pub fn divergence_limit(self, records: &[Record]) -> f64 {
        (STOPPED_AT * self.scale(records)).min(Simulation::LIMIT)
    }

    /// Whether any of these `decisions` is past [`Self::divergence_limit`].
    pub fn is_past_limit(self, records: &[Record], decisions: &Rows) -> bool {
        Decisions::of(decisions).exceed(self.divergence_limit(records))
    }

    /// The run that has come to these `decisions` at the last of its `records`.
    pub fn conclude(
        self,
        repeat: u64,
        failure: Option<String>,
        decisions: &Decisions,
        mut records: Vec<Record>,
        targets: Vec<Reached>,
    ) -> Run {
        let (verdict, at_rest) = (self.verdict(), self.is_at_rest(&records));
        // Where no point is known the scale is only a guess, and a run that has come to rest overrules it.
        let is_far = decisions.exceed(DIVERGED_AT * self.scale(&records))
            && (self.knows_a_point() || at_rest != Some(true));
        let status = match failure {
            Some(_) => Status::Failed,
            None if is_far || decisions.exceed(self.divergence_limit(&records)) => Status::Diverged,
            None => Status::Finished,
        };
        self.finish(&mut records);
        let assessment = (status == Status::Finished).then(|| self.assess(&mut records, decisions));
        Run {
            algorithm: verdict.algorithm.clone(),
            repeat,
            status,
            reason: failure,
            expected_to_settle: verdict.expected_to_settle,
            settled: if status == Status::Finished { at_rest } else { Some(false) },
            step: verdict.step,
            iterations: records.last().map_or(0, |last| last.iteration),
            theta: decisions.mean().to_vec(),
            decisions: Rows::clone(decisions),
            records,
            assessment: assessment.flatten(),
            targets,
        }
    }

    /// `None` if it began in a folder whose records did not keep θ̄.
    fn is_at_rest(self, records: &[Record]) -> Option<bool> {
        let path = Vec::from_iter(records.iter().map(|at| (at.iteration, &at.theta[..])));
        let has_begun = records.last().is_some_and(|last| last.iteration > 0);
        (records.iter().all(|record| !record.theta.is_empty()))
            .then(|| has_begun && has_settled(self.case.start(), self.verdict().step, &path))
    }

    fn knows_a_point(self) -> bool {
        self.known_points().next().is_some()
    }

    /// Not the optimum, which is worked out or not according to the other algorithms.
    fn known_points(self) -> impl Iterator<Item = &'a Vec<f64>> {
        let (analysis, verdict) = (self.analysis, self.verdict());
        let of_case = [&analysis.static_point, &analysis.stable_point];
        let own = [&verdict.limit_theta, &verdict.equilibrium];
        of_case.into_iter().chain(own).flatten().chain(&analysis.stable_points)
    }

    /// The size that θ may reasonably have. It is a power of ten, so that rounding errors do not change it.
    fn scale(self, records: &[Record]) -> f64 {
        let step = self.verdict().step;
        let gradient = self.case.first_gradient().unwrap_or_else(|| self.first_gradient(records));
        // Without a point to go by, only the step says what a gradient is in the units of θ.
        let long_step = step.filter(|_| !self.knows_a_point()).map_or(1.0, |step| step.at(1));
        let coordinates = self.known_points().flatten().chain(self.case.start());
        let largest = coordinates.fold(gradient * long_step.max(1.0), |most, x| most.max(x.abs()));
        10f64.powf(largest.max(1.0).log10().ceil())
    }

    /// From the first record in which the agents have moved, since a world of the user's own is
    /// asked for nothing but its run. Until then any size is possible.
    fn first_gradient(self, records: &[Record]) -> f64 {
        let gradient = |record: &Record| {
            let apart = record.get(Metric::ConsensusError).unwrap_or(0.0).sqrt();
            let moves = record.theta.iter().zip(self.case.start()).map(|(to, from)| to - from);
            let moved = moves.map(f64::abs).fold(apart, f64::max);
            // The mean of equal decisions may differ from them in its last bits.
            let rounding = self.case.start().iter().fold(0.0, |most, x| x.abs().max(most)) * 1e-12;
            let step = self.verdict().step.map_or(1.0, |step| step.at(record.iteration.max(1)));
            (moved > rounding).then(|| moved / step)
        };
        records.iter().find_map(gradient).unwrap_or(f64::INFINITY)
    }
}
