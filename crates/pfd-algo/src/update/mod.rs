//! How gradients and neighbours' values combine.

mod choco;
mod diffusion;
mod dsgd;
mod dsgt;
mod function;
mod push_diging;
mod push_sum;
mod step_then_mix;
mod tracking;

pub use choco::Choco;
pub use diffusion::ExactDiffusion;
pub use dsgd::Dsgd;
pub use dsgt::Dsgt;
pub use function::{HeldFunction, Unchanged, UpdateFunction};
use pfd_core::Rows;
pub use push_diging::PushDiging;
pub use push_sum::PushSum;
pub use step_then_mix::StepThenMix;
pub use tracking::GradientTracking;

use crate::mixer::Mixer;
use crate::{Costs, Round};

/// A rule from θ and the gradients G to the next θ. The learner clips the result.
pub trait Update: Send {
    /// What it remembers between rounds, at the start, with one row an agent.
    fn memory(&self, _start: &Rows) -> Vec<Rows> {
        Vec::new()
    }

    /// How often it mixes in an iteration.
    fn mixes(&self) -> u64 {
        1
    }

    /// The bits that one link carries in an iteration, for a θ of this length.
    fn bits(&self, dimension: usize) -> u64 {
        self.mixes() * Costs::BITS_PER_NUMBER * dimension as u64
    }

    /// Whether it is θ ← Wθ − γG, which a kernel may then apply in its place.
    #[doc(hidden)]
    fn is_descent(&self) -> bool {
        false
    }

    /// Takes `theta` one iteration on, with this round's W and the `memory` that it asked for. It
    /// may overwrite `gradient`.
    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        memory: &mut [Rows],
    );
}
