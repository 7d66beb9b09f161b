//! Problems on normal samples whose mean follows the deployed decision.

mod kernel;
mod mean;
mod population;
mod pricing;

pub use mean::{GaussianMean, SquaredDistance};
pub use population::GaussianPopulation;
pub use pricing::{NegativeRevenue, Pricing};
