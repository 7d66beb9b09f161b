//! Sensitivities, estimated from a log of deployed θ and observed z.
//!
//! Agent i's population is taken to shift as z = z₀ + Aᵢθ + noise, so that εᵢ = ‖Aᵢ‖₂.
//! Under a [`Shift`] the log is in a table's names and units, and εᵢ is that of its response.
//!
//! ```
//! use pfd_datasets::log::Log;
//!
//! let text = "agent,theta,z\nshop,1,9.1\nshop,2,6.9\nshop,3,4.9\nshop,4,3.1";
//! let log = Log::read(text.as_bytes())?;
//! let shop = &log.estimate()?.agents[0];
//!
//! assert!((shop.sensitivity - 2.0).abs() < 1e-12);
//! assert!(shop.slope < Some(0.0) && shop.interval.contains(&2.0));
//! # Ok::<(), pfd_datasets::log::Error>(())
//! ```

mod error;
mod estimate;
mod feedback;
mod findings;
mod general;
mod header;
mod history;
mod isotropic;
mod named;
mod names;
mod numbered;
mod read;
mod resample;
mod row;
mod shift;
mod slope;
mod summary;

pub use error::Error;
pub use findings::{AgentSensitivity, Findings, Model};
pub use shift::{Mobility, Shift};

/// What each agent deployed and then observed, in the order of time.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    /// Never empty.
    agents: Vec<Agent>,
    theta_length: usize,
    z_length: usize,
    ignored_columns: Vec<String>,
    /// Notes on how it was read, if that was under a [`Shift`].
    reading: Option<Vec<String>>,
}

/// One agent's rows, laid end to end.
#[derive(Clone, Debug, Default, PartialEq)]
struct Agent {
    name: String,
    theta: Vec<f64>,
    z: Vec<f64>,
}

impl Log {
    /// The number of coordinates of θ.
    pub fn theta_length(&self) -> usize {
        self.theta_length
    }

    /// The names of the columns that are neither the agent, θ nor z.
    pub fn ignored_columns(&self) -> &[String] {
        &self.ignored_columns
    }
}
