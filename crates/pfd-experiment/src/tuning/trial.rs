//! The runs by which a search tries a step.

use std::ops::Range;

use pfd_algo::Step;
use pfd_analysis::Analysis;
use serde::{Deserialize, Serialize};

use crate::control::Control;
use crate::error::Error;
use crate::measure::Recorder;
use crate::partial_results::Position;
use crate::plan::Plan;
use crate::results::{Run, Series, Status};
use crate::runner::{Execution, Job};

/// The repeat of a search's first draw, far beyond those that an experiment can have.
const FIRST_REPEAT: u64 = 1 << 32;

/// One step on some draws: one, unless they can be batched.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub position: Position,
    pub metric: String,
    pub step: Step,
    /// A budget may end it sooner.
    pub iterations: u64,
    pub draws: Range<u64>,
}

/// How a trial ended on one draw.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// Whether it neither diverged nor failed.
    pub is_finished: bool,
    /// The metric's last value, if it finished and has one.
    pub value: Option<f64>,
    pub iterations: u64,
}

impl Trial {
    pub fn repeats(&self) -> Range<u64> {
        FIRST_REPEAT + self.draws.start..FIRST_REPEAT + self.draws.end
    }

    pub fn finding(&self, run: &Run) -> Finding {
        let is_finished = run.status == Status::Finished;
        let last = run.records.last().filter(|_| is_finished);
        let value = last.and_then(|last| last.metrics.get(self.metric.as_str())).copied();
        Finding { is_finished, value, iterations: run.iterations }
    }

    /// The `analysis` of its case, with its step in place.
    pub fn analysis(&self, analysis: &Analysis) -> Analysis {
        let mut analysis = analysis.clone();
        let verdict = &mut analysis.algorithms[self.position.1];
        (verdict.step, verdict.limit_theta) = (Some(self.step), None);
        analysis
    }
}

impl Plan {
    /// The findings of each trial on simulated users, from the same jobs as reported runs.
    pub(crate) fn run_trials(
        &self,
        trials: &[Trial],
        control: &Control,
    ) -> Result<Vec<Vec<Finding>>, Error> {
        let series = |&Trial { position: (case, _), iterations, .. }: &Trial| {
            let budget = self.cases[case].settings.budget;
            Series { identity: String::new(), repeats: 0, iterations, budget }
        };
        let series = Vec::from_iter(trials.iter().map(series));
        let analyses =
            Vec::from_iter(trials.iter().map(|it| it.analysis(&self.analyses[it.position.0])));
        let each = trials.iter().zip(&series).zip(&analyses);
        let jobs = Vec::from_iter(each.map(|((trial, series), analysis)| {
            let recorder = self.recorder(&self.analyses, trial.position).for_trial(&trial.metric);
            let recorder = Recorder { analysis, ..recorder };
            Job { position: trial.position, recorder, series, repeats: trial.repeats() }
        }));
        let execution = Execution::new(control, None, jobs.len());
        let runs = execution.run_all(&jobs).ok_or_else(|| execution.into_error())?;
        let findings =
            |(trial, runs): (&Trial, Vec<Run>)| runs.iter().map(|run| trial.finding(run)).collect();
        Ok(trials.iter().zip(runs).map(findings).collect())
    }
}
