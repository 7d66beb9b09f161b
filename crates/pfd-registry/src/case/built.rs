//! A case with its problem and its network built.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pfd_algo::Optimizer;
use pfd_algo::deployment::Exposure;
use pfd_analysis::ConsensusStep;
use pfd_core::random::Key;
use pfd_core::{Bounds, Sensitivities};

use super::needs;
use super::settings::Settings;
use crate::error::Error;
use crate::method::{Batch, MethodContext, Recipe};
use crate::network::Mixing;
use crate::own_method::{self, OwnMethod};
use crate::problem::{BuiltProblem, Cost, ProblemContext};
use crate::shared::Shared;

/// One combination of swept values, checked and ready to be analysed and run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Case {
    /// Its keys.
    pub settings: Settings,
    /// What is learned.
    pub problem: Box<dyn BuiltProblem>,
    /// Each εᵢ, unless the users are not simulated.
    pub sensitivities: Option<Sensitivities>,
    /// The network.
    pub mixing: Arc<Mixing>,
    /// One for each algorithm.
    pub profiles: Vec<Profile>,
    /// Where no user reacts: the problem with users who do, and their sensitivities.
    pub(super) reacting: Option<(Box<dyn BuiltProblem>, Sensitivities)>,
    /// `None` if each population sees only its own agent.
    pub(super) exposure: Option<Exposure>,
    pub(super) bounds: Bounds,
    /// θ⁰, with one number for each coordinate.
    pub(super) start: Vec<f64>,
    /// θ_PS, if the user has given it.
    pub(super) stable_point: Option<Vec<f64>>,
    first_move: OnceLock<f64>,
    pub(super) first_gradient: OnceLock<Option<f64>>,
}

/// What an algorithm's recipe says of its runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The most iterations of a run; see [`Case::length`].
    pub iterations: u64,
    /// About the iterations that the budget buys, if it is ever spent.
    pub(super) affordable: Option<u64>,
    /// Roughly the nanoseconds of one iteration. It paces the checks for a stop, which all ranks make
    /// together, so it is the same on each.
    pub work: u64,
    /// See [`Recipe::vectors`].
    pub vectors: usize,
    /// Whether it takes steps, unlike retraining.
    pub has_step: bool,
    /// Whether it calls a world of the user's own itself, and so cannot be handed observations.
    pub asks_world: bool,
    /// Whether it mixes over the network, so that the network's changes reach it.
    pub(super) uses_network: bool,
    /// See [`Recipe::pushes`].
    pub(super) pushes: bool,
    /// Whether each of several processes can hold some agents, and hear only from their neighbours.
    pub can_partition: bool,
    /// Whether its repeats can be the coordinates of one run, if the problem allows that.
    pub(super) can_batch: bool,
    /// See [`Recipe::consensus_step`].
    pub(super) consensus_step: Option<ConsensusStep>,
}

impl Case {
    /// Reads its files, builds its parts, and checks that each algorithm has what it needs.
    pub fn build(settings: Settings, shared: &Shared) -> Result<Self, Error> {
        let key = (settings.network.clone(), settings.problem.agent_names(shared)?);
        let mixing = shared.get(key, |(network, names)| Mixing::build(network, names))?;
        let (agents, response) = (mixing.agents(), &settings.response);
        let build = |sensitivities: Sensitivities| {
            let (seed, nodes) = (settings.seed, mixing.names.as_deref());
            let context = ProblemContext {
                agents: &agents,
                sensitivities: &sensitivities,
                seed,
                shared,
                nodes,
            };
            let problem = settings.problem.build(&context)?;
            let weighted = problem
                .agent_weights()
                .into_iter()
                .try_fold(sensitivities, Sensitivities::weighted)?;
            Ok::<_, Error>((problem, weighted))
        };
        let (problem, sensitivities) = build(response.sensitivities(&agents)?)?;
        let is_static = sensitivities.average() == 0.0 && problem.exact().is_some();
        let reacting = is_static
            .then(|| build(response.unit_sensitivities(agents.count)?))
            .and_then(Result::ok);
        let bounds = problem.bounds(settings.bounds)?;
        // No repeat has this number, and preparing a table takes the next.
        let stream = &mut Key::new(settings.seed, u64::MAX - 1).stream(0);
        let mut start = problem.start(&settings.start, stream)?;
        bounds.project(&mut start);
        let stable_point = settings.stable_point_for(&*problem)?;
        let mut case = Self {
            sensitivities: settings.problem.is_simulated().then_some(sensitivities),
            exposure: response.exposure(&mixing)?,
            profiles: Vec::new(),
            first_move: OnceLock::new(),
            first_gradient: OnceLock::new(),
            mixing: mixing.clone(),
            settings,
            problem,
            reacting,
            bounds,
            start,
            stable_point,
        };
        let profile =
            |algorithm| case.profile(algorithm).map_err(|error| error.in_entry(algorithm));
        case.profiles =
            (0..case.settings.algorithms.len()).map(profile).collect::<Result<_, _>>()?;
        let is_used = case.profiles.iter().any(|profile| profile.uses_network);
        if let Some(key) = case.settings.network.changes.key_of_change_alone().filter(|_| !is_used)
        {
            let complaint = "would have no effect, since no algorithm of this experiment mixes over the network";
            return Err(Error::key(key, complaint));
        }
        case.apply_budget()?;
        Ok(case)
    }

    /// The number of agents.
    pub fn agents(&self) -> usize {
        self.mixing.weights.agents()
    }

    /// The greatest ε_avg at which it could run within the same bounds, with a little room for rounding.
    pub(super) fn most_sensitivity(&self) -> f64 {
        let (problem, sensitivities) = match &self.reacting {
            Some((problem, unit)) => (problem, Some(unit)),
            None => (&self.problem, self.sensitivities.as_ref()),
        };
        let most = |own: &Sensitivities| own.average() * problem.most_strength(self.bounds);
        sensitivities.map_or(f64::INFINITY, most) * (1.0 + 1e-6)
    }

    /// The box that θ is kept in.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// θ⁰, within the bounds.
    pub fn start(&self) -> &[f64] {
        &self.start
    }

    /// The largest coordinate of one sample's gradient at the start, over all agents; `None` unless
    /// the users are simulated. It is the same for all algorithms and repeats.
    pub fn first_gradient(&self) -> Option<f64> {
        *self.first_gradient.get_or_init(|| {
            let problem =
                self.problem.sampled().filter(|_| self.settings.problem.is_simulated())?;
            let (start, mut gradient, mut largest) = (&self.start, self.start.clone(), 0.0_f64);
            for agent in 0..self.agents() {
                let stream = &mut Key::new(0, 0).stream(agent);
                if problem.sample_gradient(agent, start, start, 1, stream, &mut gradient).is_ok() {
                    largest = gradient.iter().fold(largest, |most, x| most.max(x.abs()));
                }
            }
            Some(largest)
        })
    }

    /// Lets go of the data of all agents but these. Nothing can be measured afterwards.
    pub fn keep_data_of(&mut self, agents: Range<usize>) -> Result<(), Error> {
        // Worked out now, since it takes the data of all agents.
        self.first_gradient();
        if let Some(smaller) = self.problem.for_agents(agents)? {
            (self.problem, self.reacting) = (smaller, None);
        }
        Ok(())
    }

    /// The function that the algorithm in this position is, if it is one.
    pub fn own_method(&self, algorithm: usize) -> Option<&dyn OwnMethod> {
        self.settings.algorithms[algorithm].own.as_deref()
    }

    /// The parts of the algorithm in this position.
    pub(super) fn recipe(&self, algorithm: usize) -> Result<Recipe<'_>, Error> {
        self.recipe_for(algorithm, false)
    }

    /// The same, perhaps for its [mean run](MethodContext::is_mean).
    pub(super) fn recipe_for(&self, algorithm: usize, is_mean: bool) -> Result<Recipe<'_>, Error> {
        let algorithm = &self.settings.algorithms[algorithm];
        let recipe = algorithm.method.build(&MethodContext {
            problem: &*self.problem,
            world: self.world(),
            agents: self.agents(),
            batch: algorithm.batch,
            bounds: self.bounds,
            start: &self.start,
            inertia: self.settings.response.inertia,
            is_mean,
            first_move: &self.first_move,
            mixing: &self.mixing,
        })?;
        Ok(Recipe { optimizer: algorithm.optimizer, ..recipe })
    }

    /// Roughly the nanoseconds of all agents' gradients.
    pub(super) fn usual_work(&self, batch: Batch) -> u64 {
        let cost = self.problem.cost_for(self.agents());
        match batch {
            Batch::Full => cost.terms * Cost::per_term(self.start.len()),
            Batch::Of(batch) => (self.agents() as u64 * (batch as u64 + 1))
                .saturating_mul(cost.per_sample)
                .saturating_add(20),
        }
    }

    fn profile(&self, position: usize) -> Result<Profile, Error> {
        let (settings, algorithm) = (&self.settings, &self.settings.algorithms[position]);
        needs::check(algorithm, settings, &*self.problem, &self.mixing)?;
        let recipe = self.recipe(position)?;
        if recipe.whole.is_some() && recipe.optimizer != Optimizer::Plain {
            let key = if recipe.optimizer.is_adaptive() { "optimizer" } else { "momentum" };
            let complaint = format!("does not go with \"{}\": it takes no steps", algorithm.name);
            return Err(Error::key(format!("algorithm.{key}"), complaint));
        }
        // An exposure joins agents who are no neighbours, and sums one column in another order than several.
        let is_per_agent = (recipe.is_per_agent || recipe.is_separable)
            && recipe.whole.is_none()
            && self.exposure.is_none();
        let uses_network = recipe.mixer.is_none() && recipe.whole.is_none();
        let calls = recipe
            .function
            .as_ref()
            .map_or(0, |_| own_method::work(self.agents() * self.start.len()));
        if recipe.pushes && uses_network {
            self.mixing.prepare_pushing()?;
        }
        Ok(Profile {
            iterations: algorithm.method.rounds().unwrap_or(settings.iterations),
            affordable: None,
            work: recipe
                .work
                .unwrap_or(self.usual_work(algorithm.batch))
                .max(1)
                .saturating_add(calls),
            vectors: recipe.vectors + recipe.optimizer.vectors(),
            consensus_step: recipe.consensus_step,
            has_step: recipe.whole.is_none(),
            asks_world: self.world().is_some()
                && (recipe.gradient.is_some() || recipe.whole.is_some()),
            uses_network,
            pushes: recipe.pushes,
            can_partition: is_per_agent
                && uses_network
                && self.problem.is_infallible()
                && !settings.network.changes.is_gossip(),
            // Adam counts each agent's steps, which is no number for each coordinate.
            can_batch: is_per_agent
                && recipe.is_separable
                && !recipe.optimizer.is_adaptive()
                && recipe.gradient.is_none()
                && !recipe.pushes
                && self.mixing.time_varying.is_none(),
        })
    }
}
