//! What an analysis from samples is asked about.

use std::fmt;

use pfd_core::{Bounds, Error};

use super::World;

/// The longest θ that is analysed from samples.
pub const MOST_DIMENSION: usize = 100;

/// The most entries of all agents' d × d Jacobians, of which several copies are kept.
const MOST_ENTRIES: usize = 250_000;

/// A world, with all that decides its stable points and its optimum.
#[derive(Clone)]
#[non_exhaustive]
pub struct Subject<'a> {
    /// Where the samples come from.
    pub world: &'a dyn World,
    /// The same world with users who do not react. Without it they are shown θ = 0, and there is no
    /// static point if the bounds exclude that.
    pub unreactive: Option<&'a dyn World>,
    /// The box that θ is kept in.
    pub bounds: Bounds,
    /// θ⁰.
    pub start: Vec<f64>,
    /// The factor that each agent's loss has in it, unless they are all 1.
    pub agent_weights: Option<&'a [f64]>,
    /// Decides every draw. None of them is a draw of a run.
    pub seed: u64,
    /// A factor on the number of draws. Four times as many halve the intervals.
    pub effort: f64,
}

impl<'a> Subject<'a> {
    /// Without bounds, from θ = 0, and with agents who weigh the same.
    pub fn new(world: &'a dyn World) -> Self {
        Self {
            world,
            unreactive: None,
            bounds: Bounds::NONE,
            start: vec![0.0; world.dimension()],
            agent_weights: None,
            seed: 0,
            effort: 1.0,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check_size(self.world.agents(), self.world.dimension())?;
        Error::check_length("the start", self.start.len(), self.world.dimension())?;
        for &value in &self.start {
            Error::check("the start", value, true, "finite")?;
        }
        let cost = self.world.nanoseconds_per_call();
        Error::check("the nanoseconds of a call", cost, cost > 0.0, "above 0")?;
        Error::check("effort", self.effort, self.effort > 0.0, "above 0").map(drop)
    }
}

/// Refuses a world that is too large to be analysed from samples.
pub fn check_size(agents: usize, dimension: usize) -> Result<(), Error> {
    Error::check("the number of agents", agents as f64, agents > 0, "at least 1")?;
    let fits = (1..=MOST_DIMENSION).contains(&dimension);
    let allowed = "from 1 to 100 for verdicts from samples";
    Error::check("the length of θ", dimension as f64, fits, allowed)?;
    let entries = agents.saturating_mul(dimension * dimension);
    let name = "the number of agents times the squared length of θ";
    let allowed = "at most 250000 for verdicts from samples";
    Error::check(name, entries as f64, entries <= MOST_ENTRIES, allowed).map(drop)
}

impl fmt::Debug for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("start", &self.start).finish_non_exhaustive()
    }
}
