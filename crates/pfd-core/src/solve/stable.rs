//! The performatively stable point, and whether anything converges to it.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::root::Field;
use super::static_point;
use crate::operator::{Definite, Failure};
use crate::vector::{add_scaled, scaled};
use crate::{At, Bounds, Error, Expectations, Operator, Products};

/// A θ with M(θ) = θ, and the local tests there. They leave out coordinates that a bound pins.
#[derive(Clone, Debug, PartialEq)]
pub struct StablePoint {
    /// θ_PS.
    pub theta: Vec<f64>,
    /// The factor on all sensitivities under which it is stable: 1, or 0 where nobody reacts.
    pub strength: f64,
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
        self.retraining_radius < CONVERGENT
    }

    /// Where these agents' expectations are taken when all deploy it.
    pub fn at(&self, agents: Range<usize>) -> At<'_> {
        At::new(agents, &self.theta, &self.theta, self.strength)
    }

    /// The spectral radius of retraining with this `damping`, on users with this `inertia`.
    pub fn damped_radius(
        &self,
        problem: &dyn Expectations,
        damping: f64,
        inertia: f64,
    ) -> Result<f64, Error> {
        let field = Field { problem, bounds: Bounds::NONE, strength: self.strength };
        retraining_radius(&field.products(&self.theta, &self.free), damping, inertia)
    }

    /// The same θ with the tests that it would have if no bound pinned it.
    pub fn released(&self, problem: &dyn Expectations) -> Result<Self, Error> {
        let unbounded = Field { problem, bounds: Bounds::NONE, strength: self.strength };
        Self::examine(unbounded, self.theta.clone())
    }

    /// The tests at any θ, such as the end of a run, as if it were stable and had no bounds.
    pub fn at_decision(problem: &dyn Expectations, theta: Vec<f64>) -> Result<Self, Error> {
        Error::check_length("θ", theta.len(), problem.dimension())?;
        Self::examine(Field { problem, bounds: Bounds::NONE, strength: 1.0 }, theta)
    }

    pub(super) fn examine(field: Field, theta: Vec<f64>) -> Result<Self, Error> {
        let free = field.free(&theta);
        let products = field.products(&theta, &free);
        let retraining_radius = retraining_radius(&products, 0.0, 0.0)?;
        let flow_margin = flow_margin(&products)?;
        Ok(Self { theta, strength: field.strength, free, retraining_radius, flow_margin })
    }
}

/// The radius below which retraining converges. One that is below 1 by rounding alone does not count.
pub(super) const CONVERGENT: f64 = 1.0 - 1e-12;

/// With `damping` r and `inertia` δ, the errors of what users see and of the model follow
/// s ← δs + (1 − δ)θ and then θ ← (H + rI)⁻¹(rθ − Bs).
pub(super) fn retraining_radius(
    products: &Products,
    damping: f64,
    inertia: f64,
) -> Result<f64, Error> {
    let d = products.hessian.order();
    if d == 0 {
        return Ok(0.0);
    }
    let Some(solver) = Definite::new(products.hessian.shifted(damping)) else {
        return Ok(f64::INFINITY);
    };
    let (solver, failure) = (Mutex::new(solver), OnceLock::new());
    // One round acts on θ followed by s. Without inertia s is θ, and is left out.
    let order = if inertia > 0.0 { 2 * d } else { d };
    let round = |errors: &[f64]| {
        let (theta, mut seen) = (&errors[..d], scaled(inertia, &errors[order - d..]));
        add_scaled(&mut seen, 1.0 - inertia, theta);
        let mut pull = scaled(damping, theta);
        add_scaled(&mut pull, -1.0, &products.feedback.apply(&seen));
        let solved = solver.lock().unwrap_or_else(PoisonError::into_inner).solve(&pull, 1e-7);
        let mut next = solved.unwrap_or_else(|cause| {
            failure.get_or_init(|| cause);
            vec![f64::NAN; d]
        });
        next.extend(&seen[..order - d]);
        next
    };
    let radius = Operator::new(order, round).spectral_radius();
    if failure.get() == Some(&Failure::NotDefinite) { Ok(f64::INFINITY) } else { radius }
}

fn flow_margin(products: &Products) -> Result<f64, Error> {
    let diagonal = products.hessian.diagonal();
    let Some(least) = diagonal.iter().copied().reduce(f64::min) else { return Ok(f64::INFINITY) };
    // Products mix the coordinates, so the largest ones set their rounding error.
    let mixed = if products.hessian.is_small() { 0.0 } else { diagonal.iter().sum() };
    products.jacobian().least_real_part((1e-12 * least).max(1e-15 * mixed))
}

/// The static point with the local tests of a world in which nobody reacts, as plain DSGD sees it.
pub fn unreactive_point(problem: &dyn Expectations, bounds: Bounds) -> Result<StablePoint, Error> {
    StablePoint::examine(Field { problem, bounds, strength: 0.0 }, static_point(problem, bounds)?)
}

/// The stable point that Newton's method reaches from `guess`, where there may be several.
pub fn stable_point_near(
    problem: &dyn Expectations,
    bounds: Bounds,
    guess: &[f64],
) -> Result<StablePoint, Error> {
    Error::check_length("the guess", guess.len(), problem.dimension())?;
    let field = Field { problem, bounds, strength: 1.0 };
    StablePoint::examine(field, field.root(guess).ok_or(Error::NoStablePoint)?)
}

/// Finds θ_PS, also where retraining does not converge to it.
///
/// The root of g is followed from the static point while the reaction grows from nothing to its
/// full strength. Where θ is long or gradients are costly, the flow of greedy deployment from there is tried first, which takes
/// far fewer products. The result may repel: ask [`StablePoint::attracts`] before taking it as a limit.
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
    let field = Field { problem, bounds, strength: 1.0 };
    if !field.is_cheap() {
        let reached =
            field.flow(&start).map(|root| StablePoint::examine(field, root)).transpose()?;
        if let Some(point) = reached.filter(StablePoint::attracts) {
            return Ok(point);
        }
    }
    let followed = Field { strength: 0.0, ..field }.follow(start.clone(), 1.0);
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
