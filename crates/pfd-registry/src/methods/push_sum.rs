//! Push-sum, for directed networks: u ← Au − γG and v ← Av, with θ = u/v.

use pfd_algo::update::PushSum;
use pfd_analysis::{Local, Theory};

use crate::error::Error;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry =
    MethodEntry { name: "push-sum", keys: &[], read: |_| Ok(Box::new(GradientPush)) };

#[derive(Debug)]
struct GradientPush;

impl MethodSpec for GradientPush {
    fn needs(&self) -> &[Need] {
        &[]
    }

    fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        Ok(Recipe { pushes: true, ..Recipe::separable(PushSum) })
    }

    fn theory(&self, local: &Local) -> Theory {
        // Once v is at rest, this is DSGD-GD on u, with each agent's step divided by its v.
        local.greedy_on_network()
    }
}
