//! Rows cut into strips of a few cache lines.
//!
//! A pass is compiled for each length of a strip. It then has no loop along a row, and keeps a strip
//! of θ or of a sum in registers. Most rows are one strip.

use pfd_core::kernel::LANES;
use pfd_core::simd::{Simd, Wide, WithSimd};
use prefetch_index::prefetch_index;

pub(super) type Line = [f64; LANES];

#[inline(always)]
pub(super) fn lines(values: &[f64]) -> &[Line] {
    values.as_chunks().0
}

/// The same `N` lines of every row.
#[derive(Clone, Copy)]
pub(super) struct Strip<const N: usize> {
    /// The lines in a row.
    width: usize,
    first: usize,
    /// Whether they are all of it. The compiler knows that, and then finds a row in half the instructions.
    is_whole: bool,
}

impl<const N: usize> Strip<N> {
    #[inline(always)]
    pub fn is_first(self) -> bool {
        self.first == 0
    }

    #[inline(always)]
    pub fn rows_in(self, rows: &[Line]) -> usize {
        rows.len() / self.width
    }

    #[inline(always)]
    pub fn of(self, rows: &[Line], row: usize) -> &[Line; N] {
        match self.is_whole {
            true => &rows.as_chunks().0[row],
            false => rows[row * self.width + self.first..].first_chunk().expect("a whole row"),
        }
    }

    #[inline(always)]
    pub fn of_mut(self, rows: &mut [Line], row: usize) -> &mut [Line; N] {
        match self.is_whole {
            true => &mut rows.as_chunks_mut().0[row],
            false => rows[row * self.width + self.first..].first_chunk_mut().expect("a whole row"),
        }
    }

    /// Starts to bring one of its lines into the nearest cache.
    #[inline(always)]
    pub fn fetch(self, rows: &[Line], row: u64, line: usize) {
        prefetch_index(rows, row as usize * self.width + self.first + line);
    }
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
    /// Does one strip of each row. It must be inlined.
    fn run<const N: usize>(&mut self, simd: S, strip: Strip<N>);
}

/// Runs a pass over rows of `width` lines, in strips of `longest`, which is 6 or 8, unless one will do.
#[inline(always)]
pub(super) fn in_strips<S: Simd>(simd: S, width: usize, longest: usize, pass: &mut impl Pass<S>) {
    if const { S::IS_SCALAR } {
        (0..width).for_each(|first| run::<S, 1, false>(simd, pass, width, first));
    } else {
        in_long_strips(simd, width, longest, pass);
    }
}

#[inline(always)]
fn in_long_strips<S: Simd>(simd: S, width: usize, longest: usize, pass: &mut impl Pass<S>) {
    match width {
        1 => return run::<S, 1, true>(simd, pass, width, 0),
        2 => return run::<S, 2, true>(simd, pass, width, 0),
        3 => return run::<S, 3, true>(simd, pass, width, 0),
        4 => return run::<S, 4, true>(simd, pass, width, 0),
        5 => return run::<S, 5, true>(simd, pass, width, 0),
        6 => return run::<S, 6, true>(simd, pass, width, 0),
        7 => return run::<S, 7, true>(simd, pass, width, 0),
        8 => return run::<S, 8, true>(simd, pass, width, 0),
        _ => {}
    }
    let mut first = 0;
    while first < width {
        // Strips of 8 or 6 and then of 4 leave an end of 4 to 7 lines.
        let len = match width - first {
            left if left < 8 => left,
            left if left >= longest + 4 || left == longest => longest,
            _ => 4,
        };
        match len {
            4 => run::<S, 4, false>(simd, pass, width, first),
            5 => run::<S, 5, false>(simd, pass, width, first),
            6 => run::<S, 6, false>(simd, pass, width, first),
            7 => run::<S, 7, false>(simd, pass, width, first),
            _ => run::<S, 8, false>(simd, pass, width, first),
        }
        first += len;
    }
}

/// The most lines in a strip.
pub(super) const LONGEST: usize = 8;

/// A function of its own has all registers to itself, and compiles faster than a part of a large one.
#[inline(never)]
fn run<S: Simd, const N: usize, const WHOLE: bool>(
    simd: S,
    pass: &mut impl Pass<S>,
    width: usize,
    first: usize,
) {
    simd.vectorize(Run::<_, _, N, WHOLE> { simd, pass, width, first });
}

struct Run<'a, S, P, const N: usize, const WHOLE: bool> {
    simd: S,
    pass: &'a mut P,
    width: usize,
    first: usize,
}

impl<S: Simd, P: Pass<S>, const N: usize, const WHOLE: bool> WithSimd for Run<'_, S, P, N, WHOLE> {
    type Output = ();

    #[inline(always)]
    fn with_simd<Same: Simd>(self, _: Same) {
        let (width, first) = if WHOLE { (N, 0) } else { (self.width, self.first) };
        self.pass.run(self.simd, Strip::<N> { width, first, is_whole: WHOLE });
    }
}
