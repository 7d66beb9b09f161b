//! A step that is certainly below the critical one, at a cost linear in the agents.
//!
//! With L = I − W, errors shrink if ‖I − L − γJ‖ < 1. For any t > 1,
//! ‖(L + γJ)v‖² ≤ t‖Lv‖² + c‖γJv‖² with c = t/(t − 1), so it is enough that
//! 2L − tL² + γ(J + Jᵀ − cγJᵀJ) is positive definite. Away from consensus, 2L − tL² is at least
//! some floor that the spectrum gives. That leaves a block-diagonal matrix less a term of rank d,
//! which is positive definite if every Dᵢ + sI is and if Σᵢ(Dᵢ + sI)⁻¹Dᵢ is, where
//! Dᵢ = Jᵢ + Jᵢᵀ − cγJᵢᵀJᵢ and s = floor/γ.

use faer::Mat;
use pfd_core::Operator;
use pfd_core::dense::{Cholesky, product};
use pfd_core::vector::{add_scaled, scaled};
use pfd_graph::Spectrum;
use rayon::prelude::*;

use super::bisect::bisect;
use super::linearization::{Jacobians, Linearization, MOST_TESTED};

/// The agents are summed in fixed groups, so that the number of threads changes no bit.
const GROUPS: usize = 8;

/// The products after which the test of a large matrix is given up, at a first look and in earnest.
const FEW_PRODUCTS: usize = 30;
const MOST_PRODUCTS: usize = 3000;
/// The most products times their length in one test, which is some ten seconds.
const MOST_WORK: usize = 600_000_000;

impl Linearization<'_> {
    /// A lower bound on the critical step. `None` if this test can vouch for no step, which takes
    /// a network that never mixes, a mean Jacobian whose symmetric part is not positive definite, or a
    /// large one on which the test does not converge or would take too long.
    pub fn safe_step(&self, spectrum: &Spectrum) -> Option<f64> {
        let agents = self.problem.agents();
        let (floor, c) = if agents == 1 { (1.0, 1.0) } else { floor_and_factor(spectrum) };
        let too_large = 4.0 / self.mean.diagonal().into_iter().reduce(f64::max)?;
        if floor <= 0.0 {
            return None;
        }
        if self.block() <= Operator::MOST_DENSE {
            return greatest_step(too_large, |step| Some(self.contracts(floor / step, c * step)));
        }
        let is_affordable = self.block() <= Operator::MOST_VECTORS;
        if !is_affordable && self.size() > MOST_TESTED {
            return None;
        }
        let mean = &self.mean;
        let transposed = Operator::new(mean.order(), |v| mean.apply_transposed(v));
        let scales = mean.scales();
        let even = Vec::from_iter(scales.iter().map(|scale| scale.sqrt().recip()));
        let symmetric_part = mean.plus(&transposed).scaled(&even, &even);
        if symmetric_part.is_positive_definite(MOST_PRODUCTS) == Some(false) {
            return None;
        }
        // A step that is too large is quickly refuted, and a safe one slowly proved. So the search
        // first takes what it cannot refute for safe, and proves only its result.
        let test = |step: f64, products| {
            self.whole_matrix(floor / step, c * step, &scales).is_positive_definite(products)
        };
        let hoped = greatest_step(too_large, |step| test(step, FEW_PRODUCTS).or(Some(true)))?;
        // Where products give no answer, matrices still may.
        let products = match is_affordable {
            true => MOST_PRODUCTS,
            false => MOST_PRODUCTS.min(MOST_WORK / self.size()),
        };
        let dense = |step: f64| is_affordable.then(|| self.contracts(floor / step, c * step));
        let is_safe = |step: f64| test(step, products).or_else(|| dense(step));
        if is_safe(hoped)? {
            return Some(hoped);
        }
        greatest_step(too_large, |step| if step < hoped { is_safe(step) } else { Some(false) })
    }

    /// blockdiag(Dᵢ) plus s away from consensus, on all agents' errors. Its coordinates are scaled to
    /// have like sizes, which leaves it as definite as it was.
    fn whole_matrix(&self, s: f64, c_step: f64, scales: &[f64]) -> Operator<'_> {
        let (d, agents) = (self.block(), self.problem.agents());
        let [together, apart] = [0.0, s]
            .map(|s| Vec::from_iter(scales.iter().map(|scale| (s + 2.0 * scale).sqrt().recip())));
        let mean = move |v: &[f64]| {
            let mut mean = vec![0.0; d];
            v.chunks(d).for_each(|part| add_scaled(&mut mean, 1.0 / agents as f64, part));
            mean
        };
        let scale = move |mut v: Vec<f64>| {
            let mean = mean(&v);
            for part in v.chunks_mut(d) {
                (0..d)
                    .for_each(|k| part[k] = together[k] * mean[k] + apart[k] * (part[k] - mean[k]));
            }
            v
        };
        Operator::symmetric(agents * d, move |v| {
            let mut v = scale(v.to_vec());
            let mean = mean(&v);
            v.par_chunks_mut(d).enumerate().for_each(|(agent, own)| {
                let j = self.jacobian(agent);
                let mut image = j.apply(own);
                let mut stepped = scaled(-c_step, &image);
                add_scaled(&mut stepped, 1.0, own);
                add_scaled(&mut image, 1.0, &j.apply_transposed(&stepped));
                (0..d).for_each(|k| own[k] = image[k] + s * (own[k] - mean[k]));
            });
            scale(v)
        })
    }

    /// Whether every Dᵢ + sI and Σᵢ(Dᵢ + sI)⁻¹Dᵢ are positive definite; `c_step` is cγ.
    fn contracts(&self, s: f64, c_step: f64) -> bool {
        if let Jacobians::Scalars(scalars) = &self.jacobians {
            let terms = scalars
                .iter()
                .map(|j| 2.0 * j - c_step * j * j)
                .map(|d| (d + s > 0.0).then(|| d / (d + s)));
            return terms.sum::<Option<f64>>().is_some_and(|sum| sum > 0.0);
        }
        let identity = Mat::<f64>::identity(self.block(), self.block());
        let zero = || Mat::<f64>::zeros(self.block(), self.block());
        let add = |sum: Mat<f64>, agent: usize| {
            let j = &self.jacobian(agent).matrix();
            let d = j + j.transpose() - product(j.transpose(), j.as_ref()) * c_step;
            Some(sum + Cholesky::of((&d + &identity * s).as_ref())?.solve(d.as_ref()))
        };
        let sum_of_group =
            |group: usize| (group..self.problem.agents()).step_by(GROUPS).try_fold(zero(), add);
        let sums: Option<Vec<_>> = (0..GROUPS).into_par_iter().map(sum_of_group).collect();
        let Some(sums) = sums else { return false };
        let total = sums.into_iter().fold(zero(), |sum, part| sum + part);
        Cholesky::of(total.as_ref()).is_some()
    }
}

/// The greatest step that `is_safe`, to a tenth. `None` if there is none, or a test has no answer.
fn greatest_step(too_large: f64, is_safe: impl Fn(f64) -> Option<bool>) -> Option<f64> {
    for low in (1..40).map(|k| too_large * 0.25f64.powi(k)).filter(|&step| step > 0.0) {
        if is_safe(low)? {
            return bisect(low, 4.0 * low, 0.1, |step| is_safe(step).ok_or(())).ok();
        }
    }
    None
}

/// The floor of 2L − tL² away from consensus, and c, for a t that suits the spectrum.
fn floor_and_factor(spectrum: &Spectrum) -> (f64, f64) {
    // The extreme eigenvalues of L. An estimated gap errs on the hopeful side.
    let least = if spectrum.estimated { spectrum.gap() / 2.0 } else { spectrum.gap() };
    let greatest = 1.0 - spectrum.smallest;
    let t = (2.0 / (least + greatest)).max(0.5 + 1.0 / greatest);
    let at = |eigenvalue: f64| 2.0 * eigenvalue - t * eigenvalue * eigenvalue;
    (at(least).min(at(greatest)), t / (t - 1.0))
}
