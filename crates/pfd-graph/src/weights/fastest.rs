//! The fastest mixing chain of Boyd, Diaconis and Xiao, by a barrier method.
//!
//! For edge weights w, let D = W(w) − 11ᵀ/n. The semidefinite program is to minimise a bound s,
//! subject to sI − D ⪰ 0, sI + D ⪰ 0, w ≥ 0 and diag W ≥ 0. Newton's method minimises
//! `pressure`·s plus the logarithmic barriers of these constraints. At that minimum, s is within
//! constraints/`pressure` of the least SLEM, so the pressure is raised until that is small.

use faer::{Col, Mat};
use pfd_core::dense::Cholesky;
use pfd_core::vector::dot;

use crate::network::Edge;
use crate::{Error, Network};

/// How far above the least SLEM the answer may be.
const TOLERANCE: f64 = 1e-6;
const PRESSURE_GROWTH: f64 = 4.0;
/// How many times the barriers of the two matrices count. At 1, the edges' barriers outnumber them
/// and keep the iterate near the semidefinite cone's boundary, where Newton's steps are tiny.
const MARGIN_WEIGHT: f64 = 30.0;
const MAX_NEWTON_STEPS: usize = 200;
/// The squared Newton decrement below which a point counts as the minimum.
const CENTRED: f64 = 1e-3;
/// Where many weights are optimal, the Hessian is singular but for rounding, so this is added to its diagonal.
const RIDGE: f64 = 1e-14;

/// `start` must be positive, and leave a positive diagonal.
pub(super) fn edge_weights(network: &Network, start: Vec<f64>) -> Result<Vec<f64>, Error> {
    let program = Program { agents: network.nodes(), edges: network.endpoints().collect() };
    let constraints = (2.0 * MARGIN_WEIGHT + 1.0) * network.nodes() as f64 + network.edges() as f64;
    let mut point = program.point(start, 2.0).ok_or(Error::NoConvergence)?;
    let mut pressure = constraints;
    let enough = constraints / TOLERANCE;
    while pressure < enough {
        pressure = enough.min(pressure * PRESSURE_GROWTH);
        point = program.centre(point, pressure).ok_or(Error::NoConvergence)?;
    }
    Ok(point.weights)
}

struct Program {
    agents: usize,
    edges: Vec<Edge>,
}

/// A point strictly inside the constraints.
struct Point {
    weights: Vec<f64>,
    bound: f64,
    diagonal: Vec<f64>,
    /// The factors of sI − D and sI + D.
    margins: [Cholesky; 2],
}

impl Point {
    fn barrier(&self) -> f64 {
        let logs = self.weights.iter().chain(&self.diagonal).map(|x| x.ln());
        -logs.sum::<f64>()
            - MARGIN_WEIGHT * self.margins.iter().map(Cholesky::log_determinant).sum::<f64>()
    }
}

impl Program {
    /// `None` outside the constraints.
    fn point(&self, weights: Vec<f64>, bound: f64) -> Option<Point> {
        let n = self.agents;
        let mut w = Mat::<f64>::identity(n, n);
        for (&(i, j), &weight) in self.edges.iter().zip(&weights) {
            (w[(i, j)], w[(j, i)]) = (weight, weight);
            w[(i, i)] -= weight;
            w[(j, j)] -= weight;
        }
        let diagonal: Vec<f64> = (0..n).map(|i| w[(i, i)]).collect();
        if !weights.iter().chain(&diagonal).all(|&entry| entry > 0.0) {
            return None;
        }
        let margin = |sign: f64| {
            let entry = |i, j| f64::from(i == j) * bound + sign * (w[(i, j)] - 1.0 / n as f64);
            Cholesky::of(Mat::from_fn(n, n, entry).as_ref())
        };
        Some(Point { margins: [margin(-1.0)?, margin(1.0)?], weights, bound, diagonal })
    }

    /// The minimum at one pressure, by Newton steps that are halved until they descend.
    fn centre(&self, mut point: Point, pressure: f64) -> Option<Point> {
        for _ in 0..MAX_NEWTON_STEPS {
            let (gradient, mut hessian) = self.derivatives(&point, pressure);
            (0..hessian.nrows()).for_each(|k| hessian[(k, k)] *= 1.0 + RIDGE);
            let step = Cholesky::of(hessian.as_ref())?.solve_vector(&gradient);
            let decrement = dot(&gradient, &step);
            if decrement < CENTRED {
                return Some(point);
            }
            let barrier = point.barrier();
            point = (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
                let weights = point.weights.iter().zip(step.iter()).map(|(w, s)| w - length * s);
                let fall = length * step[self.edges.len()];
                let next = self.point(weights.collect(), point.bound - fall)?;
                let descent = pressure * fall + barrier - next.barrier();
                (descent > 0.1 * length * decrement).then_some(next)
            })?;
        }
        None
    }

    /// The gradient and the Hessian's lower triangle, in the weights and then the bound.
    fn derivatives(&self, point: &Point, pressure: f64) -> (Vec<f64>, Mat<f64>) {
        let last = self.edges.len();
        let mut gradient = vec![0.0; last + 1];
        let mut hessian = Mat::zeros(last + 1, last + 1);
        // With b = eᵢ − eⱼ, an edge's weight adds bbᵀ to one margin and takes it from the other.
        for (margin, sign) in point.margins.iter().zip([1.0, -1.0]) {
            let inverse = margin.inverse();
            gradient[last] -= inverse.diagonal().column_vector().sum();
            hessian[(last, last)] += inverse.squared_norm_l2();
            for (e, &(i, j)) in self.edges.iter().enumerate() {
                let image: Col<f64> = inverse.col(i) - inverse.col(j);
                gradient[e] -= sign * (image[i] - image[j]);
                hessian[(last, e)] += sign * image.squared_norm_l2();
                for (f, &(k, l)) in self.edges.iter().enumerate().skip(e) {
                    hessian[(f, e)] += (image[k] - image[l]).powi(2);
                }
            }
        }
        gradient.iter_mut().for_each(|slope| *slope *= MARGIN_WEIGHT);
        hessian *= MARGIN_WEIGHT;
        gradient[last] += pressure;
        for (e, &(i, j)) in self.edges.iter().enumerate() {
            gradient[e] -= point.weights[e].recip();
            hessian[(e, e)] += point.weights[e].powi(-2);
            for end in [i, j] {
                gradient[e] += point.diagonal[end].recip();
                for (f, &(k, l)) in self.edges.iter().enumerate().skip(e) {
                    if k == end || l == end {
                        hessian[(f, e)] += point.diagonal[end].powi(-2);
                    }
                }
            }
        }
        (gradient, hessian)
    }
}
