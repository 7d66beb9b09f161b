//! The built-in [`Reaction`](crate::Reaction)s, one in each file.
//!
//! s and p are the score and the probability of the wanted class under the deployed model. Classes
//! are numbered from 0. In a regression, users who want 1 raise the prediction, and those who want 0 lower it.

mod movable;
mod reactors;
mod resample;
mod retention;
mod self_fulfilling;
mod self_negating;
mod shift;
mod threshold;
pub(crate) mod wanted;

pub use movable::Movable;
pub use reactors::Reactors;
pub use resample::Resample;
pub use retention::Retention;
pub use self_fulfilling::SelfFulfilling;
pub use self_negating::SelfNegating;
pub use shift::{Along, Shift};
pub use threshold::Threshold;
