//! Runs, from their first iteration or their checkpoint to their end.

use std::ops::Range;

use std::time::{Duration, Instant};

use pfd_algo::{Costs, Simulation};
use pfd_core::Rows;

use super::Execution;
use crate::crew::Crew;
use crate::folder::{Checkpoint, Folder};
use crate::harvest::Place;
use crate::settings::Algorithm;
use crate::system::System;
use crate::{Analysis, Error, Forecast, Record, Run, Status};

/// The work between two looks at the control and the clock: some tens of milliseconds.
const SLICE: u64 = 30_000_000;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(3);

/// Consecutive repeats of one algorithm in one case: one, unless they can run abreast.
#[derive(Clone)]
pub(crate) struct Job<'a> {
    pub place: Place,
    pub system: &'a System,
    pub analysis: &'a Analysis,
    pub algorithm: &'a Algorithm,
    pub forecast: &'a Forecast,
    pub repeats: Range<u64>,
}

/// A run under way.
struct Progress<'a> {
    repeat: u64,
    simulation: Simulation<'a>,
    records: Vec<Record>,
    /// The iteration of its checkpoint.
    saved: u64,
}

impl<'a> Job<'a> {
    pub fn work(&self) -> u64 {
        self.system.iterations(self.algorithm).saturating_mul(self.pace())
    }

    fn pace(&self) -> u64 {
        self.system
            .work_per_iteration(self.algorithm)
            .saturating_mul(self.repeats.end - self.repeats.start)
    }

    /// Only the leader of the `crew` gets the runs.
    pub fn run(&self, execution: &Execution, crew: &'a impl Crew) -> Result<Vec<Run>, Error> {
        let mut runs: Vec<Progress> = self
            .repeats
            .clone()
            .map(|repeat| self.resume(repeat, execution, crew))
            .collect::<Result<_, _>>()?;
        let mut abreast =
            self.system.abreast(self.algorithm, self.forecast.step, self.repeats.clone())?;
        let last = self.system.iterations(self.algorithm);
        let pace = self.pace();
        let slowest = |runs: &[Progress]| {
            runs.iter()
                .filter(|run| !run.simulation.diverged())
                .map(|run| run.simulation.iteration())
                .min()
                .unwrap_or(last)
        };

        let mut done = slowest(&runs);
        let mut next_checkpoint = Instant::now() + CHECKPOINT_INTERVAL;
        execution.control.advance(done.saturating_mul(pace));
        while done < last && !crew.any(execution.should_stop()) {
            let due = self.next_record(done);
            let target = due.min(last).min(done + SLICE.div_ceil(pace));
            let in_step = runs
                .iter()
                .all(|run| run.simulation.iteration() == done && !run.simulation.diverged());
            if let Some(abreast) = abreast.as_mut().filter(|_| in_step) {
                abreast.advance_abreast(
                    &mut runs.iter_mut().map(|run| &mut run.simulation).collect::<Vec<_>>(),
                    target,
                )?;
            }
            for run in &mut runs {
                run.simulation.advance_to(target)?;
                if run.simulation.iteration() == due {
                    crew.inspect(&run.simulation, |costs, decisions| {
                        self.record(&mut run.records, due, costs, decisions)
                    });
                }
            }
            let before = std::mem::replace(&mut done, slowest(&runs));
            execution.control.advance((done - before).saturating_mul(pace));
            if crew.any(Instant::now() > next_checkpoint) {
                let began = Instant::now();
                self.save(&mut runs, execution.folder, crew)?;
                // However large the state or slow the disk, saving stays a small share of the time.
                next_checkpoint = Instant::now() + CHECKPOINT_INTERVAL.max(30 * began.elapsed());
            }
        }
        self.save(&mut runs, execution.folder, crew)?;
        if done < last {
            Err(Error::Interrupted)
        } else {
            Ok(runs.into_iter().filter_map(|run| self.conclude(run, crew)).collect())
        }
    }

    /// The furthest iteration in its checkpoints, all of which must be sound.
    pub fn furthest_saved(&self, folder: &Folder) -> Result<u64, Error> {
        self.repeats.clone().try_fold(0, |furthest, repeat| {
            Ok(self.recall(repeat, folder)?.map_or(0, |saved| saved.iteration).max(furthest))
        })
    }

    fn run_name(&self, repeat: u64) -> String {
        format!("case{}-algorithm{}-repeat{repeat}", self.place.0, self.place.1)
    }

    fn recall(&self, repeat: u64, folder: &Folder) -> Result<Option<Checkpoint>, Error> {
        match folder.recall(&self.run_name(repeat))? {
            Some(saved) if saved.step != self.forecast.step => {
                Err(folder.unusable(&self.run_name(repeat), "was made with another step"))
            }
            saved => Ok(saved),
        }
    }

    fn resume(
        &self,
        repeat: u64,
        execution: &Execution,
        crew: &'a impl Crew,
    ) -> Result<Progress<'a>, Error> {
        let built =
            self.system.simulation(self.algorithm, self.forecast.step, repeat, crew.courier());
        let simulation = crew.agree(built)?;
        let mut simulation = if execution.within_runs { simulation.parallel() } else { simulation };
        let recall = || execution.folder.map_or(Ok(None), |folder| self.recall(repeat, folder));
        let records = crew.restore(&mut simulation, recall)?;
        Ok(Progress { repeat, saved: simulation.iteration(), simulation, records })
    }

    fn save(
        &self,
        runs: &mut [Progress],
        folder: Option<&Folder>,
        crew: &impl Crew,
    ) -> Result<(), Error> {
        let Some(folder) = folder else { return Ok(()) };
        for run in runs.iter_mut().filter(|run| run.saved < run.simulation.iteration()) {
            let (iteration, step) = (run.simulation.iteration(), self.forecast.step);
            let stored = crew.save(&mut run.simulation).map_or(Ok(()), |(costs, state)| {
                let records = run.records.clone();
                let checkpoint = Checkpoint { iteration, costs, step, records, state };
                folder.store(&self.run_name(run.repeat), &checkpoint)
            });
            crew.agree(stored)?;
            run.saved = iteration;
        }
        Ok(())
    }

    fn record(&self, records: &mut Vec<Record>, iteration: u64, costs: Costs, decisions: &Rows) {
        if records.last().is_none_or(|last| last.iteration < iteration) {
            records.push(self.measure(iteration, costs, decisions));
        }
    }

    fn conclude(&self, run: Progress, crew: &impl Crew) -> Option<Run> {
        let Progress { repeat, simulation, mut records, .. } = run;
        crew.inspect(&simulation, |costs, decisions| {
            self.record(&mut records, simulation.iteration(), costs, decisions);
            Run {
                algorithm: self.algorithm.name.clone(),
                repeat,
                status: if simulation.diverged() { Status::Diverged } else { Status::Finished },
                expected_to_settle: self.forecast.expected_to_settle,
                step: self.forecast.step,
                iterations: simulation.iteration(),
                theta: decisions.mean(),
                decisions: decisions.clone(),
                records,
            }
        })
    }
}
