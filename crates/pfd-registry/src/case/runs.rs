//! From an algorithm's recipe to a run. Algorithms are given by their position, and `step` is their verdict's.

use std::ops::Range;

use pfd_algo::deployment::{Hidden, Inertia, Lazy};
use pfd_algo::gradient::{BatchedRepeats, Estimator, Exact, Sampled, Scaled, Scattered};
use pfd_algo::mixer::{Mixer, Share};
use pfd_algo::{Costs, Learner, Simulation, Step, Stepwise};
use pfd_analysis::theory::Moments;
use pfd_analysis::{Limit, Verdict};
use pfd_core::random::Key;
use pfd_core::{Bounds, GaussianMean, Rows};

use super::built::Case;
use super::parts::Part;
use crate::error::Error;
use crate::method::{Batch, Recipe};
use crate::metric::Snapshot;
use crate::problem::BuiltProblem;

/// Beyond this many agents an iteration is long enough alone, and batching repeats gains nothing.
const MOST_BATCHED_AGENTS: usize = 200;
/// The covariance of [`Moments`] has an entry for every pair of agents.
const MOST_AGENTS_FOR_MOMENTS: usize = 1000;

impl Case {
    /// One repeat on simulated users. With a `part` it holds only that process's agents.
    pub fn simulation<'a>(
        &'a self,
        algorithm: usize,
        step: Option<Step>,
        repeat: u64,
        part: Option<Part<'a>>,
    ) -> Result<Simulation<'a>, Error> {
        let mut recipe = self.recipe(algorithm)?;
        if let Some(whole) = recipe.whole {
            return Ok(whole.with_key(Key::new(self.settings.seed, repeat)));
        }
        let mut gradient = self.gradient(algorithm, &mut recipe)?;
        if let Some(Part { agents: Share::Scattered(agents), .. }) = &part {
            gradient = Box::new(Scattered::new(gradient, agents));
        }
        let mixer = match part {
            Some(part) => part.mixer,
            None => self.mixer(&mut recipe),
        };
        let learner = Learner::new(gradient, mixer, self.required(algorithm, step)?);
        let learner = self.arrange(learner, self.lazy(algorithm), recipe)?.start(&self.start);
        Ok(Simulation::new(learner.seed(self.settings.seed, repeat).build()?))
    }

    /// One repeat that waits for its caller's observations.
    pub fn stepwise(
        &self,
        algorithm: usize,
        step: Option<Step>,
        repeat: u64,
    ) -> Result<Stepwise, Error> {
        let mut recipe = self.recipe(algorithm)?;
        if recipe.gradient.is_some() || recipe.whole.is_some() {
            let complaint = "finds its own gradients, so it cannot be handed observations";
            return Err(Error::key("algorithm.kind", complaint).in_entry(algorithm));
        }
        let step = self.required(algorithm, step)?;
        let learner = Learner::stepwise(self.start.len(), self.mixer(&mut recipe), step);
        let learner = self.arrange(learner, self.lazy(algorithm), recipe)?.start(&self.start);
        Ok(learner.seed(self.settings.seed, repeat).build()?)
    }

    /// The problem and batch, where repeats gain by running as the coordinates of one simulation.
    fn scalar_sampling(&self, algorithm: usize) -> Option<(&GaussianMean, usize)> {
        // A budget is checked run by run.
        let gains = self.start.len() == 1
            && self.agents() <= MOST_BATCHED_AGENTS
            && self.settings.budget.is_unlimited();
        let problem =
            self.problem.downcast_ref().filter(|_| gains && self.profiles[algorithm].can_batch);
        problem.zip(self.settings.algorithms[algorithm].batch.sampled())
    }

    /// Whether [`Self::batched`] gives anything.
    pub fn batches_repeats(&self, algorithm: usize) -> bool {
        self.scalar_sampling(algorithm).is_some()
    }

    /// The simulation that carries these `repeats` at once, each bit for bit as it would run alone.
    pub fn batched(
        &self,
        algorithm: usize,
        step: Option<Step>,
        repeats: Range<u64>,
    ) -> Result<Option<Simulation<'_>>, Error> {
        let Some((problem, batch)) = self.scalar_sampling(algorithm) else { return Ok(None) };
        let mut recipe = self.recipe(algorithm)?;
        let gradient = BatchedRepeats::new(problem, batch, self.settings.seed, repeats)?;
        let mixer: Box<dyn Mixer> = self.mixer(&mut recipe);
        let learner = Learner::new(gradient, mixer, self.required(algorithm, step)?);
        Ok(Some(Simulation::new(self.arrange(learner, self.lazy(algorithm), recipe)?.build()?)))
    }

    /// The recursion for the exact distribution of an algorithm's decisions, where there is one.
    pub fn moments(
        &self,
        algorithm: usize,
        verdict: &Verdict,
    ) -> Result<Option<Moments<'_>>, Error> {
        let applies = verdict.follows_linear_theory
            && self.bounds == Bounds::NONE
            && self.agents() <= MOST_AGENTS_FOR_MOMENTS;
        let Some((problem, step)) =
            self.problem.downcast_ref().zip(verdict.step).filter(|_| applies)
        else {
            return Ok(None);
        };
        let batch = self.settings.algorithms[algorithm].batch.size();
        let moments = Moments::new(problem, &self.mixing.weights, step, batch, &self.start)?;
        Ok(Some(if verdict.limit == Limit::StaticPoint { moments.unreactive() } else { moments }))
    }

    /// What a metric is shown of a run whose decisions have this `mean` and `consensus_error`.
    pub fn snapshot<'a>(
        &'a self,
        algorithm: usize,
        costs: Costs,
        decisions: &'a Rows,
        mean: &'a [f64],
        consensus_error: f64,
    ) -> Snapshot<'a> {
        let has_step = self.profiles[algorithm].has_step;
        let is_sampled = match self.problem.sampled() {
            Some(_) => has_step && self.settings.algorithms[algorithm].batch != Batch::Full,
            None => costs.samples > 0,
        };
        let problem = &*self.problem;
        Snapshot {
            problem,
            decisions,
            mean,
            consensus_error,
            costs,
            is_sampled,
            has_step,
            case: self,
            risk_and_norm: None,
        }
    }

    /// The step, or why the user must give one.
    pub fn required(&self, algorithm: usize, step: Option<Step>) -> Result<Step, Error> {
        step.ok_or_else(|| {
            let why = match self.problem.exact() {
                Some(_) => "a method without a theory".to_owned(),
                None if !self.settings.problem.is_simulated() && self.world().is_none() => {
                    "users who cannot be probed, as those of a `Stepwise`, since \"auto\" calls the world to \
                     find a step"
                        .to_owned()
                }
                None => match self.check_size_for_probes() {
 Ok(()) => "a method without a theory".to_owned(),
 Err(limit) => format!("{}, which has no exact expectations, since {limit}", self.settings.problem_name),
 },
            };
            let can_tune = self.settings.problem.is_simulated() || self.world().is_some();
            let tuned = if can_tune { ", or \"tuned\"" } else { "" };
            let forms = "a number such as 0.01, or { a0 = …, a1 = … } for a0/(a1 + t)";
            Error::key("algorithm.step", format!("must be given for {why}: {forms}{tuned}"))
                .in_entry(algorithm)
        })
    }

    /// The problem that a method meets: where it hides its decisions, nobody reacts.
    pub(super) fn problem_under(&self, recipe: &Recipe) -> &dyn BuiltProblem {
        self.problem.unreactive().filter(|_| recipe.is_hidden).unwrap_or(&*self.problem)
    }

    pub(super) fn gradient<'a>(
        &'a self,
        algorithm: usize,
        recipe: &mut Recipe<'a>,
    ) -> Result<Box<dyn Estimator + 'a>, Error> {
        let (problem, batch) =
            (self.problem_under(recipe), self.settings.algorithms[algorithm].batch);
        let gradient: Box<dyn Estimator> =
            match (recipe.gradient.take(), batch, problem.sampled(), problem.exact()) {
                (Some(own), ..) => own,
                (_, Batch::Of(batch), Some(sampled), _) => Box::new(Sampled::new(sampled, batch)?),
                (_, Batch::Full, _, Some(exact)) => Box::new(Exact(exact)),
                _ => return Err(Error::key("problem.kind", "has no users to simulate")),
            };
        Ok(match problem.agent_weights().filter(|_| recipe.is_unweighted) {
            Some(weights) => {
                Box::new(Scaled::new(gradient, weights.iter().map(|w| w.recip()).collect())?)
            }
            None => gradient,
        })
    }

    fn lazy(&self, algorithm: usize) -> Option<&Lazy> {
        self.settings.algorithms[algorithm].lazy.as_ref()
    }

    pub(super) fn mixer(&self, recipe: &mut Recipe) -> Box<dyn Mixer + Send> {
        recipe.mixer.take().unwrap_or_else(|| self.mixing.mixer(recipe.pushes))
    }

    /// Gives the learner its bounds, its update and its stages of deployment.
    pub(super) fn arrange<'a, Users>(
        &self,
        learner: Learner<'a, Users>,
        lazy: Option<&Lazy>,
        recipe: Recipe,
    ) -> Result<Learner<'a, Users>, Error> {
        let mut learner =
            learner.bounds(self.bounds).boxed_update(recipe.update).optimizer(recipe.optimizer);
        if let Some(function) = recipe.function {
            learner = learner.function(function);
        }
        if recipe.is_hidden {
            return Ok(learner.deployment(Hidden));
        }
        if let Some(lazy) = lazy {
            learner = learner.deployment(lazy.clone());
        }
        if let Some(exposure) = &self.exposure {
            learner = learner.deployment(exposure.clone());
        }
        if self.settings.response.inertia > 0.0 {
            learner = learner.deployment(Inertia::new(self.settings.response.inertia)?);
        }
        Ok(learner)
    }
}
