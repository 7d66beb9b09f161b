//! The mathematics of multi-agent performative prediction, without any I/O.
//!
//! Agent i deploys a decision θᵢ, and its [`Population`] answers with samples from Dᵢ(θᵢ), which a
//! [`Loss`] scores. A [`Problem`] gives the stochastic gradients that methods need, and
//! [`Composed`] makes one from any loss and population. [`Expectations`] adds the exact values
//! that the solvers in [`solve`] need, and [`Analyzable`] what the optimum and the predictions do.
//!
//! ```
//! use pfd_core::{Bounds, GaussianMean, GaussianPopulation, Sensitivities, solve};
//!
//! let sensitivities = Sensitivities::spread(0.9, 0.125, 25)?;
//! let population = GaussianPopulation::new(&[10.0], &sensitivities, 50.0, 1)?;
//! let problem = GaussianMean::new(population);
//!
//! let stable = solve::stable_point(&problem, Bounds::NONE)?;
//! assert!(stable.attracts());
//! assert!((stable.theta[0] - 10.0 / (1.0 - 0.9)).abs() < 1e-9);
//! # Ok::<(), pfd_core::Error>(())
//! ```

#![warn(missing_debug_implementations)]

mod analyzable;
mod bounds;
mod coin;
mod debug;
#[doc(hidden)]
pub mod dense;
mod descent;
pub mod differences;
mod error;
mod expectations;
mod gaussian;
mod guarantees;
#[doc(hidden)]
pub mod kernel;
mod linear;
mod links;
mod model;
mod neural;
mod operator;
mod problem;
pub mod random;
mod risk;
mod rows;
mod score_loss;
mod sensitivity;
#[doc(hidden)]
pub mod simd;
pub mod solve;
pub mod vector;

pub use analyzable::{Affine, Analyzable};
pub use bounds::Bounds;
pub use coin::BiasedCoin;
pub use error::Error;
pub use expectations::{At, Derivatives, Expectations, Products};
pub use faer;
pub use gaussian::{GaussianMean, GaussianPopulation, NegativeRevenue, Pricing, SquaredDistance};
pub use guarantees::{Certificate, Constants, Lipschitz, OptimalityBounds};
pub use linear::{Linear, LinearLoss, Link};
pub use model::{ForwardPass, Model, Slopes, Vectorized};
pub use neural::{Activation, Layer, NeuralNetwork};
pub use operator::Operator;
pub use problem::{Composed, Loss, Population, Problem};
pub use risk::{KnownResponse, SampleGradient};
pub use rows::Rows;
pub use score_loss::{ScoreLoss, TableLoss};
pub use sensitivity::Sensitivities;

debug_by_name!(dyn Loss + '_, dyn SampleGradient + '_, dyn Population + '_, dyn Problem + '_);
debug_by_name!(dyn Expectations + '_, dyn KnownResponse + '_, dyn Model + '_, dyn ScoreLoss + '_);
debug_by_name!(dyn Problem + Send + '_);
debug_by_name!(dyn Analyzable + '_, dyn Model + Send + '_, dyn ScoreLoss + Send + '_);
