//! Noticing when a run reaches its targets.

use pfd_algo::Costs;
use pfd_core::Rows;
use pfd_registry::case::Target;
use pfd_registry::{Better, Measure, Metric};

use crate::decisions::Decisions;
use crate::error::Error;
use crate::measure::Recorder;
use crate::plan::Plan;
use crate::results::{Reached, Record};

/// A metric of θ̄ costs less than an iteration, so it is looked at often enough to catch a brief dip.
const CHECKS_OF_MEAN: u64 = 10_000;
/// Any other is looked at within every hundredth of the iterations done.
const CHECKS_OF_RUN: u64 = 100;

impl Plan {
    /// Refuses a target for a metric that no run has. In a sweep, some may lack it.
    pub(crate) fn check_targets(&self) -> Result<(), Error> {
        let recorders = || self.positions().map(|position| self.recorder(&self.analyses, position));
        // A sweep changes the targets' values, and never their metrics.
        for Target { metric, .. } in self.cases.iter().take(1).flat_map(|at| &at.settings.targets) {
            if !recorders().any(|recorder| recorder.can_measure(metric)) {
                let complaint =
                    "cannot be reached, since no run of this experiment has that metric";
                return Err(Error::key(format!("targets.{}", metric.name()), complaint));
            }
        }
        Ok(())
    }
}

impl Recorder<'_> {
    /// The case's targets, before any is reached. A trial of a step has none.
    pub fn open_targets(self) -> Vec<Reached> {
        let open = |target: &Target| Reached::never(target.metric.name(), target.value);
        self.case.settings.targets.iter().filter(|_| !self.is_trial).map(open).collect()
    }

    /// The next iteration at which one of the `targets` is looked at, if any is still open.
    pub fn next_check(self, targets: &[Reached], after: u64) -> Option<u64> {
        let open = self.case.settings.targets.iter().zip(targets).filter(|(_, at)| at.is_open());
        let spacing = open.map(|(target, _)| self.spacing(&target.metric, after)).min()?;
        Some((after + 1).next_multiple_of(spacing))
    }

    /// A power of two, so that the iterations that are looked at do not depend on where a run was resumed.
    fn spacing(self, metric: &Metric, iteration: u64) -> u64 {
        let is_of_mean = matches!(self.measure_of(metric), Some(Measure::OfMean(_)));
        let checks = if is_of_mean { CHECKS_OF_MEAN } else { CHECKS_OF_RUN };
        1 << (iteration / checks).max(1).ilog2()
    }

    /// Marks the `targets` that are reached now. One that is not due is looked at only if the iteration has a record.
    pub fn check_targets(
        self,
        targets: &mut [Reached],
        records: &[Record],
        (iteration, costs): (u64, Costs),
        decisions: &Decisions,
    ) -> Result<(), Error> {
        let recorded = records.last().filter(|last| last.iteration == iteration);
        let each = self.case.settings.targets.iter().zip(targets).filter(|(_, at)| at.is_open());
        // The values of one metric's targets follow each other, and share a measurement.
        let mut last: Option<(&Metric, Option<f64>)> = None;
        for (Target { metric, value }, reached) in each {
            let now = match (last.filter(|last| last.0 == metric), recorded) {
                (Some((_, now)), _) => now,
                (_, Some(record)) => self.recorded_value(metric, record),
                _ if iteration.is_multiple_of(self.spacing(metric, iteration)) => {
                    self.value(metric, costs, decisions)?
                }
                _ => continue,
            };
            last = Some((metric, now));
            // A metric without a direction reaches the value from the side on which it began.
            let rises = metric.better().map(|better| better == Better::Higher).or_else(|| {
                let first = records.iter().find_map(|record| self.recorded_value(metric, record));
                first.map(|first| first < *value)
            });
            if now
                .zip(rises)
                .is_some_and(|(now, up)| if up { now >= *value } else { now <= *value })
            {
                let counted = |cost| self.value(cost, costs, decisions);
                reached.iteration = Some(iteration);
                reached.samples = counted(Metric::Samples)?.map(|_| costs.samples);
                reached.deployments = Some(costs.deployments);
                reached.bits_sent = counted(Metric::BitsSent)?.map(|_| costs.bits);
            }
        }
        Ok(())
    }

    /// Whether this run has a value of `metric`. That of a user's function is taken on trust.
    fn can_measure(self, metric: &Metric) -> bool {
        let agents = if self.needs_all_decisions() { self.case.agents() } else { 1 };
        let start = || Rows::repeat(self.case.start(), agents);
        self.measure_of(metric).is_none()
            || matches!(self.value(metric, Costs::default(), &Decisions::of(&start())), Ok(Some(_)))
    }

    fn measure_of(self, metric: &Metric) -> Option<Measure> {
        let entry = self.metrics.iter().find(|entry| entry.metric.name() == metric.name());
        entry.map(|entry| entry.measure)
    }

    fn recorded_value(self, metric: &Metric, record: &Record) -> Option<f64> {
        match self.measure_of(metric) {
            Some(Measure::OfMean(measure)) => measure(&record.theta, self.analysis),
            _ => record.get(metric),
        }
    }

    /// One metric, without the cost of the others.
    fn value(
        self,
        metric: &Metric,
        costs: Costs,
        decisions: &Decisions,
    ) -> Result<Option<f64>, Error> {
        Ok(match self.measure_of(metric) {
            Some(Measure::OfMean(measure)) => measure(decisions.mean(), self.analysis),
            Some(Measure::OfTest(measure)) => {
                self.case.performance(decisions).as_ref().and_then(measure)
            }
            Some(Measure::OfRun(measure)) => measure(&self.snapshot(costs, decisions)),
            _ => {
                let own = self.functions.iter().find(|own| own.metric().name() == metric.name());
                own.map(|own| crate::measure::call(own, decisions)).transpose()?
            }
        })
    }
}
