//! How a method describes itself: its keys, what it needs, how it is put together, and its theory.

use std::fmt::{self, Debug};
use std::sync::OnceLock;

use pfd_algo::gradient::{Estimator, Perturbation, Probe, Scaled};
use pfd_algo::mixer::Mixer;
use pfd_algo::update::{Dsgd, Update, UpdateFunction};
use pfd_algo::world::ScoredWorld;
use pfd_algo::{Optimizer, Simulation};
use pfd_analysis::{ConsensusStep, Local, Theory};
use pfd_core::vector::norm;
use pfd_core::{At, Bounds};

use crate::error::Error;
use crate::keys::Section;
use crate::network::Mixing;
use crate::problem::BuiltProblem;

/// A method in a [`crate::Registry`].
#[derive(Clone, Copy, Debug)]
pub struct MethodEntry {
    /// Its `kind` in `[[algorithm]]`.
    pub name: &'static str,
    /// The keys that it reads there, besides those that every algorithm has.
    pub keys: &'static [&'static str],
    /// Reads them.
    pub read: fn(&mut Section) -> Result<Box<dyn MethodSpec>, Error>,
}

/// A method with its keys read.
///
/// Its theory has no default, so that no method is "expected to settle" by oversight:
///
/// ```compile_fail,E0046
/// # use pfd_registry::*;
/// #[derive(Debug)]
/// struct Silent;
///
/// impl MethodSpec for Silent {
///     fn needs(&self) -> &[Need] { &[] }
///     fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, Error> { Ok(Recipe::default()) }
/// }
/// ```
pub trait MethodSpec: Debug + Send + Sync {
    /// What it asks of a case. A case that cannot give it is refused, with the reason.
    fn needs(&self) -> &[Need];

    /// Its parts for one run. The same context must give the same parts.
    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error>;

    /// Its limit and a safe step, or [`Theory::Unknown`].
    fn theory(&self, local: &Local) -> Theory;

    /// The length of its runs, if that is not the experiment's `iterations`.
    fn rounds(&self) -> Option<u64> {
        None
    }
}

/// What a method may ask of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Need {
    /// The same weights in every round.
    SameWeights,
    /// That each agent's messages reach the same neighbours in every round.
    EveryMessage,
    /// Columns that sum to 1 in every round, as well as rows. Few directed networks have them.
    DoublyStochastic,
    /// A symmetric W, and so an undirected network.
    Undirected,
    /// Every agent's gradient in every round.
    EveryAgent,
    /// To decide itself when to deploy, so there is no `deploy_every`.
    OwnSchedule,
    /// Users who answer any deployment at once, and the loss of a sample; see [`MethodContext::probe`]
    /// and [`MethodContext::world`].
    Probes,
    /// Samples that all shift by Aθ; see [`BuiltProblem::shift_loss`].
    Shift,
    /// [`BuiltProblem::exact`].
    Expectations,
    /// [`BuiltProblem::exact`], or else a [world](MethodContext::world) that gives as many samples as a fit takes.
    Fits,
    /// [`BuiltProblem::known_response`].
    KnownResponse,
}

/// What one gradient is averaged over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// So many samples.
    Of(usize),
    /// The whole population.
    Full,
}

impl Batch {
    /// The samples that the noise is averaged over, which may be infinitely many.
    pub fn size(self) -> f64 {
        self.sampled().map_or(f64::INFINITY, |batch| batch as f64)
    }

    /// The samples that are drawn, if any are.
    pub fn sampled(self) -> Option<usize> {
        if let Self::Of(batch) = self { Some(batch) } else { None }
    }
}

/// The case that a method is built for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MethodContext<'a> {
    /// The problem, which has all that the method [needs](MethodSpec::needs).
    pub problem: &'a dyn BuiltProblem,
    /// Its users, if they are a world of the user's own, which has no population to [probe](Self::probe).
    pub world: Option<ScoredWorld<'a>>,
    /// The number of agents.
    pub agents: usize,
    /// The algorithm's `batch`.
    pub batch: Batch,
    /// The box that θ is kept in.
    pub bounds: Bounds,
    /// θ⁰.
    pub start: &'a [f64],
    /// The users' inertia δ.
    pub inertia: f64,
    /// Whether this is the mean run, in which the analysis looks for the bias of a constant step. It
    /// gets exact gradients, and the method should leave out any chance of its own.
    pub is_mean: bool,
    /// The length of a first gradient step. It takes all agents' data, which an MPI rank later drops, so the case keeps it.
    pub(crate) first_move: &'a OnceLock<f64>,
    /// The network.
    pub(crate) mixing: &'a Mixing,
}

impl<'a> MethodContext<'a> {
    /// A part of the problem that the method has listed among its needs.
    pub fn needed<T>(&self, part: fn(&'a dyn BuiltProblem) -> Option<T>) -> Result<T, Error> {
        part(self.problem)
            .ok_or_else(|| Error::key("algorithm.kind", "needs more than this problem gives"))
    }

    /// Perturbed deployments. The first δ is the user's `perturbation`, a quarter of the bounds'
    /// width, or the length of a first gradient step.
    pub fn probe(&self, perturbation: Option<f64>) -> Result<Probe<'a>, Error> {
        let (population, batch) =
            (self.needed(BuiltProblem::population)?, self.batch.sampled().unwrap_or(0));
        let first = self.first_radius(perturbation)?;
        Ok(Probe::new(population, self.start.len(), batch, first, self.bounds)?)
    }

    /// Those of [`Self::probe`], for a [world](Self::world).
    pub fn perturbation(&self, perturbation: Option<f64>) -> Result<Perturbation, Error> {
        Ok(Perturbation::new(self.first_radius(perturbation)?, self.bounds)?)
    }

    fn first_radius(&self, perturbation: Option<f64>) -> Result<f64, Error> {
        let first_move = || {
            let exact = self.problem.exact().filter(|_| !self.problem.has_hidden_layers())?;
            let at = At::new(0..exact.agents(), self.start, self.start, 1.0);
            Some(norm(&exact.field(self.start)) / exact.batch_curvature(&at, f64::INFINITY))
        };
        Ok(match (perturbation, self.bounds.width()) {
            (Some(own), width) if 2.0 * own > width => {
                return Err(Error::key(
                    "algorithm.perturbation",
                    "must be at most half the width of the bounds",
                ));
            }
            (Some(own), _) => own,
            (None, f64::INFINITY) => {
                self.first_move.get_or_init(|| first_move().unwrap_or(0.0)).max(1.0)
            }
            (None, width) => width / 4.0,
        })
    }

    /// Gradients from samples alone, with the agents' weights that the problem's own would carry.
    pub fn weighted(
        &self,
        gradient: impl Estimator + 'a,
    ) -> Result<Box<dyn Estimator + 'a>, Error> {
        Ok(match self.problem.agent_weights() {
            Some(weights) => Box::new(Scaled::new(Box::new(gradient), weights.to_vec())?),
            None => Box::new(gradient),
        })
    }
}

/// How a method differs from DSGD-GD, which is the default. The case adds the step, the bounds, the
/// start and what the users see.
pub struct Recipe<'a> {
    /// How gradients and neighbours' values combine.
    pub update: Box<dyn Update>,
    /// What follows the update, for a method whose memory and messages are not known in advance.
    pub function: Option<Box<dyn UpdateFunction>>,
    /// In place of the mean gradient of a batch.
    pub gradient: Option<Box<dyn Estimator + 'a>>,
    /// In place of the network.
    pub mixer: Option<Box<dyn Mixer + Send>>,
    /// In place of all three, for a method without a step. It gets no network or exposure, so it
    /// must keep one θ for all agents. Any draws follow from [`pfd_algo::Method::use_key`].
    pub whole: Option<Simulation<'a>>,
    /// Whether it mixes with the A by which senders split their values, whose columns sum to 1, in place of W.
    pub pushes: bool,
    /// Whether its users never see a decision.
    pub is_hidden: bool,
    /// Whether the agents' weights are taken out of their gradients again.
    pub is_unweighted: bool,
    /// Whether its update treats each agent and coordinate on its own, and only its samples are random.
    /// Its agents can then be divided among ranks, and its repeats batched.
    pub is_separable: bool,
    /// Whether its update treats each agent on its own, though perhaps not each coordinate, and keys any
    /// draws by the agent's number. Its agents can then be divided among ranks.
    pub is_per_agent: bool,
    /// What takes the place of G. The case sets it, from `momentum` and `optimizer`.
    pub optimizer: Optimizer,
    /// Its η, if it compresses its messages.
    pub consensus_step: Option<ConsensusStep>,
    /// Roughly the nanoseconds of an iteration, if that is not about those of a batch.
    pub work: Option<u64>,
    /// The vectors as long as θ that it keeps for each agent, if they are more than a few.
    pub vectors: usize,
    /// The iterations after which its rules repeat, such as its local steps.
    pub period: u64,
}

impl Default for Recipe<'_> {
    fn default() -> Self {
        Self::of(Dsgd)
    }
}

impl Recipe<'_> {
    /// DSGD-GD with another update.
    pub fn of(update: impl Update + 'static) -> Self {
        Self {
            update: Box::new(update),
            function: None,
            gradient: None,
            mixer: None,
            whole: None,
            pushes: false,
            is_hidden: false,
            is_unweighted: false,
            is_separable: false,
            is_per_agent: false,
            optimizer: Optimizer::Plain,
            consensus_step: None,
            work: None,
            vectors: 0,
            period: 1,
        }
    }

    /// [`Self::of`] an update that [is separable](Self::is_separable). One that takes a norm of θ or
    /// of the gradient, as clipping does, is not.
    pub fn separable(update: impl Update + 'static) -> Self {
        Self { is_separable: true, ..Self::of(update) }
    }
}

impl Debug for Recipe<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Recipe").finish_non_exhaustive()
    }
}
