//! The random choices of one experiment.

use pfd_core::random::{Key, Stream, index, normal, uniform};

pub(crate) struct Dice(Stream);

impl Dice {
    pub fn new(seed: u64, attempt: u64) -> Self {
        Self(Key::new(seed, attempt).stream(0))
    }

    /// One of the `choices`. Listing one twice makes it twice as likely.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[index(&mut self.0, choices.len())]
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        uniform(&mut self.0) < probability
    }

    pub fn normal(&mut self) -> f64 {
        normal(&mut self.0)
    }
}
