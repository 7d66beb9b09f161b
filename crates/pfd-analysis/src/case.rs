//! What an analysis is asked about.

use std::fmt;
use std::sync::Arc;

use pfd_algo::deployment::{Exposure, Lazy};
use pfd_algo::{Optimizer, Step};
use pfd_core::{Analyzable, Bounds, Sensitivities};
use pfd_graph::{Spectrum, Weights};

use crate::{DirectedMixing, Local, Pilot, Theory};

/// How much time an analysis may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only what is cheap beside a run.
    BeforeRun,
    /// Everything.
    Full,
}

/// A problem, with all that decides its stable point and its optimum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject<'a> {
    /// Its exact expectations.
    pub problem: &'a dyn Analyzable,
    /// Each εᵢ.
    pub sensitivities: &'a Sensitivities,
    /// Where every εᵢ is 0: the same problem with users who do react, and their ε_avg. The
    /// critical sensitivity is a multiple of that.
    pub reacting: Option<(&'a dyn Analyzable, f64)>,
    /// The box that θ is kept in.
    pub bounds: Bounds,
    /// θ⁰.
    pub start: Vec<f64>,
    /// The factor on each agent's loss, unless they are all 1.
    pub agent_weights: Option<&'a [f64]>,
    /// Roughly the nanoseconds of all agents' exact gradients, which decide how much is worked out.
    pub pass_work: f64,
    /// Whether its model has hidden layers. No point is then solved for, and no run is promised to settle.
    pub has_hidden_layers: bool,
    /// The products with H after which the search for the static or the stable point is given up.
    pub most_products: Option<usize>,
    /// Whether the problem's `batch_curvature` was measured on the way from the start too.
    pub(crate) knows_curvature_on_the_way: bool,
    /// The agents' own problem, if `problem` weighs them as a directed network does.
    pub(crate) unweighted: Option<&'a dyn Analyzable>,
}

impl<'a> Subject<'a> {
    /// Without bounds, from θ = 0, and with agents who weigh the same.
    pub fn new(problem: &'a dyn Analyzable, sensitivities: &'a Sensitivities) -> Self {
        let start = vec![0.0; problem.dimension()];
        Self {
            problem,
            sensitivities,
            reacting: None,
            bounds: Bounds::NONE,
            start,
            agent_weights: None,
            has_hidden_layers: false,
            most_products: None,
            knows_curvature_on_the_way: false,
            unweighted: None,
            pass_work: (problem.agents() * (15 + problem.dimension() / 2)) as f64,
        }
    }

    /// The problem whose gradients the agents take.
    pub(crate) fn own_problem(&self) -> &'a dyn Analyzable {
        self.unweighted.unwrap_or(self.problem)
    }

    /// The largest factor on an agent's loss.
    pub(crate) fn heaviest_agent(&self) -> f64 {
        self.agent_weights.into_iter().flatten().copied().fold(1.0, f64::max)
    }

    /// Whether too large a step can send θ to infinity.
    pub(crate) fn can_explode(&self) -> bool {
        !self.problem.has_bounded_gradients() && !self.bounds.width().is_finite()
    }
}

/// How a [`Subject`] is learned: on which network, under whose eyes, and by which algorithms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting<'a> {
    /// W, or that of all links together where they change.
    pub weights: &'a Weights,
    /// Its spectrum.
    pub spectrum: Spectrum,
    /// How agents average, if the network is directed.
    pub averaging: Option<&'a DirectedMixing>,
    /// How the algorithms that [push](Algorithm::pushes) mix, unless they do so with W.
    pub pushing: Option<&'a DirectedMixing>,
    /// How the network changes, if it does.
    pub changes: Option<TimeVarying>,
    /// `None` if each population sees only its own agent.
    pub exposure: Option<&'a Exposure>,
    /// The users' inertia δ.
    pub inertia: f64,
    /// The length of a run.
    pub iterations: u64,
    /// Each gets a verdict.
    pub algorithms: Vec<Algorithm<'a>>,
    /// DSGD-GD at the first algorithm's batch, which checks the suggested step.
    pub reference: Option<Arc<dyn Pilot + 'a>>,
}

impl<'a> Setting<'a> {
    /// A steady network, users who react at once, and no algorithms yet.
    pub fn new(weights: &'a Weights, spectrum: Spectrum) -> Self {
        let algorithms = Vec::new();
        Self {
            weights,
            spectrum,
            averaging: None,
            pushing: None,
            changes: None,
            exposure: None,
            inertia: 0.0,
            iterations: u64::MAX,
            algorithms,
            reference: None,
        }
    }

    /// How this algorithm mixes, unless that is symmetric.
    pub(crate) fn mixing_of(&self, algorithm: &Algorithm) -> Option<&'a DirectedMixing> {
        (if algorithm.pushes { self.pushing } else { self.averaging })
            .filter(|_| algorithm.uses_network)
    }

    /// Whether the network makes this algorithm count the agents unequally.
    pub(crate) fn skews(&self, algorithm: &Algorithm) -> bool {
        self.mixing_of(algorithm).is_some_and(DirectedMixing::skews)
    }

    /// The network's changes, if there are any and they reach this algorithm.
    pub(crate) fn changes_for(&self, algorithm: &Algorithm) -> Option<TimeVarying> {
        self.changes.filter(|_| algorithm.uses_network)
    }

    /// The mean factor on a steady gradient. It is below 1 where agents sit out, and above 1 with momentum.
    pub(crate) fn activity(&self, algorithm: &Algorithm) -> f64 {
        self.changes_for(algorithm).map_or(1.0, |changes| changes.activity) * algorithm.gain()
    }

    /// About how many iterations the users are behind, at `iteration`.
    pub(crate) fn lag(&self, algorithm: &Algorithm, iteration: f64) -> f64 {
        self.inertia / (1.0 - self.inertia)
            + algorithm.lazy.map_or(0.0, |lazy| lazy.lag_at(iteration))
    }
}

/// How much of a changing network is there on average.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeVarying {
    /// The mean round mixes at least this share as fast as the whole network.
    pub link_share: f64,
    /// The mean factor on an agent's gradient.
    pub activity: f64,
    /// Whether some agents are cut off, for a while or for good.
    pub has_outage: bool,
    /// Whether some agents never come back.
    pub has_lasting_outage: bool,
    /// Whether some agents go on learning while they are cut off.
    pub learns_alone: bool,
}

/// A method with its step and batch.
#[derive(Clone)]
pub struct Algorithm<'a> {
    /// Its label.
    pub name: &'a str,
    /// What is known of its method.
    pub theory: Arc<dyn Fn(&Local) -> Theory + Send + Sync + 'a>,
    /// `None` asks for the automatic step.
    pub step: Option<Step>,
    /// What takes the place of G.
    pub optimizer: Optimizer,
    /// Its η, if it compresses its messages.
    pub consensus_step: Option<ConsensusStep>,
    /// The samples behind one gradient; infinite for an exact one.
    pub batch: f64,
    /// `None` is greedy deployment.
    pub lazy: Option<&'a Lazy>,
    /// Whether it mixes over the network.
    pub uses_network: bool,
    /// Whether senders split their values, as in push-sum, so that a directed network skews nothing.
    pub pushes: bool,
    /// Whether it perturbs its deployments, and sees nothing but samples.
    pub probes: bool,
    /// The length of its runs, if that is not the setting's `iterations`.
    pub rounds: Option<u64>,
    /// How to try it. Without this, its step and its verdict rest on theory alone.
    pub pilot: Option<Arc<dyn Pilot + 'a>>,
}

impl Algorithm<'_> {
    /// The factor by which momentum lengthens a steady step.
    pub(crate) fn gain(&self) -> f64 {
        (1.0 - self.optimizer.momentum()).recip()
    }
}

/// The η of a method that mixes by I − η(I − W).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConsensusStep {
    /// The user's own, if any.
    pub given: Option<f64>,
    /// The one that its compressor is known to bear.
    pub automatic: f64,
}

impl ConsensusStep {
    /// The one that is used.
    pub fn value(self) -> f64 {
        self.given.unwrap_or(self.automatic)
    }
}

impl fmt::Debug for Algorithm<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Algorithm").field("name", &self.name).finish_non_exhaustive()
    }
}
