//! What a hidden unit does to its input.

use std::f64::consts::{LN_2, LOG2_E};

use crate::Rows;
use crate::rows::PaddedMut;
use crate::simd::{Simd, Wide, WithSimd, dispatch};

/// The slope of a leaky ReLU below 0, as in PyTorch.
const LEAK: f64 = 0.01;

/// The function a(z) of a hidden unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Activation {
    /// tanh z.
    #[default]
    Tanh,
    /// max(z, 0).
    Relu,
    /// max(z, z/100).
    LeakyRelu,
    /// log(1 + eᶻ).
    Softplus,
}

impl Activation {
    /// Each one, as an experiment file spells it.
    pub const NAMED: [(&str, Self); 4] = [
        ("tanh", Self::Tanh),
        ("relu", Self::Relu),
        ("leaky-relu", Self::LeakyRelu),
        ("softplus", Self::Softplus),
    ];

    /// Whether its slope is continuous.
    pub fn is_smooth(self) -> bool {
        matches!(self, Self::Tanh | Self::Softplus)
    }

    /// Replaces each z by a(z).
    pub(super) fn apply(self, units: &mut Rows) {
        dispatch(Apply(self, units.padded_mut()));
        // The others keep the padding at 0.
        if self == Self::Softplus {
            let (len, width, stride) = (units.len(), units.width(), units.stride());
            let (rows, rest) = units.padded_mut().split_at_mut(len * stride);
            rows.chunks_exact_mut(stride).for_each(|row| row[width..].fill(0.0));
            rest.fill(0.0);
        }
    }

    /// Multiplies each of `values` by a′(z), for the units whose a(z) are `outputs`.
    pub(super) fn scale_by_slopes(self, outputs: &Rows, values: &mut Rows) {
        dispatch(Scale(self, outputs.padded(), values.padded_mut()));
    }

    /// A ReLU's slope below 0.
    fn leak(self) -> f64 {
        if self == Self::LeakyRelu { LEAK } else { 0.0 }
    }

    /// a″(z)/a′(z), from a(z).
    pub(super) fn relative_curvature(self, output: f64) -> f64 {
        match self {
            Self::Tanh => -2.0 * output,
            Self::Relu | Self::LeakyRelu => 0.0,
            Self::Softplus => (-output).exp(),
        }
    }
}

/// Replaces each z by a(z), in numbers that fill whole registers.
pub(super) struct Apply<'a>(pub Activation, pub &'a mut [f64]);

impl WithSimd for Apply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(activation, units) = self;
        let units = S::as_mut_simd_f64s(units).0;
        match activation {
            Activation::Tanh => {
                let (groups, rest) = units.as_chunks_mut::<4>();
                for group in groups {
                    tanh(simd, group);
                }
                for z in rest {
                    tanh(simd, std::array::from_mut(z));
                }
            }
            Activation::Relu | Activation::LeakyRelu => {
                for z in units {
                    *z = simd.max_f64s(*z, (Wide(simd, *z) * activation.leak()).1);
                }
            }
            Activation::Softplus => {
                for z in units {
                    *z = softplus(Wide(simd, *z)).1;
                }
            }
        }
    }
}

struct Scale<'a>(Activation, &'a [f64], &'a mut [f64]);

impl WithSimd for Scale<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(activation, outputs, values) = self;
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        for (value, &a) in S::as_mut_simd_f64s(values).0.iter_mut().zip(S::as_simd_f64s(outputs).0)
        {
            let a = Wide(simd, a);
            let slope = match activation {
                Activation::Tanh => one - a * a,
                Activation::Relu | Activation::LeakyRelu => {
                    let is_on = simd.greater_than_f64s(a.1, zero.1);
                    Wide(simd, simd.select_f64s(is_on, one.1, simd.splat_f64s(activation.leak())))
                }
                // 1 − e⁻ᵃ, in a form that keeps its digits near 0.
                Activation::Softplus => {
                    let mut half = a * 0.5;
                    tanh(simd, std::array::from_mut(&mut half.1));
                    (half + half) / (half + 1.0)
                }
            };
            *value = (Wide(simd, *value) * slope).1;
        }
    }
}

/// With |z| = k·(ln 2)/2 + r, it joins e²ᶻ = 2ᵏ·e²ʳ to Lambert's continued fraction for tanh r, in one division.
/// Several registers take each step together, since the steps of one must wait for each other.
#[inline(always)]
fn tanh<S: Simd, const N: usize>(simd: S, z: &mut [S::f64s; N]) {
    /// Adding this rounds a small number to an integer k, and leaves the exponent of 2ᵏ/2 in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1022.0;
    let [mut r, mut rounded, mut above, mut below] = [[Wide::splat(simd, 0.0); N]; 4];
    for i in 0..N {
        // From 20 on, tanh rounds to 1.
        r[i].1 = simd.min_f64s(Wide(simd, z[i]).abs().1, simd.splat_f64s(20.0));
        rounded[i] = r[i].mul_add(Wide::splat(simd, 2.0 * LOG2_E), Wide::splat(simd, ROUNDER));
    }
    for i in 0..N {
        r[i] = (rounded[i] - ROUNDER).mul_add(Wide::splat(simd, -LN_2 / 2.0), r[i]);
    }
    for i in 0..N {
        let (square, last) = (r[i] * r[i], Wide::splat(simd, 10395.0));
        let odd = square.mul_add(Wide::splat(simd, 21.0), Wide::splat(simd, 1260.0));
        let even = (square + 210.0).mul_add(square, Wide::splat(simd, 4725.0));
        (above[i], below[i]) = (odd.mul_add(square, last) * r[i], even.mul_add(square, last));
    }
    for i in 0..N {
        let (growth, both) = (rounded[i].map_bits(|k| k << 52) - 0.5, above[i] + below[i]);
        let size = growth.mul_add(both, above[i]) / growth.mul_add(both, below[i]);
        z[i] = simd.or_f64s(size.1, simd.and_f64s(z[i], simd.splat_f64s(-0.0)));
    }
}

/// max(z, 0) + ln(1 + exp(−|z|)).
#[inline(always)]
fn softplus<S: Simd>(z: Wide<S>) -> Wide<S> {
    let simd = z.0;
    Wide(simd, simd.max_f64s(simd.splat_f64s(0.0), z.1)) + (z.abs() * -1.0).exp().ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    #[test]
    fn activations_and_slopes_match_the_standard_library_from_tiny_inputs_into_the_tails() {
        type Function = fn(f64) -> f64;
        let exact: [(Function, Function); 4] = [
            (f64::tanh, |a| 1.0 - a * a),
            (|z| z.max(0.0), |a| f64::from(a > 0.0)),
            (|z| z.max(z * 0.01), |a| if a > 0.0 { 1.0 } else { 0.01 }),
            (|z| z.max(0.0) + (-z.abs()).exp().ln_1p(), |a| -(-a).exp_m1()),
        ];
        let sizes = (0..4000).map(|k| 600.0 * 0.99f64.powi(k));
        let inputs = Vec::from_iter(sizes.flat_map(|size| [size, -size]).chain([0.0; 8]));
        for ((_, activation), (function, slope)) in Activation::NAMED.into_iter().zip(exact) {
            on_every_simd_level!(|simd| {
                let (mut outputs, mut slopes) = (inputs.clone(), vec![1.0; inputs.len()]);
                Apply(activation, &mut outputs).with_simd(simd);
                Scale(activation, &outputs, &mut slopes).with_simd(simd);
                for ((&z, a), found) in inputs.iter().zip(outputs).zip(slopes) {
                    for (found, expected) in [(a, function(z)), (found, slope(a))] {
                        let is_close = (found - expected).abs() <= 2e-15 * expected.abs();
                        assert!(is_close, "{activation:?} at {z:e}: {found:e} is not {expected:e}");
                    }
                }
            });
        }
    }
}
