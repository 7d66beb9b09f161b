//! The local tests at the point that a model with hidden layers has reached.

use pfd_core::solve::StablePoint;
use pfd_core::{Model, Operator};
use pfd_datasets::Reaction;

use super::BuiltTable;
use crate::problem::{BuiltProblem, Cost};

/// The nanoseconds that they may take for one run.
const BUDGET: u64 = 1_000_000_000;
/// The exact gradients that they take for each coordinate: H twice, and B twice, by central differences.
const PASSES: u64 = 8;

impl BuiltTable {
    /// The flow margin and the retraining radius at `theta`, where they are affordable and have a meaning.
    pub(super) fn local_tests(&self, theta: Vec<f64>) -> Option<[f64; 2]> {
        let (model, d) = (self.general.model(), theta.len());
        let pass = self.cost()?.terms.saturating_mul(Cost::per_term(d));
        let is_affordable = d <= Operator::MOST_DENSE && pass <= BUDGET / (PASSES * d as u64);
        let is_smooth = model.is_smooth() && self.general.reaction().smooth().is_some();
        if model.is_linear() || !is_affordable || !is_smooth {
            return None;
        }
        let point = StablePoint::at_decision(&self.general, theta).ok()?;
        Some([point.flow_margin, point.retraining_radius])
    }
}
