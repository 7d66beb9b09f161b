//! The mean gradient of a batch.

use pfd_core::kernel::{Descent, Growth, PaddedMut, Query, Scratch};
use pfd_core::{Problem, Rows};

use super::batches::Batches;
use super::{Effort, Estimator};
use crate::{Error, Round};

/// The mean of ∇ℓ(θᵢ; Z) over a batch drawn with replacement.
#[derive(Debug)]
pub struct Sampled<'a> {
    problem: &'a dyn Problem,
    batches: Batches,
}

impl<'a> Sampled<'a> {
    /// Each agent draws `batch` samples an iteration.
    pub fn new(problem: &'a dyn Problem, batch: usize) -> Result<Self, Error> {
        Ok(Self { problem, batches: Batches::new(batch)? })
    }
}

impl Estimator for Sampled<'_> {
    fn agents(&self) -> usize {
        self.problem.agents()
    }

    fn dimension(&self) -> usize {
        self.problem.dimension()
    }

    fn effort(&self) -> Effort {
        Effort::of(self.batches.size)
    }

    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        deployed: &Rows,
        _: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error> {
        if self.problem.is_vectorized() {
            let agents = round.first_agent..round.first_agent + theta.len();
            let query =
                Query { agents, ..Query::all(theta, deployed, self.batches.size, round.key) };
            let scratch = &mut Scratch::default();
            return Ok(self.problem.fused_gradients(&query, scratch, out.padded_mut())?);
        }
        self.batches.fill(round, theta, deployed, out, |query, scratch, out| {
            self.problem.fused_gradients(query, scratch, out)
        })?;
        Ok(())
    }

    fn descend(
        &mut self,
        round: &Round,
        descent: Descent,
        theta: &Rows,
        deployed: &Rows,
        out: &mut Rows,
    ) -> Option<Growth> {
        let query = Query::all(theta, deployed, self.batches.size, round.key);
        let query = Query { next_key: Some(round.next_key), ..query };
        let scratch = self.batches.of_one_thread(round, out)?;
        self.problem.fused_descent(&query, descent, scratch, out.padded_mut())
    }
}
