//! Second moments and lengths of moved rows, dense or sparse.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;
use pfd_core::dense::add_lower_gram;
use pfd_core::vector::{add_scaled, dot, scaled};
use pfd_core::{Operator, simd};

use super::Strategic;
use super::sums::Scalars;
use crate::request::{Request, Topic, Weighting};
use crate::sparse_rows::Row;

/// The rows that go into a matrix at a time.
const BLOCK: usize = 128;

/// One summand of a second moment.
pub(super) struct Moved<'a> {
    pub x: Row<'a>,
    pub epsilon: f64,
    /// Not negative.
    pub weight: f64,
}

/// Σ weight·uuᵀ over the rows u = background + x + epsilon·shift. A product is one pass over them.
struct Moment<'a> {
    rows: Vec<Moved<'a>>,
    background: &'a [f64],
    shift: Vec<f64>,
    rest: Option<Rest<'a>>,
}

/// The rows that other processes hold, by the pass that gives them.
struct Rest<'a> {
    problem: &'a Strategic,
    weighting: Weighting,
    agents: Range<usize>,
    theta: Vec<f64>,
    shift: Vec<f64>,
}

/// The second moment of rows that have no background.
pub(super) fn second_moment<'a>(
    rows: impl Iterator<Item = Moved<'a>>,
    shift: &[f64],
) -> Operator<'a> {
    let rows = Vec::from_iter(rows);
    let count = rows.len();
    Moment { rows, background: &[], shift: shift.to_vec(), rest: None }.operator(count)
}

impl Strategic {
    /// The second moment of the rows of a `pass`, under its weighting.
    pub(super) fn moment(&self, pass: &Request) -> Operator<'_> {
        self.moment_of(self.moved_rows(pass), pass)
    }

    /// The same, given those of the `rows` that are held here.
    pub(super) fn moment_of<'a>(&'a self, rows: Vec<Moved<'a>>, pass: &Request) -> Operator<'a> {
        let rest = self.data.train.is_divided().then(|| Rest {
            problem: self,
            weighting: pass.weighting,
            agents: pass.agents.clone(),
            theta: pass.theta.to_vec(),
            shift: pass.shift.to_vec(),
        });
        let count = self.data.train.outline().rows_of(pass.agents.clone()).len();
        Moment { rest, ..self.own_moment(rows, pass) }.operator(count)
    }

    /// Goes on with another process's product, matrix or diagonal.
    pub(super) fn add_moment(&self, pass: &Request, sum: &mut [f64], scalars: Scalars) -> Scalars {
        let moment = &self.own_moment(self.moved_rows(pass), pass);
        match pass.topic {
            Topic::Product => simd::dispatch(Product { moment, v: pass.vector, sum, scalars }),
            Topic::Diagonal => moment.add_diagonal(sum, scalars),
            _ => {
                let mut gram = Gram::new(pass.shift.len());
                gram.set(sum, scalars);
                gram.add(moment);
                sum.copy_from_slice(&gram.numbers());
                [gram.filled as f64, 0.0, 0.0]
            }
        }
    }

    fn moved_rows(&self, pass: &Request) -> Vec<Moved<'_>> {
        let mut rows = self.room_for_rows(pass);
        for terms in self.terms(pass.agents.clone(), pass.theta, pass.shift) {
            let [slopes, curvatures] = terms.derivatives();
            let factors = match pass.weighting {
                Weighting::Share => vec![1.0; slopes.len()],
                Weighting::SquaredSlope => slopes
                    .iter()
                    .zip(&terms.agent_weights)
                    .map(|(slope, weight)| weight * slope.powi(2))
                    .collect(),
                Weighting::Curvature | Weighting::RiskCurvature => curvatures,
            };
            rows.extend(terms.moved(&terms.weighted(&factors)));
        }
        rows
    }

    fn own_moment<'a>(&'a self, rows: Vec<Moved<'a>>, pass: &Request) -> Moment<'a> {
        let reach = if pass.weighting == Weighting::RiskCurvature { 2.0 } else { 1.0 };
        Moment { rows, background: self.background(), shift: scaled(reach, pass.shift), rest: None }
    }
}

/// The lower triangle of a moment's matrix so far, and the rows that wait for their block to fill.
struct Gram {
    sum: Mat<f64>,
    block: Mat<f64>,
    filled: usize,
}

impl Gram {
    fn new(order: usize) -> Self {
        Self { sum: Mat::zeros(order, order), block: Mat::zeros(order, BLOCK), filled: 0 }
    }

    fn add(&mut self, moment: &Moment) {
        let mut rows = &moment.rows[..];
        while !rows.is_empty() {
            let these;
            (these, rows) = rows.split_at(rows.len().min(BLOCK - self.filled));
            simd::dispatch(Fill { gram: self, moment, rows: these });
            if self.filled == BLOCK {
                self.add_block();
            }
        }
    }

    fn add_block(&mut self) {
        let columns = self.block.subcols(0, std::mem::take(&mut self.filled));
        add_lower_gram(self.sum.as_mut(), columns);
    }

    fn numbers(&self) -> Vec<f64> {
        let columns = self.sum.col_iter().chain(self.block.col_iter());
        columns.flat_map(|column| column.iter().copied()).collect()
    }

    /// From [`Self::numbers`], with so many columns of the block `filled`.
    fn set(&mut self, numbers: &[f64], [filled, ..]: Scalars) {
        let columns = self.sum.col_iter_mut().chain(self.block.col_iter_mut());
        let entries = columns.flat_map(|column| column.iter_mut());
        entries.zip(numbers).for_each(|(entry, &number)| *entry = number);
        self.filled = filled as usize;
    }
}

/// Puts some `rows` into the block, each as √weight·u: plain loops, which the compiler widens.
struct Fill<'a> {
    gram: &'a mut Gram,
    moment: &'a Moment<'a>,
    rows: &'a [Moved<'a>],
}

impl simd::WithSimd for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: simd::Simd>(self, _: S) {
        let Self { gram, moment: Moment { background, shift, .. }, rows } = self;
        for &Moved { ref x, epsilon, weight } in rows {
            let (root, column) = (weight.sqrt(), gram.block.col_as_slice_mut(gram.filled));
            if let Row::Dense(x) = x {
                for (u, (x, shift)) in column.iter_mut().zip(x.iter().zip(shift)) {
                    *u = root * (x + epsilon * shift);
                }
            } else {
                x.write(background, column);
                column
                    .iter_mut()
                    .zip(shift)
                    .for_each(|(u, shift)| *u = root * (*u + epsilon * shift));
            }
            gram.filled += 1;
        }
    }
}

impl<'a> Moment<'a> {
    /// All processes together have this `count` of rows.
    fn operator(self, count: usize) -> Operator<'a> {
        let order = self.shift.len();
        // A matrix that is far smaller than its dense rows soon repays the few dozen passes that it costs.
        let is_tall = self.background.is_empty() && count >= 4 * order;
        if (Operator::MOST_DENSE + 1..=400).contains(&order) && is_tall {
            return self.matrix().into();
        }
        let shared = Arc::new(self);
        let (dense, diagonal) = (shared.clone(), shared.clone());
        Operator::symmetric(order, move |v| shared.product(v))
            .with_matrix(move || dense.matrix())
            .with_diagonal(move || diagonal.diagonal())
    }

    fn add_rest(&self, topic: Topic, vector: &[f64], sum: &mut [f64], own: Scalars) -> Scalars {
        let Some(Rest { problem, weighting, agents, theta, shift }) = &self.rest else {
            return own;
        };
        let pass = problem.pass(topic, agents.clone(), theta, shift);
        problem.add_others(&Request { weighting: *weighting, vector, ..pass }, sum, own)
    }

    fn product(&self, v: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; v.len()];
        let own = simd::dispatch(Product { moment: self, v, sum: &mut sum, scalars: [0.0; 3] });
        let [along_background, along_shift, _] = self.add_rest(Topic::Product, v, &mut sum, own);
        add_scaled(&mut sum, along_background, self.background);
        add_scaled(&mut sum, along_shift, &self.shift);
        sum
    }

    fn matrix(&self) -> Mat<f64> {
        let mut gram = Gram::new(self.shift.len());
        gram.add(self);
        if self.rest.is_some() {
            let (mut numbers, own) = (gram.numbers(), [gram.filled as f64, 0.0, 0.0]);
            let scalars = self.add_rest(Topic::Matrix, &[], &mut numbers, own);
            gram.set(&numbers, scalars);
        }
        if gram.filled > 0 {
            gram.add_block();
        }
        Mat::from_fn(self.shift.len(), self.shift.len(), |i, j| gram.sum[(i.max(j), i.min(j))])
    }

    fn diagonal(&self) -> Vec<f64> {
        let mut sum = vec![0.0; self.shift.len()];
        let own = self.add_diagonal(&mut sum, [0.0; 3]);
        let powers = self.add_rest(Topic::Diagonal, &[], &mut sum, own);
        for ((sum, b), s) in sum.iter_mut().zip(self.background).zip(&self.shift) {
            *sum += powers[0] * b * b + 2.0 * powers[1] * b * s + powers[2] * s * s;
        }
        sum
    }

    /// The `powers` are Σ weight·epsilonⁿ for n = 0, 1 and 2, from which the background's part follows.
    fn add_diagonal(&self, sum: &mut [f64], mut powers: Scalars) -> Scalars {
        let Self { rows, background, shift, .. } = self;
        for &Moved { ref x, epsilon, weight } in rows {
            (0..3).for_each(|n| powers[n] += weight * epsilon.powi(n as i32));
            match x {
                Row::Dense(x) => {
                    for ((sum, x), shift) in sum.iter_mut().zip(&**x).zip(shift) {
                        *sum += weight * (x + epsilon * shift).powi(2);
                    }
                }
                Row::Sparse(columns, offsets) => {
                    for (k, x) in columns.iter().map(|&k| k as usize).zip(*offsets) {
                        sum[k] += weight * x * (x + 2.0 * (background[k] + epsilon * shift[k]));
                    }
                }
            }
        }
        powers
    }
}

/// Adds to a second moment times `v`: plain loops, which the compiler widens for each instruction set.
struct Product<'a> {
    moment: &'a Moment<'a>,
    v: &'a [f64],
    sum: &'a mut [f64],
    /// The factors on the background and on the shift, which are added last.
    scalars: Scalars,
}

impl simd::WithSimd for Product<'_> {
    type Output = Scalars;

    #[inline(always)]
    fn with_simd<S: simd::Simd>(self, _: S) -> Scalars {
        let Self { moment: Moment { rows, background, shift, .. }, v, sum, scalars } = self;
        let (base, gain) = (dot(background, v), dot(shift, v));
        let [mut along_background, mut along_shift, _] = scalars;
        for row in rows {
            let factor = row.weight * (row.x.dot(v) + base + row.epsilon * gain);
            row.x.add_to(sum, factor);
            along_background += factor;
            along_shift += factor * row.epsilon;
        }
        [along_background, along_shift, 0.0]
    }
}

/// The function ‖`background` + x + epsilon·`shift`‖² of a row x and its epsilon.
pub(super) fn squared_length(background: &[f64], shift: &[f64]) -> impl Fn(&Row, f64) -> f64 {
    let [bb, bs, ss] = [dot(background, background), dot(background, shift), dot(shift, shift)];
    move |row, epsilon| match row {
        Row::Dense(x) => x.iter().zip(shift).map(|(x, shift)| (x + epsilon * shift).powi(2)).sum(),
        Row::Sparse(_, offsets) => {
            let across = row.dot(background) + epsilon * (row.dot(shift) + bs);
            dot(offsets, offsets) + 2.0 * across + bb + epsilon * epsilon * ss
        }
    }
}
