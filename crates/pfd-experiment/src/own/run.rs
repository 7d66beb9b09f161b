//! One run in a world of the user's own.

use std::io::{self, Write};
use std::sync::Arc;

use pfd_algo::Stepwise;
use pfd_analysis::Verdict;
use pfd_core::Rows;
use pfd_registry::case::Case;

use crate::error::Error;
use crate::folder::Checkpoint;
use crate::partial_results::{PartialResults, Position};
use crate::plan::Plan;
use crate::results::Record;

/// A [`Stepwise`] learner that keeps records: read [`Self::deployed`], and hand back what was
/// observed. What it refuses changes nothing.
#[derive(Debug)]
pub struct OwnRun {
    plan: Arc<Plan>,
    position: Position,
    repeat: u64,
    /// What tells its checkpoints from those of any other run, now and in format 1.
    names: [String; 2],
    learner: Stepwise,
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
        let learner = plan.cases[case].stepwise(
            algorithm,
            plan.analyses[case].algorithms[algorithm].step,
            repeat,
        )?;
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
        self.iteration() as f64 / self.case().settings.iterations as f64
    }

    /// Whether it has done the experiment's `iterations`, or has diverged. It can still go on.
    pub fn is_done(&self) -> bool {
        let recorder = self.plan.recorder(&self.plan.analyses, self.position);
        self.iteration() >= self.case().settings.iterations
            || recorder.is_past_limit(&self.records, self.decisions())
    }

    /// [`Stepwise::observe`] with the experiment's `problem.loss`.
    pub fn observe<Batch: IntoIterator<Item: AsRef<[f64]>>>(
        &mut self,
        batches: impl IntoIterator<Item = Batch, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        let missing =
            || Error::key("problem.loss", "is missing; name a loss, or hand in gradients");
        let loss = self.plan.cases[self.position.0].problem.loss().ok_or_else(missing)?;
        let outcome = self.learner.observe(loss, batches);
        self.after(outcome)
    }

    /// [`Stepwise::descend`].
    pub fn descend(
        &mut self,
        gradients: impl IntoIterator<Item: AsRef<[f64]>, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        let outcome = self.learner.descend(gradients);
        self.after(outcome)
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
        self.learner.restore(saved.iteration, saved.costs, &saved.state)?;
        self.records = saved.records;
        Ok(())
    }

    /// Takes the record that is due after an iteration, or names the agent that `outcome` blames.
    fn after(&mut self, outcome: Result<(), pfd_algo::Error>) -> Result<(), Error> {
        outcome.map_err(|error| error.with_names(self.case().mixing.agents().names))?;
        let (recorder, learner) =
            (self.plan.recorder(&self.plan.analyses, self.position), &self.learner);
        if learner.iteration()
            == recorder.next_record(self.records.last().map_or(0, |last| last.iteration))
        {
            recorder.record(
                &mut self.records,
                learner.iteration(),
                learner.costs(),
                learner.decisions(),
            );
        }
        Ok(())
    }

    pub(super) fn outcome(&self) -> PartialResults {
        let (recorder, mut records) =
            (self.plan.recorder(&self.plan.analyses, self.position), self.records.clone());
        recorder.record(&mut records, self.iteration(), self.learner.costs(), self.decisions());
        let run = recorder.conclude(self.repeat, self.failure.clone(), self.decisions(), records);
        PartialResults::of_runs(self.position, vec![run])
    }
}
