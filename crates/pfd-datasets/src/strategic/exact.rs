//! Exact expectations over the training rows.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use pfd_core::vector::{add_scaled, dot, scaled};
use pfd_core::{At, Expectations, Operator, Products, simd};

use super::Strategic;

/// A training row under one decision and one deployment.
pub(super) struct Term<'a> {
    pub x: &'a [f64],
    pub y: f64,
    /// Its agent's factor on fᵢ.
    pub agent_weight: f64,
    /// Its share of the mean: its agent's, divided among that agent's rows by their weights.
    pub weight: f64,
    /// The signed ε of this user; 0 if the user does not react.
    pub epsilon: f64,
    /// ⟨x + epsilon·shift, θ⟩.
    pub score: f64,
}

impl Strategic {
    /// The rows of `agents`, each moved by its epsilon times `shift`, and scored by `theta`.
    pub(super) fn terms<'a, 't>(
        &'a self,
        agents: Range<usize>,
        theta: &'t [f64],
        shift: &[f64],
    ) -> impl Iterator<Item = Term<'a>> + use<'a, 't> {
        let examples = self.data.train.examples();
        let count = agents.len();
        let gain = dot(shift, theta);
        agents.flat_map(move |agent| {
            let shard = self.data.train.of(agent);
            let agent_weight = self.weight_of(agent..agent + 1);
            let of_unit = agent_weight / (count as f64 * examples.weight_of(shard.clone()));
            shard.map(move |row| {
                let (x, y) = (&examples.features()[row], examples.labels()[row]);
                let epsilon = self.signed_epsilon[agent] * self.reacting.share(y);
                let weight = of_unit * examples.weight(row);
                Term { x, y, agent_weight, weight, epsilon, score: dot(x, theta) + epsilon * gain }
            })
        })
    }

    /// ℓ′, the slope of the link at a row's score.
    pub(super) fn slope(&self, term: &Term) -> f64 {
        self.loss.link().slope(term.score, term.y)
    }

    /// What users move by under `at`, for a unit of ε. They react linearly, so the strength is a factor.
    pub(super) fn shift(&self, at: &At) -> Vec<f64> {
        self.moving(&scaled(at.strength, at.deployed))
    }

    /// The Hessian of the penalty of `agents`.
    pub(super) fn penalty_hessian<'a>(&self, agents: Range<usize>) -> Operator<'a> {
        Operator::from_diagonal(scaled(self.weight_of(agents), &self.penalty[0]))
    }
}

/// One summand of a [`second_moment`].
pub(super) struct Moved<'a> {
    pub x: Cow<'a, [f64]>,
    pub epsilon: f64,
    /// Not negative.
    pub weight: f64,
}

impl<'a> Term<'a> {
    /// The row, with its weight times `factor`.
    pub fn moved(&self, factor: f64) -> Moved<'a> {
        Moved { x: self.x.into(), epsilon: self.epsilon, weight: self.weight * factor }
    }
}

/// Σ weight·uuᵀ over the moved rows u = x + epsilon·`shift`. A product is one pass over them.
pub(super) fn second_moment<'a>(
    rows: impl Iterator<Item = Moved<'a>>,
    shift: &[f64],
) -> Operator<'a> {
    let (rows, order) = (Vec::from_iter(rows), shift.len());
    // A matrix that is far smaller than its rows soon repays the few dozen passes that it costs.
    if (Operator::MOST_DENSE + 1..=400).contains(&order) && rows.len() >= 4 * order {
        return moment_matrix(&rows, shift).into();
    }
    let shared = Arc::new((rows, shift.to_vec()));
    let (dense, diagonal) = (shared.clone(), shared.clone());
    Operator::symmetric(order, move |v| {
        simd::dispatch(MomentProduct { rows: &shared.0, shift: &shared.1, v })
    })
    .with_matrix(move || moment_matrix(&dense.0, &dense.1))
    .with_diagonal(move || {
        let (rows, shift) = &*diagonal;
        let mut sum = vec![0.0; shift.len()];
        for row in rows {
            for ((sum, x), shift) in sum.iter_mut().zip(&*row.x).zip(shift) {
                *sum += row.weight * (x + row.epsilon * shift).powi(2);
            }
        }
        sum
    })
}

/// A [`second_moment`] times `v`: plain loops, which the compiler widens for each instruction set.
struct MomentProduct<'a> {
    rows: &'a [Moved<'a>],
    shift: &'a [f64],
    v: &'a [f64],
}

impl simd::WithSimd for MomentProduct<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: simd::Simd>(self, _: S) -> Vec<f64> {
        let Self { rows, shift, v } = self;
        let (gain, mut sum, mut along_shift) = (dot(shift, v), vec![0.0; v.len()], 0.0);
        for row in rows {
            let factor = row.weight * (dot(&row.x, v) + row.epsilon * gain);
            add_scaled(&mut sum, factor, &row.x);
            along_shift += factor * row.epsilon;
        }
        add_scaled(&mut sum, along_shift, shift);
        sum
    }
}

fn moment_matrix(rows: &[Moved], shift: &[f64]) -> Mat<f64> {
    const BLOCK: usize = 128;
    let mut sum = Mat::zeros(shift.len(), shift.len());
    let mut block = Mat::zeros(shift.len(), BLOCK);
    for rows in rows.chunks(BLOCK) {
        for (k, row) in rows.iter().enumerate() {
            let root = row.weight.sqrt();
            for ((moved, x), shift) in block.col_as_slice_mut(k).iter_mut().zip(&*row.x).zip(shift)
            {
                *moved = root * (x + row.epsilon * shift);
            }
        }
        let columns = block.subcols(0, rows.len());
        matmul(&mut sum, Accum::Add, columns, columns.transpose(), 1.0, Par::Seq);
    }
    sum
}

impl Expectations for Strategic {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        let link = self.loss.link();
        let penalised = theta.iter().zip(&self.penalty[0]);
        let penalty: f64 = penalised.map(|(theta, beta)| beta * theta * theta / 2.0).sum();
        let terms = self.terms(agents.clone(), theta, &self.moving(deployed));
        let misfit: f64 = terms.map(|term| term.weight * link.value(term.score, term.y)).sum();
        self.weight_of(agents) * penalty + misfit
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        let shift = self.moving(deployed);
        let mut pull = 0.0;
        let weight = self.weight_of(agents.clone());
        for (k, out) in out.iter_mut().enumerate() {
            *out = weight * self.penalty[0][k] * theta[k];
        }
        for term in self.terms(agents, theta, &shift) {
            let slope = term.weight * self.slope(&term);
            add_scaled(out, slope, term.x);
            pull += slope * term.epsilon;
        }
        add_scaled(out, pull, &shift);
    }

    fn products(&self, at: &At) -> Products<'_> {
        let (link, shift, order) = (self.loss.link(), self.shift(at), at.theta.len());
        // B = lever·movingᵀ + pull·diag(movable): a deployment changes each row's score, and the row.
        let (mut lever, mut lever_along_shift, mut pull) = (vec![0.0; order], 0.0, 0.0);
        let mut rows = Vec::new();
        for term in self.terms(at.agents.clone(), at.theta, &shift) {
            let row = term.moved(link.curvature(term.score, term.y));
            let bend = row.weight * term.epsilon;
            add_scaled(&mut lever, bend, term.x);
            lever_along_shift += bend * term.epsilon;
            pull += term.weight * self.slope(&term) * term.epsilon;
            rows.push(row);
        }
        add_scaled(&mut lever, lever_along_shift, &shift);
        let hessian =
            second_moment(rows.into_iter(), &shift).plus(&self.penalty_hessian(at.agents.clone()));

        let shared = Arc::new([lever, self.moving(at.theta)]);
        let [p, t, d] = [(); 3].map(|()| shared.clone());
        let outer = Operator::symmetric(order, move |v| scaled(dot(&p[1], v), &p[0]))
            .with_transpose(move |v| scaled(dot(&t[0], v), &t[1]))
            .with_diagonal(move || d[0].iter().zip(&d[1]).map(|(a, b)| a * b).collect());
        let feedback = outer.plus(&Operator::from_diagonal(scaled(pull, &self.movable[0])));
        Products { hessian, feedback: feedback.times(at.strength) }
    }
}
