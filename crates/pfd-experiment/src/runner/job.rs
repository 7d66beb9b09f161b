//! Runs, from their first iteration or their checkpoint to their end.

use std::ops::Range;
use std::time::{Duration, Instant};

use pfd_algo::Simulation;
use pfd_analysis::Verdict;
use pfd_registry::case::Profile;

use super::Execution;
use super::budget::advance_within;
use crate::error::Error;
use crate::folder::{Checkpoint, Folder, SavedState};
use crate::measure::Recorder;
use crate::partial_results::Position;
use crate::process_group::ProcessGroup;
use crate::results::{Reached, Record, Run, Series};

/// The work between two looks at the control and the clock: some tens of milliseconds.
const SLICE: u64 = 30_000_000;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(3);

/// Consecutive repeats of one algorithm in one case: one, unless they can be batched.
#[derive(Clone)]
pub(crate) struct Job<'a> {
    pub position: Position,
    pub recorder: Recorder<'a>,
    pub series: &'a Series,
    pub repeats: Range<u64>,
}

/// A run under way.
struct Progress<'a> {
    repeat: u64,
    simulation: Simulation<'a>,
    records: Vec<Record>,
    targets: Vec<Reached>,
    /// Whether another iteration would exceed its budget.
    is_spent: bool,
    /// The iteration of its checkpoint.
    saved: u64,
    /// Why it cannot go on.
    failure: Option<String>,
}

impl Progress<'_> {
    fn can_go_on(&self) -> bool {
        !self.simulation.diverged() && self.failure.is_none() && !self.is_spent
    }
}

impl<'a> Job<'a> {
    pub fn verdict(&self) -> &'a Verdict {
        &self.recorder.analysis.algorithms[self.recorder.algorithm]
    }

    pub fn profile(&self) -> Profile {
        self.recorder.case.profiles[self.recorder.algorithm]
    }

    pub fn work(&self) -> u64 {
        self.length().saturating_mul(self.work_per_iteration())
    }

    /// The iterations that it is expected to last.
    pub fn length(&self) -> u64 {
        self.series.iterations.min(self.recorder.case.length(self.recorder.algorithm))
    }

    fn work_per_iteration(&self) -> u64 {
        self.profile().work.saturating_mul(self.repeats.end - self.repeats.start)
    }

    fn limit(&self) -> f64 {
        self.recorder.divergence_limit(&[])
    }

    /// Only the leader of the `group` gets the runs.
    pub fn run(
        &self,
        execution: &Execution,
        group: &'a impl ProcessGroup,
    ) -> Result<Vec<Run>, Error> {
        let mut runs: Vec<Progress> = self
            .repeats
            .clone()
            .map(|repeat| self.resume(repeat, execution, group))
            .collect::<Result<_, _>>()?;
        let Recorder { case, algorithm, .. } = self.recorder;
        let batched = (runs.len() > 1)
            .then(|| case.batched(algorithm, self.verdict().step, self.repeats.clone()));
        let mut batched = batched.transpose()?.flatten().map(|all| all.with_limit(self.limit()));
        let (last, pace) = (self.series.iterations, self.work_per_iteration());
        let slowest = |runs: &[Progress]| {
            runs.iter()
                .filter(|run| run.can_go_on())
                .map(|run| run.simulation.iteration())
                .min()
                .unwrap_or(last)
        };

        let mut done = slowest(&runs);
        let mut next_checkpoint = Instant::now() + CHECKPOINT_INTERVAL;
        let work_until = |iteration: u64| iteration.min(self.length()).saturating_mul(pace);
        execution.control.advance(work_until(done));
        while done < last && !group.any(execution.should_stop()) {
            let due = self.recorder.next_record(done);
            let check = self.next_check(&runs, done, group)?;
            let target = due.min(check).min(last).min(done + SLICE.div_ceil(pace));
            let in_step =
                runs.iter().all(|run| run.simulation.iteration() == done && run.can_go_on());
            if let Some(batched) = batched.as_mut().filter(|_| in_step) {
                batched.advance_batched(
                    &mut runs.iter_mut().map(|run| &mut run.simulation).collect::<Vec<_>>(),
                    target,
                )?;
            }
            for run in runs.iter_mut().filter(|run| run.can_go_on()) {
                let budget = (self.series.budget, self.length());
                match advance_within(&mut run.simulation, target, budget, group) {
                    Ok(is_spent) => run.is_spent = is_spent,
                    Err(why) => run.failure = Some(why.to_string()),
                }
            }
            // Also those that have just diverged, whether in a batch or alone.
            for run in &mut runs {
                let iteration = run.simulation.iteration();
                if iteration == due || iteration == check {
                    self.measure(run, iteration == due, group)?;
                }
            }
            let before = std::mem::replace(&mut done, slowest(&runs));
            execution.control.advance(work_until(done) - work_until(before));
            if group.any(Instant::now() > next_checkpoint) {
                let began = Instant::now();
                self.save(&mut runs, execution, group)?;
                // However large the state or slow the disk, saving stays a small share of the time.
                next_checkpoint = Instant::now() + CHECKPOINT_INTERVAL.max(30 * began.elapsed());
            }
        }
        self.save(&mut runs, execution, group)?;
        if done < last {
            Err(Error::Interrupted)
        } else {
            runs.iter_mut().try_for_each(|run| self.measure(run, true, group))?;
            let runs = runs.into_iter().filter_map(|run| self.conclude(run, group)).collect();
            self.check_problem().map(|()| runs)
        }
    }

    fn check_problem(&self) -> Result<(), Error> {
        if self.recorder.case.problem.has_failed() {
            return Err(Error::Failed("a call of the model has failed".into()));
        }
        Ok(())
    }

    /// The next iteration at which any of the `runs` is held against its targets. Only the leader knows which are open.
    fn next_check(
        &self,
        runs: &[Progress],
        done: u64,
        group: &impl ProcessGroup,
    ) -> Result<u64, Error> {
        if self.recorder.case.settings.targets.is_empty() {
            return Ok(u64::MAX);
        }
        let each = runs.iter().filter_map(|run| self.recorder.next_check(&run.targets, done));
        group.of_leader(each.min().unwrap_or(u64::MAX))
    }

    /// Checks the targets, after a record if one `is_due`. An error comes before the run is saved, so no
    /// checkpoint has a record with a hole.
    fn measure(
        &self,
        run: &mut Progress,
        is_due: bool,
        group: &impl ProcessGroup,
    ) -> Result<(), Error> {
        let Progress { simulation, records, targets, .. } = run;
        let iteration = simulation.iteration();
        let outcome = group.inspect(simulation, |costs, decisions| {
            if is_due {
                self.recorder.record(records, iteration, costs, decisions)?;
            }
            self.recorder.check_targets(targets, records, (iteration, costs), decisions)
        });
        match self.recorder.functions {
            [] => Ok(()),
            _ => group.agree(outcome.unwrap_or(Ok(()))),
        }
    }

    fn recall(
        &self,
        repeat: u64,
        folder: &Folder,
    ) -> Result<Option<(Checkpoint, SavedState)>, Error> {
        let name = self.series.run_name(repeat);
        match folder.recall(&name)? {
            Some((saved, _)) if saved.step != self.verdict().step => {
                Err(folder.unusable(&name, "was made with another step than the other repeats"))
            }
            saved => Ok(saved
                .map(|(saved, state)| (saved.with_bits(self.recorder.case.start().len()), state))),
        }
    }

    fn resume(
        &self,
        repeat: u64,
        execution: &Execution,
        group: &'a impl ProcessGroup,
    ) -> Result<Progress<'a>, Error> {
        let Recorder { case, algorithm, .. } = self.recorder;
        let built = case.simulation(algorithm, self.verdict().step, repeat, group.part());
        let simulation = group.agree(built.map_err(Error::from))?.with_limit(self.limit());
        let mut simulation = if execution.within_runs { simulation.parallel() } else { simulation };
        let recall = || execution.folder.map_or(Ok(None), |folder| self.recall(repeat, folder));
        let (records, targets) = match group.restore(&mut simulation, recall)? {
            Some(saved) => (saved.records, saved.targets),
            None => (Vec::new(), self.recorder.open_targets()),
        };
        let saved = simulation.iteration();
        Ok(Progress { repeat, simulation, records, targets, is_spent: false, saved, failure: None })
    }

    fn save(
        &self,
        runs: &mut [Progress],
        execution: &Execution,
        group: &impl ProcessGroup,
    ) -> Result<(), Error> {
        self.check_problem()?;
        let Some(folder) = execution.folder else { return Ok(()) };
        let _saving = execution.control.saving();
        // A failed iteration may have changed a part of the state.
        let is_unsaved =
            |run: &&mut Progress| run.saved < run.simulation.iteration() && run.failure.is_none();
        for run in runs.iter_mut().filter(is_unsaved) {
            let (iteration, step) = (run.simulation.iteration(), self.verdict().step);
            group.save(&mut run.simulation, |costs, pieces| {
                let (records, targets) = (run.records.clone(), run.targets.clone());
                let checkpoint =
                    Checkpoint { iteration, costs, step, records, targets, state: Vec::new() };
                folder.store(&self.series.run_name(run.repeat), checkpoint, pieces)
            })?;
            run.saved = iteration;
        }
        Ok(())
    }

    fn conclude(&self, run: Progress, group: &impl ProcessGroup) -> Option<Run> {
        let Progress { repeat, simulation, records, targets, failure, .. } = run;
        group.end(&simulation);
        group.inspect(&simulation, |_, decisions| {
            self.recorder.conclude(repeat, failure, decisions, records, targets)
        })
    }
}
