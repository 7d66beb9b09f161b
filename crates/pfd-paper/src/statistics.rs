//! Means and slopes over the repeats of one algorithm.
//!
//! What could not be measured is NaN here, so that it meets no criterion.

use std::ops::RangeInclusive;

use pfd_experiment::{CaseResults, Metric, Run};

/// The slopes, on log-log axes, that pass for a rate of 1/t.
pub(crate) const ONE_OVER_T: RangeInclusive<f64> = -2.0..=-0.5;
/// Those that pass for 1/t².
pub(crate) const ONE_OVER_T_SQUARED: RangeInclusive<f64> = -2.3..=-1.5;

/// Runs that differ only in their random streams.
pub(crate) struct Sample<'a>(Vec<&'a Run>);

impl<'a> Sample<'a> {
    /// The runs of a case that has one algorithm.
    pub fn all(case: Option<&'a CaseResults>) -> Self {
        Self(case.iter().flat_map(|case| &case.runs).collect())
    }

    /// The runs of one algorithm.
    pub fn of(case: &'a CaseResults, algorithm: &str) -> Self {
        Self(case.runs.iter().filter(|run| run.algorithm == algorithm).collect())
    }

    pub fn repeats(&self) -> usize {
        self.0.len()
    }

    /// The iterations done.
    pub fn end(&self) -> u64 {
        self.0.iter().map(|run| run.iterations).max().unwrap_or(0)
    }

    pub fn mean(&self, metric: &Metric, iteration: u64) -> f64 {
        mean(&self.values(metric, iteration))
    }

    pub fn final_mean(&self, metric: &Metric) -> f64 {
        self.mean(metric, self.end())
    }

    /// The standard error of [`Self::mean`].
    pub fn standard_error(&self, metric: &Metric, iteration: u64) -> f64 {
        let values = self.values(metric, iteration);
        (covariance(&values, &values) / (values.len() as f64 - 1.0)).sqrt()
    }

    /// The first recorded iteration that is not before `iteration`.
    pub fn recorded_from(&self, iteration: u64) -> u64 {
        let records = self.0.iter().take(1).flat_map(|run| &run.records);
        records.map(|record| record.iteration).find(|&t| t >= iteration).unwrap_or(iteration)
    }

    /// By what factor the mean grew from `iteration` to the end.
    pub fn growth_from(&self, metric: &Metric, iteration: u64) -> f64 {
        self.final_mean(metric) / self.mean(metric, self.recorded_from(iteration))
    }

    /// By what factor the mean grew over the last decade of iterations.
    pub fn growth(&self, metric: &Metric) -> f64 {
        self.growth_from(metric, self.end() / 10)
    }

    /// The least-squares slope of the mean on log-log axes, over the last decade of iterations.
    pub fn slope(&self, metric: &Metric) -> f64 {
        let records = self.0.iter().take(1).flat_map(|run| &run.records);
        let (x, y): (Vec<f64>, Vec<f64>) = records
            .map(|record| record.iteration)
            .filter(|&t| t >= self.end() / 10)
            .map(|t| ((t as f64).ln(), self.mean(metric, t).ln()))
            .unzip();
        covariance(&x, &y) / covariance(&x, &x)
    }

    fn values(&self, metric: &Metric, iteration: u64) -> Vec<f64> {
        let value = |run: &Run| run.records.iter().find(|r| r.iteration == iteration)?.get(metric);
        self.0.iter().map(|run| value(run).unwrap_or(f64::NAN)).collect()
    }
}

/// The criterion that a slope lies in `range`, in words.
pub(crate) fn slope_between(range: &RangeInclusive<f64>) -> String {
    format!("a slope from {} to {}", range.start(), range.end())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let (x_mean, y_mean) = (mean(x), mean(y));
    x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum::<f64>() / x.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use pfd_experiment::{Record, Status};

    /// A run whose gap is flat until t = 100, and `scale`/t² from there.
    fn run(scale: f64) -> Run {
        let record = |t: u64| Record {
            iteration: t,
            metrics: [("gap".into(), scale / (t.max(100) as f64).powi(2))].into(),
            theta: Vec::new(),
        };
        Run {
            algorithm: String::new(),
            repeat: 0,
            status: Status::Finished,
            reason: None,
            assessment: None,
            targets: Vec::new(),
            expected_to_settle: None,
            settled: None,
            step: None,
            iterations: 1000,
            theta: Vec::new(),
            decisions: pfd_core::Rows::zeros(1, 1),
            records: [1, 10, 100, 300, 1000].map(record).into(),
        }
    }

    #[test]
    fn statistics_match_closed_forms() {
        let runs = [run(1e6), run(3e6)];
        let sample = Sample(runs.iter().collect());
        assert_eq!(sample.final_mean(Metric::Gap), 2.0);
        assert_eq!(sample.standard_error(Metric::Gap, 1000), 1.0);
        assert_eq!(sample.growth(Metric::Gap), 0.01);
        assert_eq!(sample.recorded_from(101), 300);
        assert!((sample.slope(Metric::Gap) + 2.0).abs() < 1e-12);
    }

    #[test]
    fn what_is_missing_meets_no_criterion() {
        let run = run(1.0);
        assert!(Sample(vec![&run]).slope(Metric::Risk).is_nan());
        assert!(Sample::all(None).growth(Metric::Gap).is_nan());
    }
}
