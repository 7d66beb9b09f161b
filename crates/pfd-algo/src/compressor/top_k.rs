//! The k coordinates of the largest size, by a search for the size that parts them from the others.
//!
//! Counting the sizes above a guess takes whole registers and no branch, and a few guesses do at any k.

use std::hint::select_unpredictable;
use std::ops::Range;

use pfd_core::Rows;
use pfd_core::kernel::LANES;
use pfd_core::simd::{Simd, Wide};

use super::GROUP_AGENTS;
use super::sender::{Sender, registers};

/// After so many guesses by interpolation, each further one halves the numbers that the bracket can hold.
const INTERPOLATIONS: usize = 12;

/// The k-th largest size lies from `low` to `high`.
#[derive(Clone, Copy, Debug, Default)]
struct Bracket {
    low: f64,
    high: f64,
    /// How many sizes are at least `low`, and how many are above `high`.
    from_low: f64,
    above_high: f64,
    /// The guesses in a row that were too low, or minus those that were too high.
    streak: i64,
}

impl Bracket {
    #[inline(always)]
    fn is_open(&self, k: f64) -> bool {
        (self.low < self.high) & (self.from_low != k)
    }

    /// A size above `low` and at most `high`.
    #[inline(always)]
    fn guess(&self, k: f64, round: usize) -> f64 {
        let (low, high) = (self.low.to_bits(), self.high.to_bits());
        if round >= INTERPOLATIONS {
            return f64::from_bits(low + (high - low).div_ceil(2));
        }
        // Counts fall about exponentially with the size, and a number's bits are about its logarithm.
        let log = |count: f64| count.to_bits() as i64 >> 16;
        let (surplus, lack) = (log(self.from_low) - log(k), log(k) - log(self.above_high + 1.0));
        // As in the Illinois method, an end that stays where it is weighs less and less.
        let surplus = surplus << (self.streak - 1).max(0);
        let lack = lack << (-self.streak - 1).max(0);
        let guess = self.high - (self.high - self.low) * (lack as f64 / (surplus + lack) as f64);
        f64::from_bits(guess.to_bits().max(low + 1).min(high))
    }

    /// Moves one end to the size that is next to `guess`.
    #[inline(always)]
    fn narrow<S: Simd>(&mut self, simd: S, k: f64, guess: f64, sizes: &[[f64; LANES]]) {
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        let top = Wide::splat(simd, self.high);
        let (mut counts, mut overs, mut unders) = ([zero; LANES], [top; LANES], [zero; LANES]);
        for line in sizes {
            for at in registers::<S>() {
                let size = Wide::load(simd, &line[at..]);
                counts[at] = counts[at] + size.if_reaches(guess, one, zero);
                overs[at] = smaller(size.if_reaches(guess, size, top), overs[at]);
                unders[at] = larger(size.if_reaches(guess, zero, size), unders[at]);
            }
        }
        for at in registers::<S>().skip(1) {
            counts[0] = counts[0] + counts[at];
            (overs[0], unders[0]) = (smaller(overs[at], overs[0]), larger(unders[at], unders[0]));
        }
        let count = counts[0].sum();
        let is_low = count >= k;
        let pick = |yes: f64, no: f64| {
            f64::from_bits(select_unpredictable(is_low, yes.to_bits(), no.to_bits()))
        };
        *self = Self {
            low: pick(simd.reduce_min_f64s(overs[0].1), self.low),
            high: pick(self.high, simd.reduce_max_f64s(unders[0].1)),
            from_low: pick(count, self.from_low),
            above_high: pick(self.above_high, count),
            streak: select_unpredictable(is_low, self.streak.max(0) + 1, self.streak.min(0) - 1),
        };
    }
}

#[inline(always)]
fn larger<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    Wide(a.0, a.0.max_f64s(a.1, b.1))
}

#[inline(always)]
fn smaller<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    Wide(a.0, a.0.min_f64s(a.1, b.1))
}

/// [`super::StepAndSend`] for a `group` of the agents in `rows`.
#[inline(always)]
pub(super) fn step_and_send<S: Simd>(
    simd: S,
    k: usize,
    dimension: usize,
    step: f64,
    rows: &mut [&mut [f64]; 3],
    group: Range<usize>,
) {
    let (k, stride) = (k as f64, Rows::stride_for(dimension));
    let mut brackets = [Bracket::default(); GROUP_AGENTS];
    // The members who still search come first.
    let (mut open, mut searching) = ([0; GROUP_AGENTS], 0);
    for (member, agent) in group.clone().enumerate() {
        let largest = Sender::new(simd, rows, agent, stride).step(step, Wide::abs, larger);
        let mut high = Wide::load(simd, &largest);
        for at in registers::<S>().skip(1) {
            high = larger(Wide::load(simd, &largest[at..]), high);
        }
        let high = simd.reduce_max_f64s(high.1);
        brackets[member] = Bracket { high, from_low: dimension as f64, ..Bracket::default() };
        open[searching] = member;
        searching += usize::from(brackets[member].is_open(k));
    }
    let (mut round, mut guesses) = (0, [0.0; GROUP_AGENTS]);
    while searching > 0 {
        for (guess, &member) in guesses.iter_mut().zip(&open[..searching]) {
            *guess = brackets[member].guess(k, round);
        }
        for place in 0..std::mem::take(&mut searching) {
            let member = open[place];
            let sizes = rows[2][(group.start + member) * stride..][..stride].as_chunks().0;
            brackets[member].narrow(simd, k, guesses[place], sizes);
            open[searching] = member;
            searching += usize::from(brackets[member].is_open(k));
        }
        round += 1;
    }
    for (agent, &Bracket { low, from_low, .. }) in group.zip(&brackets) {
        let mut sender = Sender::new(simd, rows, agent, stride);
        if from_low > k && low > 0.0 {
            // Of equal sizes the first are taken.
            let tied =
                sender.notes.as_flattened_mut().iter_mut().rev().filter(|size| **size == low);
            tied.take((from_low - k) as usize).for_each(|size| *size = 0.0);
        }
        sender.send_noted(low);
    }
}
