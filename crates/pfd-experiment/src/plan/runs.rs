//! A plan's jobs, and running them in one process.

use pfd_analysis::Analysis;

use super::{Plan, unless_all_failed};
use crate::control::Control;
use crate::error::Error;
use crate::folder::Folder;
use crate::measure::Recorder;
use crate::partial_results::Position;
use crate::results::Results;
use crate::runner::{Execution, Job};

/// The most repeats that run as the coordinates of one simulation.
const MOST_BATCHED: u64 = 16;

impl Plan {
    /// The size of the whole run, with the searches for any tuned steps, in the units of [`Control::expect`].
    pub fn work(&self) -> u64 {
        let runs = self.jobs(&self.analyses, 1).map(|job| job.work());
        runs.fold(self.tuning_work(), u64::saturating_add)
    }

    /// Tunes the steps that ask for it, and runs every case, algorithm and repeat on rayon's threads, whose
    /// number changes no result. A run that cannot go on has [failed](crate::Status::Failed); it is an error
    /// only if all have.
    pub fn run(&self, control: &Control) -> Result<Results, Error> {
        self.execute(self.analyses.clone(), None, control)
    }

    /// [`Self::run`] with checkpoints, from where the folder's runs stand, and with the results saved there.
    pub fn run_in(&self, folder: &Folder, control: &Control) -> Result<Results, Error> {
        self.run_as(self.analyses_in(folder), folder, control)
    }

    /// [`Self::run_in`] for a caller who already has this plan's [`Self::analyses_in`] that folder.
    pub fn run_as(
        &self,
        analyses: Vec<Analysis>,
        folder: &Folder,
        control: &Control,
    ) -> Result<Results, Error> {
        let results = self.execute(analyses, Some(folder), control)?;
        folder.save(&results)?;
        Ok(results)
    }

    fn execute(
        &self,
        mut analyses: Vec<Analysis>,
        folder: Option<&Folder>,
        control: &Control,
    ) -> Result<Results, Error> {
        self.tune(&mut analyses, folder, control)?;
        let jobs: Vec<Job> = self.jobs(&analyses, rayon::current_num_threads()).collect();
        let execution = Execution::new(control, folder, jobs.len());
        let all = execution.perform(&jobs, &Vec::from_iter(&jobs));
        unless_all_failed(self.results(&analyses, all.ok_or_else(|| execution.into_error())?))
    }

    pub(crate) fn recorder<'a>(
        &'a self,
        analyses: &'a [Analysis],
        (case, algorithm): Position,
    ) -> Recorder<'a> {
        let registry = &self.experiment.registry;
        let (metrics, functions) = (registry.metrics(), registry.metric_functions());
        let recorder = Recorder {
            case: &self.cases[case],
            algorithm,
            analysis: &analyses[case],
            metrics,
            functions,
            is_trial: false,
        };
        self.trial_metric.as_ref().map_or(recorder, |metric| recorder.for_trial(metric))
    }

    /// Every run under the steps of these `analyses`. Repeats are batched so as to leave none of `threads` idle.
    pub(crate) fn jobs<'a>(
        &'a self,
        analyses: &'a [Analysis],
        threads: usize,
    ) -> impl Iterator<Item = Job<'a>> {
        self.positions().zip(&self.origin().series).flat_map(move |(position, series)| {
            let (recorder, repeats) = (self.recorder(analyses, position), series.repeats);
            let batches = recorder.case.batches_repeats(recorder.algorithm);
            let size = if batches { repeats.div_ceil(threads as u64).min(MOST_BATCHED) } else { 1 };
            let job = move |first| Job {
                position,
                recorder,
                series,
                repeats: first..repeats.min(first + size),
            };
            (0..repeats).step_by(size as usize).map(job)
        })
    }
}
