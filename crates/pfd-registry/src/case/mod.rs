//! One case of an experiment: its [`Settings`], and the [`Case`] that is built from them.

mod algorithm;
mod analysis;
mod budget;
mod built;
mod divided;
mod log;
mod needs;
mod parts;
mod pilot;
mod response;
mod runs;
mod sampled;
mod settings;
mod targets;
mod testing;
mod tuned;
mod world;

pub use algorithm::Algorithm;
pub use analysis::{analyze, analyze_world};
pub use budget::Budget;
pub use built::{Case, Profile};
pub use parts::Part;
pub use sampled::analyze_samples;
pub use settings::Settings;
pub use targets::Target;
pub use tuned::Tuned;
pub use world::analyze_own_world;
