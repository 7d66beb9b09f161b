//! Exact diffusion: ψ ← θ − γG, then θ ← ½(I + W)(ψ + θ − ψ_old).

use pfd_algo::update::ExactDiffusion;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry =
    MethodEntry { name: "exact-diffusion", keys: &[], read: |_| Ok(Box::new(Diffusion)) };

#[derive(Debug)]
struct Diffusion;

impl MethodSpec for Diffusion {
    fn needs(&self) -> &[Need] {
        &[Need::Undirected, Need::SameWeights]
    }

    fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        Ok(Recipe::separable(ExactDiffusion))
    }

    fn theory(&self, local: &Local) -> Theory {
        // The correction halves the margin against both a fast and a slow mode of the network.
        Theory::descent(Limit::StablePoint, local.network_step() / 4.0)
    }
}
