//! How a problem describes itself: its keys, and what it can do once it is built.

use std::any::Any;
use std::fmt::{self, Debug};
use std::ops::Range;
use std::sync::Arc;

use pfd_algo::world::World;
use pfd_analysis::Analysis;
use pfd_core::random::Stream;
use pfd_core::{
    Analyzable, Bounds, Composed, KnownResponse, Loss, Population, Problem, SampleGradient,
    Sensitivities,
};
use pfd_datasets::{Dataset, ModelDesign};

use crate::agents::Agents;
use crate::error::Error;
use crate::keys::{Section, one_each};
use crate::shared::{Inputs, Shared};

type Reader = fn(&mut Section, &mut Section) -> Result<Box<dyn ProblemSpec>, Error>;

/// A problem in a [`crate::Registry`].
#[derive(Clone, Copy, Debug)]
pub struct ProblemEntry {
    /// Its `kind` in `[problem]`.
    pub name: &'static str,
    /// The dotted keys that it reads, such as `problem.mean` or `response.delay`, besides those that all problems have.
    pub keys: &'static [&'static str],
    /// Reads them from `[problem]` and `[response]`.
    pub read: Reader,
    /// What messages call it, if not by its kind.
    pub called: Option<&'static str>,
    /// The keys that hold a path, each with the values that name something built in and no file.
    pub paths: &'static [(&'static str, &'static [&'static str])],
    /// Pairs of keys that say the same, so that an override of one takes the place of the other.
    pub alternatives: &'static [[&'static str; 2]],
}

impl ProblemEntry {
    /// One without paths or alternatives.
    pub const fn new(name: &'static str, keys: &'static [&'static str], read: Reader) -> Self {
        Self { name, keys, read, called: None, paths: &[], alternatives: &[] }
    }
}

/// A problem with its keys read. A closure that builds it is one.
pub trait ProblemSpec: Any + Send + Sync {
    /// Builds it for the agents of one case.
    fn build(&self, context: &ProblemContext) -> Result<Box<dyn BuiltProblem>, Error>;

    /// Reads `[model]`, if the file has it and there is a model to choose.
    fn read_model(&mut self, _model: &mut Section) -> Result<(), Error> {
        Ok(())
    }

    /// The length of θ, if the keys state it. Too large a case is then refused before it is built.
    fn dimension(&self) -> Option<usize> {
        None
    }

    /// False if the samples come from the caller, so that there are no sensitivities to give.
    fn is_simulated(&self) -> bool {
        true
    }

    /// The agents' names, if its data has any.
    fn agent_names(&self, _shared: &Shared) -> Result<Arc<Vec<String>>, Error> {
        Ok(Arc::default())
    }
}

impl<P: BuiltProblem, F: Fn(&ProblemContext) -> Result<P, Error> + Send + Sync + 'static>
    ProblemSpec for F
{
    fn build(&self, context: &ProblemContext) -> Result<Box<dyn BuiltProblem>, Error> {
        Ok(Box::new(self(context)?))
    }
}

impl Debug for dyn ProblemSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("ProblemSpec")
    }
}

/// The case that a problem is built for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProblemContext<'a> {
    /// Their number and names.
    pub agents: &'a Agents<'a>,
    /// Each εᵢ, from `response.sensitivity` and `response.spread`.
    pub sensitivities: &'a Sensitivities,
    /// The experiment's `seed`.
    pub seed: u64,
    /// For what is costly to build, and the same in several cases.
    pub shared: &'a Shared,
    /// The names of the network's own nodes.
    pub(crate) nodes: Option<&'a [String]>,
}

/// What a problem can do. Each ability that it lacks rules out the methods and metrics that need it.
///
/// [`Composed`] is one, from any loss and population, and [`Analyzed`] is one with exact verdicts.
pub trait BuiltProblem: Any + Send + Sync {
    /// The length of θ.
    fn dimension(&self) -> usize;

    /// Sampled gradients; `None` if the caller brings the samples.
    fn sampled(&self) -> Option<&dyn Problem>;

    /// Exact expectations, for the risk, full batches and retraining. Without them, verdicts and
    /// automatic steps come from samples.
    fn exact(&self) -> Option<&dyn Analyzable> {
        None
    }

    /// Expectations for the metrics: the exact ones, or else an estimate that is the same each time.
    fn measured(&self) -> Option<&dyn Analyzable> {
        self.exact()
    }

    /// Where the exact gradient jumps: a continuous stand-in, for verdicts and automatic steps.
    fn smoothed(&self) -> Option<&dyn Analyzable> {
        None
    }

    /// The same problem with users who do not react, unless showing them θ = 0 comes to that.
    fn unreactive(&self) -> Option<&dyn BuiltProblem> {
        None
    }

    /// Samples under any deployment, for methods that probe.
    fn population(&self) -> Option<&dyn Population> {
        None
    }

    /// Users who answer for all agents at once, in place of a population.
    fn world(&self) -> Option<GivenWorld<'_>> {
        None
    }

    /// The loss of one sample.
    fn loss(&self) -> Option<&dyn Loss> {
        None
    }

    /// The same loss, if all of an agent's samples shift by one Aθ.
    fn shift_loss(&self) -> Option<&dyn SampleGradient> {
        None
    }

    /// Whether they do so only on average and nearly, although it has a [`Self::shift_loss`].
    fn shift_is_approximate(&self) -> bool {
        false
    }

    /// Gradients of the performative risk.
    fn known_response(&self) -> Option<&dyn KnownResponse> {
        None
    }

    /// Why it has no [known response](Self::known_response), as the end of a sentence about a method that needs one.
    fn why_response_is_unknown(&self) -> &'static str {
        "it must be told how users respond, which this problem does not say"
    }

    /// The factor on each agent's loss, unless they are all 1.
    fn agent_weights(&self) -> Option<&[f64]> {
        None
    }

    /// θ⁰, from the `stated` one: a number for all coordinates, or one for each. A problem that has a
    /// random start draws it from `stream`.
    fn start(&self, stated: &[f64], _stream: &mut Stream) -> Result<Vec<f64>, Error> {
        one_each("start", stated, self.dimension(), "coordinates of θ")
    }

    /// Whether its model has hidden layers, and so too many stable points to solve for one.
    fn has_hidden_layers(&self) -> bool {
        false
    }

    /// The bounds to use, or why the `stated` ones will not do.
    fn bounds(&self, stated: Bounds) -> Result<Bounds, Error> {
        Ok(stated)
    }

    /// The greatest factor on all sensitivities at which [`Self::bounds`] still allows these.
    fn most_strength(&self, _bounds: Bounds) -> f64 {
        f64::INFINITY
    }

    /// What decides its numbers beyond its keys. A problem that reads a file must give the content.
    fn identity(&self) -> Identity {
        Identity::default()
    }

    /// The defaults that depend on its data, by their dotted keys, for the saved experiment file.
    fn resolved_keys(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// What its user should hear before a run, in sentences.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The rows that its agents learn from and are tested on, if it has any.
    fn dataset(&self) -> Option<Arc<Dataset>> {
        None
    }

    /// What turns a θ into a model that predicts on other tables.
    fn design(&self, _inputs: &Inputs) -> Option<ModelDesign> {
        None
    }

    /// The same where the model was handed over in memory, with a linear one in its place.
    fn design_around_own_model(&self, _inputs: &Inputs) -> Option<ModelDesign> {
        None
    }

    /// Adds to an analysis what only the problem knows.
    fn describe(&self, _analysis: &mut Analysis) {}

    /// What it takes to hold and to evaluate, unless that is as little as for a formula.
    fn cost(&self) -> Option<Cost> {
        None
    }

    /// The products with H that the analysis may spend on the search for a point, if they need a bound.
    fn most_products(&self) -> Option<usize> {
        None
    }

    /// Whether its gradients never fail. Only then can ranks that wait for each other share a run.
    fn is_infallible(&self) -> bool {
        false
    }

    /// Whether it calls an [`crate::OwnModel`].
    fn has_own_model(&self) -> bool {
        false
    }

    /// Whether a failure may have left NaN in its expectations or metrics, so that its runs must not be saved.
    fn has_failed(&self) -> bool {
        false
    }

    /// A copy without the data of other agents than these, if that would be smaller.
    fn for_agents(&self, _agents: Range<usize>) -> Result<Option<Box<dyn BuiltProblem>>, Error> {
        Ok(None)
    }
}

impl dyn BuiltProblem {
    /// The problem as its own type, for a metric that belongs to it.
    pub fn downcast_ref<P: BuiltProblem>(&self) -> Option<&P> {
        (self as &dyn Any).downcast_ref()
    }

    /// [`BuiltProblem::cost`], or that of a formula for so many `agents`.
    pub fn cost_for(&self, agents: usize) -> Cost {
        let per_sample = self.dimension() as u64;
        self.cost().unwrap_or(Cost { terms: agents as u64, per_sample, data: (0, 0) })
    }
}

impl Debug for dyn BuiltProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("BuiltProblem")
            .field("dimension", &self.dimension())
            .finish_non_exhaustive()
    }
}

/// A world of the user's own, with what the experiment says of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GivenWorld<'a> {
    /// Who answers.
    pub world: &'a dyn World,
    /// The length of a sample, under a built-in loss.
    pub sample_len: usize,
    /// A factor on the draws behind every estimate.
    pub effort: f64,
}

/// Bytes that go into a run's identity. They must be the same on every processor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The problem's data, or a hash of them.
    pub data: Vec<u8>,
    /// What it made of [incidental](Section::incidental) keys that leave the data alone, such as a default loss.
    pub choices: Vec<u8>,
    /// Whether the seed reaches the problem through `data` alone. Seeds with equal data then share an analysis.
    pub covers_seed: bool,
}

/// Estimates that pace the progress bar and guard the memory limit. None changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The terms that an exact expectation sums. One that takes longer than a row of a linear model counts as several.
    pub terms: u64,
    /// Roughly the nanoseconds of one sample's gradient.
    pub per_sample: u64,
    /// The address of its data, which cases may share, and their bytes.
    pub data: (usize, usize),
}

impl Cost {
    /// Roughly the nanoseconds of one term, for a θ of this `dimension`.
    pub(crate) fn per_term(dimension: usize) -> u64 {
        15 + dimension as u64 / 2
    }

    /// The terms that take so many `nanoseconds`.
    pub(crate) fn terms_of(nanoseconds: f64, dimension: usize) -> u64 {
        (nanoseconds as u64).div_ceil(Self::per_term(dimension))
    }
}

impl<L: Loss + Send + 'static, P: Population + Send + 'static> BuiltProblem for Composed<L, P> {
    fn dimension(&self) -> usize {
        Problem::dimension(self)
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        Some(self)
    }

    fn population(&self) -> Option<&dyn Population> {
        Some(<Composed<L, P>>::population(self))
    }

    fn loss(&self) -> Option<&dyn Loss> {
        Some(<Composed<L, P>>::loss(self))
    }
}

/// A problem that knows its exact expectations, and so needs no samples for its verdicts and automatic steps.
#[derive(Clone, Debug)]
pub struct Analyzed<P>(pub P);

impl<P: Analyzable + Send + 'static> BuiltProblem for Analyzed<P> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        Some(&self.0)
    }

    fn exact(&self) -> Option<&dyn Analyzable> {
        Some(&self.0)
    }
}
