//! The small dense algebra on measured slopes.

use faer::Mat;
use pfd_core::dense::Lu;
use pfd_core::vector::{add_scaled, scaled};
use pfd_core::{Bounds, Operator};

use super::replicates::{difference, mean};

/// An entry of H = J − B below this share of theirs is rounding error.
const CANCELLED: f64 = 1e-9;

/// The order of measured numbers. Values hold one agent's gradient after another. Slopes hold, for
/// each coordinate of θ, that column of every agent's J = H + B, and then that of every agent's B.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub dimension: usize,
    pub agents: usize,
    /// Whether B is there. Otherwise it is 0.
    pub has_feedback: bool,
}

impl Layout {
    /// Values or slopes for one agent, who is the mean of all.
    pub fn over_agents(self, numbers: &[f64]) -> Vec<f64> {
        let of_all = numbers.chunks(self.agents * self.dimension);
        of_all.flat_map(|each| mean(each.chunks(self.dimension))).collect()
    }

    /// The layout of what [`Self::over_agents`] gives.
    pub fn averaged(self) -> Self {
        Self { agents: 1, ..self }
    }

    /// Of these `slopes`, those of every agent's J.
    pub fn without_feedback(self, slopes: &[f64]) -> Vec<f64> {
        let columns = slopes.chunks(slopes.len() / self.dimension);
        columns.flat_map(|column| &column[..self.agents * self.dimension]).copied().collect()
    }

    /// An agent's J.
    pub fn jacobian(self, slopes: &[f64], agent: usize) -> Mat<f64> {
        self.block(slopes, agent)
    }

    /// An agent's H and B, which add up to its J. H is symmetric, as a Hessian must be.
    pub fn parts(self, slopes: &[f64], agent: usize) -> [Mat<f64>; 2] {
        let (d, jacobian) = (self.dimension, self.jacobian(slopes, agent));
        let feedback = match self.has_feedback {
            true => self.block(slopes, self.agents + agent),
            false => Mat::zeros(d, d),
        };
        let entry = |i: usize, k: usize| {
            let rest = jacobian[(i, k)] - feedback[(i, k)];
            if rest.abs() <= CANCELLED * jacobian[(i, k)].abs() { 0.0 } else { rest }
        };
        let hessian = Mat::from_fn(d, d, |i, k| (entry(i, k) + entry(k, i)) / 2.0);
        let feedback = if self.has_feedback { jacobian - &hessian } else { feedback };
        [hessian, feedback]
    }

    fn block(self, slopes: &[f64], block: usize) -> Mat<f64> {
        let d = self.dimension;
        let column = slopes.len() / d;
        Mat::from_fn(d, d, |i, k| slopes[k * column + block * d + i])
    }
}

/// The coordinates that are not `pinned`.
pub(super) fn free(pinned: &[bool]) -> Vec<usize> {
    (0..pinned.len()).filter(|&k| !pinned[k]).collect()
}

pub(super) fn restricted(matrix: &Mat<f64>, kept: &[usize]) -> Mat<f64> {
    Mat::from_fn(kept.len(), kept.len(), |i, k| matrix[(kept[i], kept[k])])
}

pub(super) fn product(matrix: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; matrix.nrows()];
    (0..vector.len()).for_each(|k| add_scaled(&mut sum, vector[k], matrix.col_as_slice(k)));
    sum
}

/// The least real part of the eigenvalues over the coordinates that are not `pinned`; infinite if all are.
pub(super) fn margin(jacobian: &Mat<f64>, pinned: &[bool]) -> Option<f64> {
    match restricted(jacobian, &free(pinned)) {
        matrix if matrix.nrows() == 0 => Some(f64::INFINITY),
        matrix => Operator::from(matrix).least_real_part(0.0).ok(),
    }
}

/// A step of Newton's method, or with a `shift` an implicit step of the flow over the time 1/`shift`.
#[derive(Clone, Copy)]
pub(super) struct Newton<'a> {
    pub jacobian: &'a Mat<f64>,
    pub pinned: &'a [bool],
    pub shift: f64,
}

impl Newton<'_> {
    /// (J + shift·I)⁻¹`value`, with 0 where θ is pinned. `None` if that matrix is singular.
    pub fn solve(&self, value: &[f64]) -> Option<Vec<f64>> {
        let (free, mut whole) = (free(self.pinned), vec![0.0; value.len()]);
        let mut matrix = restricted(self.jacobian, &free);
        (0..free.len()).for_each(|k| matrix[(k, k)] += self.shift);
        let solved =
            Lu::of(matrix.as_ref()).solve_vector(&Vec::from_iter(free.iter().map(|&k| value[k])));
        free.iter().enumerate().for_each(|(k, &coordinate)| whole[coordinate] = solved[k]);
        whole.iter().all(|value| value.is_finite()).then_some(whole)
    }

    /// Where the step from `theta` ends. Coordinates that reach a bound stay there, and the others adapt.
    pub fn step(&self, theta: &[f64], value: &[f64], bounds: Bounds) -> Option<Vec<f64>> {
        let (mut pinned, mut stopped) = (self.pinned.to_vec(), theta.to_vec());
        loop {
            let mut value = value.to_vec();
            add_scaled(&mut value, 1.0, &product(self.jacobian, &difference(&stopped, theta)));
            let end = difference(&stopped, &Newton { pinned: &pinned, ..*self }.solve(&value)?);
            let outside = Vec::from_iter((0..end.len()).filter(|&k| bounds.clip(end[k]) != end[k]));
            if outside.is_empty() {
                return Some(end);
            }
            outside.into_iter().for_each(|k| (pinned[k], stopped[k]) = (true, bounds.clip(end[k])));
        }
    }
}

/// The point on the way from `from` to `to` that is at most `length` away.
pub(super) fn towards(from: &[f64], to: &[f64], length: f64, bounds: Bounds) -> Vec<f64> {
    let way = difference(from, to);
    let share = length / pfd_core::vector::norm(&way);
    let mut end = if share < 1.0 { difference(from, &scaled(share, &way)) } else { to.to_vec() };
    bounds.project(&mut end);
    end
}
