//! exp and the sigmoid for whole registers, accurate to a few units in the last place.

use std::f64::consts::{LN_2, LOG2_E};

use pulp::Simd;

use super::Wide;

/// Adding this rounds a small number to an integer, which lands in the lowest bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// ln 2 in two parts; any exponent times the first is exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xffff_ffff);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// 1/k!, as far as it matters for |x| ≤ ln 2/2.
const EXP_SERIES: [f64; 14] = {
    let (mut series, mut k) = ([1.0; 14], 1);
    while k < series.len() {
        series[k] = series[k - 1] / k as f64;
        k += 1;
    }
    series
};

impl<S: Simd> Wide<S> {
    /// eˣ, with x first clamped to ±708 so that the result is a normal number.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let (near_one, power_of_two) = self.exp_factors();
        near_one * power_of_two
    }

    /// 1/(1 + e⁻ˣ).
    #[inline(always)]
    pub fn sigmoid(self) -> Self {
        let ((near_one, power_of_two), one) =
            ((self * -1.0).exp_factors(), Self::splat(self.0, 1.0));
        one / near_one.mul_add(power_of_two, one)
    }

    #[inline(always)]
    fn exp_factors(self) -> (Self, Self) {
        let x = self.clamp(-708.0, 708.0);
        let rounded = x.mul_add(Self::splat(self.0, LOG2_E), Self::splat(self.0, ROUNDER));
        let k = rounded - ROUNDER;
        let rest = k
            .mul_add(Self::splat(self.0, -LN_2_LOW), k.mul_add(Self::splat(self.0, -LN_2_HIGH), x));
        let two_to_k = rounded.map_bits(|k| (k << 52).wrapping_add(1f64.to_bits()));
        (rest.polynomial(EXP_SERIES), two_to_k)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    fn lane<S: Simd>(wide: Wide<S>) -> f64 {
        let mut lanes = [0.0; 8];
        wide.store(&mut lanes);
        lanes[0]
    }

    fn assert_close(found: f64, expected: f64, at: f64) {
        assert!(
            (found - expected).abs() <= 1e-15 * expected.abs(),
            "{found:e} is not {expected:e} at {at:e}"
        );
    }

    #[test]
    fn exp_and_sigmoid_match_the_standard_library_into_the_tails() {
        for x in (-70_000..=70_000).map(|k| f64::from(k) * 0.010_01) {
            on_every_simd_level!(|simd| {
                assert_close(lane(Wide::splat(simd, x).exp()), x.exp(), x);
                assert_close(lane(Wide::splat(simd, x).sigmoid()), 1.0 / (1.0 + (-x).exp()), x);
            });
        }
        on_every_simd_level!(|simd| {
            assert_eq!(lane(Wide::splat(simd, 1e300).sigmoid()), 1.0);
            assert!((0.0..1e-300).contains(&lane(Wide::splat(simd, -1e300).sigmoid())));
        });
    }
}
