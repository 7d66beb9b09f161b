//! Rows cut into strips of a few cache lines.
//!
//! A pass is compiled for each length of a strip. It then has no loop along a row, and keeps a strip
//! of θ or of a sum in registers. Most rows are one strip.

use pfd_core::kernel::LANES;
use pfd_core::simd::{Simd, Wide, WithSimd};

pub(super) type Line = [f64; LANES];

#[inline(always)]
pub(super) fn lines(values: &[f64]) -> &[Line] {
    values.as_chunks().0
}

/// The `N` lines from `first` on.
#[inline(always)]
pub(super) fn strip<const N: usize>(lines: &[Line], first: usize) -> &[Line; N] {
    lines[first..].first_chunk().expect("a strip lies within its row")
}

#[inline(always)]
pub(super) fn strip_mut<const N: usize>(lines: &mut [Line], first: usize) -> &mut [Line; N] {
    lines[first..].first_chunk_mut().expect("a strip lies within its row")
}

/// The registers that `N` lines fill.
#[inline(always)]
pub(super) const fn registers<S: Simd, const N: usize>() -> usize {
    N * LANES / S::F64_LANES
}

/// Register `k` of a strip.
#[inline(always)]
pub(super) fn load<S: Simd, const N: usize>(simd: S, strip: &[Line; N], k: usize) -> Wide<S> {
    Wide::load(simd, &strip.as_flattened()[k * S::F64_LANES..])
}

#[inline(always)]
pub(super) fn store<S: Simd, const N: usize>(value: Wide<S>, strip: &mut [Line; N], k: usize) {
    value.store(&mut strip.as_flattened_mut()[k * S::F64_LANES..]);
}

/// Work on some rows, a strip at a time.
pub(super) trait Pass<S: Simd> {
    /// Does the `N` lines from line `first` of each row. It must be inlined.
    fn run<const N: usize>(&mut self, simd: S, first: usize);
}

/// Runs a pass over rows of `width` lines, in strips of at most `longest`.
#[inline(always)]
pub(super) fn in_strips<S: Simd>(simd: S, width: usize, longest: usize, pass: &mut impl Pass<S>) {
    let mut first = 0;
    while first < width {
        // The last two strips share what is left, so that none is short.
        let len = match width - first {
            _ if S::IS_SCALAR => 1,
            left if left <= longest => left,
            left => longest.min(left.div_ceil(2)),
        };
        match len {
            _ if const { S::IS_SCALAR } => run::<S, 1>(simd, pass, first),
            1 => run::<S, 1>(simd, pass, first),
            2 => run::<S, 2>(simd, pass, first),
            3 => run::<S, 3>(simd, pass, first),
            4 => run::<S, 4>(simd, pass, first),
            5 => run::<S, 5>(simd, pass, first),
            6 => run::<S, 6>(simd, pass, first),
            7 => run::<S, 7>(simd, pass, first),
            _ => run::<S, LONGEST>(simd, pass, first),
        }
        first += len;
    }
}

/// The most lines in a strip.
pub(super) const LONGEST: usize = 8;

/// A function of its own has all registers to itself, and compiles faster than a part of a large one.
#[inline(never)]
fn run<S: Simd, const N: usize>(simd: S, pass: &mut impl Pass<S>, first: usize) {
    simd.vectorize(Strip::<_, _, N> { simd, pass, first });
}

struct Strip<'a, S, P, const N: usize> {
    simd: S,
    pass: &'a mut P,
    first: usize,
}

impl<S: Simd, P: Pass<S>, const N: usize> WithSimd for Strip<'_, S, P, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<Same: Simd>(self, _: Same) {
        self.pass.run::<N>(self.simd, self.first);
    }
}
