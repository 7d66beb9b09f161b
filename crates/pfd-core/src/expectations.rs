//! Exact expectations, for solvers and metrics.

use std::ops::Range;

use faer::Mat;

use crate::vector::scaled;
use crate::{Operator, Problem, differences};

/// A problem that knows fᵢ(θ; θ′) = E ℓ(θ; Z) over Z ∼ Dᵢ(θ′) exactly.
///
/// Each method averages over a non-empty range of agents, who all weigh the same; a problem that
/// weighs them otherwise has each agent's weight as a factor in its fᵢ. ∇ acts on θ only.
///
/// Only [`Self::loss`] and [`Self::gradient`] are required.
pub trait Expectations: Problem {
    /// f(θ; θ′).
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64;

    /// Writes ∇f(θ; θ′) to `out`.
    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]);

    /// f under a reaction of any strength. By default the strength scales θ′, which is right where users
    /// react to εᵢθ′. Any other problem should override this and [`Self::gradient_at`]: otherwise its
    /// static point is the answer to θ′ = 0, and its critical sensitivity is that of a scaled θ′.
    fn loss_at(&self, at: &At) -> f64 {
        self.loss(at.agents.clone(), at.theta, &scaled(at.strength, at.deployed))
    }

    /// The gradient of [`Self::loss_at`].
    fn gradient_at(&self, at: &At) -> Vec<f64> {
        let mut out = vec![0.0; at.theta.len()];
        self.gradient(at.agents.clone(), at.theta, &scaled(at.strength, at.deployed), &mut out);
        out
    }

    /// The derivatives of [`Self::gradient_at`], as products with vectors. By default they are central
    /// differences, which look about 10⁻⁵ of θ's size past any bound.
    fn products<'a>(&'a self, at: &At) -> Products<'a> {
        let Products { hessian, feedback } = differences::products(self, at);
        let [h_dense, b_dense] =
            [(); 2].map(|()| (at.agents.clone(), at.theta.to_vec(), at.deployed.to_vec()));
        if at.strength != 1.0 {
            return Products { hessian, feedback };
        }
        let dense = move |at: &(Range<usize>, Vec<f64>, Vec<f64>)| {
            self.derivatives(at.0.clone(), &at.1, &at.2)
        };
        Products {
            hessian: hessian.with_matrix(move || dense(&h_dense).hessian),
            feedback: feedback.with_matrix(move || dense(&b_dense).feedback),
        }
    }

    /// The derivatives of ∇f(θ; θ′) as matrices, by default from [`Self::products`].
    fn derivatives(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> Derivatives {
        let Products { hessian, feedback } = self.products(&At::new(agents, theta, deployed, 1.0));
        Derivatives { hessian: hessian.columns(), feedback: feedback.columns() }
    }

    /// Whether a gradient takes so long that solvers should prefer few of them to the last digit of a search.
    fn is_costly(&self) -> bool {
        false
    }

    /// The performative risk f(θ; θ) of all agents.
    fn risk(&self, theta: &[f64]) -> f64 {
        self.loss(0..self.agents(), theta, theta)
    }

    /// g(θ) = ∇f(θ; θ) of all agents, which greedy deployment descends.
    fn field(&self, theta: &[f64]) -> Vec<f64> {
        let mut field = vec![0.0; theta.len()];
        self.gradient(0..self.agents(), theta, theta, &mut field);
        field
    }

    /// [`Self::risk`] and [`Self::field`] to the bit, for a problem that can share their work. It may
    /// use the threads of the caller's rayon pool.
    #[doc(hidden)]
    fn risk_and_field(&self, theta: &[f64]) -> (f64, Vec<f64>) {
        (self.risk(theta), self.field(theta))
    }
}

/// Where an expectation is taken.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct At<'a> {
    /// The agents that it averages over.
    pub agents: Range<usize>,
    /// The θ that is scored.
    pub theta: &'a [f64],
    /// The θ′ that users react to.
    pub deployed: &'a [f64],
    /// A factor on every εᵢ: 1 in the problem as it is, and 0 where nobody reacts.
    pub strength: f64,
}

impl<'a> At<'a> {
    /// From its fields.
    pub fn new(agents: Range<usize>, theta: &'a [f64], deployed: &'a [f64], strength: f64) -> Self {
        Self { agents, theta, deployed, strength }
    }
}

/// The derivatives of ∇f(θ; θ′), so that g′ = H + B and M′ = −H⁻¹B.
#[derive(Clone, Debug)]
pub struct Products<'a> {
    /// H, the derivative in θ.
    pub hessian: Operator<'a>,
    /// B, the derivative in the deployed θ′.
    pub feedback: Operator<'a>,
}

impl<'a> Products<'a> {
    /// H and B as multiples of the identity, with B given at full strength.
    pub fn scalar(at: &At, hessian: f64, feedback: f64) -> Self {
        let scalar = |value| Operator::scalar(at.theta.len(), value);
        Self { hessian: scalar(hessian), feedback: scalar(feedback * at.strength) }
    }

    /// g′ = H + B.
    pub fn jacobian(&self) -> Operator<'a> {
        self.hessian.plus(&self.feedback)
    }
}

/// [`Products`] as matrices.
#[derive(Clone, Debug, PartialEq)]
pub struct Derivatives {
    /// H, the derivative in θ.
    pub hessian: Mat<f64>,
    /// B, the derivative in the deployed θ′.
    pub feedback: Mat<f64>,
}

impl Derivatives {
    /// g′ = H + B.
    pub fn jacobian(&self) -> Mat<f64> {
        &self.hessian + &self.feedback
    }
}
