//! The losses of many scores at once, a register at a time.

use crate::Link;
use crate::kernel::LANES;
use crate::simd::{Simd, Wide, WithSimd, dispatch};

/// Beyond a score of this size the odds count as 0, before their products become slow subnormal numbers.
const SATURATED: f64 = 600.0;

#[doc(hidden)]
impl Link {
    /// [`Self::slope`] for some registers of scores. The logistic's is accurate beside 1, and not beside itself.
    #[inline(always)]
    pub fn slopes<S: Simd, const N: usize>(
        self,
        scores: [Wide<S>; N],
        y: [Wide<S>; N],
    ) -> [Wide<S>; N] {
        let mut slopes = if self == Self::Logistic { Wide::sigmoids(scores) } else { scores };
        for k in 0..N {
            let sign = y[k] * 2.0 - 1.0;
            slopes[k] = match self {
                Self::Logistic | Self::Squared => slopes[k] - y[k],
                Self::SmoothHinge => sign * (sign * scores[k] - 1.0).clamp(-1.0, 0.0),
            };
        }
        slopes
    }

    /// Writes [`Self::value`] of each score and label.
    pub fn write_values(self, scores: &[f64], labels: &[f64], values: &mut [f64]) {
        if self == Self::Logistic {
            return dispatch(Logistic::<1> { scores, labels, out: [values] });
        }
        (0..scores.len()).for_each(|k| values[k] = self.value(scores[k], labels[k]));
    }

    /// Writes [`Self::slope`] and [`Self::curvature`] of each score and label.
    pub fn write_derivatives(self, scores: &[f64], labels: &[f64], out: [&mut [f64]; 2]) {
        if self == Self::Logistic {
            return dispatch(Logistic::<2> { scores, labels, out });
        }
        for (k, (&score, &y)) in scores.iter().zip(labels).enumerate() {
            (out[0][k], out[1][k]) = (self.slope(score, y), self.curvature(score, y));
        }
    }
}

/// The logistic loss if there is one output, and its two derivatives if there are two.
struct Logistic<'a, const N: usize> {
    scores: &'a [f64],
    labels: &'a [f64],
    out: [&'a mut [f64]; N],
}

impl<const N: usize> WithSimd for Logistic<'_, N> {
    type Output = ();

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "iterators may not be inlined into a kernel")]
    fn with_simd<S: Simd>(self, simd: S) {
        let (len, lanes) = (self.scores.len(), S::F64_LANES);
        let whole = len - len % lanes;
        for at in (0..whole).step_by(lanes) {
            let found = Self::of(Wide::load_each(simd, [self.scores, self.labels], at));
            for n in 0..N {
                found[n].store(&mut self.out[n][at..]);
            }
        }
        // The rest get the same arithmetic, so no result depends on its place.
        if whole < len {
            let [mut scores, mut labels] = [[0.0; LANES]; 2];
            scores[..len - whole].copy_from_slice(&self.scores[whole..]);
            labels[..len - whole].copy_from_slice(&self.labels[whole..len]);
            let found = Self::of(Wide::load_each(simd, [&scores, &labels], 0));
            for n in 0..N {
                found[n].store(&mut scores);
                self.out[n][whole..len].copy_from_slice(&scores[..len - whole]);
            }
        }
    }
}

impl<const N: usize> Logistic<'_, N> {
    #[inline(always)]
    fn of<S: Simd>([score, y]: [Wide<S>; 2]) -> [Wide<S>; 2] {
        let (zero, one) = (Wide::splat(score.0, 0.0), Wide::splat(score.0, 1.0));
        // The term in the score keeps a NaN, which `exp` would lose.
        let odds =
            score.abs().if_reaches(SATURATED, zero, (score.abs() * -1.0).exp() + score * 0.0);
        if N == 1 {
            return [score.if_reaches(0.0, score, zero) - y * score + odds.ln_1p(), zero];
        }
        let (sign, greater) = (y * 2.0 - 1.0, one / (odds + 1.0));
        let lesser = odds * greater;
        [zero - sign * (sign * score).if_reaches(0.0, lesser, greater), lesser * greater]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    #[test]
    fn registers_match_single_numbers_into_the_tails() {
        let sizes = (0..3001).map(|k| 590.0 * 0.99f64.powi(k)).chain([0.0, 1e300, f64::NAN]);
        let scores = &Vec::from_iter(sizes.flat_map(|size| [size, -size, size]));
        let labels = &Vec::from_iter((0..scores.len()).map(|k| (k / 2 % 2) as f64));
        on_every_simd_level!(|simd| {
            let [mut values, mut slopes, mut curvatures] = [(); 3].map(|()| scores.clone());
            Logistic { scores, labels, out: [&mut values] }.with_simd(simd);
            Logistic { scores, labels, out: [&mut slopes, &mut curvatures] }.with_simd(simd);
            for (k, (&s, &y)) in scores.iter().zip(labels).enumerate() {
                let link = Link::Logistic;
                let expected = [link.value(s, y), link.slope(s, y), link.curvature(s, y)];
                for (found, expected) in
                    [values[k], slopes[k], curvatures[k]].into_iter().zip(expected)
                {
                    let is_close = (found - expected).abs() <= 2e-15 * expected.abs();
                    assert!(
                        is_close || found.is_nan() && expected.is_nan(),
                        "{found:e} for {expected:e} at {s:e}"
                    );
                }
            }
        });
    }
}
