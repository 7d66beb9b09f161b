//! The batch gradient of a linear model on sparse strategic rows.
//!
//! The background, the shift and the penalty take a few passes over θ for the whole batch, and
//! each sample only as long as its entries.

use pfd_core::kernel::Query;
use pfd_core::random::Stream;
use pfd_core::vector::dot;
use pfd_core::{Problem, simd};

use super::Strategic;

impl Strategic {
    pub(super) fn is_sparse(&self) -> bool {
        self.data.train.examples().is_sparse()
    }

    /// The gradient of the loss for each agent of a `query`, or that of the performative risk.
    pub(super) fn sparse_gradients(&self, query: &Query, of_risk: bool, out: &mut [f64]) {
        query.for_each(self.dimension(), out, |agent, theta, deployed, out| {
            let (stream, batch) = (&mut query.key.stream(agent), query.batch);
            simd::dispatch(Gradient {
                problem: self,
                agent,
                theta,
                deployed,
                batch,
                of_risk,
                stream,
                out,
            });
        });
        self.weigh(query, out);
    }
}

/// Of one agent's batch: plain loops, which the compiler widens for each instruction set.
struct Gradient<'a> {
    problem: &'a Strategic,
    agent: usize,
    theta: &'a [f64],
    deployed: &'a [f64],
    batch: usize,
    of_risk: bool,
    stream: &'a mut Stream,
    out: &'a mut [f64],
}

impl simd::WithSimd for Gradient<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: simd::Simd>(self, _: S) {
        let Self { problem, agent, theta, deployed, batch, of_risk, stream, out } = self;
        let (train, d) = (&problem.data.train, out.len());
        let (examples, theta, deployed) = (train.examples(), &theta[..d], &deployed[..d]);
        let (background, movable) = (&examples.background()[..d], &problem.movable()[..d]);
        let penalty = &problem.penalty[0][..d];
        for k in 0..d {
            out[k] = movable[k] * deployed[k];
        }
        let (base, gain) = (dot(background, theta), dot(out, theta));
        out.fill(0.0);
        let (mut slopes, mut pull) = (0.0, 0.0);
        for _ in 0..batch {
            let row = train.draw(agent, stream);
            let (x, y) = (examples.row(row), examples.labels()[row]);
            let epsilon = problem.signed_epsilon[agent] * problem.reacting.share(y);
            let score = x.dot(theta) + base + epsilon * gain;
            let slope = problem.loss.link().slope(score, y) / batch as f64;
            x.add_to(out, slope);
            slopes += slope;
            pull += slope * epsilon;
        }
        let foresight = f64::from(of_risk);
        for k in 0..d {
            let along = movable[k] * (deployed[k] + foresight * theta[k]);
            out[k] += slopes * background[k] + pull * along + penalty[k] * theta[k];
        }
    }
}
