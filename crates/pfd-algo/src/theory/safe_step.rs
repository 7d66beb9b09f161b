//! A step that is certainly below the critical one, at a cost linear in the agents.
//!
//! With L = I − W, errors shrink if ‖I − L − γJ‖ < 1. For any t > 1,
//! ‖(L + γJ)v‖² ≤ t‖Lv‖² + c‖γJv‖² with c = t/(t − 1), so it is enough that
//! 2L − tL² + γ(J + Jᵀ − cγJᵀJ) is positive definite. Away from consensus, 2L − tL² is at least
//! some floor that the spectrum gives. That leaves a block-diagonal matrix less a term of rank d,
//! which is positive definite if every Dᵢ + sI is and if Σᵢ(Dᵢ + sI)⁻¹Dᵢ is, where
//! Dᵢ = Jᵢ + Jᵢᵀ − cγJᵢᵀJᵢ and s = floor/γ.

use std::convert::Infallible;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use pfd_graph::Spectrum;
use rayon::prelude::*;

use super::bisect;
use super::linearization::{Jacobians, Linearization};

const GROUPS: usize = 8;

impl Linearization<'_> {
    /// A lower bound on the critical step. `None` if this test can vouch for no step, which takes
    /// a network that never mixes or a mean Jacobian whose symmetric part is not positive definite.
    pub fn safe_step(&self, spectrum: &Spectrum) -> Option<f64> {
        let (floor, c) =
            if self.problem.agents() == 1 { (1.0, 1.0) } else { floor_and_factor(spectrum) };
        let safe = |step: f64| floor > 0.0 && self.contracts(floor / step, c * step);
        let unsafe_step =
            4.0 / self.mean_jacobian(0..self.problem.agents()).diagonal().column_vector().max()?;
        let low = (1..40)
            .map(|k| unsafe_step * 0.25f64.powi(k))
            .find(|&step| step > 0.0 && safe(step))?;
        let Ok(step) = bisect(low, 4.0 * low, 0.1, |step| Ok::<_, Infallible>(safe(step)));
        Some(step)
    }

    fn contracts(&self, s: f64, c_step: f64) -> bool {
        if let Jacobians::Scalars(scalars) = &self.jacobians {
            let terms = scalars
                .iter()
                .map(|j| 2.0 * j - c_step * j * j)
                .map(|d| (d + s > 0.0).then(|| d / (d + s)));
            return terms.sum::<Option<f64>>().is_some_and(|sum| sum > 0.0);
        }
        let identity = Mat::<f64>::identity(self.block(), self.block());
        let (agents, zero) =
            (self.problem.agents(), || Mat::<f64>::zeros(self.block(), self.block()));
        let add = |sum: Mat<f64>, agent: usize| {
            let j = &*self.jacobian(agent);
            let d = j + j.transpose() - j.transpose() * j * c_step;
            Some(sum + (&d + &identity * s).llt(Side::Lower).ok()?.solve(&d))
        };
        // The groups are the same on any number of threads, and so is the sum.
        let groups = (0..GROUPS)
            .into_par_iter()
            .map(|group| (group..agents).step_by(GROUPS).try_fold(zero(), add));
        groups.collect::<Option<Vec<_>>>().is_some_and(|sums| {
            sums.into_iter().fold(zero(), |sum, part| sum + part).llt(Side::Lower).is_ok()
        })
    }
}

fn floor_and_factor(spectrum: &Spectrum) -> (f64, f64) {
    // An estimated gap errs on the hopeful side.
    let (least, greatest) =
        (spectrum.gap() / if spectrum.estimated { 2.0 } else { 1.0 }, 1.0 - spectrum.smallest);
    let t = (2.0 / (least + greatest)).max(0.5 + 1.0 / greatest);
    let at = |eigenvalue: f64| 2.0 * eigenvalue - t * eigenvalue * eigenvalue;
    (at(least).min(at(greatest)), t / (t - 1.0))
}
