//! The model A = slope·I, and the check of whether a log contradicts it.

use distrs::Normal;
use faer::{Mat, Scale};
use pfd_core::dense::product;

use super::Error;
use super::estimate::Estimate;
use super::history::{History, dot, row_dot};
use super::resample::{mean, noise_fits};
use super::slope::Slope;

/// The chance that the check rejects a log which does follow the model.
const FALSE_ALARMS: f64 = 0.01;
/// Residuals below this share of z are rounding, which need not look like noise.
const ROUNDING: f64 = 1e-9;

/// The slope that all coordinates share, with its sign.
pub fn slope(history: &History) -> Result<Estimate, Error> {
    let History { theta, .. } = history;
    let value = least_squares(history);
    let rows = history.rows();
    let weights = &(Scale(dot(theta, theta).recip()) * theta);
    let leverages: Vec<_> =
        (0..rows).map(|t| 1.0 / rows as f64 + row_dot(weights, t, theta, t)).collect();
    let residuals = &history.residuals(value);
    let spare_rows = history.spare_rows(1)?;
    Ok(Slope { value, weights, residuals, leverages: &leverages, spare_rows }.estimate(history))
}

/// Whether one agent departs clearly from the model, or many do a little.
pub fn is_contradicted(histories: &[History]) -> bool {
    let departures: Vec<_> = histories.iter().filter_map(departure).collect();
    let count = departures.len() as f64;
    let is_rarer_than = |chance: f64, score: f64| Normal::cdf(-score, 0.0, 1.0) < chance;
    departures.iter().any(|&one| is_rarer_than(FALSE_ALARMS / 2.0 / count, one))
        || is_rarer_than(FALSE_ALARMS / 2.0, mean(&departures) * count.sqrt())
}

/// Whether the rows are enough to tell the model from a general A.
pub fn is_checkable(history: &History) -> bool {
    history.spare_rows(history.directions()).is_ok()
}

fn least_squares(History { theta, z, .. }: &History) -> f64 {
    dot(theta, z) / dot(theta, theta)
}

/// How much more of z a general A explains than it would by chance, as a standard normal score.
fn departure(history: &History) -> Option<f64> {
    let History { theta, z, basis, .. } = history;
    let residuals = history.residuals(least_squares(history));
    if !is_checkable(history) || residuals.norm_l2() <= ROUNDING * z.norm_l2() {
        return None;
    }
    let modelled = Scale(theta.norm_l2().recip()) * product(basis.transpose(), theta.as_ref());
    // The cube root of a sum of squares is close to normal (Wilson and Hilferty).
    let gain = |fit: Mat<f64>| (dot(&fit, &fit) - dot(&fit, &modelled).powi(2)).cbrt();
    let rows = history.rows() as f64;
    let noise = Scale((rows / (rows - 1.0)).sqrt()) * &residuals;
    let by_chance: Vec<_> = noise_fits(basis, &noise).map(gain).collect();
    let usual = mean(&by_chance);
    let squares: Vec<_> = by_chance.iter().map(|gain| (gain - usual).powi(2)).collect();
    let score =
        (gain(product(basis.transpose(), residuals.as_ref())) - usual) / mean(&squares).sqrt();
    score.is_finite().then_some(score)
}
