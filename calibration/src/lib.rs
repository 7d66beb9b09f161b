//! Seeded random experiments with automatic steps, each verdict held against its run.

mod dice;
mod draw;
mod network;
mod outcome;
mod table;
mod tally;

pub use draw::Drawn;
pub use outcome::{Fault, Outcome};
pub use tally::Tally;
