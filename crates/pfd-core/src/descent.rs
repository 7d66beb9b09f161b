//! The update θ ← Wθ − γG on a ring, which a kernel can apply while G is still in registers.
//!
//! The mixer uses the same arithmetic, so θ gets the same bits whether or not a kernel does.

use std::ops::Range;

use crate::simd::{Simd, Wide, WithSimd, dispatch};

/// An agent's row of W, if it has two neighbours who weigh the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// The weight of its own θ.
    pub own: f64,
    /// That of each neighbour's.
    pub each: f64,
}

impl Ring {
    /// The neighbours of an `agent` on a ring of so many `agents`.
    #[inline(always)]
    pub fn neighbors(agent: usize, agents: usize) -> [usize; 2] {
        [
            if agent == 0 { agents } else { agent } - 1,
            if agent + 1 == agents { 0 } else { agent + 1 },
        ]
    }
}

/// One iteration's update.
#[derive(Clone, Copy, Debug)]
pub struct Descent {
    /// Every agent's row of W.
    pub ring: Ring,
    /// γ.
    pub step: f64,
}

impl Descent {
    /// The next θ of a register, from G, θ and the neighbours' θ.
    #[inline(always)]
    pub fn next<S: Simd>(self, gradient: Wide<S>, [theta, left, right]: [Wide<S>; 3]) -> Wide<S> {
        let splat = |value| Wide::splat(gradient.0, value);
        let mixed = (left + right).mul_add(splat(self.ring.each), theta * self.ring.own);
        gradient.mul_add(splat(-self.step), mixed)
    }

    /// Replaces G in `out` by the next θ, at any length. The lanes that it returns add up to at least the
    /// sum of its squares.
    #[inline(always)]
    pub fn apply<S: Simd>(self, simd: S, rows: [&[f64]; 3], out: &mut [f64]) -> Wide<S> {
        let [theta, left, right] =
            [&rows[0][..out.len()], &rows[1][..out.len()], &rows[2][..out.len()]];
        let zero = Wide::splat(simd, 0.0);
        let Some(last) = out.len().checked_sub(S::F64_LANES) else {
            let mut squares = zero;
            for (k, out) in out.iter_mut().enumerate() {
                let rows = [
                    Wide::splat(simd, theta[k]),
                    Wide::splat(simd, left[k]),
                    Wide::splat(simd, right[k]),
                ];
                let next = self.next(Wide::splat(simd, *out), rows);
                (*out, squares) = (next.first(), next.mul_add(next, squares));
            }
            return squares;
        };
        // The last register may overlap the one before it, so it is read before that is overwritten.
        let end = self.next(
            Wide::load(simd, &out[last..]),
            Wide::load_each(simd, [theta, left, right], last),
        );
        let (mut squares, mut earlier) = (end * end, zero);
        let out_registers = S::as_mut_simd_f64s(out).0;
        let count = last.div_ceil(S::F64_LANES);
        let registers = |row| &S::as_simd_f64s(row).0[..count];
        let (theta, left, right) = (registers(theta), registers(left), registers(right));
        for (k, out) in out_registers[..count].iter_mut().enumerate() {
            let rows = [Wide(simd, theta[k]), Wide(simd, left[k]), Wide(simd, right[k])];
            let next = self.next(Wide(simd, *out), rows);
            *out = next.1;
            // Two sums take turns, so that neither waits for its own last term.
            (squares, earlier) = (earlier, next.mul_add(next, squares));
        }
        end.store(&mut out[last..]);
        squares + earlier
    }
}

/// The [`Descent`] of one agent.
#[derive(Clone, Copy, Debug)]
pub struct AgentDescent<'a> {
    /// The update.
    pub descent: Descent,
    /// Its two neighbours' θ.
    pub neighbors: [&'a [f64]; 2],
}

impl AgentDescent<'_> {
    /// That of some coordinates of θ.
    #[inline]
    pub(crate) fn of(self, coordinates: &Range<usize>) -> Self {
        Self { neighbors: self.neighbors.map(|theta| &theta[coordinates.clone()]), ..self }
    }

    /// [`Descent::apply`] from outside a kernel.
    pub(crate) fn apply(self, theta: &[f64], out: &mut [f64]) -> f64 {
        struct Apply<'a>(Descent, [&'a [f64]; 3], &'a mut [f64]);
        impl WithSimd for Apply<'_> {
            type Output = f64;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> f64 {
                self.0.apply(simd, self.1, self.2).sum()
            }
        }
        dispatch(Apply(self.descent, [theta, self.neighbors[0], self.neighbors[1]], out))
    }
}

/// How far a [`Descent`] can have taken θ, which spares most iterations the test for divergence.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// If no coordinate was larger than b, none is now larger than `factor`·b + `offset`, but for rounding.
    pub factor: f64,
    /// See `factor`.
    pub offset: f64,
}

impl Growth {
    /// Nothing is known.
    pub const UNBOUNDED: Self = Self { factor: f64::INFINITY, offset: f64::INFINITY };

    /// Of a next θ whose `squares` add up to no more than this.
    pub fn within(squares: f64) -> Self {
        Self { factor: 0.0, offset: squares.sqrt() }
    }
}
