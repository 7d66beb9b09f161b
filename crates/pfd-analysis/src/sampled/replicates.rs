//! Independent measurements of the same numbers, and the intervals of figures that follow from them.

use std::f64::consts::SQRT_2;

use distrs::StudentsT;
use pfd_core::vector::{add_scaled, scaled};
use rayon::prelude::*;

/// The chance that an interval misses.
const MISS: f64 = 0.05;

/// No figure is trusted to a smaller share of its size, since differences lose digits.
const ROUNDING: f64 = 1e-9;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// The standard error from sampling alone.
    pub noise: f64,
}

impl Estimate {
    /// The longer side of the interval.
    pub fn reach(self) -> f64 {
        (self.high - self.value).max(self.value - self.low)
    }

    /// With one more `error`, which is independent of the others.
    pub fn widened(self, error: f64) -> Self {
        let low = self.value - (self.value - self.low).hypot(error);
        Self { low, high: self.value + (self.high - self.value).hypot(error), ..self }
    }

    /// For a figure that cannot leave this range.
    pub fn clamped(self, least: f64, most: f64) -> Self {
        let [value, low, high] = [self.value, self.low, self.high].map(|x| x.clamp(least, most));
        Self { value, low, high, ..self }
    }

    /// Whether the figure is above `boundary`; `None` if its interval spans that.
    pub fn exceeds(self, boundary: f64) -> Option<bool> {
        (self.low > boundary || self.high < boundary).then_some(self.low > boundary)
    }
}

/// Numbers that several independent groups of draws have each measured.
#[derive(Clone, Debug)]
pub(super) struct Replicates {
    pub groups: Vec<Vec<f64>>,
    /// How much their mean changes under probes twice as wide, which bounds the error of the fit.
    pub fit_error: Vec<f64>,
}

impl Replicates {
    /// Numbers that have no error but that of sampling.
    pub fn unbiased(groups: Vec<Vec<f64>>) -> Self {
        Self { fit_error: vec![0.0; groups[0].len()], groups }
    }

    /// The numbers of all `parts`, one after another.
    pub fn joined(parts: &[Self]) -> Self {
        let of_group = |group| parts.iter().flat_map(move |part| &part.groups[group]).copied();
        Self {
            groups: (0..parts[0].groups.len())
                .map(|group: usize| of_group(group).collect::<Vec<f64>>())
                .collect(),
            fit_error: parts.iter().flat_map(|part| &part.fit_error).copied().collect(),
        }
    }

    /// The image under a `linear` map.
    pub fn map(&self, linear: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let groups = self.groups.iter().map(|group| linear(group)).collect();
        Self { groups, fit_error: linear(&self.fit_error) }
    }

    pub fn is_finite(&self) -> bool {
        self.groups.iter().chain([&self.fit_error]).flatten().all(|value| value.is_finite())
    }

    pub fn mean(&self) -> Vec<f64> {
        mean(self.groups.iter())
    }

    /// The standard error of each mean.
    pub fn noise(&self) -> Vec<f64> {
        let (count, mean) = (self.groups.len() as f64, self.mean());
        let squares = |k: usize| self.groups.iter().map(|g| (g[k] - mean[k]).powi(2)).sum::<f64>();
        (0..mean.len()).map(|k| (squares(k) / (count * (count - 1.0))).sqrt()).collect()
    }

    /// One `figure` of the means.
    pub fn estimate(&self, figure: impl Fn(&[f64]) -> Option<f64> + Sync) -> Option<Estimate> {
        Some(self.estimates(self.groups.len(), |means| Some(vec![figure(means)?]))?[0])
    }

    /// Several `figures` of the means, with intervals that hold all at once. The jackknife leaves
    /// out each of so many `blocks` of groups in turn. `None` unless the figures are always finite.
    pub fn estimates(
        &self,
        blocks: usize,
        figures: impl Fn(&[f64]) -> Option<Vec<f64>> + Sync,
    ) -> Option<Vec<Estimate>> {
        let figures =
            |means: &[f64]| figures(means).filter(|all| all.iter().all(|x| x.is_finite()));
        let mut means = self.mean();
        let values = figures(&means)?;
        add_scaled(&mut means, 1.0, &self.fit_error);
        let wider = figures(&means)?;
        let of_some = |is_kept: &dyn Fn(usize) -> bool| {
            figures(&mean(
                (0..self.groups.len())
                    .filter(|&group| is_kept(group))
                    .map(|group| &self.groups[group]),
            ))
        };
        let without = |block: usize| of_some(&|group| group % blocks != block);
        let left_out: Option<_> = (0..blocks).into_par_iter().map(without).collect();
        let (spreads, freedom) = (Self::unbiased(left_out?).noise(), blocks as f64 - 1.0);
        // Noise pushes the least of several equal eigenvalues down, by √2 times as much in half the draws.
        let half = |which: usize| of_some(&|group| (group >> (which / 2)) % 2 == which % 2);
        let halves: Option<Vec<_>> = (0..blocks.min(8) / 2).into_par_iter().map(half).collect();
        let of_halves = halves.map_or(values.clone(), |halves| mean(halves.iter()));
        let quantile = StudentsT::ppf(1.0 - MISS / (2.0 * values.len() as f64), freedom);
        let estimate = |k: usize| {
            let (value, noise) = (values[k], freedom * spreads[k]);
            let half = (quantile * noise).hypot(wider[k] - value) + ROUNDING * value.abs();
            let bias = (of_halves[k] - value) / (SQRT_2 - 1.0);
            let (low, high) = (value - half - bias.max(0.0), value + half - bias.min(0.0));
            Estimate { value, low, high, noise }
        };
        Some((0..values.len()).map(estimate).collect())
    }
}

/// The mean of some vectors of one length.
pub(super) fn mean<V: AsRef<[f64]>>(mut vectors: impl Iterator<Item = V>) -> Vec<f64> {
    let mut sum = vectors.next().map(|first| first.as_ref().to_vec()).unwrap_or_default();
    let others = vectors.map(|vector| add_scaled(&mut sum, 1.0, vector.as_ref())).count();
    scaled(1.0 / (others + 1) as f64, &sum)
}

/// a − b.
pub(super) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_mean_is_students() {
        // Mean 3, standard error √(2.5/5), and t = 2.776445 at four degrees of freedom.
        let replicates = Replicates::unbiased((1..=5).map(|x| vec![f64::from(x)]).collect());
        let Estimate { value, low, high, .. } = replicates.estimate(|mean| Some(mean[0])).unwrap();
        let half = 2.776445 * 0.5f64.sqrt();
        assert!((value - 3.0).abs() + (low - 3.0 + half).abs() + (high - 3.0 - half).abs() < 1e-4);
    }
}
