//! What theory needs to know of a problem beyond its expectations.

use crate::differences::slope;
use crate::{At, Constants, Expectations, Operator};

/// A problem whose optimum can be found, and whose methods' behaviour can be predicted. Every
/// method has a default, so an empty `impl` is enough.
pub trait Analyzable: Expectations {
    /// The constants of the loss over all θ with ‖θ‖ ≤ `radius`, where they depend on θ at all. By
    /// default none are known, so that no theorem certifies anything.
    fn constants(&self, _radius: f64) -> Constants {
        Constants { strong_convexity: 0.0, smoothness: f64::INFINITY, lipschitz: None }
    }

    /// The gradient of the performative risk θ ↦ f(θ; θ). The default takes two losses a coordinate.
    fn performative_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let (mut gradient, mut unit) = (self.field(theta), vec![0.0; theta.len()]);
        let loss = |deployed: &[f64]| vec![self.loss(0..self.agents(), theta, deployed)];
        for k in 0..theta.len() {
            unit[k] = 1.0;
            gradient[k] += slope(theta, &unit, loss)[0];
            unit[k] = 0.0;
        }
        gradient
    }

    /// The Hessian of the performative risk, by default from differences of its gradient.
    fn performative_hessian<'a>(&'a self, theta: &[f64]) -> Operator<'a> {
        let theta = theta.to_vec();
        Operator::symmetric(theta.len(), move |v| {
            slope(&theta, v, |moved| self.performative_gradient(moved))
        })
    }

    /// Where that Hessian is costly or the risk has kinks: from how many starts at most the optimum is
    /// sought by gradients alone. By default it is sought by Newton's method.
    fn starts_without_hessian(&self) -> Option<usize> {
        None
    }

    /// The covariance of one sample's gradient, averaged over the agents, if it is known.
    fn gradient_covariance<'a>(&'a self, _at: &At) -> Option<Operator<'a>> {
        None
    }

    /// How sharply the loss of a typical batch can curve on the way to `at`. Steps above its inverse
    /// overshoot. `batch` is infinite for exact gradients. The default is the expected loss's curvature.
    fn batch_curvature(&self, at: &At, _batch: f64) -> f64 {
        self.products(at).hessian.spectral_radius().unwrap_or(f64::INFINITY)
    }

    /// Whether gradients are bounded but for a penalty, so that too large a step cannot make a run explode.
    fn has_bounded_gradients(&self) -> bool {
        false
    }

    /// H and every Bᵢ, if they are constant multiples of the identity. Local answers are then global.
    fn affine(&self) -> Option<Affine> {
        None
    }
}

/// The form ∇fᵢ(θ; θ′) = hessian·θ + feedbacksᵢ·θ′ + a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Affine {
    /// H, the same for all agents.
    pub hessian: f64,
    /// Every Bᵢ.
    pub feedbacks: Vec<f64>,
}

impl Affine {
    /// B, the mean over the agents.
    pub fn mean_feedback(&self) -> f64 {
        self.feedbacks.iter().sum::<f64>() / self.feedbacks.len() as f64
    }
}
