//! Derivatives by central differences, for problems that know no better.

use std::ops::Range;

use crate::vector::{add_scaled, scaled};
use crate::{At, Expectations, Operator, Products};

/// The derivative of `function` at `point` along `v`.
pub fn slope(point: &[f64], v: &[f64], function: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let largest = |values: &[f64]| values.iter().fold(1e-200, |most, value| value.abs().max(most));
    // Near the cube root of the machine's precision, rounding and curvature cost about the same.
    let step = 6e-6 * (1.0 + largest(point)) / largest(v);
    let [mut ahead, behind] = [step, -step].map(|step| {
        let mut moved = point.to_vec();
        add_scaled(&mut moved, step, v);
        function(&moved)
    });
    add_scaled(&mut ahead, -1.0, &behind);
    scaled(0.5 / step, &ahead)
}

/// H and B, at two gradients for each product.
pub fn products<'a, P: Expectations + ?Sized>(problem: &'a P, at: &At) -> Products<'a> {
    let (order, strength) = (at.theta.len(), at.strength);
    let [h, b] = [(); 2].map(|()| (at.agents.clone(), at.theta.to_vec(), at.deployed.to_vec()));
    let gradient = move |agents: &Range<usize>, theta: &[f64], deployed: &[f64]| {
        problem.gradient_at(&At { agents: agents.clone(), theta, deployed, strength })
    };
    Products {
        hessian: Operator::symmetric(order, move |v| slope(&h.1, v, |to| gradient(&h.0, to, &h.2))),
        feedback: Operator::new(order, move |v| slope(&b.2, v, |to| gradient(&b.0, &b.1, to))),
    }
}
