//! The spectral norm of an A that may be any matrix.

use faer::{Mat, Scale};
use pfd_core::dense::{Svd, product, singular_values, thin_svd};

use super::Error;
use super::estimate::Estimate;
use super::history::{History, row_dot};
use super::resample::{mean, noise_fits};
use super::slope::Slope;

/// The largest singular value of the least-squares A.
pub fn norm(history: &History) -> Result<Estimate, Error> {
    let fit = Fit::new(history)?;
    let slopes: Vec<_> = (0..fit.singular_values().len()).map(|k| fit.slope(k)).collect();
    let upper_end = |slope: &Estimate| slope.value + slope.margin();
    // A lesser slope that is poorly measured may really be the largest.
    let highest = slopes.iter().map(upper_end).fold(0.0, f64::max);
    let saw_every_direction = history.directions() == history.theta.ncols();
    Ok(Estimate {
        excess: fit.excess().ok_or_else(|| history.bad_scale())?,
        shortfall: if saw_every_direction {
            highest - upper_end(&slopes[0])
        } else {
            f64::INFINITY
        },
        ..slopes[0]
    })
}

/// z regressed on the directions in which θ varied.
struct Fit<'a> {
    history: &'a History<'a>,
    /// Of Aᵀ, with a row for each of those directions.
    svd: Svd<f64>,
    residuals: Mat<f64>,
    leverages: Vec<f64>,
    spare_rows: usize,
}

impl<'a> Fit<'a> {
    fn new(history: &'a History) -> Result<Self, Error> {
        let History { z, basis, .. } = history;
        let spare_rows = history.spare_rows(history.directions())?;
        let explained = product(basis.transpose(), z.as_ref());
        let svd = thin_svd(per_unit_theta(history, &explained).as_ref());
        let leverage = |t| 1.0 / history.rows() as f64 + row_dot(basis, t, basis, t);
        Ok(Self {
            history,
            svd: svd.ok_or_else(|| history.bad_scale())?,
            residuals: z - product(basis.as_ref(), explained.as_ref()),
            leverages: (0..history.rows()).map(leverage).collect(),
            spare_rows,
        })
    }

    fn singular_values(&self) -> Vec<f64> {
        self.svd.S().column_vector().iter().copied().collect()
    }

    /// The `k`-th singular value, as if its directions in θ and z had been chosen beforehand.
    fn slope(&self, k: usize) -> Estimate {
        let along_theta = self.svd.U().subcols(k, 1);
        let along_z = self.svd.V().subcols(k, 1);
        let per_unit = per_unit_theta(self.history, &along_theta.to_owned());
        let weights = product(self.history.basis.as_ref(), per_unit.as_ref());
        let slope = Slope {
            value: self.svd.S()[k],
            weights: &weights,
            residuals: &product(self.residuals.as_ref(), along_z),
            leverages: &self.leverages,
            spare_rows: self.spare_rows,
        };
        slope.estimate(self.history)
    }

    /// How much noise adds to the norm, because the fit picks the direction where it helps most.
    fn excess(&self) -> Option<f64> {
        let unabsorbed = (self.history.rows() as f64 / self.spare_rows as f64).sqrt();
        let noise = Scale(unabsorbed) * &self.residuals;
        let errors: Vec<_> = noise_fits(&self.history.basis, &noise)
            .map(|fit| per_unit_theta(self.history, &fit))
            .collect();
        let mean_norm_around = |truth: &Mat<f64>| {
            let norms =
                errors.iter().map(|error| Some(singular_values((truth + error).as_ref())?[0]));
            norms.collect::<Option<Vec<_>>>().map(|norms| mean(&norms))
        };
        // Noise adds most when singular values tie, and it also pulls ties apart. So all that are
        // within its norm of the largest are taken to be equal.
        let values = self.singular_values();
        let left = self.svd.U();
        let right = self.svd.V();
        let noise_norm = mean_norm_around(&Mat::zeros(left.nrows(), right.nrows()))?;
        let level = (values[0] - noise_norm).max(0.0);
        let tied = |j, k| left[(j, k)] * f64::min(values[k], level);
        let truth =
            product(Mat::from_fn(left.nrows(), left.ncols(), tied).as_ref(), right.transpose());
        Some((mean_norm_around(&truth)? - level).max(0.0))
    }
}

/// Turns coefficients in the basis of θ into slopes.
fn per_unit_theta(history: &History, fit: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(fit.nrows(), fit.ncols(), |j, k| fit[(j, k)] / history.singular_values[j])
}
