//! Asking a problem for every agent's batch.

use std::ops::Range;

use pfd_core::kernel::{PaddedMut, Query, Scratch};
use pfd_core::{Error, Rows};
use rayon::prelude::*;

use crate::Round;
use crate::blocks::Blocks;

/// The most numbers of output that a kernel is asked for at once.
const PIECE: usize = 32_768;

/// A batch size, and scratch space for each block of agents.
#[derive(Debug)]
pub(super) struct Batches {
    pub size: usize,
    scratch: Vec<Scratch>,
}

impl Batches {
    pub fn new(size: usize) -> Result<Self, crate::Error> {
        Ok(Self { size: super::checked_batch(size)?, scratch: vec![Scratch::default()] })
    }

    /// The scratch space for all agents, unless threads should share them.
    #[inline]
    pub fn of_one_thread(&mut self, round: &Round, out: &Rows) -> Option<&mut Scratch> {
        Blocks::of(out, round.threads, self.size).is_none().then(|| &mut self.scratch[0])
    }

    #[inline]
    pub fn fill(
        &mut self,
        round: &Round,
        theta: &Rows,
        deployed: &Rows,
        out: &mut Rows,
        sample: impl Fn(&Query, &mut Scratch, &mut [f64]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let batch = self.size;
        let query = |rows: Range<usize>, next_key| Query {
            agents: round.first_agent + rows.start..round.first_agent + rows.end,
            theta: &theta.padded()[rows.start * theta.stride()..],
            deployed: &deployed.padded()[rows.start * theta.stride()..],
            batch,
            key: round.key,
            next_key,
        };
        // A kernel may pass over its output more than once, so it gets pieces that stay in the cache.
        let in_pieces = |rows: Range<usize>, scratch: &mut Scratch, out: &mut [f64]| {
            if out.len() <= PIECE {
                return sample(&query(rows, Some(round.next_key)), scratch, out);
            }
            let each = PIECE.div_ceil(theta.stride());
            for (first, out) in
                rows.clone().step_by(each).zip(out.chunks_mut(each * theta.stride()))
            {
                sample(&query(first..rows.end.min(first + each), None), scratch, out)?;
            }
            Ok(())
        };
        let Some(blocks) = Blocks::of(out, round.threads, batch) else {
            return in_pieces(0..theta.len(), &mut self.scratch[0], out.padded_mut());
        };
        self.scratch.resize_with(blocks.count(), Scratch::default);
        blocks
            .of_mut(out)
            .zip(&mut self.scratch)
            .map(|((rows, out), scratch)| in_pieces(rows, scratch, out))
            // The first agent's error, whichever thread fails soonest.
            .find_first(Result::is_err)
            .unwrap_or(Ok(()))
    }
}
