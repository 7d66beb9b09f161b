//! What will happen, worked out before a run.
//!
//! [`analyze`] takes a problem, as a [`Subject`], and the [`Setting`]s in which it is learned. It
//! gives an [`Analysis`] of each, with a [`Verdict`] on each algorithm. This crate knows no method
//! by name: each says what is known of it in a [`Theory`]. The mathematics is in [`theory`].
//!
//! ```
//! use pfd_analysis::{Depth, Setting, Subject, analyze};
//! use pfd_core::{GaussianMean, GaussianPopulation, Sensitivities};
//! use pfd_graph::{Network, Rule, Topology, Weights};
//!
//! let sensitivities = Sensitivities::spread(0.9, 0.6, 25)?;
//! let problem = GaussianMean::new(GaussianPopulation::new(&[10.0], &sensitivities, 50.0, 1)?);
//! let weights = Weights::new(&Network::new(Topology::Ring, 25)?, Rule::Metropolis)?;
//!
//! let ring = Setting::new(&weights, weights.spectrum()?);
//! let analyses = analyze(&Subject::new(&problem, &sensitivities), &[ring], Depth::Full);
//! assert!((analyses[0].critical_step.unwrap() - 0.032975).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adam;
mod allowance;
mod analysis;
mod assessment;
mod case;
mod descent;
mod directed;
mod dynamics;
mod flow;
mod forecast;
mod hidden_layers;
mod interval;
mod judge;
mod jumps;
mod memo;
mod memory;
mod method;
mod neighborhood;
mod notes;
mod pilot;
mod points;
mod retraining;
pub mod sampled;
mod settling;
pub mod theory;
mod tuning;
mod verdict;

pub use analysis::{Analysis, Movement};
pub use assessment::{Assessment, By, Effects, Figures, Move, Subset};
pub use case::{Algorithm, ConsensusStep, Depth, Setting, Subject, TimeVarying};
pub use directed::{DirectedMixing, Skew};
pub use interval::Interval;
pub use judge::analyze;
pub use memory::peak_bytes;
pub use method::{Iteration, Local, Theory};
pub use pilot::Pilot;
pub use points::reached_point;
pub use settling::has_settled;
pub use tuning::{Candidate, Tuning};
pub use verdict::{Caveat, Limit, Verdict, Warning};

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
