//! Many iterations of the moments' recursion at once.
//!
//! Together they are again an affine map, m ← Φm + b and P ← ΦPΦᵀ + Q. It depends only on their first step γ,
//! and so smoothly that a polynomial through a few values of γ gives it to rounding error.

use std::f64::consts::PI;

use faer::{Col, Mat, MatRef};
use pfd_algo::Step;
use pfd_core::dense::product;

/// The iterations of one leap.
pub(super) const LENGTH: u64 = 256;
/// Enough for an error below 10⁻¹⁶ under the conditions of [`can_leap`].
const NODES: usize = 12;
/// A leap multiplies dense matrices, which on more agents gains little.
const MOST_AGENTS: usize = 200;

/// Φ, b and Q.
pub(super) struct Leap {
    pub propagator: Mat<f64>,
    pub drift: Col<f64>,
    pub noise: Mat<f64>,
}

/// Whether the iterations after this one can be taken in leaps, where no 1 − εᵢ is larger than `pull`. Then
/// neither the step nor the distribution changes much within a leap, and a run has lasted longer than the nodes will take.
pub(super) fn can_leap(step: Step, iteration: u64, agents: usize, pull: f64) -> bool {
    let is_smooth = !matches!(step, Step::Power { .. });
    let change = LENGTH as f64 * step.at(iteration + 1) * pull;
    is_smooth
        && agents <= MOST_AGENTS
        && iteration >= 32 * LENGTH
        && (1e-100..=0.5).contains(&change)
}

/// The leaps whose first step is at most some γ.
#[derive(Debug)]
pub(super) struct Leaps {
    agents: usize,
    /// Chebyshev's points of γ, each with its weight in the barycentric formula.
    nodes: Vec<[f64; 2]>,
    /// For each, a column of Φ, b/γ and Q/γ².
    values: Mat<f64>,
}

impl Leaps {
    /// Those after an `iteration`. `walk` takes the first [`LENGTH`] iterations of a rule one by one.
    pub fn after(
        step: Step,
        iteration: u64,
        agents: usize,
        mut walk: impl FnMut(Step) -> Leap,
    ) -> Self {
        let count = if let Step::Constant(_) = step { 1 } else { NODES };
        let largest = step.at(iteration + 1);
        let node = |k: usize| {
            let angle = PI * (k as f64 + 0.5) / count as f64;
            let sign = if k.is_multiple_of(2) { 1.0 } else { -1.0 };
            [largest * (1.0 + angle.cos()) / 2.0, sign * angle.sin()]
        };
        let nodes = Vec::from_iter((0..count).map(node));
        let mut values = Mat::zeros((2 * agents + 1) * agents, count);
        for (column, &[first, _]) in values.col_iter_mut().zip(&nodes) {
            let later = match step {
                Step::Decaying { a0, .. } => Step::Decaying { a0, a1: a0 / first - 1.0 },
                steady => steady,
            };
            let (Leap { propagator, drift, noise }, first) = (walk(later), later.at(1));
            let parts = [
                (propagator.as_ref(), 1.0),
                (drift.as_mat(), first),
                (noise.as_ref(), first * first),
            ];
            let numbers = parts.into_iter().flat_map(|(part, scale)| {
                part.col_iter().flat_map(|it| it.iter()).map(move |it| it / scale)
            });
            column.iter_mut().zip(numbers).for_each(|(value, number)| *value = number);
        }
        Self { agents, nodes, values }
    }

    /// The leap that follows an `iteration`.
    pub fn from(&self, step: Step, iteration: u64) -> Leap {
        let (n, first) = (self.agents, step.at(iteration + 1));
        // At a node itself, that node has all the weight.
        let distance = |node: f64| if first == node { 1e-200 } else { first - node };
        let shares =
            Col::from_fn(self.nodes.len(), |k| self.nodes[k][1] / distance(self.nodes[k][0]));
        let all = product(self.values.as_ref(), (&shares / shares.sum()).as_mat());
        let all = MatRef::from_column_major_slice(all.col_as_slice(0), n, 2 * n + 1);
        Leap {
            propagator: all.subcols(0, n).to_owned(),
            drift: all.col(n) * first,
            noise: all.subcols(n + 1, n) * (first * first),
        }
    }
}
