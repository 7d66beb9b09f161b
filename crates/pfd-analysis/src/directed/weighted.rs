//! A problem whose agents count unequally.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;
use pfd_core::random::Stream;
use pfd_core::vector::add_scaled;
use pfd_core::{Affine, Analyzable, At, Error, Expectations, Operator, Problem, Products};

/// Every mean over agents is weighted by their `influence`.
pub(super) struct Weighted<'a> {
    problem: &'a dyn Analyzable,
    influence: &'a [f64],
    affine: Option<Affine>,
}

impl<'a> Weighted<'a> {
    /// The `influence` must average 1.
    pub fn new(problem: &'a dyn Analyzable, influence: &'a [f64]) -> Self {
        Self { problem, influence, affine: problem.affine() }
    }

    /// Each agent of `at` alone, with its share of their mean.
    fn parts<'t>(&self, at: &At<'t>) -> impl Iterator<Item = (f64, At<'t>)> {
        let total: f64 = self.influence[at.agents.clone()].iter().sum();
        let At { theta, deployed, strength, .. } = *at;
        let alone = move |i: usize| At::new(i..i + 1, theta, deployed, strength);
        at.agents.clone().map(move |i| (self.influence[i] / total, alone(i)))
    }
}

impl Problem for Weighted<'_> {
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

impl Expectations for Weighted<'_> {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        self.loss_at(&At::new(agents, theta, deployed, 1.0))
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&self.gradient_at(&At::new(agents, theta, deployed, 1.0)));
    }

    fn loss_at(&self, at: &At) -> f64 {
        self.parts(at).map(|(share, own)| share * self.problem.loss_at(&own)).sum()
    }

    fn gradient_at(&self, at: &At) -> Vec<f64> {
        let mut sum = vec![0.0; at.theta.len()];
        for (share, own) in self.parts(at) {
            add_scaled(&mut sum, share, &self.problem.gradient_at(&own));
        }
        sum
    }

    fn products<'a>(&'a self, at: &At) -> Products<'a> {
        if let Some(Affine { hessian, feedbacks }) = &self.affine {
            let parts = self.parts(at).map(|(share, own)| share * feedbacks[own.agents.start]);
            return Products::scalar(at, *hessian, parts.sum());
        }
        let of_agent = |(share, own): (f64, At)| {
            let Products { hessian, feedback } = self.problem.products(&own);
            ((share, hessian), (share, feedback))
        };
        let (hessians, feedbacks) = self.parts(at).map(of_agent).unzip();
        Products {
            hessian: sum(at.theta.len(), hessians),
            feedback: sum(at.theta.len(), feedbacks),
        }
    }

    fn is_costly(&self) -> bool {
        self.problem.is_costly()
    }
}

/// Σ share·term. Nesting [`Operator::plus`] once for each agent would overflow the stack.
fn sum<'a>(order: usize, terms: Vec<(f64, Operator<'a>)>) -> Operator<'a> {
    fn of(
        order: usize,
        terms: &[(f64, Operator)],
        part: &dyn Fn(&Operator) -> Vec<f64>,
    ) -> Vec<f64> {
        let mut sum = vec![0.0; order];
        terms.iter().for_each(|(share, term)| add_scaled(&mut sum, *share, &part(term)));
        sum
    }
    let terms = Arc::new(terms);
    let [p, t, m, d] = [(); 4].map(|()| terms.clone());
    Operator::symmetric(order, move |v| of(order, &p, &|term| term.apply(v)))
        .with_transpose(move |v| of(order, &t, &|term| term.apply_transposed(v)))
        .with_diagonal(move || of(order, &d, &|term| term.diagonal()))
        .with_matrix(move || {
            let add = |sum: Mat<f64>, (share, term): &(f64, Operator)| sum + term.matrix() * *share;
            m.iter().fold(Mat::zeros(order, order), add)
        })
}

impl Analyzable for Weighted<'_> {
    fn batch_curvature(&self, at: &At, batch: f64) -> f64 {
        self.problem.batch_curvature(at, batch)
    }

    fn has_bounded_gradients(&self) -> bool {
        self.problem.has_bounded_gradients()
    }

    /// The plain mean of these feedbacks is the weighted one of the agents' own.
    fn affine(&self) -> Option<Affine> {
        let mut affine = self.affine.clone()?;
        affine.feedbacks.iter_mut().zip(self.influence).for_each(|(own, factor)| *own *= factor);
        Some(affine)
    }
}
