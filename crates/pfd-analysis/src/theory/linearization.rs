//! The noise-free dynamics near a stable point.

use std::ops::Range;

use faer::MatRef;
use pfd_core::solve::StablePoint;
use pfd_core::{Analyzable, Operator};

/// The most numbers kept of the agents' dense Jacobians. Beyond it they are formed anew at each use.
pub(crate) const MOST_KEPT: usize = 8_000_000;
/// The most agents times coordinates whose errors are tested together, where θ is too long for matrices.
pub(crate) const MOST_TESTED: usize = 4_000_000;

/// Every agent's Jᵢ = Hᵢ + Bᵢ at a stable point, over the coordinates that no bound pins. Errors
/// there evolve under W⊗I − γ·blockdiag(Jᵢ).
#[derive(Debug)]
pub struct Linearization<'a> {
    pub(super) problem: &'a dyn Analyzable,
    pub(super) point: StablePoint,
    pub(super) jacobians: Jacobians<'a>,
    /// The mean of the Jᵢ.
    pub(super) mean: Operator<'a>,
}

#[derive(Debug)]
pub(super) enum Jacobians<'a> {
    /// Multiples of the identity, so that one coordinate stands for all.
    Scalars(Vec<f64>),
    Kept(Vec<Operator<'a>>),
    Recomputed,
}

impl<'a> Linearization<'a> {
    /// `None` unless `point` attracts and has a free coordinate.
    pub fn new(problem: &'a dyn Analyzable, point: &StablePoint) -> Option<Self> {
        if !point.attracts() || point.free.is_empty() {
            return None;
        }
        let (agents, of) = (problem.agents(), |agents| jacobian(problem, point, agents));
        let mean = of(0..agents);
        let order = mean.order();
        let are_kept = match mean.is_small() {
            true => agents * order.pow(2) <= MOST_KEPT,
            false => order <= Operator::MOST_VECTORS || agents * order <= MOST_TESTED,
        };
        let jacobians = if let Some(affine) = problem.affine() {
            let scalars = affine.feedbacks.iter().map(|b| affine.hessian + point.strength * b);
            Jacobians::Scalars(scalars.collect())
        } else if are_kept {
            Jacobians::Kept((0..agents).map(|agent| of(agent..agent + 1)).collect())
        } else {
            Jacobians::Recomputed
        };
        Some(Self { problem, point: point.clone(), jacobians, mean })
    }

    /// The order of the matrix whose spectrum decides stability.
    pub fn size(&self) -> usize {
        self.problem.agents() * self.block()
    }

    /// A bound on ‖B‖₂: how hard users push back for each unit that they lag behind.
    pub fn feedback_strength(&self) -> f64 {
        let b = self.problem.products(&self.point.at(0..self.problem.agents())).feedback;
        if !b.is_small() {
            return spectral_norm(&b);
        }
        let b = b.matrix();
        let largest_column_sum = |matrix: MatRef<f64>| {
            matrix.col_iter().map(|column| column.norm_l1()).fold(0.0, f64::max)
        };
        // Both √(‖B‖₁‖B‖∞) and the Frobenius norm are at least ‖B‖₂.
        (largest_column_sum(b.as_ref()) * largest_column_sum(b.transpose())).sqrt().min(b.norm_l2())
    }

    /// The order of one Jᵢ.
    pub(super) fn block(&self) -> usize {
        if let Jacobians::Scalars(_) = self.jacobians { 1 } else { self.point.free.len() }
    }

    pub(super) fn jacobian(&self, agent: usize) -> Operator<'a> {
        match &self.jacobians {
            Jacobians::Scalars(scalars) => Operator::scalar(1, scalars[agent]),
            Jacobians::Kept(blocks) => blocks[agent].clone(),
            Jacobians::Recomputed => jacobian(self.problem, &self.point, agent..agent + 1),
        }
    }
}

fn jacobian<'a>(
    problem: &'a dyn Analyzable,
    point: &StablePoint,
    agents: Range<usize>,
) -> Operator<'a> {
    problem.products(&point.at(agents)).jacobian().restricted(&point.free).formed()
}

/// ‖A‖₂, or infinity if it is not found.
pub(crate) fn spectral_norm(a: &Operator) -> f64 {
    let square = Operator::symmetric(a.order(), |v| a.apply_transposed(&a.apply(v)));
    square.spectral_radius().map_or(f64::INFINITY, f64::sqrt)
}
