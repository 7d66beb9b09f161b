//! How far off a figure may be that comes from samples.

use pfd_algo::Step;
use serde::{Deserialize, Serialize};

/// `[low, high]` at 95%. Both ends have the figure's own shape, and hold number by number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Interval {
    /// Of a number.
    Number([f64; 2]),
    /// Of a θ.
    Point([Vec<f64>; 2]),
    /// Of a list of θ.
    Points([Vec<Vec<f64>>; 2]),
    /// Of a step.
    Step([Step; 2]),
}
