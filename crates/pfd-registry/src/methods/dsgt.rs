//! Distributed stochastic gradient tracking: y ← Wy + G − G_old, then θ ← W(θ − γy).

use pfd_algo::update::Dsgt;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry =
    MethodEntry { name: "dsgt", keys: &[], read: |_| Ok(Box::new(StochasticTracking)) };

#[derive(Debug)]
struct StochasticTracking;

impl MethodSpec for StochasticTracking {
    fn needs(&self) -> &[Need] {
        &[Need::EveryAgent, Need::DoublyStochastic]
    }

    fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        Ok(Recipe::separable(Dsgt))
    }

    fn theory(&self, local: &Local) -> Theory {
        // At the curvature h, a mode λ of W has the roots of (z − λ)² + γhλ(z − 1). For λ < 0 they
        // leave the unit circle at γ = (1 − λ²)/|λ|h.
        let curvature = local.curvature().max(2.0 / local.centralized_step());
        let swing = (-local.least_eigenvalue).max(0.0);
        let of_fastest_mode = (1.0 - swing * swing) / (2.0 * swing * curvature).abs();
        let safe_step = (local.network_step() / 4.0).min(of_fastest_mode);
        Theory::descent(Limit::StablePoint, safe_step.min(local.tracking_step()))
    }
}
