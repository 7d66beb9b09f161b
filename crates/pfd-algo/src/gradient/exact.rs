//! The gradient without noise.

use std::ops::Range;
use std::time::Instant;

use pfd_core::kernel::PaddedMut;
use pfd_core::{Expectations, Rows};

use super::{Effort, Estimator};
use crate::blocks::in_ranges;
use crate::{Error, Round};

/// About how many additions a processor does in a nanosecond, on numbers that are in its caches.
const ADDITIONS_PER_NANOSECOND: usize = 2;
/// One in so many agents is timed, before the others are shared out.
const TIMED_SHARE: usize = 32;

/// ∇fᵢ(θᵢ; deployedᵢ) itself: the full batch.
#[derive(Debug)]
pub struct Exact<'a>(pub &'a dyn Expectations);

impl Estimator for Exact<'_> {
    fn agents(&self) -> usize {
        self.0.agents()
    }

    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn effort(&self) -> Effort {
        Effort::of(0)
    }

    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        deployed: &Rows,
        _: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error> {
        let (len, stride, width) = (out.len(), out.stride(), out.width());
        let work = |rows: Range<usize>, out: &mut [f64]| {
            for (row, out) in rows.zip(out.chunks_exact_mut(stride)) {
                let agent = round.first_agent + row;
                self.0.gradient(agent..agent + 1, &theta[row], &deployed[row], &mut out[..width]);
            }
        };
        if round.threads == 1 || self.0.is_vectorized() {
            work(0..len, out.padded_mut());
            return Ok(());
        }
        // Only the clock can tell what a problem's exact gradient costs. It chooses the blocks, which change no bit.
        let timed = len.div_ceil(TIMED_SHARE);
        let (first, rest) = out.padded_mut().split_at_mut(timed * stride);
        let began = Instant::now();
        work(0..timed, first);
        let effort = began.elapsed().as_nanos() as usize * ADDITIONS_PER_NANOSECOND;
        let effort = effort.saturating_mul(len - timed) / timed.max(1);
        in_ranges(len - timed, [(rest, stride)], round.threads, effort, |rows, [out]| {
            work(timed + rows.start..timed + rows.end, out)
        });
        Ok(())
    }
}
