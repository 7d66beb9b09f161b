//! One agent's rows, ready for least squares.

use faer::{Mat, Scale};
use pfd_core::dense::thin_svd;

use super::{Agent, Error, Log};

/// A direction with less than this share of θ's widest spread holds only rounding.
const FLAT: f64 = 1e-7;

/// θ and z with a row per observation, less their means, which removes z₀.
pub struct History<'a> {
    pub agent: &'a str,
    pub theta: Mat<f64>,
    pub z: Mat<f64>,
    /// The left singular vectors of `theta`: one for each direction in which θ varied.
    pub basis: Mat<f64>,
    /// The singular value of each of those.
    pub singular_values: Vec<f64>,
}

impl<'a> History<'a> {
    /// Every agent's history, unless one of them cannot show a reaction.
    pub fn of_all(log: &'a Log) -> Result<Vec<Self>, Error> {
        let never_changes = |agent: &&Agent| {
            let first = &agent.theta[..log.theta_length];
            agent.theta.chunks(log.theta_length).all(|theta| theta == first)
        };
        let stuck: Vec<_> =
            log.agents.iter().filter(never_changes).map(|agent| agent.name.clone()).collect();
        match stuck.len() {
            0 => log.agents.iter().map(|agent| Self::new(agent, log)).collect(),
            all if all == log.agents.len() => Err(Error::NothingChanges),
            _ => Err(Error::ThetaNeverChanges(stuck)),
        }
    }

    fn new(agent: &'a Agent, log: &Log) -> Result<Self, Error> {
        let theta = centred(&agent.theta, log.theta_length);
        let z = centred(&agent.z, log.z_length);
        let bad_scale = || Error::Scale(agent.name.clone());
        if !(dot(&theta, &theta).is_normal() && dot(&z, &z).is_finite()) {
            return Err(bad_scale());
        }
        let svd = thin_svd(theta.as_ref()).ok_or_else(bad_scale)?;
        let singular_values = svd.S().column_vector().iter().copied();
        let singular_values: Vec<_> =
            singular_values.take_while(|&spread| spread > FLAT * svd.S()[0]).collect();
        let basis = svd.U().subcols(0, singular_values.len()).to_owned();
        Ok(Self { agent: &agent.name, theta, z, basis, singular_values })
    }

    pub fn rows(&self) -> usize {
        self.theta.nrows()
    }

    /// The number of directions in which θ varied.
    pub fn directions(&self) -> usize {
        self.singular_values.len()
    }

    /// The rows left to measure the noise with, after fitting z₀ and this many slopes.
    pub fn spare_rows(&self, slopes: usize) -> Result<usize, Error> {
        let rows = self.rows();
        let needed = slopes + 2;
        if rows < needed {
            return Err(Error::TooFewRows { agent: self.agent.to_owned(), rows, needed });
        }
        Ok(rows - slopes - 1)
    }

    /// What is left of z after A = `slope`·I.
    pub fn residuals(&self, slope: f64) -> Mat<f64> {
        &self.z - Scale(slope) * &self.theta
    }

    pub fn bad_scale(&self) -> Error {
        Error::Scale(self.agent.to_owned())
    }
}

fn centred(values: &[f64], width: usize) -> Mat<f64> {
    let rows = values.len() / width;
    // Starting from the first row keeps a constant column at exactly zero.
    let shifted = |t: usize, k: usize| values[t * width + k] - values[k];
    let mean = |k| (0..rows).map(|t| shifted(t, k)).sum::<f64>() / rows as f64;
    let means: Vec<_> = (0..width).map(mean).collect();
    Mat::from_fn(rows, width, |t, k| shifted(t, k) - means[k])
}

/// Row `s` of `a` times row `t` of `b`.
pub fn row_dot(a: &Mat<f64>, s: usize, b: &Mat<f64>, t: usize) -> f64 {
    (0..a.ncols()).map(|k| a[(s, k)] * b[(t, k)]).sum()
}

/// The sum of the products of all entries.
pub fn dot(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (0..a.nrows()).map(|t| row_dot(a, t, b, t)).sum()
}
