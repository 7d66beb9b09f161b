//! One run in a world of the user's own.

use std::io::{self, Write};
use std::sync::Arc;

use pfd_algo::{Costs, Simulation, Stepwise};
use pfd_analysis::Verdict;
use pfd_core::random::Key;
use pfd_core::{Bounds, Rows};
use pfd_registry::case::Case;

use super::learner::{Learner, Paused};
use crate::decisions::Decisions;
use crate::error::Error;
use crate::folder::Checkpoint;
use crate::measure::Recorder;
use crate::partial_results::{PartialResults, Position};
use crate::plan::Plan;
use crate::process_group::OneProcess;
use crate::results::{Reached, Record, Run};
use crate::runner::advance_within;

/// A [`Stepwise`] learner that keeps records: read [`Self::deployed`], and hand back what was
/// observed. What it refuses changes nothing. In a world that pfd can call, [`Self::advance`] does that.
#[derive(Debug)]
pub struct OwnRun {
    plan: Arc<Plan>,
    position: Position,
    repeat: u64,
    /// What tells its checkpoints from those of any other run, now and in format 1.
    names: [String; 2],
    learner: Learner,
    records: Vec<Record>,
    targets: Vec<Reached>,
    /// Whether an iteration has been undone, because it exceeded the budget.
    is_spent: bool,
    failure: Option<String>,
}

impl OwnRun {
    pub(super) fn new(
        plan: Arc<Plan>,
        position: Position,
        repeat: u64,
        names: [String; 2],
    ) -> Result<Self, Error> {
        let (case, algorithm) = position;
        let (step, case) = (plan.analyses[case].algorithms[algorithm].step, &plan.cases[case]);
        let learner = match case.profiles[algorithm].asks_world {
            true => Learner::Asking(Paused::of(case.simulation(algorithm, step, repeat, None)?)),
            false => Learner::Told(case.stepwise(algorithm, step, repeat)?.into()),
        };
        let (records, targets) =
            (Vec::new(), plan.recorder(&plan.analyses, position).open_targets());
        Ok(Self {
            plan,
            position,
            repeat,
            names,
            learner,
            records,
            targets,
            is_spent: false,
            failure: None,
        })
    }

    fn case(&self) -> &Case {
        &self.plan.cases[self.position.0]
    }

    fn verdict(&self) -> &Verdict {
        &self.plan.analyses[self.position.0].algorithms[self.position.1]
    }

    /// The experiment's seed and this run's repeat, from which its world should draw.
    pub fn seed(&self) -> [u64; 2] {
        [self.case().settings.seed, self.repeat]
    }

    /// The agents' names, in the order of the rows, if the network has any.
    pub fn agent_names(&self) -> Option<&[String]> {
        self.case().mixing.names.as_deref()
    }

    /// The box that θ is kept in.
    pub fn bounds(&self) -> Bounds {
        self.case().bounds()
    }

    /// Whether its method calls the world itself, so that only [`Self::advance`] takes it on.
    pub fn asks_world(&self) -> bool {
        matches!(self.learner, Learner::Asking(_))
    }

    /// What each agent's users are to see now.
    pub fn deployed(&self) -> &Rows {
        self.learner.deployed()
    }

    /// Every agent's θᵢ, where its gradient is to be taken.
    pub fn decisions(&self) -> &Rows {
        self.learner.decisions()
    }

    /// The iterations done.
    pub fn iteration(&self) -> u64 {
        self.learner.iteration()
    }

    /// Their share of the experiment's `iterations`.
    pub fn progress(&self) -> f64 {
        self.iteration() as f64 / self.length() as f64
    }

    fn length(&self) -> u64 {
        self.case().profiles[self.position.1].iterations
    }

    fn recorder(&self) -> Recorder<'_> {
        self.plan.recorder(&self.plan.analyses, self.position)
    }

    /// Whether it has done the experiment's `iterations`, has diverged, or has spent its budget. Only
    /// the budget keeps it from going on: the iteration that exceeds it is undone, and more are refused.
    pub fn is_done(&self) -> bool {
        self.iteration() >= self.length()
            || self.is_spent
            || self.recorder().is_past_limit(&self.records, self.decisions())
    }

    /// [`Stepwise::observe`] with the experiment's `problem.loss`.
    pub fn observe<Batch: IntoIterator<Item: AsRef<[f64]>>>(
        &mut self,
        batches: impl IntoIterator<Item = Batch, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        let missing =
            || Error::key("problem.loss", "is missing; name a loss, or hand in gradients");
        let plan = self.plan.clone();
        let loss = plan.cases[self.position.0].problem.loss().ok_or_else(missing)?;
        self.iterate(|learner| learner.observe(loss, batches))
    }

    /// [`Stepwise::descend`].
    pub fn descend(
        &mut self,
        gradients: impl IntoIterator<Item: AsRef<[f64]>, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        self.iterate(|learner| learner.descend(gradients))
    }

    /// Does so many more `iterations` in the [world](crate::Experiment::set_world), or fewer if it is
    /// [done](Self::is_done) before. How a run is cut into calls changes nothing in it.
    pub fn advance(&mut self, iterations: u64) -> Result<(), Error> {
        let (plan, last) = (self.plan.clone(), self.iteration().saturating_add(iterations));
        let case = &plan.cases[self.position.0];
        let missing =
            "a run advances by itself only in a world; hand one to `Experiment::set_world`";
        let world = case.world().ok_or_else(|| Error::Input(missing.into()))?;
        let Learner::Asking(paused) = &self.learner else {
            let key = Key::new(case.settings.seed, self.repeat);
            while self.iteration() < last && !self.is_done() {
                let key = key.child(self.iteration() + 1);
                self.iterate(|learner| world.teach(learner, key))?;
            }
            return Ok(());
        };
        let mut simulation = self.resumed(&plan, paused.iteration, paused.costs, &paused.state)?;
        let (recorder, last) =
            (plan.recorder(&plan.analyses, self.position), last.min(self.length()));
        let (budget, Self { records, targets, is_spent, .. }) = (case.settings.budget, &mut *self);
        let mut go_on = || {
            while simulation.iteration() < last
                && !*is_spent
                && !recorder.is_past_limit(records, simulation.decisions())
            {
                let iteration = simulation.iteration() + 1;
                *is_spent = advance_within(&mut simulation, iteration, (budget, 0), &OneProcess)
                    .map_err(|error| placed(error, iteration, case))?;
                let spent = (simulation.iteration(), simulation.costs());
                measure(recorder, records, targets, spent, simulation.decisions())?;
            }
            Ok(())
        };
        let outcome = go_on();
        self.learner = Learner::Asking(Paused::of(simulation));
        outcome
    }

    /// The simulation of a method that asks the world, in a saved state.
    fn resumed<'a>(
        &self,
        plan: &'a Plan,
        iteration: u64,
        costs: Costs,
        state: &[f64],
    ) -> Result<Simulation<'a>, Error> {
        let (case, algorithm) = self.position;
        let mut simulation =
            plan.cases[case].simulation(algorithm, self.verdict().step, self.repeat, None)?;
        simulation.restore(iteration, costs, state)?;
        Ok(simulation)
    }

    /// Marks it as [failed](crate::Status::Failed) in the results, so that the other runs can be reported.
    pub fn fail(&mut self, reason: String) {
        self.failure = Some(reason);
    }

    /// Writes the bytes from which [`Self::restore`] continues this run exactly.
    pub fn checkpoint(&mut self, to: &mut dyn Write) -> io::Result<()> {
        if let Learner::Told(learner) = &mut self.learner {
            learner.check_savable().map_err(io::Error::other)?;
        }
        let checkpoint = Checkpoint {
            iteration: self.iteration(),
            costs: self.learner.costs(),
            step: self.verdict().step,
            records: self.records.clone(),
            targets: self.targets.clone(),
            state: self.learner.save(),
        };
        checkpoint.write(&self.names[0], to)
    }

    /// Returns to a checkpoint of the same run of the same experiment.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(), Error> {
        let saved = Checkpoint::read(&[&self.names[0], &self.names[1]], checkpoint)
            .map_err(|why| Error::Input(format!("the checkpoint {why}")))?;
        let Checkpoint { iteration, costs, step, records, targets, state } =
            saved.with_bits(self.case().start().len());
        if self.verdict().step_is_automatic && step != self.verdict().step {
            let why =
                "was made with another automatic step; the world or the version of pfd differs";
            return Err(Error::Input(format!("the checkpoint {why}")));
        }
        if let Learner::Told(learner) = &mut self.learner {
            learner.restore(iteration, costs, &state)?;
        } else {
            self.learner =
                Learner::Asking(Paused::of(self.resumed(&self.plan, iteration, costs, &state)?));
        }
        (self.records, self.targets, self.is_spent) = (records, targets, false);
        Ok(())
    }

    /// Does one `iteration` of a learner that is told its answers, and measures what is due after it.
    fn iterate(
        &mut self,
        iteration: impl FnOnce(&mut Stepwise) -> Result<(), pfd_algo::Error>,
    ) -> Result<(), Error> {
        if self.is_spent {
            return Err(Error::key("budget", "is spent, so this run cannot go on"));
        }
        let recorder = self.plan.recorder(&self.plan.analyses, self.position);
        let (learner, budget) = (told(&mut self.learner)?, recorder.case.settings.budget);
        let (done, costs) = (learner.iteration(), learner.costs());
        let state = (!budget.is_unlimited()).then(|| learner.save());
        iteration(learner).map_err(|error| placed(error, done + 1, recorder.case))?;
        if let Some(state) = state.filter(|_| budget.exceeded_by(learner.costs()).is_some()) {
            self.is_spent = true;
            return Ok(learner.restore(done, costs, &state)?);
        }
        let spent = (learner.iteration(), learner.costs());
        measure(recorder, &mut self.records, &mut self.targets, spent, learner.decisions())
    }

    pub(super) fn outcome(&self) -> PartialResults {
        PartialResults::of_runs(self.position, vec![self.concluded()])
    }

    pub(super) fn concluded(&self) -> Run {
        let (recorder, mut records) = (self.recorder(), self.records.clone());
        let (mut targets, spent) = (self.targets.clone(), (self.iteration(), self.learner.costs()));
        let decisions = &Decisions::of(self.decisions());
        let last = recorder
            .record(&mut records, spent.0, spent.1, decisions)
            .and_then(|()| recorder.check_targets(&mut targets, &records, spent, decisions));
        let failure = self.failure.clone().or(last.err().map(|error| error.to_string()));
        recorder.conclude(self.repeat, failure, decisions, records, targets)
    }
}

fn told(learner: &mut Learner) -> Result<&mut Stepwise, Error> {
    match learner {
        Learner::Told(learner) => Ok(learner),
        Learner::Asking(_) => Err(Error::key(
            "algorithm.kind",
            "finds its own gradients, so it cannot be handed observations",
        )),
    }
}

/// Takes the record and checks the targets that are due at this iteration.
fn measure(
    recorder: Recorder,
    records: &mut Vec<Record>,
    targets: &mut [Reached],
    (iteration, costs): (u64, Costs),
    decisions: &Rows,
) -> Result<(), Error> {
    let decisions = &Decisions::of(decisions);
    if iteration == recorder.next_record(records.last().map_or(0, |last| last.iteration)) {
        recorder.record(records, iteration, costs, decisions)?;
    }
    recorder.check_targets(targets, records, (iteration, costs), decisions)
}

/// The error with its iteration, and with the name of any agent that it blames.
fn placed(error: pfd_algo::Error, iteration: u64, case: &Case) -> pfd_algo::Error {
    let error = match error {
        pfd_algo::Error::Probe { agent, name, fault } => {
            pfd_algo::Error::Observation { iteration, agent, name, fault }
        }
        other => other,
    };
    error.with_names(case.mixing.agents().names)
}
