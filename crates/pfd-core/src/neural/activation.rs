//! What a hidden unit does to its input.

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
        // The first three keep the padding at 0.
        match self {
            Self::Tanh => dispatch(Tanh(units.padded_mut())),
            Self::Relu => units.padded_mut().iter_mut().for_each(|z| *z = z.max(0.0)),
            Self::LeakyRelu => units.padded_mut().iter_mut().for_each(|z| *z = z.max(LEAK * *z)),
            Self::Softplus => {
                units.values_mut().for_each(|z| *z = z.max(0.0) + (-z.abs()).exp().ln_1p());
            }
        }
    }

    /// Multiplies each of `values` by a′(z), for the units whose a(z) are `outputs`.
    pub(super) fn scale_by_slopes(self, outputs: &Rows, values: &mut Rows) {
        let pairs = values.padded_mut().iter_mut().zip(outputs.padded());
        match self {
            Self::Tanh => pairs.for_each(|(value, a)| *value *= 1.0 - a * a),
            Self::Relu => pairs.for_each(|(value, &a)| *value *= f64::from(a > 0.0)),
            Self::LeakyRelu => {
                pairs.for_each(|(value, &a)| *value *= if a > 0.0 { 1.0 } else { LEAK })
            }
            Self::Softplus => pairs.for_each(|(value, a)| *value *= -(-a).exp_m1()),
        }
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

struct Tanh<'a>(&'a mut [f64]);

impl WithSimd for Tanh<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for register in self.0.chunks_exact_mut(S::F64_LANES) {
            ((Wide::load(simd, register) * 2.0).sigmoid() * 2.0 - 1.0).store(register);
        }
    }
}
