//! What an analysis from samples is asked about.

use std::fmt;

use pfd_core::Bounds;

use super::World;

/// A world, with all that decides its stable points and its optimum.
#[derive(Clone)]
#[non_exhaustive]
pub struct Subject<'a> {
    /// Where the samples come from.
    pub world: &'a dyn World,
    /// The same world with users who do not react. Without it they are taken to see θ = 0.
    pub unreactive: Option<&'a dyn World>,
    /// The box that θ is kept in.
    pub bounds: Bounds,
    /// θ⁰.
    pub start: Vec<f64>,
    /// Decides every draw. None of them is a draw of a run.
    pub seed: u64,
    /// A factor on the number of draws. Four times as many halve the intervals.
    pub effort: f64,
}

impl<'a> Subject<'a> {
    /// Without bounds, from θ = 0.
    pub fn new(world: &'a dyn World) -> Self {
        let start = vec![0.0; world.dimension()];
        Self { world, unreactive: None, bounds: Bounds::NONE, start, seed: 0, effort: 1.0 }
    }
}

impl fmt::Debug for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("start", &self.start).finish_non_exhaustive()
    }
}
