//! Gradient tracking (DIGing): y ← Wy + G − G_old, then θ ← Wθ − γy.

use pfd_algo::update::GradientTracking;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry =
    MethodEntry { name: "gradient-tracking", keys: &[], read: |_| Ok(Box::new(Tracking)) };

#[derive(Debug)]
struct Tracking;

impl MethodSpec for Tracking {
    fn needs(&self) -> &[Need] {
        &[Need::EveryAgent, Need::DoublyStochastic]
    }

    fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        Ok(Recipe::separable(GradientTracking))
    }

    fn theory(&self, local: &Local) -> Theory {
        // The correction halves the margin against both a fast and a slow mode of the network. It
        // also mixes twice, so a mode of W near −1 needs γ < (1 + λ)²/2h at the curvature h.
        let curvature = local.curvature().max(2.0 / local.centralized_step());
        let of_fastest_mode = (1.0 + local.least_eigenvalue).powi(2) / (4.0 * curvature);
        let safe_step = (local.network_step() / 4.0).min(of_fastest_mode);
        Theory::descent(Limit::StablePoint, safe_step.min(local.tracking_step()))
    }
}
