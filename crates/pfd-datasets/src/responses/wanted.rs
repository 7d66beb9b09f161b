//! The score s of one class, and its derivatives, for a batch of rows.

use pfd_core::{Error, Model, Rows, ScoreLoss};

use crate::Deployed;

pub(super) fn check(model: &dyn Model, wanted: usize) -> Result<(), Error> {
    let is_class = wanted < model.outputs().max(2);
    Error::check("the wanted class", wanted as f64, is_class, "one of the classes").map(drop)
}

/// What one score is multiplied by to give s.
pub(crate) fn sign(wanted: usize) -> f64 {
    if wanted == 1 { 1.0 } else { -1.0 }
}

/// The probability at the log-odds `s`.
pub(super) fn probability(s: f64) -> f64 {
    1.0 / (1.0 + (-s).exp())
}

/// Each row's s, with its derivatives in the model's scores.
pub(crate) struct WantedScores {
    pub values: Vec<f64>,
    pub slopes: Rows,
}

impl WantedScores {
    /// Under the deployed model.
    pub fn of(deployed: &Deployed, x: &Rows, wanted: usize) -> Result<Self, Error> {
        Ok(Self::from_scores(deployed.loss, &deployed.scores(x)?, wanted))
    }

    pub fn from_scores(loss: &dyn ScoreLoss, scores: &Rows, wanted: usize) -> Self {
        let mut slopes = scores.zeros_like();
        let of_row = |(scores, slopes)| loss.class_score(scores, wanted, slopes);
        Self { values: scores.iter().zip(slopes.iter_mut()).map(of_row).collect(), slopes }
    }

    /// Each row's ∇ₓs.
    pub fn directions(&self, deployed: &Deployed, x: &Rows) -> Result<Rows, Error> {
        let directions = deployed.model.input_gradients(deployed.theta, x, &self.slopes)?;
        Error::check_length("the model's gradients in x", directions.len(), x.len())?;
        Ok(directions)
    }

    /// The derivatives in the model's scores of numbers whose derivative in s is `in_s`, row by row.
    pub fn chained(&self, in_s: impl Fn(usize) -> f64) -> Rows {
        let mut slopes = self.slopes.clone();
        for (i, slopes) in slopes.iter_mut().enumerate() {
            let factor = in_s(i);
            slopes.iter_mut().for_each(|slope| *slope *= factor);
        }
        slopes
    }
}
