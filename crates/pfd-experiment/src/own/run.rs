//! One run in a world of the user's own.

use std::io::{self, Write};
use std::sync::Arc;

use pfd_algo::{Costs, Simulation, Stepwise};
use pfd_analysis::Verdict;
use pfd_core::random::Key;
use pfd_core::{Bounds, Rows};
use pfd_registry::case::Case;

use super::learner::{Learner, Paused};
use crate::error::Error;
use crate::folder::Checkpoint;
use crate::measure::Recorder;
use crate::partial_results::{PartialResults, Position};
use crate::plan::Plan;
use crate::results::Record;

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
        Ok(Self { plan, position, repeat, names, learner, records: Vec::new(), failure: None })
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

    /// Whether it has done the experiment's `iterations`, or has diverged. It can still go on.
    pub fn is_done(&self) -> bool {
        self.iteration() >= self.length()
            || self.recorder().is_past_limit(&self.records, self.decisions())
    }

    /// [`Stepwise::observe`] with the experiment's `problem.loss`.
    pub fn observe<Batch: IntoIterator<Item: AsRef<[f64]>>>(
        &mut self,
        batches: impl IntoIterator<Item = Batch, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        let missing =
            || Error::key("problem.loss", "is missing; name a loss, or hand in gradients");
        let loss = self.plan.cases[self.position.0].problem.loss().ok_or_else(missing)?;
        let outcome = told(&mut self.learner)?.observe(loss, batches);
        self.after(outcome)
    }

    /// [`Stepwise::descend`].
    pub fn descend(
        &mut self,
        gradients: impl IntoIterator<Item: AsRef<[f64]>, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        let outcome = told(&mut self.learner)?.descend(gradients);
        self.after(outcome)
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
                let outcome = world.teach(told(&mut self.learner)?, key);
                self.after(outcome)?;
            }
            return Ok(());
        };
        let mut simulation = self.resumed(&plan, paused.iteration, paused.costs, &paused.state)?;
        let (recorder, last) =
            (plan.recorder(&plan.analyses, self.position), last.min(self.length()));
        let mut go_on = |records: &mut Vec<Record>| {
            while simulation.iteration() < last
                && !recorder.is_past_limit(records, simulation.decisions())
            {
                let iteration = simulation.iteration() + 1;
                simulation.advance_to(iteration).map_err(|error| placed(error, iteration, case))?;
                record_if_due(
                    recorder,
                    records,
                    iteration,
                    simulation.costs(),
                    simulation.decisions(),
                )?;
            }
            Ok(())
        };
        let outcome = go_on(&mut self.records);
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
        let checkpoint = Checkpoint {
            iteration: self.iteration(),
            costs: self.learner.costs(),
            step: self.verdict().step,
            records: self.records.clone(),
            state: self.learner.save(),
        };
        checkpoint.write(&self.names[0], to)
    }

    /// Returns to a checkpoint of the same run of the same experiment.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(), Error> {
        let saved = Checkpoint::read(&[&self.names[0], &self.names[1]], checkpoint)
            .map_err(|why| Error::Input(format!("the checkpoint {why}")))?;
        let Checkpoint { iteration, costs, step, records, state } =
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
        self.records = records;
        Ok(())
    }

    /// Takes the record that is due after an iteration, or names the agent that `outcome` blames.
    fn after(&mut self, outcome: Result<(), pfd_algo::Error>) -> Result<(), Error> {
        outcome.map_err(|error| placed(error, self.iteration() + 1, self.case()))?;
        let (recorder, learner) =
            (self.plan.recorder(&self.plan.analyses, self.position), &self.learner);
        record_if_due(
            recorder,
            &mut self.records,
            learner.iteration(),
            learner.costs(),
            learner.decisions(),
        )
    }

    pub(super) fn outcome(&self) -> PartialResults {
        let (recorder, mut records) = (self.recorder(), self.records.clone());
        let last =
            recorder.record(&mut records, self.iteration(), self.learner.costs(), self.decisions());
        let failure = self.failure.clone().or(last.err().map(|error| error.to_string()));
        let run = recorder.conclude(self.repeat, failure, self.decisions(), records);
        PartialResults::of_runs(self.position, vec![run])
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

fn record_if_due(
    recorder: Recorder,
    records: &mut Vec<Record>,
    iteration: u64,
    costs: Costs,
    decisions: &Rows,
) -> Result<(), Error> {
    let due = recorder.next_record(records.last().map_or(0, |last| last.iteration));
    if iteration == due { recorder.record(records, iteration, costs, decisions) } else { Ok(()) }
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
