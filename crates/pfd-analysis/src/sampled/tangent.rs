//! Every agent's gradient as a linear function of the decision and the deployment.

use std::ops::Range;

use faer::Mat;
use pfd_core::Bounds;
use pfd_core::dense;
use pfd_core::vector::{add_scaled, dot, scaled};

use super::fit::Fit;
use super::linear::{Layout, product};
use super::replicates::{Replicates, difference, mean};

/// ∇f(θ; θ′) = gradient + H(θ − θ*) + B(θ′ − θ*), of one agent or of several on average.
#[derive(Clone)]
pub(super) struct Terms {
    pub gradient: Vec<f64>,
    pub hessian: Mat<f64>,
    pub feedback: Mat<f64>,
}

impl Terms {
    fn mean(each: &[Self]) -> Self {
        let of = |part: fn(&Self) -> &Mat<f64>| {
            let sum = each[1..].iter().fold(part(&each[0]).clone(), |sum, terms| sum + part(terms));
            sum / each.len() as f64
        };
        Self {
            gradient: mean(each.iter().map(|terms| &terms.gradient)),
            hessian: of(|terms| &terms.hessian),
            feedback: of(|terms| &terms.feedback),
        }
    }

    pub fn jacobian(&self) -> Mat<f64> {
        &self.hessian + &self.feedback
    }
}

#[derive(Clone)]
pub(super) struct Tangent {
    /// θ*.
    pub theta: Vec<f64>,
    each: Vec<Terms>,
    pub mean: Terms,
}

impl Tangent {
    /// From measured `values` and `slopes`.
    pub fn new(theta: &[f64], layout: Layout, values: &[f64], slopes: &[f64]) -> Self {
        let of_agent = |(agent, gradient): (usize, &[f64])| {
            let [hessian, feedback] = layout.parts(slopes, agent);
            Terms { gradient: gradient.to_vec(), hessian, feedback }
        };
        Self::of_terms(theta, values.chunks(theta.len()).enumerate().map(of_agent).collect())
    }

    /// With slopes alone.
    pub fn of_slopes(layout: Layout, slopes: &[f64]) -> Self {
        let zeros = vec![0.0; layout.agents * layout.dimension];
        Self::new(&zeros[..layout.dimension], layout, &zeros, slopes)
    }

    /// At a root, which is exactly the tangent's own.
    pub fn at_root(fit: &Fit, bounds: Bounds) -> Self {
        let theta = fit.theta();
        let tangent = Self::new(&theta, fit.layout, &fit.values.mean(), &fit.slopes.each.mean());
        let pushes = fit.values.map(|values| fit.layout.over_agents(values));
        let (push, noise) = (pushes.mean(), pushes.noise());
        let is_pinned = |k: usize| fit.pinned[k];
        let outwards = |k: usize| {
            let size = push[k].abs().max(noise[k]).max(1e-100);
            if theta[k] <= bounds.lower() { size } else { -size }
        };
        let gradient =
            Vec::from_iter((0..theta.len()).map(|k| if is_pinned(k) { outwards(k) } else { 0.0 }));
        // A field that weakens away from a bound would turn round in a tangent, and perhaps only there.
        let jacobian = tangent.mean.jacobian();
        let is_dropped = |k: usize| is_pinned(k) && jacobian[(k, k)] < 0.0;
        let kept = Mat::from_fn(theta.len(), theta.len(), |i, k| {
            if is_dropped(k) { 0.0 } else { jacobian[(i, k)] }
        });
        tangent.with_mean(&gradient, &kept)
    }

    /// ∇f = `curvature`·(θ − θ*) for each of so many `agents`.
    pub fn isotropic(theta: &[f64], agents: usize, curvature: f64) -> Self {
        let d = theta.len();
        let (hessian, feedback) = (Mat::<f64>::identity(d, d) * curvature, Mat::zeros(d, d));
        Self::of_terms(theta, vec![Terms { gradient: vec![0.0; d], hessian, feedback }; agents])
    }

    fn of_terms(theta: &[f64], each: Vec<Terms>) -> Self {
        Self { theta: theta.to_vec(), mean: Terms::mean(&each), each }
    }

    /// With all agents' gradients and B changed alike, so that the mean `gradient` and `jacobian` are these.
    pub fn with_mean(mut self, gradient: &[f64], jacobian: &Mat<f64>) -> Self {
        let (shift, tilt) =
            (difference(gradient, &self.mean.gradient), jacobian - self.mean.jacobian());
        for terms in &mut self.each {
            add_scaled(&mut terms.gradient, 1.0, &shift);
            terms.feedback += &tilt;
        }
        (self.mean.gradient, self.mean.feedback) =
            (gradient.to_vec(), jacobian - &self.mean.hessian);
        self
    }

    pub fn agents(&self) -> usize {
        self.each.len()
    }

    /// What `use_terms` makes of the mean terms of these `agents`.
    pub fn of<T>(&self, agents: &Range<usize>, use_terms: impl FnOnce(&Terms) -> T) -> T {
        match &self.each[agents.clone()] {
            all if all.len() == self.each.len() => use_terms(&self.mean),
            [one] => use_terms(one),
            some => use_terms(&Terms::mean(some)),
        }
    }

    pub fn gradient(&self, agents: &Range<usize>, theta: &[f64], deployed: &[f64]) -> Vec<f64> {
        self.of(agents, |terms| {
            let mut gradient = product(&terms.hessian, &difference(theta, &self.theta));
            add_scaled(
                &mut gradient,
                1.0,
                &product(&terms.feedback, &difference(deployed, &self.theta)),
            );
            add_scaled(&mut gradient, 1.0, &terms.gradient);
            gradient
        })
    }

    /// The loss that has this gradient, and is 0 at θ*.
    pub fn loss(&self, agents: &Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        let halfway = mean([theta, &self.theta].into_iter());
        dot(&self.gradient(agents, &halfway, deployed), &difference(theta, &self.theta))
    }
}

/// The covariance of one agent's gradient in one draw, from `values` that are means of so many `draws`.
pub(super) fn covariance(values: &Replicates, draws: usize, layout: Layout) -> Mat<f64> {
    let (mean, d) = (values.mean(), layout.dimension);
    let factor = (draws as f64 / ((values.groups.len() - 1) * layout.agents) as f64).sqrt();
    let deviations = Vec::from_iter(
        values.groups.iter().flat_map(|group| scaled(factor, &difference(group, &mean))),
    );
    let deviations = faer::MatRef::from_column_major_slice(&deviations, d, deviations.len() / d);
    dense::product(deviations, deviations.transpose())
}
