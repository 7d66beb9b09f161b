//! Gradients for a process whose agents are not consecutive.

use pfd_core::Rows;
use pfd_core::kernel::PaddedMut;

use super::{Effort, Estimator};
use crate::{Error, Round};

/// An estimator is asked for at most two to this power of agents at once.
const MOST_DOUBLINGS: u32 = 6;

/// Asks an estimator, which knows only consecutive agents, for one stretch of them after another.
#[derive(Debug)]
pub struct Scattered<'a> {
    estimator: Box<dyn Estimator + 'a>,
    /// Each stretch's first agent, and the power of two that is its length.
    stretches: Vec<(u32, u32)>,
    /// For each such length: θ, what is deployed, the gradients, and the estimator's memory.
    copies: Vec<([Rows; 3], Vec<Rows>)>,
}

impl<'a> Scattered<'a> {
    /// For the rows of these `agents`.
    pub fn new(estimator: Box<dyn Estimator + 'a>, agents: &[u32]) -> Self {
        let mut stretches = Vec::new();
        for mut rest in agents.chunk_by(|a, b| a + 1 == *b) {
            while let Some(doublings) = rest.len().checked_ilog2() {
                let doublings = doublings.min(MOST_DOUBLINGS);
                stretches.push((rest[0], doublings));
                rest = &rest[1 << doublings..];
            }
        }
        let longest = stretches.iter().map(|&(_, doublings)| doublings).max().unwrap_or(0);
        let copy = |len: usize| {
            ([(); 3].map(|()| Rows::zeros(len, estimator.dimension())), estimator.memory(len))
        };
        let copies = (0..=longest).map(|doublings| copy(1 << doublings)).collect();
        Self { estimator, stretches, copies }
    }
}

impl Estimator for Scattered<'_> {
    fn agents(&self) -> usize {
        self.estimator.agents()
    }

    fn dimension(&self) -> usize {
        self.estimator.dimension()
    }

    fn effort(&self) -> Effort {
        self.estimator.effort()
    }

    fn memory(&self, agents: usize) -> Vec<Rows> {
        self.estimator.memory(agents)
    }

    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        deployed: &Rows,
        memory: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error> {
        let mut row = 0;
        for &(first, doublings) in &self.stretches {
            let ([own, seen, gradient], remembered) = &mut self.copies[doublings as usize];
            read(own, theta, row);
            read(seen, deployed, row);
            remembered.iter_mut().zip(&*memory).for_each(|(copy, all)| read(copy, all, row));
            let round = Round { first_agent: first as usize, threads: 1, ..*round };
            self.estimator.estimate(&round, own, seen, remembered, gradient)?;
            remembered.iter().zip(&mut *memory).for_each(|(copy, all)| write(copy, all, row));
            write(gradient, out, row);
            row += own.len();
        }
        Ok(())
    }
}

/// Fills `copy` from the rows of `all` that begin at `row`.
#[inline]
fn read(copy: &mut Rows, all: &Rows, row: usize) {
    let len = copy.len() * copy.stride();
    copy.padded_mut()[..len].copy_from_slice(&all.padded()[row * all.stride()..][..len]);
}

/// The reverse of [`read`].
#[inline]
fn write(copy: &Rows, all: &mut Rows, row: usize) {
    let len = copy.len() * copy.stride();
    all.padded_mut()[row * copy.stride()..][..len].copy_from_slice(&copy.padded()[..len]);
}
