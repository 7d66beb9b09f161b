//! Push-DIGing, for directed networks: y ← Ay + G − G_old, u ← A(u − γy) and v ← Av, with θ = u/v.

use pfd_algo::update::PushDiging;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry =
    MethodEntry { name: "push-diging", keys: &[], read: |_| Ok(Box::new(PushTracking)) };

#[derive(Debug)]
struct PushTracking;

impl MethodSpec for PushTracking {
    fn needs(&self) -> &[Need] {
        &[Need::EveryAgent]
    }

    fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        Ok(Recipe { pushes: true, ..Recipe::separable(PushDiging) })
    }

    fn theory(&self, local: &Local) -> Theory {
        // The correction halves the margin against both a fast and a slow mode of the network.
        Theory::descent(Limit::StablePoint, (local.network_step() / 4.0).min(local.tracking_step()))
    }
}
