//! Threads inside one iteration.
//!
//! Each agent's numbers are computed the same way in whatever block it falls, so blocks change no bit.

use std::ops::Range;

use pfd_core::Rows;
use pfd_core::kernel::{LANES, PaddedMut};
use rayon::prelude::*;

/// With fewer numbers than this, a block costs more to hand over than to compute.
const LEAST_NUMBERS: usize = 16_384;
const BLOCKS_PER_THREAD: usize = 4;

/// How rows are cut into blocks of agents.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocks {
    agents_each: usize,
    count: usize,
}

impl Blocks {
    /// `effort` is the work on each number, relative to one addition. `None` if one thread should do it all.
    #[inline]
    pub fn of(rows: &Rows, threads: usize, effort: usize) -> Option<Self> {
        let count = (rows.padded().len().saturating_mul(effort) / LEAST_NUMBERS)
            .min(threads * BLOCKS_PER_THREAD);
        (threads > 1 && count > 1).then(|| {
            // Blocks start on whole cache lines.
            let agents_each =
                rows.len().div_ceil(count).next_multiple_of(LANES.div_ceil(rows.stride()));
            Self { agents_each, count: rows.len().div_ceil(agents_each) }
        })
    }

    pub fn count(self) -> usize {
        self.count
    }

    /// Each block's rows, and its numbers as in [`Rows::padded`].
    pub fn of_mut(
        self,
        rows: &mut Rows,
    ) -> impl IndexedParallelIterator<Item = (Range<usize>, &mut [f64])> {
        let (len, stride) = (rows.len(), rows.stride());
        let chunks = rows.padded_mut().par_chunks_mut(self.agents_each * stride).enumerate();
        chunks.map(move |(k, numbers)| {
            (k * self.agents_each..len.min((k + 1) * self.agents_each), numbers)
        })
    }

    pub fn numbers(self, rows: &Rows) -> impl ParallelIterator<Item = &[f64]> {
        rows.padded().par_chunks(self.agents_each * rows.stride())
    }
}

/// Calls `work` with a range of `len` items and those items' part of each array: once for all of them, or
/// for blocks on up to `threads` threads. Each array comes with its numbers an item, and `effort` is
/// the whole work in additions.
#[inline]
pub(crate) fn in_ranges<const N: usize>(
    len: usize,
    arrays: [(&mut [f64], usize); N],
    threads: usize,
    effort: usize,
    work: impl Fn(Range<usize>, [&mut [f64]; N]) + Sync,
) {
    let count = (effort / LEAST_NUMBERS).min(threads * BLOCKS_PER_THREAD).min(len);
    if threads > 1 && count > 1 {
        halve(0..len, arrays, count, &work);
    } else {
        work(0..len, arrays.map(|(numbers, each)| &mut numbers[..len * each]));
    }
}

type Work<'a, const N: usize> = dyn Fn(Range<usize>, [&mut [f64]; N]) + Sync + 'a;

fn halve<const N: usize>(
    items: Range<usize>,
    mut arrays: [(&mut [f64], usize); N],
    count: usize,
    work: &Work<N>,
) {
    if count == 1 {
        return work(items.clone(), arrays.map(|(all, each)| &mut all[..items.len() * each]));
    }
    let (early, middle) = (count / 2, items.start + items.len() * (count / 2) / count);
    let firsts = arrays.each_mut().map(|(numbers, each)| {
        let (first, rest) = std::mem::take(numbers).split_at_mut((middle - items.start) * *each);
        *numbers = rest;
        (first, *each)
    });
    rayon::join(
        || halve(items.start..middle, firsts, early, work),
        || halve(middle..items.end, arrays, count - early, work),
    );
}

/// [`in_ranges`] of agents, with their padded rows. `effort` is the work on each number of the first.
#[inline]
pub(crate) fn in_blocks<const N: usize>(
    rows: [&mut Rows; N],
    threads: usize,
    effort: usize,
    work: impl Fn(Range<usize>, [&mut [f64]; N]) + Sync,
) {
    let (len, effort) = (rows[0].len(), rows[0].padded().len().saturating_mul(effort));
    let arrays = rows.map(|rows| {
        let stride = rows.stride();
        (rows.padded_mut(), stride)
    });
    in_ranges(len, arrays, threads, effort, work);
}

/// rows ← rule(rows, other) for each number, on up to `threads` threads.
pub(crate) fn combine(
    rows: &mut Rows,
    other: &Rows,
    threads: usize,
    rule: impl Fn(f64, f64) -> f64 + Sync,
) {
    let (numbers, other) = (rows.padded_mut(), other.padded());
    let len = numbers.len();
    in_ranges(len / LANES, [(numbers, LANES)], threads, len, |lines, [own]| {
        let other = &other[lines.start * LANES..];
        pfd_core::simd::dispatch(
            #[inline(always)]
            || {
                for (own, &other) in own.iter_mut().zip(other) {
                    *own = rule(*own, other);
                }
            },
        );
    });
}

/// Each number of an agent's row ← rule(that number, the agent's factor). The padding stays zero.
pub(crate) fn scale(
    rows: &mut Rows,
    factors: &[f64],
    threads: usize,
    rule: impl Fn(f64, f64) -> f64 + Sync,
) {
    let (stride, width) = (rows.stride(), rows.width());
    in_blocks([rows], threads, 1, |agents, [numbers]| {
        let factors = &factors[agents];
        pfd_core::simd::dispatch(
            #[inline(always)]
            || {
                if width == 1 {
                    for (value, &factor) in numbers.iter_mut().zip(factors) {
                        *value = rule(*value, factor);
                    }
                    return;
                }
                for (row, &factor) in numbers.chunks_exact_mut(stride).zip(factors) {
                    row[..width].iter_mut().for_each(|value| *value = rule(*value, factor));
                }
            },
        );
    });
}
