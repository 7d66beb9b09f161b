//! When a run is measured, and how.

use std::borrow::Cow;

use pfd_algo::Costs;
use pfd_analysis::{Analysis, Assessment, Limit};
use pfd_core::Rows;
use pfd_registry::case::Case;
use pfd_registry::{Measure, MetricEntry, OwnMetric, Snapshot};

use crate::decisions::Decisions;
use crate::error::Error;
use crate::results::Record;

pub(crate) const RECORDS_PER_DECADE: u32 = 20;
/// A method without a step may swing from round to round, which sparser records would hide.
const ROUNDS_ALL_RECORDED: u64 = 1000;

/// Takes the records of one algorithm in one case.
#[derive(Clone, Copy)]
pub(crate) struct Recorder<'a> {
    pub case: &'a Case,
    pub algorithm: usize,
    pub analysis: &'a Analysis,
    pub metrics: &'a [MetricEntry],
    pub functions: &'a [OwnMetric],
    /// Whether the run only tries a step, so that nothing but its end matters.
    pub is_trial: bool,
}

impl Recorder<'_> {
    /// The recorder of a run that tries a step for one `metric`.
    pub fn for_trial(self, metric: &str) -> Self {
        let mut metrics = self.metrics.chunks(1);
        let mut functions = self.functions.chunks(1);
        Self {
            metrics: metrics.find(|one| one[0].metric.name() == metric).unwrap_or_default(),
            functions: functions.find(|one| one[0].metric().name() == metric).unwrap_or_default(),
            is_trial: true,
            ..self
        }
    }

    fn has_test_metrics(self) -> bool {
        self.metrics.iter().any(|entry| matches!(entry.measure, Measure::OfTest(_)))
    }

    /// Whether its metrics need every agent's decision, so that sums over the agents will not do.
    pub fn needs_all_decisions(self) -> bool {
        self.case.scores_each_agent()
            || !self.functions.is_empty()
            || !self.metrics.iter().all(MetricEntry::is_built_in)
    }

    pub fn snapshot<'s>(&'s self, costs: Costs, decisions: &'s Decisions) -> Snapshot<'s> {
        let (mean, consensus_error) = (decisions.mean(), decisions.consensus_error());
        self.case.snapshot(self.algorithm, costs, decisions, mean, consensus_error)
    }

    pub fn next_record(self, after: u64) -> u64 {
        // The first record gives a world of the user's own its scale.
        if self.is_trial && (after > 0 || self.case.world().is_none()) {
            return u64::MAX;
        }
        let is_dense = !self.case.profiles[self.algorithm].has_step && after < ROUNDS_ALL_RECORDED;
        if is_dense { after + 1 } else { next_mark(after) }
    }

    /// Adds the record of this iteration, with θ̄, unless it is there already. If a metric's function
    /// fails, the record lacks that metric and those after it.
    pub fn record(
        self,
        records: &mut Vec<Record>,
        iteration: u64,
        costs: Costs,
        decisions: &Decisions,
    ) -> Result<(), Error> {
        if records.last().is_some_and(|last| last.iteration >= iteration) {
            return Ok(());
        }
        let snapshot = self.snapshot(costs, decisions).prepared_for(self.metrics);
        let performance = self.has_test_metrics().then(|| self.case.performance(decisions));
        let performance = performance.flatten();
        let values = self.metrics.iter().map(|entry| match entry.measure {
            Measure::OfRun(measure) => (entry.metric, measure(&snapshot)),
            Measure::OfTest(measure) => (entry.metric, performance.as_ref().and_then(measure)),
            _ => (entry.metric, None),
        });
        let mut record = Record::new(iteration, values);
        let outcome = self.functions.iter().try_for_each(|function| {
            let (name, value) = (function.metric().name(), call(function, decisions)?);
            record.metrics.extend(value.is_finite().then(|| (name.to_owned().into(), value)));
            Ok(())
        });
        records.push(Record { theta: decisions.mean().to_vec(), ..record });
        outcome
    }

    /// Holds a run's last `decisions` against its table, and gives its last record the test metrics in
    /// full. No checkpoint has those, so a run that is continued equals one long run.
    pub fn assess(self, records: &mut [Record], decisions: &Rows) -> Option<Assessment> {
        if self.is_trial {
            return None;
        }
        let static_point = self.analysis.static_point.as_deref();
        let assessment = self.case.assess(decisions, static_point, self.metrics)?;
        if let Some((last, overall)) = records.last_mut().zip(assessment.overall()) {
            let figures = overall.metrics.iter();
            last.metrics.extend(figures.map(|(name, &value)| (name.clone().into(), value)));
        }
        Some(assessment)
    }

    /// The analysis with the stable point that this run reached, where several attract.
    fn as_reached(&self, records: &[Record]) -> Cow<'_, Analysis> {
        let verdict = self.analysis.algorithms.get(self.algorithm);
        let seeks_one = verdict.is_none_or(|verdict| verdict.limit == Limit::StablePoint);
        let end = records.last().filter(|last| seeks_one && !last.theta.is_empty());
        match end.and_then(|end| self.case.reached_point(self.analysis, &end.theta)) {
            reached @ Some(_) if reached != self.analysis.stable_point => {
                Cow::Owned(Analysis { stable_point: reached, ..self.analysis.clone() })
            }
            _ => Cow::Borrowed(self.analysis),
        }
    }

    /// Adds the metrics of each record's θ̄, which is kept only where there are few others.
    pub fn finish(self, records: &mut [Record]) {
        let analysis = &*self.as_reached(records);
        for record in records.iter_mut().filter(|record| !record.theta.is_empty()) {
            let values = self.metrics.iter().map(|entry| match entry.measure {
                Measure::OfMean(measure) => (entry.metric, measure(&record.theta, analysis)),
                _ => (entry.metric, None),
            });
            let added = Record::new(record.iteration, values);
            record.metrics.extend(added.metrics);
            if !(self.analysis.own_world && record.theta.iter().all(|value| value.is_finite())) {
                record.theta = Vec::new();
            }
        }
    }
}

/// The value of a user's metric, or the failure that names it.
pub(crate) fn call(function: &OwnMetric, decisions: &Rows) -> Result<f64, Error> {
    let name = function.metric().name();
    function.measure(decisions).map_err(|why| Error::Failed(format!("the metric `{name}`: {why}")))
}

/// The next point of a logarithmic grid that holds every power of ten, and is the same for runs of any length.
pub(crate) fn next_mark(after: u64) -> u64 {
    let decade = 10u64.pow(after.max(1).ilog10());
    let marks = (0..RECORDS_PER_DECADE)
        .map(|k| decade as f64 * 10f64.powf(f64::from(k) / f64::from(RECORDS_PER_DECADE)));
    marks.map(|mark| mark.round() as u64).find(|&mark| mark > after).unwrap_or(10 * decade)
}
