//! What the kernel's passes over a tile read.

use pfd_core::simd::Simd;

use super::strip::{Line, registers};

/// What all passes know of the problem, and of the agents of a tile.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub features: &'a [Line],
    pub labels: &'a [f64],
    /// These three begin with the tile's first agent, and `epsilon` ends with its last.
    pub theta: &'a [Line],
    pub deployed: &'a [Line],
    pub epsilon: &'a [f64],
    pub movable: &'a [Line],
    pub penalty: &'a [Line],
    /// Whether φ is θ itself and the penalty is the same throughout, but for a row's last line.
    pub is_plain: bool,
    /// A user with the label y reacts if `reacts[0]` + y·`reacts[1]` is 1, and not if it is 0.
    pub reacts: [f64; 2],
}

/// Samples of a tile, `each` an agent, and as many rows to fetch meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Samples<'a> {
    pub each: usize,
    pub picks: &'a [u64],
    pub ahead: &'a [u64],
}

/// Whether register `k` of a strip lies before its last line, which may hold an intercept.
#[inline(always)]
pub(super) fn is_inner<S: Simd, const N: usize>(k: usize) -> bool {
    k < registers::<S, N>() - registers::<S, 1>()
}
