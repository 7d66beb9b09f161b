//! An update that is another program's function, and keeps its own memory.

use pfd_core::Rows;

use super::Update;
use crate::mixer::Mixer;
use crate::{Costs, Error, Round};

/// A rule from θ and the gradients to the next θ that, unlike an [`Update`], may fail, and whose
/// memory and messages need not be known in advance. It mixes with a [`Mixer`] of its own.
pub trait UpdateFunction: Send {
    /// Takes `theta` one iteration on, and says what it has sent.
    fn apply(&mut self, round: &Round, gradient: &Rows, theta: &mut Rows) -> Result<Costs, Error>;

    /// Its memory.
    fn save(&mut self) -> Result<Vec<u8>, Error>;

    /// Returns to what [`Self::save`] gave.
    fn restore(&mut self, memory: &[u8]) -> Result<(), Error>;
}

/// Leaves θ and the gradients as they are, for an [`UpdateFunction`] that follows it.
#[derive(Clone, Copy, Debug)]
pub struct Unchanged;

impl Update for Unchanged {
    fn mixes(&self) -> u64 {
        0
    }

    fn apply(&self, _: &Round, _: &mut dyn Mixer, _: &mut Rows, _: &mut Rows, _: &mut [Rows]) {}
}

/// An [`UpdateFunction`] in a learner, with its memory as a part of the learner's state.
#[doc(hidden)]
#[derive(Debug)]
pub struct HeldFunction {
    function: Box<dyn UpdateFunction>,
    /// Its memory, if that has been saved since the last iteration.
    saved: Option<Vec<u8>>,
    /// Whether an iteration was left half done.
    has_failed: bool,
}

impl HeldFunction {
    pub(crate) fn new(function: Box<dyn UpdateFunction>) -> Self {
        Self { function, saved: None, has_failed: false }
    }

    pub(crate) fn apply(
        &mut self,
        round: &Round,
        gradient: &Rows,
        theta: &mut Rows,
    ) -> Result<Costs, Error> {
        self.check_whole()?;
        (self.saved, self.has_failed) = (None, true);
        let sent = self.function.apply(round, gradient, theta)?;
        // A memory that cannot be saved is found out long before the first checkpoint.
        if round.iteration.is_power_of_two() {
            self.saved = Some(self.function.save()?);
        }
        self.has_failed = false;
        Ok(sent)
    }

    fn check_whole(&self) -> Result<(), Error> {
        let why = "the method has failed in the middle of an iteration; restore a checkpoint";
        if self.has_failed { Err(pfd_core::Error::Failed(why.into()).into()) } else { Ok(()) }
    }

    /// Saves the memory now, so that [`Self::append_to`] cannot fail before the next iteration.
    pub(crate) fn keep(&mut self) -> Result<&[u8], Error> {
        self.check_whole()?;
        let saved = self.saved.take().map_or_else(|| self.function.save(), Ok)?;
        Ok(self.saved.insert(saved))
    }

    /// Adds the number of bytes, and then the bytes as the bits of numbers. A memory that cannot
    /// be saved adds nothing, which [`Self::restore`] refuses.
    pub(crate) fn append_to(&mut self, numbers: &mut Vec<f64>) {
        let Ok(bytes) = self.keep() else { return };
        let (whole, rest) = bytes.as_chunks();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        numbers.push(bytes.len() as f64);
        numbers.extend(whole.iter().chain([&last]).copied().map(f64::from_le_bytes));
    }

    pub(crate) fn restore(&mut self, numbers: &[f64]) -> Result<(), Error> {
        let length = numbers.first().map_or(0, |&length| length as usize);
        pfd_core::Error::check_length("the saved memory", numbers.len(), length / 8 + 2)?;
        let bytes = numbers[1..].iter().flat_map(|number| number.to_le_bytes());
        let bytes = Vec::from_iter(bytes.take(length));
        self.function.restore(&bytes)?;
        (self.saved, self.has_failed) = (Some(bytes), false);
        Ok(())
    }
}
