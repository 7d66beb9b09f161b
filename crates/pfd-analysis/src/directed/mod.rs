//! Mixing that is not symmetric: averaging over a directed network, and pushing over any.

mod skew;
mod weighted;

use pfd_algo::mixer::Directed;
use pfd_algo::{Learner, Step};
use pfd_graph::{Error, Spectrum, Stationary, Weights};
pub use skew::Skew;
pub(crate) use skew::{analyze_skewed, without_skewed};

/// Agents whose influence is this close to 1 count the same.
const ROUNDING: f64 = 1e-9;

/// The products with an entry that the search for the least v may take, and its least and most rounds.
const MOST_WORK: usize = 5_000_000;
const ROUNDS: [usize; 2] = [20, 20_000];
/// The rounds in which a dip comes once. Rarer ones are extrapolated, since they are left to chance.
const DIP_ROUNDS: [usize; 2] = [50, 500];
/// A step allows for a v this many times below its mean. Deeper dips are too rare to wait for.
const USUAL_DIP: f64 = 4.0;

/// What theory needs to know of such mixing.
#[derive(Clone, Debug)]
pub struct DirectedMixing {
    /// The mean round: R, or A where agents push.
    pub(crate) matrix: Weights,
    pub(crate) spectrum: Spectrum,
    /// Each agent's nπᵢ, or its v at rest where agents push. They average 1.
    pub(crate) influence: Vec<f64>,
    pub(crate) influence_is_estimate: bool,
    pushes: bool,
    /// On a network that changes, how low some agent's v gets once in each of [`DIP_ROUNDS`].
    dips: Option<[f64; 2]>,
    /// Whether some link leads one way, so that disagreements can circle as they fade.
    pub(crate) can_circle: bool,
}

impl DirectedMixing {
    /// θ ← Rθ, for the expected R of each round of a period. Together they must be strongly connected.
    ///
    /// # Panics
    /// If there are no rounds.
    pub fn averaging(rounds: &[Weights]) -> Result<Self, Error> {
        let matrix = Weights::mean(rounds);
        let Stationary { weights, estimated } = Stationary::of(rounds);
        let can_circle = matrix.arcs().any(|(from, to)| matrix.get(from, to) == 0.0);
        Ok(Self {
            spectrum: matrix.spectrum()?,
            influence: weights.iter().map(|weight| weight * weights.len() as f64).collect(),
            influence_is_estimate: estimated,
            pushes: false,
            dips: None,
            can_circle,
            matrix,
        })
    }

    /// u ← Au, likewise for the expected [shares](Weights::shares) of each round.
    pub fn pushing(shares: &[Weights]) -> Result<Self, Error> {
        // Transposing a product reverses its order.
        let transposed = Self::averaging(&Vec::from_iter(shares.iter().rev().cloned()))?;
        Ok(Self { matrix: transposed.matrix.transposed(), pushes: true, ..transposed })
    }

    /// Runs v ← Av on the changing network by which agents push, on draws that no run uses, to see how low it gets.
    pub fn with_dips(self, mixer: Directed) -> Result<Self, pfd_algo::Error> {
        let learner = Learner::stepwise(1, mixer, Step::Constant(1.0));
        let mut v = learner.start(&[1.0]).seed(u64::MAX, 0).build()?;
        let mut lows = Vec::new();
        for _ in 0..(MOST_WORK / self.matrix.stored()).clamp(ROUNDS[0], ROUNDS[1]) {
            v.descend(std::iter::repeat_n([0.0], self.influence.len()))?;
            lows.push(v.decisions().values().copied().fold(1.0, f64::min));
        }
        lows.sort_by(f64::total_cmp);
        Ok(Self { dips: Some(DIP_ROUNDS.map(|rounds| lows[lows.len() / rounds])), ..self })
    }

    /// About the least v in so many rounds. Its tail is a power law, so each tenfold deepens it alike.
    pub(crate) fn lowest_dip(&self, rounds: u64) -> Option<f64> {
        let tenfolds = (rounds.min(1_000_000_000) as f64 / DIP_ROUNDS[1] as f64).log10().max(0.0);
        self.dips
            .map(|[often, seldom]| seldom * (seldom / often.max(f64::MIN_POSITIVE)).powf(tenfolds))
    }

    /// Whether the agents come to agree on a point at which they count unequally.
    pub fn skews(&self) -> bool {
        !self.pushes && self.influence.iter().any(|own| (own - 1.0).abs() > ROUNDING)
    }

    /// The factor on an agent's step. A pushing agent divides it by its v.
    pub(crate) fn pace(&self, agent: usize) -> f64 {
        if self.pushes { self.influence[agent].recip() } else { 1.0 }
    }

    /// The greatest [`Self::pace`], with the usual dips of v.
    pub(crate) fn greatest_pace(&self) -> f64 {
        let at_rest = (0..self.influence.len()).map(|agent| self.pace(agent)).fold(1.0, f64::max);
        self.dips.map_or(at_rest, |[_, v]| v.recip().clamp(at_rest, USUAL_DIP * at_rest))
    }
}
