//! The consensus step η that compressed gossip bears.
//!
//! The η of CHOCO's proof is hundreds of times too small for use. This rule is fitted to simulated gossip.
//! It adds two demands on 1/η. An agent goes on moving by η(1 − Wᵢᵢ) times a number that it renews
//! only every 1/ω rounds, where ω is the share of a vector that a message keeps. And the network's
//! fastest mode, 1 − λ_min, must not overshoot.

use std::f64::consts::FRAC_2_PI;

use pfd_graph::Weights;

use super::{Compressor, qsgd_divisor};

impl Compressor {
    /// An η of at most 1, to two digits, for these `weights`, whose least eigenvalue is given.
    pub fn consensus_step(self, dimension: usize, weights: &Weights, least_eigenvalue: f64) -> f64 {
        // ω, and how far an agent may move before it renews a number. One that picks what is most
        // out of date can go further than one that leaves it to chance.
        let (kept, reach) = match self {
            Self::None => (1.0, 1.0),
            Self::TopK(k) => (k as f64 / dimension as f64, 1.7),
            Self::RandomK(k) => (k as f64 / dimension as f64, 0.7),
            Self::Qsgd(levels) => (qsgd_divisor(levels, dimension).recip(), 1.2),
            // Signs keep 2/π of a Gaussian vector, but less of a long one with a few large numbers.
            Self::Sign => (FRAC_2_PI.min(3.0 / (dimension as f64).sqrt()), 2.0),
        };
        let of_neighbours = |agent: usize| -> f64 {
            let (columns, values) = weights.row(agent);
            let others = columns.iter().zip(values).filter(|(other, _)| **other as usize != agent);
            others.map(|(_, weight)| weight.abs()).sum()
        };
        let given_away = (0..weights.agents()).map(of_neighbours).fold(0.0, f64::max);
        // Two agents mirror each other's choices, so their moves add up.
        let is_mirrored = weights.agents() == 2 && matches!(self, Self::TopK(_));
        let given_away = if is_mirrored { 2.0 * given_away } else { given_away };
        let of_delay = given_away * (1.0 - kept) / (reach * kept);
        // What a message misses overshoots for another round. QSGD scales all down instead.
        let rounds = if matches!(self, Self::Qsgd(_)) { 1.0 } else { 2.0 - kept };
        let of_fastest_mode = 0.75 * rounds * (1.0 - least_eigenvalue);
        let step = (of_delay + of_fastest_mode).max(1.0).recip();
        // A hair above a tie, so that the last bits of an eigenvalue do not decide the rounding.
        let scale = 10f64.powi(1 - step.log10().floor() as i32);
        (step * scale + 1e-6).round() / scale
    }
}
