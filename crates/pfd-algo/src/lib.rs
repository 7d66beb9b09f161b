//! Methods of multi-agent performative prediction, under one driver.
//!
//! A [`Learner`] is three independent choices: what the population sees ([`deployment`]), how the
//! gradient is found ([`gradient`]), and how gradients and neighbours' values combine ([`update`],
//! through a [`mixer`]). Its defaults are DSGD-GD. A [`Simulation`] advances any [`Method`], and a
//! [`Stepwise`] learner waits for users who are not simulated.
//!
//! ```
//! use pfd_algo::{Learner, Simulation, Step, gradient::Sampled, mixer::Fixed};
//! use pfd_core::{GaussianMean, GaussianPopulation, Sensitivities};
//! use pfd_graph::{Network, Rule, Topology, Weights};
//!
//! let sensitivities = Sensitivities::spread(0.9, 0.125, 25)?;
//! let problem = GaussianMean::new(GaussianPopulation::new(&[10.0], &sensitivities, 50.0, 1)?);
//! let weights = Weights::new(&Network::new(Topology::Ring, 25)?, Rule::Metropolis)?;
//!
//! let step = Step::Decaying { a0: 50.0, a1: 1e4 };
//! let dsgd_gd = Learner::new(Sampled::new(&problem, 1)?, Fixed::new(&weights), step);
//! let mut simulation = Simulation::new(dsgd_gd.build()?);
//! simulation.advance_to(100_000)?;
//! assert!((simulation.decisions().mean()[0] - 100.0).abs() < 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod blocks;
mod compressor;
mod costs;
pub mod deployment;
mod error;
pub mod gradient;
mod learner;
pub mod metrics;
pub mod mixer;
mod optimizer;
mod retraining;
mod simulation;
mod state;
mod step;
pub mod update;
pub mod world;

pub use compressor::Compressor;
pub use costs::Costs;
pub use error::{Error, Fault};
pub use learner::{Learner, Learning, Observed, Simulated, Stepwise};
pub use optimizer::Optimizer;
pub use retraining::Retraining;
pub use simulation::{Method, Simulation};
pub use step::{Round, Step};

pfd_core::debug_by_name!(dyn Method + '_, dyn gradient::Estimator + '_, dyn update::Update + '_);
pfd_core::debug_by_name!(dyn deployment::Deployment + '_, dyn mixer::Communicator + '_);
pfd_core::debug_by_name!(
    dyn mixer::Mixer + '_,
    dyn mixer::Mixer + Send + '_,
    dyn world::World + '_
);
pfd_core::debug_by_name!(dyn update::UpdateFunction + '_);
