//! `[network]`: its keys, and the weights and mixers that they come to.

mod changes;
mod directed;
mod exclusive_keys;
mod mixing;
mod own_weights;
mod sequence;
mod settings;
mod time_varying;

pub use mixing::Mixing;
pub(crate) use settings::KEYS;
pub use settings::NetworkSettings;
