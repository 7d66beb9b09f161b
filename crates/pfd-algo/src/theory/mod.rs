//! What DSGD-GD will do on a given network, worked out without simulating it.
//!
//! Except for the Gaussian [`Moments`], the answers come from a [`Linearization`] at a stable
//! point. They are local, unless the problem is affine.

mod auto_step;
mod critical_step;
mod linearization;
mod moments;
mod safe_step;
mod transient;
mod variants;

pub use auto_step::auto_step;
pub use linearization::Linearization;
pub use moments::{ExpectedMetrics, Moments};
pub use transient::Transient;
pub use variants::{Game, retraining_radius};

/// The greatest step found that is still `stable`, between one that is and one that is not.
fn bisect<E>(
    mut low: f64,
    mut high: f64,
    tolerance: f64,
    mut stable: impl FnMut(f64) -> Result<bool, E>,
) -> Result<f64, E> {
    while high > low * (1.0 + tolerance) {
        let middle = low.sqrt() * high.sqrt();
        *(if stable(middle)? { &mut low } else { &mut high }) = middle;
    }
    Ok(low)
}
