//! What theory needs to know of a problem beyond its expectations.

use faer::Mat;

use crate::{Constants, Expectations};

/// A problem whose optimum can be found, and whose methods' behaviour can be predicted.
pub trait Analyzable: Expectations {
    /// The constants of the loss over all θ with ‖θ‖ ≤ `radius`, where they depend on θ at all.
    fn constants(&self, radius: f64) -> Constants;

    /// The gradient and Hessian of the performative risk θ ↦ f(θ; θ).
    fn risk_derivatives(&self, theta: &[f64]) -> (Vec<f64>, Mat<f64>);

    /// The covariance of one sample's gradient, averaged over the agents.
    fn gradient_covariance(&self, theta: &[f64], deployed: &[f64]) -> Mat<f64>;

    /// How sharply the loss of a typical batch can curve, on the way to `deployed`. Steps above
    /// its inverse overshoot. `batch` is infinite for exact gradients.
    fn batch_curvature(&self, deployed: &[f64], batch: f64) -> f64;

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
