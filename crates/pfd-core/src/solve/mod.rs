//! Solvers on exact expectations.

mod critical;
mod minimize;
mod optimum;
mod quasi_newton;
mod retrain;
mod root;
mod stable;
mod step;

pub use critical::critical_share;
pub use optimum::optimum;
pub use retrain::{LOCAL_STEPS, refit, refit_locally, retrain, static_point};
pub use stable::{
    StablePoint, stable_point, stable_point_from, stable_point_near, unreactive_point,
};
