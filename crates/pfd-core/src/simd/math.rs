//! exp, ln and the sigmoid for whole registers, accurate to a few units in the last place.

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

/// 2/(2k + 1), as far as it matters up to artanh ⅓.
const ARTANH_SERIES: [f64; 16] = {
    let (mut series, mut k) = ([0.0; 16], 0);
    while k < series.len() {
        series[k] = 2.0 / (2 * k + 1) as f64;
        k += 1;
    }
    series
};

impl<S: Simd> Wide<S> {
    /// eˣ, with x first clamped to ±708 so that the result is a normal number.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let [rest, power_of_two] = self.reduced();
        rest.polynomial(EXP_SERIES) * power_of_two
    }

    /// 1/(1 + e⁻ˣ) of each. They take each step together, since the steps of one must wait for each other.
    #[inline(always)]
    pub fn sigmoids<const N: usize>(mut all: [Self; N]) -> [Self; N] {
        let (one, mut powers_of_two) = (Self::splat(all[0].0, 1.0), all);
        for k in 0..N {
            [all[k], powers_of_two[k]] = (all[k] * -1.0).reduced();
        }
        for rest in &mut all {
            *rest = rest.polynomial(EXP_SERIES);
        }
        for k in 0..N {
            all[k] = one / all[k].mul_add(powers_of_two[k], one);
        }
        all
    }

    /// ln(1 + u) = 2·artanh(u/(2 + u)), for u from 0 to 1.
    #[inline(always)]
    pub(crate) fn ln_1p(self) -> Self {
        let ratio = self / (self + 2.0);
        ratio * (ratio * ratio).polynomial(ARTANH_SERIES)
    }

    /// The r and the 2ᵏ of eˣ = 2ᵏ·eʳ, with |r| ≤ ln 2/2.
    #[inline(always)]
    fn reduced(self) -> [Self; 2] {
        let x = self.clamp(-708.0, 708.0);
        let rounded = x.mul_add(Self::splat(self.0, LOG2_E), Self::splat(self.0, ROUNDER));
        let k = rounded - ROUNDER;
        let rest = k
            .mul_add(Self::splat(self.0, -LN_2_LOW), k.mul_add(Self::splat(self.0, -LN_2_HIGH), x));
        [rest, rounded.map_bits(|k| (k << 52).wrapping_add(1f64.to_bits()))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    fn sigmoid<S: Simd>(simd: S, x: f64) -> f64 {
        Wide::sigmoids([Wide::splat(simd, x)])[0].first()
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
                assert_close(Wide::splat(simd, x).exp().first(), x.exp(), x);
                assert_close(sigmoid(simd, x), 1.0 / (1.0 + (-x).exp()), x);
            });
        }
        on_every_simd_level!(|simd| {
            assert_eq!(sigmoid(simd, 1e300), 1.0);
            assert!((0.0..1e-300).contains(&sigmoid(simd, -1e300)));
        });
    }
}
