//! The linear model, and the losses of its score.

use crate::random::Stream;
use crate::vector::{add_scaled, dot};
use crate::{Error, Loss, Model, Rows, SampleGradient, ScoreLoss};

/// The loss of one score s, such as ⟨x, θ⟩, for a label y. Classes are labelled 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Link {
    /// log(1 + eˢ) − ys.
    Logistic,
    /// With the margin m = (2y − 1)s: 0 from 1 up, (1 − m)²/2 between 0 and 1, and ½ − m below.
    SmoothHinge,
    /// (s − y)²/2.
    Squared,
}

impl Link {
    /// The loss of a score.
    pub fn value(self, score: f64, y: f64) -> f64 {
        match self {
            Self::Logistic => score.max(0.0) - y * score + (-score.abs()).exp().ln_1p(),
            Self::SmoothHinge => match (2.0 * y - 1.0) * score {
                margin if margin < 0.0 => 0.5 - margin,
                margin => (1.0 - margin).max(0.0).powi(2) / 2.0,
            },
            Self::Squared => (score - y).powi(2) / 2.0,
        }
    }

    /// The first derivative in the score.
    pub fn slope(self, score: f64, y: f64) -> f64 {
        let sign = 2.0 * y - 1.0;
        match self {
            // σ(s) − y, in a form that keeps its digits when the row is well classified.
            Self::Logistic => -sign / (1.0 + (sign * score).exp()),
            Self::SmoothHinge => sign * (sign * score - 1.0).clamp(-1.0, 0.0),
            Self::Squared => score - y,
        }
    }

    /// The second derivative in the score.
    pub fn curvature(self, score: f64, y: f64) -> f64 {
        match self {
            Self::Logistic => {
                let odds = (-score.abs()).exp();
                odds / (1.0 + odds).powi(2)
            }
            Self::SmoothHinge => f64::from((0.0..1.0).contains(&((2.0 * y - 1.0) * score))),
            Self::Squared => 1.0,
        }
    }

    /// The greatest [`Self::curvature`] at any score.
    pub fn greatest_curvature(self) -> f64 {
        if self == Self::Logistic { 0.25 } else { 1.0 }
    }
}

/// The model s = ⟨x, θ⟩, which starts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Linear {
    /// The length of a row, and of θ.
    pub dimension: usize,
    /// Whether the last coordinate is an intercept: 1 in every row, and not penalised.
    pub intercept: bool,
}

impl Model for Linear {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn inputs(&self) -> usize {
        self.dimension
    }

    fn outputs(&self) -> usize {
        1
    }

    fn is_penalised(&self, k: usize) -> bool {
        !self.intercept || k + 1 < self.dimension
    }

    fn is_linear(&self) -> bool {
        true
    }

    fn start(&self, _: &mut Stream) -> Result<Vec<f64>, Error> {
        Ok(vec![0.0; self.dimension])
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        Ok(Rows::from_fn(x.len(), 1, |i, _| dot(&x[i], theta)))
    }

    fn gradient(&self, _: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        let mut sum = vec![0.0; self.dimension];
        x.iter().zip(slopes.values()).for_each(|(x, &slope)| add_scaled(&mut sum, slope, x));
        Ok(sum)
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        Ok(Rows::from_fn(x.len(), self.dimension, |i, k| slopes[i][0] * theta[k]))
    }
}

/// link(⟨x, θ⟩, y) + (β/2)‖θ‖², on samples z that hold x and then y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearLoss {
    link: Link,
    l2: f64,
    intercept: bool,
}

impl LinearLoss {
    /// The loss with β = `l2`. With `intercept`, the last coordinate of θ is not penalised.
    pub fn new(link: Link, l2: f64, intercept: bool) -> Result<Self, Error> {
        Ok(Self { link, l2: Error::check("l2", l2, l2 >= 0.0, "at least 0")?, intercept })
    }

    /// The loss of the score.
    #[inline]
    pub fn link(&self) -> Link {
        self.link
    }

    /// The β of coordinate `k` in a θ of length `dimension`.
    pub fn penalty(&self, k: usize, dimension: usize) -> f64 {
        if (Linear { dimension, intercept: self.intercept }).is_penalised(k) {
            self.l2
        } else {
            0.0
        }
    }

    fn penalised<'a>(&self, theta: &'a [f64]) -> &'a [f64] {
        &theta[..theta.len().saturating_sub(usize::from(self.intercept))]
    }
}

impl Loss for LinearLoss {
    fn value(&self, theta: &[f64], z: &[f64]) -> f64 {
        let weights = self.penalised(theta);
        self.link.value(dot(theta, z), z[theta.len()]) + self.l2 / 2.0 * dot(weights, weights)
    }

    fn add_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]) {
        add_scaled(sum, self.link.slope(dot(theta, z), z[theta.len()]), z);
        add_scaled(sum, self.l2, self.penalised(theta));
    }

    fn check_sample(&self, dimension: usize, z: &[f64]) -> Result<(), Error> {
        Error::check_length("a sample of features and a label", z.len(), dimension + 1)?;
        self.link.check(1, z[dimension])
    }
}

impl SampleGradient for LinearLoss {
    fn add_sample_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]) {
        add_scaled(sum, self.link.slope(dot(theta, z), z[theta.len()]), theta);
    }
}
