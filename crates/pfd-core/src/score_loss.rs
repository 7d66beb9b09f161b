//! Losses of a row's scores, and what the scores say about its class.

use std::sync::Arc;

use crate::differences::slope;
use crate::vector::dot;
use crate::{Error, Link};

/// The loss of one row's scores against its label.
///
/// Classes are numbered from 0. By default one score is the logit of class 1 against class 0, and
/// several are a logit for each class.
pub trait ScoreLoss: Sync {
    /// The loss.
    fn value(&self, scores: &[f64], label: f64) -> f64;

    /// Overwrites `slopes` with the gradient in the scores.
    fn gradient(&self, scores: &[f64], label: f64, slopes: &mut [f64]);

    /// Refuses a label, or a number of scores, that the loss cannot take.
    fn check(&self, outputs: usize, label: f64) -> Result<(), Error>;

    /// Overwrites `out` with the Hessian in the scores times `along`, by default from a difference.
    fn hessian_product(&self, scores: &[f64], label: f64, along: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&slope(scores, along, |moved| {
            let mut slopes = vec![0.0; moved.len()];
            self.gradient(moved, label, &mut slopes);
            slopes
        }));
    }

    /// A bound on the eigenvalues of that Hessian, if one is known.
    fn curvature_bound(&self) -> Option<f64> {
        None
    }

    /// Whether the gradient in the scores has a bound.
    fn has_bounded_slopes(&self) -> bool {
        false
    }

    /// Overwrites `out` with the probability of each class: two for one score, and else one for each.
    fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        class_probabilities(scores, out);
    }

    /// The score of a `class`: its log-odds against all others. A single score is that of class 1, and
    /// minus that of class 0. Overwrites `slopes` with the gradient in the scores.
    fn class_score(&self, scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        log_odds(scores, class, slopes)
    }

    /// The probability of a `class`. Overwrites `slopes` with the gradient in the scores.
    fn class_probability(&self, scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        probability(scores, class, slopes)
    }

    /// The [score](Self::class_score) at which class 1 of two, or any class of many, has this `probability`.
    fn score_at(&self, probability: f64) -> f64 {
        logit(probability)
    }
}

impl<L: ScoreLoss + Send + ?Sized> ScoreLoss for Arc<L> {
    fn value(&self, scores: &[f64], label: f64) -> f64 {
        (**self).value(scores, label)
    }

    fn gradient(&self, scores: &[f64], label: f64, slopes: &mut [f64]) {
        (**self).gradient(scores, label, slopes);
    }

    fn check(&self, outputs: usize, label: f64) -> Result<(), Error> {
        (**self).check(outputs, label)
    }

    fn hessian_product(&self, scores: &[f64], label: f64, along: &[f64], out: &mut [f64]) {
        (**self).hessian_product(scores, label, along, out);
    }

    fn curvature_bound(&self) -> Option<f64> {
        (**self).curvature_bound()
    }

    fn has_bounded_slopes(&self) -> bool {
        (**self).has_bounded_slopes()
    }

    fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        (**self).probabilities(scores, out);
    }

    fn class_score(&self, scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        (**self).class_score(scores, class, slopes)
    }

    fn class_probability(&self, scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        (**self).class_probability(scores, class, slopes)
    }

    fn score_at(&self, probability: f64) -> f64 {
        (**self).score_at(probability)
    }
}

/// Under the squared loss the score estimates the label, so for two classes it is the probability
/// itself, kept between 0 and 1.
impl ScoreLoss for Link {
    fn value(&self, scores: &[f64], label: f64) -> f64 {
        Link::value(*self, scores[0], label)
    }

    fn gradient(&self, scores: &[f64], label: f64, slopes: &mut [f64]) {
        slopes[0] = self.slope(scores[0], label);
    }

    fn check(&self, outputs: usize, label: f64) -> Result<(), Error> {
        Error::check_length("a row's scores", outputs, 1)?;
        let fits = *self == Self::Squared || label == 0.0 || label == 1.0;
        Error::check("the label", label, fits, "0 or 1").map(drop)
    }

    fn hessian_product(&self, scores: &[f64], label: f64, along: &[f64], out: &mut [f64]) {
        out[0] = self.curvature(scores[0], label) * along[0];
    }

    fn curvature_bound(&self) -> Option<f64> {
        Some(self.greatest_curvature())
    }

    fn has_bounded_slopes(&self) -> bool {
        *self != Self::Squared
    }

    fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&[0, 1].map(|class| self.class_probability(scores, class, &mut [0.0])));
    }

    fn class_probability(&self, scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        if *self != Self::Squared {
            return probability(scores, class, slopes);
        }
        let own = log_odds(scores, class, slopes) + f64::from(class == 0);
        slopes[0] *= f64::from((0.0..=1.0).contains(&own));
        own.clamp(0.0, 1.0)
    }

    fn score_at(&self, probability: f64) -> f64 {
        if *self == Self::Squared { probability } else { logit(probability) }
    }
}

/// The losses that an experiment on a table can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum TableLoss {
    /// [`Link::Logistic`].
    Logistic,
    /// [`Link::SmoothHinge`].
    SmoothHinge,
    /// [`Link::Squared`].
    Squared,
    /// (p − y)²/2, for the probability p of a logit and a label of 0 or 1. It is not convex.
    Brier,
    /// The cross-entropy of the softmax of a logit for each class.
    Softmax,
}

impl TableLoss {
    /// All of them.
    pub const ALL: [Self; 5] =
        [Self::Logistic, Self::SmoothHinge, Self::Squared, Self::Brier, Self::Softmax];

    /// As an experiment file spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Logistic => "logistic",
            Self::SmoothHinge => "smooth-hinge",
            Self::Squared => "squared",
            Self::Brier => "brier",
            Self::Softmax => "softmax",
        }
    }

    /// The same loss as a [`Link`], if it is one.
    pub fn link(self) -> Option<Link> {
        match self {
            Self::Logistic => Some(Link::Logistic),
            Self::SmoothHinge => Some(Link::SmoothHinge),
            Self::Squared => Some(Link::Squared),
            Self::Brier | Self::Softmax => None,
        }
    }
}

impl ScoreLoss for TableLoss {
    fn value(&self, scores: &[f64], label: f64) -> f64 {
        match (self.link(), self) {
            (Some(link), _) => link.value(scores[0], label),
            (_, Self::Brier) => Link::Logistic.slope(scores[0], label).powi(2) / 2.0,
            _ => {
                let largest = scores.iter().copied().fold(f64::MIN, f64::max);
                let sum: f64 = scores.iter().map(|score| (score - largest).exp()).sum();
                largest - scores[label as usize] + sum.ln()
            }
        }
    }

    fn gradient(&self, scores: &[f64], label: f64, slopes: &mut [f64]) {
        match (self.link(), self) {
            (Some(link), _) => slopes[0] = link.slope(scores[0], label),
            (_, Self::Brier) => {
                let (link, score) = (Link::Logistic, scores[0]);
                slopes[0] = link.slope(score, label) * link.curvature(score, label);
            }
            _ => {
                softmax(scores, None, slopes);
                slopes[label as usize] -= 1.0;
            }
        }
    }

    fn check(&self, outputs: usize, label: f64) -> Result<(), Error> {
        if *self != Self::Softmax {
            return self.link().unwrap_or(Link::Logistic).check(outputs, label);
        }
        let classes = outputs as f64;
        Error::check("the number of classes", classes, outputs > 1, "at least 2")?;
        let fits = label.fract() == 0.0 && (0.0..classes).contains(&label);
        Error::check("the label", label, fits, "the number of a class, from 0").map(drop)
    }

    fn hessian_product(&self, scores: &[f64], label: f64, along: &[f64], out: &mut [f64]) {
        match (self.link(), self) {
            (Some(link), _) => link.hessian_product(scores, label, along, out),
            (_, Self::Brier) => {
                let (p, variance) =
                    (sigmoid(scores[0]), Link::Logistic.curvature(scores[0], label));
                out[0] = variance * (variance + (p - label) * (1.0 - 2.0 * p)) * along[0];
            }
            _ => {
                softmax(scores, None, out);
                let mean = dot(out, along);
                out.iter_mut().zip(along).for_each(|(p, along)| *p *= along - mean);
            }
        }
    }

    fn curvature_bound(&self) -> Option<f64> {
        // Brier's is the greatest p²(1 − p)(2 − 3p), rounded up.
        let own = if *self == Self::Brier { 0.0771 } else { 0.5 };
        Some(self.link().map_or(own, Link::greatest_curvature))
    }

    fn has_bounded_slopes(&self) -> bool {
        *self != Self::Squared
    }

    fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        match self.link() {
            Some(link) => link.probabilities(scores, out),
            None => class_probabilities(scores, out),
        }
    }

    fn class_probability(&self, scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        match self.link() {
            Some(link) => link.class_probability(scores, class, slopes),
            None => probability(scores, class, slopes),
        }
    }

    fn score_at(&self, probability: f64) -> f64 {
        self.link().unwrap_or(Link::Logistic).score_at(probability)
    }
}

fn sigmoid(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

/// Writes the softmax of all logits but one that is `left_out`, and returns the logarithm of Σeˢ over them.
fn softmax(logits: &[f64], left_out: Option<usize>, out: &mut [f64]) -> f64 {
    out.copy_from_slice(logits);
    if let Some(class) = left_out {
        out[class] = f64::NEG_INFINITY;
    }
    let largest = out.iter().copied().fold(f64::MIN, f64::max);
    out.iter_mut().for_each(|value| *value = (*value - largest).exp());
    let sum: f64 = out.iter().sum();
    out.iter_mut().for_each(|value| *value /= sum);
    largest + sum.ln()
}

fn class_probabilities(scores: &[f64], out: &mut [f64]) {
    if let [logit] = *scores {
        out.copy_from_slice(&[sigmoid(-logit), sigmoid(logit)]);
    } else {
        softmax(scores, None, out);
    }
}

fn log_odds(scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
    if let [logit] = *scores {
        slopes[0] = if class == 0 { -1.0 } else { 1.0 };
        return slopes[0] * logit;
    }
    let others = softmax(scores, Some(class), slopes);
    slopes.iter_mut().for_each(|slope| *slope = -*slope);
    slopes[class] = 1.0;
    scores[class] - others
}

fn probability(scores: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
    let score = log_odds(scores, class, slopes);
    let variance = Link::Logistic.curvature(score, 0.0);
    slopes.iter_mut().for_each(|slope| *slope *= variance);
    sigmoid(score)
}
