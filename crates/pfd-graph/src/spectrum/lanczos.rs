//! The Lanczos recurrence for W on the vectors that sum to zero.
//!
//! Only three vectors are kept. They lose their orthogonality to the earlier ones, which repeats
//! eigenvalues that have converged but does not move the two extreme ones, and only those are used.

use std::collections::VecDeque;
use std::f64::consts::PI;
use std::mem::swap;

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Weights;

/// The multiplications to spend on products with W: about a second's worth.
const WORK: usize = 400_000_000;
const MIN_STEPS: usize = 30;
const MAX_STEPS: usize = 500;

/// A residual this short is rounding error: the vectors so far span an invariant subspace.
const EXHAUSTED: f64 = 1e-10;

/// The lower triangle of a small tridiagonal matrix whose extreme eigenvalues approach, from
/// inside, those of W without the consensus eigenvalue. There must be at least two agents.
pub(super) fn tridiagonal(weights: &Weights) -> Mat<f64> {
    let steps = (WORK / weights.stored()).clamp(MIN_STEPS, MAX_STEPS);
    let mut current = starting_vector(weights);
    let (mut previous, mut next) = (vec![0.0; current.len()], vec![0.0; current.len()]);
    let mut diagonal = Vec::new();
    let mut below = Vec::new();
    let mut beta = 0.0;
    for _ in 0..steps {
        weights.mix(&current, 1, &mut next);
        let alpha = dot(&current, &next);
        for ((next, current), previous) in next.iter_mut().zip(&current).zip(&previous) {
            *next -= alpha * current + beta * previous;
        }
        // Centring at every step stops rounding from bringing the consensus direction back.
        beta = centre_and_normalize(&mut next);
        diagonal.push(alpha);
        below.push(beta);
        if beta < EXHAUSTED {
            break;
        }
        swap(&mut previous, &mut current);
        swap(&mut current, &mut next);
    }
    Mat::from_fn(diagonal.len(), diagonal.len(), |i, j| match i.checked_sub(j) {
        Some(0) => diagonal[j],
        Some(1) => below[j],
        _ => 0.0,
    })
}

/// Noise, which touches every eigenvector, on half a wave across the network. The wave is close to
/// the slowest mode of a wide network, which noise alone would take thousands of steps to reveal.
fn starting_vector(weights: &Weights) -> Vec<f64> {
    let hops = hops_from_first_agent(weights);
    let farthest = hops.iter().copied().fold(1, u32::max);
    let wave = |hops| (PI * f64::from(hops) / f64::from(farthest)).cos();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut start: Vec<f64> = hops.iter().map(|&h| wave(h) + rng.random_range(-0.5..0.5)).collect();
    centre_and_normalize(&mut start);
    start
}

/// Breadth-first distances, with 0 for an agent that cannot be reached.
fn hops_from_first_agent(weights: &Weights) -> Vec<u32> {
    let mut hops = vec![0; weights.agents()];
    let mut queue = VecDeque::from([0]);
    while let Some(agent) = queue.pop_front() {
        for (neighbour, _) in weights.entries_of(agent) {
            if neighbour != 0 && hops[neighbour] == 0 {
                hops[neighbour] = hops[agent] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    hops
}

/// Removes the mean, scales what is left to length 1, and returns the length that it had.
fn centre_and_normalize(vector: &mut [f64]) -> f64 {
    let mean = vector.iter().sum::<f64>() / vector.len() as f64;
    let length = vector.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt();
    let scale = length.max(EXHAUSTED).recip();
    vector.iter_mut().for_each(|x| *x = (*x - mean) * scale);
    length
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
