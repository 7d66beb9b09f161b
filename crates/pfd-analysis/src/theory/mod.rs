//! What a method will do, worked out without simulating it.
//!
//! The answers on DSGD-GD come from a [`Linearization`] at a stable point, so they are local unless
//! the problem is affine. On the Gaussian problem, [`Moments`] gives its whole distribution.
//! [`Game`] covers agents who do not use the network.

mod auto_step;
mod bisect;
mod critical_step;
mod game;
mod leap;
mod linearization;
mod moments;
mod safe_step;
mod transient;

pub use auto_step::auto_step;
pub(crate) use auto_step::decaying;
pub use game::Game;
pub use linearization::Linearization;
pub(crate) use linearization::{MOST_KEPT, MOST_TESTED, spectral_norm};
pub use moments::{ExpectedMetrics, Moments};
pub use transient::Transient;
