//! The fitted tangents as a problem with exact expectations, which the usual analysis can judge.

use std::ops::Range;

use faer::Mat;
use pfd_core::random::Stream;
use pfd_core::solve::StablePoint;
use pfd_core::vector::{add_scaled, dot, scaled};
use pfd_core::{Analyzable, At, Error, Expectations, Operator, Problem, Products};

use super::linear::{Layout, free, margin};
use super::replicates::difference;
use super::tangent::Tangent;
use super::way::{Curvature, Pace};

/// A world as far as its probes show it. Its losses are right but for a term without θ, so its risk
/// is a model of its own.
pub(super) struct Model {
    /// At the root of g, or at the start if there is none.
    pub reacting: Tangent,
    pub pace: Pace,
    /// At the static point.
    pub unreactive: Tangent,
    /// The risk's gradient at the optimum.
    pub risk: Option<Tangent>,
    pub curvature: Curvature,
    /// That of one sample's gradient at the root.
    pub covariance: Option<Mat<f64>>,
}

impl Model {
    /// One that knows only these `slopes`, and the point for its tests.
    pub fn of_slopes(
        layout: Layout,
        slopes: &[f64],
        pinned: &[bool],
    ) -> Option<(Self, StablePoint)> {
        let reacting = Tangent::of_slopes(layout, slopes);
        let point = StablePoint {
            theta: reacting.theta.clone(),
            strength: 1.0,
            free: free(pinned),
            retraining_radius: f64::NAN,
            flow_margin: margin(&reacting.mean.jacobian(), pinned)?,
        };
        let unreactive = reacting.clone();
        let (pace, curvature) = Default::default();
        Some((Self { reacting, pace, unreactive, risk: None, curvature, covariance: None }, point))
    }

    /// The two tangents with their shares, under a reaction of this `strength`.
    fn blend(&self, strength: f64) -> impl Iterator<Item = (f64, &Tangent)> {
        let both = [(strength, &self.reacting), (1.0 - strength, &self.unreactive)];
        both.into_iter().filter(|&(share, _)| share != 0.0)
    }

    fn correction(&self, at: &At) -> Vec<f64> {
        scaled(at.strength, &self.pace.correction(&self.reacting, at.deployed))
    }
}

/// The spectral radius of retraining under these `slopes`, on users with this `inertia`.
pub(super) fn retraining_radius(
    layout: Layout,
    slopes: &[f64],
    pinned: &[bool],
    inertia: f64,
) -> Option<f64> {
    let (model, point) = Model::of_slopes(layout, slopes, pinned)?;
    point.damped_radius(&model, 0.0, inertia).ok()
}

impl Problem for Model {
    fn agents(&self) -> usize {
        self.reacting.agents()
    }

    fn dimension(&self) -> usize {
        self.reacting.theta.len()
    }

    /// The model has no noise.
    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        _: usize,
        _: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.gradient(agent..agent + 1, theta, deployed, out);
        Ok(())
    }
}

impl Expectations for Model {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        self.loss_at(&At::new(agents, theta, deployed, 1.0))
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&self.gradient_at(&At::new(agents, theta, deployed, 1.0)));
    }

    fn loss_at(&self, at: &At) -> f64 {
        let parts = self
            .blend(at.strength)
            .map(|(share, part)| share * part.loss(&at.agents, at.theta, at.deployed));
        parts.sum::<f64>() + dot(&self.correction(at), &difference(at.theta, &self.reacting.theta))
    }

    fn gradient_at(&self, at: &At) -> Vec<f64> {
        let mut sum = self.correction(at);
        for (share, part) in self.blend(at.strength) {
            add_scaled(&mut sum, share, &part.gradient(&at.agents, at.theta, at.deployed));
        }
        sum
    }

    fn products<'a>(&'a self, at: &At) -> Products<'a> {
        let mut hessian = Mat::<f64>::zeros(at.theta.len(), at.theta.len());
        let mut feedback = self.pace.feedback(&self.reacting, at.deployed) * at.strength;
        for (share, part) in self.blend(at.strength) {
            part.of(&at.agents, |terms| {
                hessian += &terms.hessian * share;
                feedback += &terms.feedback * share;
            });
        }
        Products { hessian: hessian.into(), feedback: feedback.into() }
    }

    fn risk(&self, theta: &[f64]) -> f64 {
        self.risk.as_ref().map_or(f64::NAN, |risk| risk.loss(&(0..1), theta, theta))
    }
}

impl Analyzable for Model {
    fn performative_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let unknown = || vec![f64::NAN; theta.len()];
        self.risk.as_ref().map_or_else(unknown, |risk| risk.gradient(&(0..1), theta, theta))
    }

    fn performative_hessian<'a>(&'a self, theta: &[f64]) -> Operator<'a> {
        let unknown = || Operator::scalar(theta.len(), f64::NAN);
        self.risk.as_ref().map_or_else(unknown, |risk| risk.mean.jacobian().into())
    }

    fn gradient_covariance<'a>(&'a self, at: &At) -> Option<Operator<'a>> {
        self.covariance.clone().filter(|_| at.strength == 1.0).map(Operator::from)
    }

    fn batch_curvature(&self, _: &At, batch: f64) -> f64 {
        self.curvature.steady + self.curvature.per_sample / batch
    }
}
