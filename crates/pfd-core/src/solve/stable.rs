//! The performatively stable point, and whether anything converges to it.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};

use super::root::Field;
use super::{eigenvalues, static_point};
use crate::{Bounds, Error, Expectations};

/// A θ with M(θ) = θ, and the local tests there. They leave out coordinates that a bound pins.
#[derive(Clone, Debug, PartialEq)]
pub struct StablePoint {
    /// θ_PS.
    pub theta: Vec<f64>,
    /// The factor on all sensitivities under which it is stable: 1, or 0 where nobody reacts.
    pub share: f64,
    /// The coordinates that no bound pins.
    pub free: Vec<usize>,
    /// The spectral radius of H⁻¹B; infinite if H is singular.
    pub retraining_radius: f64,
    /// The least real part of the eigenvalues of H + B; infinite if every coordinate is pinned.
    pub flow_margin: f64,
}

impl StablePoint {
    /// Whether greedy deployment with small steps converges to it from nearby.
    pub fn attracts(&self) -> bool {
        self.flow_margin > 0.0
    }

    /// Whether repeated retraining converges to it from nearby.
    pub fn retraining_converges(&self) -> bool {
        self.retraining_radius < 1.0 - 1e-12
    }

    /// The rows and columns of `matrix` that belong to free coordinates.
    pub fn restrict(&self, matrix: &Mat<f64>) -> Mat<f64> {
        Mat::from_fn(self.free.len(), self.free.len(), |i, j| matrix[(self.free[i], self.free[j])])
    }

    /// The same θ with the tests that it would have if no bound pinned it.
    pub fn released(&self, problem: &dyn Expectations) -> Result<Self, Error> {
        let unbounded = Field { problem, bounds: Bounds::NONE, share: self.share };
        Self::examine(unbounded, self.theta.clone())
    }

    pub(super) fn examine(field: Field, theta: Vec<f64>) -> Result<Self, Error> {
        let gradient = field.gradient(&theta);
        let derivatives = field.derivatives(&theta);
        let free =
            (0..theta.len()).filter(|&k| !field.bounds.pins(theta[k], gradient[k])).collect();
        let mut point = Self {
            theta,
            share: field.share,
            free,
            retraining_radius: 0.0,
            flow_margin: f64::INFINITY,
        };
        if point.free.is_empty() {
            return Ok(point);
        }
        let hessian = point.restrict(&derivatives.hessian);
        let feedback = point.restrict(&derivatives.feedback);
        point.retraining_radius = retraining_radius(&hessian, &feedback)?;
        point.flow_margin = flow_margin(&hessian, &feedback)?;
        Ok(point)
    }
}

fn retraining_radius(hessian: &Mat<f64>, feedback: &Mat<f64>) -> Result<f64, Error> {
    match hessian.llt(Side::Lower).map(|factor| factor.solve(feedback)) {
        Ok(map) if map.is_all_finite() => {
            Ok(eigenvalues(&map)?.iter().map(|value| value.norm()).fold(0.0, f64::max))
        }
        _ => Ok(f64::INFINITY),
    }
}

fn flow_margin(hessian: &Mat<f64>, feedback: &Mat<f64>) -> Result<f64, Error> {
    let values = eigenvalues(&(hessian + feedback))?;
    let margin = values.iter().map(|value| value.re).fold(f64::INFINITY, f64::min);
    let rounding = 1e-12 * hessian.diagonal().column_vector().min().unwrap_or(0.0);
    Ok(if margin.abs() <= rounding { 0.0 } else { margin })
}

/// The static point with the local tests of a world in which nobody reacts, as plain DSGD sees it.
pub fn unreactive_point(problem: &dyn Expectations, bounds: Bounds) -> Result<StablePoint, Error> {
    StablePoint::examine(Field { problem, bounds, share: 0.0 }, static_point(problem, bounds)?)
}

/// The stable point that Newton's method reaches from `guess`, where there may be several.
pub fn stable_point_near(
    problem: &dyn Expectations,
    bounds: Bounds,
    guess: &[f64],
) -> Result<StablePoint, Error> {
    Error::check_length("the guess", guess.len(), problem.dimension())?;
    let field = Field { problem, bounds, share: 1.0 };
    StablePoint::examine(field, field.root(guess).ok_or(Error::NoStablePoint)?)
}

/// Finds θ_PS, also where retraining does not converge to it.
///
/// The root of g is followed from the static point while the reaction grows from nothing to its
/// full strength. The result may repel: ask [`StablePoint::attracts`] before taking it as a limit.
pub fn stable_point(problem: &dyn Expectations, bounds: Bounds) -> Result<StablePoint, Error> {
    stable_point_from(problem, bounds, static_point(problem, bounds)?)
}

/// [`stable_point`] where the static point is already known.
pub fn stable_point_from(
    problem: &dyn Expectations,
    bounds: Bounds,
    start: Vec<f64>,
) -> Result<StablePoint, Error> {
    Error::check_length("the static point", start.len(), problem.dimension())?;
    let field = Field { problem, bounds, share: 1.0 };
    let followed = Field { share: 0.0, ..field }.follow(start.clone(), 1.0);
    // A root that repels sends θ to a bound, where another may attract: try the side of the start first.
    let mut walls = [bounds.upper(), bounds.lower()];
    if problem.field(&start).iter().sum::<f64>() > 0.0 {
        walls.reverse();
    }
    let corners =
        walls.into_iter().filter(|wall| wall.is_finite()).map(|wall| vec![wall; start.len()]);
    let others =
        std::iter::once(start.clone()).chain(corners).filter_map(|start| field.root(&start));
    let mut repelling = None;
    for root in followed.into_iter().chain(others) {
        let point = StablePoint::examine(field, root)?;
        if point.attracts() {
            return Ok(point);
        }
        repelling.get_or_insert(point);
    }
    repelling.ok_or(Error::NoStablePoint)
}
