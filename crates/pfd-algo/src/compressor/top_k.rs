//! The k coordinates of the largest size, found without any memory but the rows at hand.

use std::array;

use pfd_core::kernel::LANES;

/// Up to this k, taking the largest k times is faster than a selection.
const MOST_TAKEN_IN_TURN: usize = 24;

/// Adds the k largest of `difference`, which is θ − `public` and is overwritten, to `public`.
#[inline(always)]
pub(super) fn add(k: usize, theta: &[f64], public: &mut [f64], difference: &mut [f64]) {
    if k <= MOST_TAKEN_IN_TURN {
        take_in_turn(k, public, difference);
    } else {
        select(k, theta, public, difference);
    }
}

/// Orders numbers by their size, with NaN last.
#[inline(always)]
fn size(value: f64) -> i64 {
    value.abs().to_bits() as i64
}

/// Each lane knows its largest number, so after one is taken only its lane is searched again. A number
/// that is taken becomes 0, like the padding, and to take a 0 changes nothing.
#[inline(always)]
fn take_in_turn(k: usize, public: &mut [f64], difference: &mut [f64]) {
    let (lines, _) = difference.as_chunks_mut::<LANES>();
    let (mut sizes, mut places) = ([0; LANES], array::from_fn::<_, LANES, _>(|lane| lane));
    for (line, values) in lines.iter().enumerate() {
        for lane in 0..LANES {
            let is_larger = size(values[lane]) > sizes[lane];
            places[lane] = if is_larger { line * LANES + lane } else { places[lane] };
            sizes[lane] = sizes[lane].max(size(values[lane]));
        }
    }
    for _ in 0..k {
        let largest = sizes.iter().fold(0, |most, &size| most.max(size));
        let place = |lane: usize| if sizes[lane] == largest { places[lane] } else { usize::MAX };
        let at = (0..LANES).fold(usize::MAX, |first, lane| first.min(place(lane)));
        let lane = at % LANES;
        public[at] += std::mem::take(&mut lines[at / LANES][lane]);

        let (mut most, mut line_of_most) = (0, 0);
        for (line, values) in lines.iter().enumerate() {
            let size = size(values[lane]);
            line_of_most = std::hint::select_unpredictable(size > most, line, line_of_most);
            most = most.max(size);
        }
        (sizes[lane], places[lane]) = (most, line_of_most * LANES + lane);
    }
}

#[inline(always)]
fn select(k: usize, theta: &[f64], public: &mut [f64], difference: &mut [f64]) {
    let (larger, &mut last, _) = difference.select_nth_unstable_by_key(k - 1, |&x| -size(x));
    let least = size(last);
    let ties = 1 + larger.iter().filter(|&&value| size(value) == least).count();
    for ((public, theta), tied) in public.iter_mut().zip(theta).zip(&mut *difference) {
        let difference = theta - *public;
        *public += if size(difference) > least { difference } else { 0.0 };
        *tied = if size(difference) == least { difference } else { 0.0 };
    }
    let tied = public.iter_mut().zip(&*difference).filter(|(_, tied)| **tied != 0.0);
    tied.take(ties).for_each(|(public, tied)| *public += tied);
}
