//! Jobs on threads, until all are done or one fails.

mod budget;
mod expected;
mod job;

use std::sync::OnceLock;

pub(crate) use budget::advance_within;
pub(crate) use job::Job;
use pfd_registry::OwnMethod;
use rayon::prelude::*;

use crate::folder::Folder;
use crate::partial_results::PartialResults;
use crate::process_group::OneProcess;
use crate::{Control, Error, Run};

/// What all jobs of one call share.
pub(crate) struct Execution<'a> {
    control: &'a Control,
    folder: Option<&'a Folder>,
    /// Whether there are too few jobs to keep the threads busy, so that each may use them all.
    within_runs: bool,
    /// The first error of any job. The others then save their state and stop.
    failure: OnceLock<Error>,
}

impl<'a> Execution<'a> {
    /// For this many `jobs` at once.
    pub fn new(control: &'a Control, folder: Option<&'a Folder>, jobs: usize) -> Self {
        let within_runs = jobs < rayon::current_num_threads();
        Self { control, folder, within_runs, failure: OnceLock::new() }
    }

    /// Runs `jobs` on rayon's threads, and works out the expected curves of `predicted` beside them.
    /// `None` if it ended early, for the reason that [`Self::into_error`] gives.
    pub fn perform(&self, jobs: &[Job], predicted: &[&Job]) -> Option<PartialResults> {
        let firsts = predicted.par_iter().with_max_len(1).filter(|job| job.repeats.start == 0);
        let curves = firsts.map(|job| {
            self.attempt(|| expected::expected(job, || self.should_stop()))
                .map(|curve| PartialResults::of_expected(job.position, curve))
        });
        let (runs, curves) =
            rayon::join(|| self.run_all(jobs), || curves.collect::<Option<Vec<_>>>());
        let runs =
            jobs.iter().zip(runs?).map(|(job, runs)| PartialResults::of_runs(job.position, runs));
        Some(runs.chain(curves?).fold(PartialResults::default(), PartialResults::merge))
    }

    /// The runs of each job; `None` as for [`Self::perform`].
    pub fn run_all(&self, jobs: &[Job]) -> Option<Vec<Vec<Run>>> {
        let (functions, others): (Vec<_>, Vec<_>) =
            (0..jobs.len()).partition(|&at| own_method(&jobs[at]).is_some());
        // An interpreter runs one function at a time, so more threads would only wait for it.
        let in_turn =
            || functions.iter().map(|&at| Some((at, self.run_function(&jobs[at])?))).collect();
        let at_once = || {
            others.par_iter().with_max_len(1).map(|&at| Some((at, self.run(&jobs[at])?))).collect()
        };
        let (functions, others): (Option<Vec<_>>, Option<Vec<_>>) = rayon::join(in_turn, at_once);
        let mut all = functions?;
        all.extend(others?);
        all.sort_by_key(|&(at, _)| at);
        Some(all.into_iter().map(|(_, runs)| runs).collect())
    }

    fn run(&self, job: &Job) -> Option<Vec<Run>> {
        self.attempt(|| job.run(self, &OneProcess))
    }

    fn run_function(&self, job: &Job) -> Option<Vec<Run>> {
        let (method, mut runs) = (own_method(job)?, None);
        // Other jobs call such a model while they hold locks, so its thread must stay free for them.
        match job.recorder.case.problem.has_own_model() {
            true => runs = self.run(job),
            false => method.host(&mut || runs = self.run(job)),
        }
        if method.has_failed() {
            let why = format!("a call of the method `{}` has failed", method.name());
            _ = self.failure.set(Error::Failed(why));
            return None;
        }
        runs
    }

    pub fn into_error(self) -> Error {
        self.failure.into_inner().unwrap_or(Error::Interrupted)
    }

    pub fn should_stop(&self) -> bool {
        self.control.is_stopped() || self.failure.get().is_some()
    }

    /// Does `work` unless it is time to stop, and keeps its error.
    fn attempt<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Option<T> {
        match if self.should_stop() { Err(Error::Interrupted) } else { work() } {
            Ok(done) => Some(done),
            Err(Error::Interrupted) => None,
            Err(error) => {
                _ = self.failure.set(error);
                None
            }
        }
    }
}

fn own_method<'a>(job: &Job<'a>) -> Option<&'a dyn OwnMethod> {
    job.recorder.case.own_method(job.recorder.algorithm)
}
