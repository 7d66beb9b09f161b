//! Eigenvalues and linear systems of any matrix: dense where it is small, and else by Arnoldi's method.

use faer::{ColRef, Mat, c64};

use super::{Operator, entrywise};
use crate::Error;
use crate::dense::{self, Lu};
use crate::vector::{add_scaled, dot, norm, scaled};

/// About the chance that a random vector has so little of some eigenvector that it is overlooked.
pub(super) const OVERSIGHT: f64 = 1e-4;

impl Operator<'_> {
    /// All eigenvalues, from the dense matrix, or an error if that is not finite.
    pub fn eigenvalues(&self) -> Result<Vec<c64>, Error> {
        eigenvalues(&self.matrix())
    }

    /// The greatest `score` of an eigenvalue.
    ///
    /// Above [`Self::MOST_DENSE`] it is an estimate, which counts only once it changes by less than the
    /// share `tolerance`, and A is shown to have no eigenvalue at the points that `beyond` gives for the
    /// best one so far. An estimate that merely rests for a while fails that second test.
    pub fn greatest(
        &self,
        score: impl Fn(c64) -> f64,
        tolerance: f64,
        beyond: impl Fn(c64) -> Vec<c64>,
    ) -> Result<f64, Error> {
        let best = |values: Vec<c64>| {
            let best = values.into_iter().max_by(|&a, &b| score(a).total_cmp(&score(b)));
            best.ok_or(Error::Eigenvalues)
        };
        if self.is_small() {
            return best(self.eigenvalues()?).map(&score);
        }
        let mut arnoldi = Arnoldi::new(self, &Self::probe(self.order, 0));
        let (enough, mut before) = ((self.order as f64).sqrt() / OVERSIGHT, f64::NAN);
        while arnoldi.extend(4 + arnoldi.columns.len() / 3) {
            let value = best(eigenvalues(&arnoldi.projection())?)?;
            let is_ruled_out = |&point: &c64| arnoldi.growth(point).any(|growth| growth > enough);
            let is_steady = (score(value) - before).abs() <= tolerance * before.abs();
            if arnoldi.is_complete() || is_steady && beyond(value).iter().all(is_ruled_out) {
                return Ok(score(value));
            }
            before = score(value);
        }
        Err(Error::Eigenvalues)
    }

    /// The greatest size of an eigenvalue. An estimate is below 1 only if ±1 are ruled out.
    pub fn spectral_radius(&self) -> Result<f64, Error> {
        let beyond = |value: c64| {
            let size = value.norm();
            let past = if size < 1.0 { (1.05 * size).min(1.0) } else { 1.05 * size };
            vec![c64::from_polar(past, value.arg()), past.into(), (-past).into()]
        };
        self.greatest(|value| value.norm(), 1e-3, beyond)
    }

    /// The least real part of an eigenvalue, or 0 if that is within `rounding` of it. A positive
    /// estimate is given only if half of it is ruled out, so its sign can be trusted.
    pub fn least_real_part(&self, rounding: f64) -> Result<f64, Error> {
        let real = |value: c64| if value.re.abs() <= rounding { 0.0 } else { value.re };
        let beyond = |value| Vec::from_iter((real(value) > 0.0).then(|| (value.re / 2.0).into()));
        Ok(0.0 - self.greatest(|value| -real(value), 1e-3, beyond)?)
    }

    /// A⁻¹b, above [`Self::MOST_DENSE`] with a residual of at most `tolerance`·‖b‖. `None` if none is found.
    pub fn solve(&self, b: &[f64], tolerance: f64) -> Option<Vec<f64>> {
        let x: Vec<f64> = if self.is_small() {
            Lu::of(self.matrix().as_ref()).solve_vector(b)
        } else if norm(b) == 0.0 {
            b.to_vec()
        } else {
            let inverse: Vec<f64> = self.scales().iter().map(|scale| scale.recip()).collect();
            let evened = self.scaled(&vec![1.0; self.order], &inverse);
            entrywise(&inverse, &Arnoldi::new(&evened, b).solve(norm(b), tolerance)?)
        };
        x.iter().all(|x| x.is_finite()).then_some(x)
    }
}

fn eigenvalues(matrix: &Mat<f64>) -> Result<Vec<c64>, Error> {
    if !matrix.is_all_finite() {
        return Err(Error::Eigenvalues);
    }
    // The Gaussian problems' matrices are diagonal, and their eigenvalues should be exact.
    let diagonal = matrix.diagonal().column_vector();
    let nonzeros = |values: ColRef<f64>| values.iter().filter(|&&value| value != 0.0).count();
    if matrix.col_iter().map(nonzeros).sum::<usize>() == nonzeros(diagonal) {
        return Ok(diagonal.iter().map(|&value| value.into()).collect());
    }
    dense::eigenvalues(matrix.as_ref()).ok_or(Error::Eigenvalues)
}

/// An orthonormal basis v₀, v₁, … of the span of b, Ab, A²b, …
struct Arnoldi<'a> {
    operator: &'a Operator<'a>,
    basis: Vec<Vec<f64>>,
    /// Avⱼ in that basis, for each j. It has j + 2 entries.
    columns: Vec<Vec<f64>>,
}

impl<'a> Arnoldi<'a> {
    fn new(operator: &'a Operator<'a>, b: &[f64]) -> Self {
        Self { operator, basis: vec![scaled(norm(b).recip(), b)], columns: Vec::new() }
    }

    /// Whether A maps the span into itself, so that the answers are exact.
    fn is_complete(&self) -> bool {
        self.basis.len() == self.columns.len()
    }

    /// Adds up to `count` vectors, and says whether it could add any.
    fn extend(&mut self, count: usize) -> bool {
        let before = self.columns.len();
        for j in before..(before + count).min(Operator::most_basis_vectors(self.operator.order)) {
            let Some(last) = self.basis.get(j) else { break };
            let mut next = self.operator.apply(last);
            let (length, mut column) = (norm(&next), vec![0.0; j + 2]);
            // The last two vectors hold most of it. A sweep that cancels much leaves rounding
            // error along the basis, and is repeated.
            for first in [j.saturating_sub(1), 0, 0] {
                let before = norm(&next);
                for (vector, entry) in self.basis.iter().zip(&mut column).skip(first) {
                    let along = dot(vector, &next);
                    add_scaled(&mut next, -along, vector);
                    *entry += along;
                }
                column[j + 1] = norm(&next);
                if first == 0 && column[j + 1] > 0.7 * before {
                    break;
                }
            }
            if column[j + 1] > 1e-14 * length && j + 1 < next.len() {
                self.basis.push(scaled(column[j + 1].recip(), &next));
            }
            self.columns.push(column);
        }
        self.columns.len() > before
    }

    /// A within the span.
    fn projection(&self) -> Mat<f64> {
        let order = self.columns.len();
        Mat::from_fn(order, order, |i, j| self.columns[j].get(i).copied().unwrap_or(0.0))
    }

    /// Each |pⱼ(`point`)|, for the polynomials with vⱼ = pⱼ(A)v₀. As vⱼ has length 1, v₀ holds at most
    /// 1/|pⱼ(λ)| of an eigenvector with the eigenvalue λ.
    fn growth(&self, point: c64) -> impl Iterator<Item = f64> {
        let mut values = vec![c64::from(1.0)];
        self.columns.iter().enumerate().map(move |(j, column)| {
            let known: c64 = values.iter().zip(column).map(|(value, entry)| value * entry).sum();
            values.push((point * values[j] - known) / column[j + 1]);
            values[j + 1].norm()
        })
    }

    /// The x in the span whose residual is orthogonal to it. That residual is ‖b‖/|pⱼ(0)| for the last j.
    fn solve(mut self, length: f64, tolerance: f64) -> Option<Vec<f64>> {
        while !self.is_complete() && self.growth(0.0.into()).last() < Some(tolerance.recip()) {
            self.extend(2 + self.columns.len() / 16).then_some(())?;
        }
        let b = Vec::from_iter((0..self.columns.len()).map(|i| if i == 0 { length } else { 0.0 }));
        let mut x = vec![0.0; self.operator.order];
        for (&share, vector) in
            Lu::of(self.projection().as_ref()).solve_vector(&b).iter().zip(&self.basis)
        {
            add_scaled(&mut x, share, vector);
        }
        Some(x)
    }
}
