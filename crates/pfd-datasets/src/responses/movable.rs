//! What it costs to change a feature, and how far it can go.

use pfd_core::kernel::LANES;
use pfd_core::simd::{Simd, Wide, WithSimd, dispatch};
use pfd_core::{Error, Rows};

use crate::Dataset;

/// A feature that users can move. All is in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Movable {
    /// Its position in a row.
    pub feature: usize,
    /// The factor on the square of a move.
    pub cost: f64,
    /// Where a move stops. A value that is beyond a limit already can only come nearer.
    pub limits: [f64; 2],
    /// Whether it cannot fall.
    pub only_up: bool,
    /// Whether it cannot rise.
    pub only_down: bool,
}

impl Movable {
    /// At a cost of 1, either way and without limits.
    pub fn free(feature: usize) -> Self {
        let limits = [f64::NEG_INFINITY, f64::INFINITY];
        Self { feature, cost: 1.0, limits, only_up: false, only_down: false }
    }

    pub(super) fn check(&self, data: &Dataset) -> Result<(), Error> {
        let Self { feature, cost, limits: [lower, upper], .. } = *self;
        let is_feature = feature < data.features();
        Error::check("a movable feature", feature as f64, is_feature, "one of the features")?;
        Error::check("a feature's cost", cost, cost > 0.0, "above 0")?;
        if lower <= upper {
            return Ok(());
        }
        Err(Error::OutOfRange { name: "a lower limit", allowed: "at most the upper", value: lower })
    }

    /// The least and the greatest value that a user at `x` can come to.
    #[inline]
    pub(super) fn range(&self, x: f64) -> [f64; 2] {
        [
            if self.only_up { x } else { self.limits[0].min(x) },
            if self.only_down { x } else { self.limits[1].max(x) },
        ]
    }

    /// Where a user at `x` comes to, who wishes to move by `wish`.
    #[inline]
    pub(super) fn moved(&self, x: f64, wish: f64) -> f64 {
        let [lower, upper] = self.range(x);
        match x + wish {
            to if to < lower => lower,
            to if to > upper => upper,
            to => to,
        }
    }
}

/// Each row i wishes to move by `length(i)` times its direction over the cost, in all `movable` features.
pub(super) fn move_all(
    movable: &[Movable],
    x: &mut Rows,
    directions: &Rows,
    length: impl Fn(usize) -> f64,
) {
    /// The rows that share the work of lining up the features' costs and limits.
    const BLOCK: usize = 32;
    let mut lengths = [0.0; BLOCK];
    for first in (0..x.len()).step_by(BLOCK) {
        let lengths = &mut lengths[..BLOCK.min(x.len() - first)];
        lengths.iter_mut().zip(first..).for_each(|(own, i)| *own = length(i));
        dispatch(Moves { movable, x, directions, first, lengths });
    }
}

/// [`move_all`] for the rows from `first` on that have `lengths`.
struct Moves<'a> {
    movable: &'a [Movable],
    x: &'a mut Rows,
    directions: &'a Rows,
    first: usize,
    lengths: &'a [f64],
}

impl WithSimd for Moves<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut movable, x, directions, first, lengths } = self;
        while let [next, later @ ..] = movable {
            let k = next.feature;
            // Most often a long run of features has one cost and no limits.
            let like_next = |&(own, k): &(&Movable, usize)| {
                *own == Movable { cost: next.cost, ..Movable::free(k) }
            };
            let free = movable.iter().zip(k..).take_while(like_next).count();
            if free >= S::F64_LANES {
                let (free, gain) = (free - free % S::F64_LANES, next.cost.recip());
                for (i, &length) in (first..).zip(lengths) {
                    let own = S::as_mut_simd_f64s(&mut x[i][k..k + free]).0;
                    for (own, &along) in own.iter_mut().zip(S::as_simd_f64s(&directions[i][k..]).0)
                    {
                        *own = (Wide(simd, *own) + Wide(simd, along) * (length * gain)).1;
                    }
                }
                movable = &movable[free..];
                continue;
            }
            let (mut costs, mut floors, mut ceilings) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
            let mut lanes = 0;
            while lanes < S::F64_LANES
                && let Some(own) = movable.get(lanes).filter(|own| own.feature == k + lanes)
            {
                // A limit that a user is beyond stops them where they are.
                floors[lanes] = if own.only_up { f64::INFINITY } else { own.limits[0] };
                ceilings[lanes] = if own.only_down { f64::NEG_INFINITY } else { own.limits[1] };
                costs[lanes] = own.cost;
                lanes += 1;
            }
            // Only neighbouring features share a register.
            if lanes < S::F64_LANES {
                let gain = next.cost.recip();
                for (i, length) in (first..).zip(lengths) {
                    x[i][k] = next.moved(x[i][k], length * directions[i][k] * gain);
                }
                movable = later;
                continue;
            }
            let gains = Wide::splat(simd, 1.0) / Wide::load(simd, &costs);
            let (floors, ceilings) = (Wide::load(simd, &floors).1, Wide::load(simd, &ceilings).1);
            for (i, &length) in (first..).zip(lengths) {
                let own = &mut x[i][k..];
                let from = Wide::load(simd, own);
                let to = (from + Wide::load(simd, &directions[i][k..]) * length * gains).1;
                let to = simd.max_f64s(simd.min_f64s(floors, from.1), to);
                Wide(simd, simd.min_f64s(simd.max_f64s(ceilings, from.1), to)).store(own);
            }
            movable = &movable[lanes..];
        }
    }
}

#[cfg(test)]
mod tests {
    use pfd_core::on_every_simd_level;

    use super::*;

    #[test]
    fn registers_of_features_move_as_each_does_alone_with_gaps_costs_and_limits() {
        let of_feature = |k: usize| Movable {
            cost: 1.0 + (k % 3) as f64,
            limits: [-0.5, if k.is_multiple_of(4) { f64::INFINITY } else { 0.25 }],
            only_up: k % 5 == 1,
            only_down: k % 7 == 2,
            ..Movable::free(k)
        };
        let limited = (0..30).filter(|k| ![2, 13].contains(k)).map(of_feature);
        let movable = Vec::from_iter(
            limited.chain((30..41).map(|k| Movable { cost: 3.0, ..Movable::free(k) })),
        );
        let [before, directions] =
            [1.3, 2.9].map(|pace| Rows::from_fn(5, 42, |i, k| (pace * (42 * i + k) as f64).sin()));
        let lengths = &[0.7, 0.0, -2.0];
        let mut expected = before.clone();
        for (own, (i, length)) in
            movable.iter().flat_map(|it| (1..).zip(lengths).map(move |row| (it, row)))
        {
            let k = own.feature;
            expected[i][k] = own.moved(before[i][k], length * directions[i][k] / own.cost);
        }
        on_every_simd_level!(|simd| {
            let (x, directions) = (&mut before.clone(), &directions);
            Moves { movable: &movable, x, directions, first: 1, lengths }.with_simd(simd);
            assert!(x.values().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-15));
        });
    }
}
