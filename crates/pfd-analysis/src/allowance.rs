//! A bound on the work of a search, counted in products so that every machine stops alike.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use pfd_core::random::Stream;
use pfd_core::{At, Error, Expectations, Operator, Problem, Products};

use crate::Subject;

/// A problem whose H multiplies only so many vectors. Later products are NaN, on which the solvers give up.
struct Allowance<'a> {
    problem: &'a dyn Expectations,
    left: AtomicUsize,
}

impl Subject<'_> {
    /// What a `search` on one thread finds within [`Self::most_products`].
    pub(crate) fn search<T>(
        &self,
        search: impl FnOnce(&dyn Expectations) -> Result<T, Error>,
    ) -> Option<T> {
        let Some(most) = self.most_products else { return search(self.problem).ok() };
        let allowance = Allowance { problem: self.problem, left: most.into() };
        search(&allowance).ok().filter(|_| allowance.left.into_inner() > 0)
    }
}

impl Problem for Allowance<'_> {
    fn agents(&self) -> usize {
        self.problem.agents()
    }

    fn dimension(&self) -> usize {
        self.problem.dimension()
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.problem.sample_gradient(agent, theta, deployed, batch, stream, out)
    }
}

impl Expectations for Allowance<'_> {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        self.problem.loss(agents, theta, deployed)
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        self.problem.gradient(agents, theta, deployed, out);
    }

    fn loss_at(&self, at: &At) -> f64 {
        self.problem.loss_at(at)
    }

    fn gradient_at(&self, at: &At) -> Vec<f64> {
        self.problem.gradient_at(at)
    }

    fn products<'a>(&'a self, at: &At) -> Products<'a> {
        let Products { hessian, feedback } = self.problem.products(at);
        let diagonal = hessian.clone();
        let counted = Operator::symmetric(hessian.order(), move |v| {
            let left = self.left.load(Ordering::Relaxed);
            self.left.store(left.saturating_sub(1), Ordering::Relaxed);
            if left > 0 { hessian.apply(v) } else { vec![f64::NAN; v.len()] }
        });
        Products { hessian: counted.with_diagonal(move || diagonal.diagonal()), feedback }
    }
}
