//! Where agents settle who learn alone.

use faer::{Col, Mat, c64};
use pfd_core::dense::Lu;
use pfd_core::{Analyzable, Operator, Rows};

use super::critical_step::descent_critical_step;
use pfd_algo::deployment::Exposure;

/// A margin no larger than this is a rounded 0.
const ROUNDING: f64 = 1e-12;

/// The game of independent agents on an affine problem without bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    /// The least real part of the eigenvalues of the agents' joint Jacobian. Small steps converge
    /// if it is positive.
    pub margin: f64,
    /// The least constant step that does not.
    pub critical_step: f64,
    /// Where each agent settles, in every coordinate; empty if they do not.
    pub equilibrium: Vec<f64>,
}

impl Game {
    /// With an exposure this takes time cubic in the agents. `None` unless the problem is affine.
    pub fn of(problem: &dyn Analyzable, exposure: Option<&Exposure>) -> Option<Self> {
        let affine = problem.affine()?;
        let n = problem.agents();
        let targets = targets(problem);
        let Some(exposure) = exposure else {
            // Each agent has a problem of its own, so the Jacobian is diagonal.
            let diagonal = affine.feedbacks.iter().map(|feedback| affine.hessian + feedback);
            let spectrum: Vec<c64> = diagonal.clone().map(c64::from).collect();
            let root = targets.iter().zip(diagonal).map(|(target, slope)| target / slope);
            return Some(Self::new(&spectrum, root.collect()));
        };
        let mut shares = Rows::zeros(n, n);
        exposure.apply(&Rows::from_fn(n, n, |i, j| f64::from(i == j)), &mut shares);
        let jacobian = Mat::from_fn(n, n, |i, j| {
            affine.hessian * f64::from(i == j) + affine.feedbacks[i] * shares[i][j]
        });
        let spectrum = Operator::from(jacobian.clone()).eigenvalues().ok()?;
        let root = Lu::of(jacobian.as_ref()).solve(targets.as_mat());
        Some(Self::new(&spectrum, root.col_as_slice(0).to_vec()))
    }

    /// From the eigenvalues of the joint Jacobian, and the point where all gradients vanish.
    fn new(spectrum: &[c64], root: Vec<f64>) -> Self {
        let least = spectrum.iter().map(|value| value.re).fold(f64::INFINITY, f64::min);
        let margin = if least.abs() > ROUNDING { least } else { 0.0 };
        Self {
            margin,
            critical_step: spectrum
                .iter()
                .copied()
                .map(descent_critical_step)
                .fold(f64::INFINITY, f64::min),
            equilibrium: if margin > 0.0 { root } else { Vec::new() },
        }
    }
}

/// The c in the agents' gradients Jθ − c. One coordinate stands for all.
fn targets(problem: &dyn Analyzable) -> Col<f64> {
    let zero = vec![0.0; problem.dimension()];
    let mut gradient = zero.clone();
    Col::from_fn(problem.agents(), |agent| {
        problem.gradient(agent..agent + 1, &zero, &zero, &mut gradient);
        -gradient[0]
    })
}
