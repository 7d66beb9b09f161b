//! Summaries over the repeats of one algorithm in one case.

use pfd_experiment::{Assessment, CaseResults, Metric, Record, Run, Status};

use crate::estimate::{Estimate, mean};
use crate::figure::{Point, Series};
use crate::style::Style;

/// The quantiles between which a band is shaded.
const BAND: (f64, f64) = (0.1, 0.9);

/// What the lines and bands of [`Repeats::series`] mean.
pub(crate) const LINES_AND_BANDS: &str =
    "Lines are means over repeats; bands run from the 10th to the 90th percentile.";

/// One or more runs that differ only in their random streams.
#[derive(Clone, Copy)]
pub(crate) struct Repeats<'a>(&'a [Run]);

impl<'a> Repeats<'a> {
    /// The repeats of each algorithm of a case.
    pub fn of(case: &'a CaseResults) -> impl Iterator<Item = Self> {
        case.runs.chunk_by(|a, b| a.algorithm == b.algorithm).map(Self)
    }

    pub fn algorithm(self) -> &'a str {
        &self.0[0].algorithm
    }

    pub fn expected_to_settle(self) -> Option<bool> {
        self.0[0].expected_to_settle
    }

    pub fn runs(self) -> &'a [Run] {
        self.0
    }

    pub fn count(self) -> usize {
        self.0.len()
    }

    /// Those of the repeats that finished, on a table.
    pub fn assessments(self) -> impl Iterator<Item = &'a Assessment> {
        self.0.iter().filter_map(|run| run.assessment.as_ref())
    }

    pub fn diverged(self) -> usize {
        self.0.iter().filter(|run| run.status == Status::Diverged).count()
    }

    /// How many had come to rest, if that is known of all.
    pub fn settled(self) -> Option<usize> {
        self.0.iter().map(|run| run.settled.map(usize::from)).sum()
    }

    pub fn failed(self) -> usize {
        self.0.iter().filter(|run| run.status == Status::Failed).count()
    }

    /// From the last values of the repeats that finished, if they all have one.
    ///
    /// A diverged run's last value tells only when it was stopped, so it is counted instead.
    pub fn final_estimate(self, metric: &Metric) -> Option<Estimate> {
        let finished = self.0.iter().filter(|run| run.status == Status::Finished);
        let values = finished.map(|run| run.records.last()?.get(metric));
        Estimate::of(&values.collect::<Option<Vec<_>>>()?)
    }

    /// The iterations that the repeats which finished have done.
    pub fn length(self) -> Option<Estimate> {
        let finished = self.0.iter().filter(|run| run.status == Status::Finished);
        Estimate::of(&Vec::from_iter(finished.map(|run| run.iterations as f64)))
    }

    /// [`Self::points`] as a series.
    pub fn series(
        self,
        cost: Option<&Metric>,
        read: impl Fn(&Record) -> Option<f64>,
        style: Style,
    ) -> Series {
        Series { may_overflow: self.diverged() > 0, ..Series::new(self.points(cost, read), style) }
    }

    /// The mean and band of a number in the records, against the mean of `cost` or else of the iteration.
    pub fn points(
        self,
        cost: Option<&Metric>,
        read: impl Fn(&Record) -> Option<f64>,
    ) -> Vec<Point> {
        let across =
            |record: &Record| cost.map_or(Some(record.iteration as f64), |c| record.get(c));
        let point = |records: Vec<&Record>| {
            let places = records.iter().map(|record| across(record)).collect::<Option<Vec<_>>>()?;
            let mut values =
                records.iter().map(|record| read(record)).collect::<Option<Vec<_>>>()?;
            values.sort_by(f64::total_cmp);
            let band = (quantile(&values, BAND.0), quantile(&values, BAND.1));
            Some(Point {
                x: places.iter().sum::<f64>() / places.len() as f64,
                y: mean(&values),
                band: (values.len() > 1).then_some(band),
            })
        };
        // Zero has no place on a log axis.
        self.stages().filter_map(point).filter(|point| point.x > 0.0).collect()
    }

    /// A record of every repeat at each iteration that all have recorded: a mean of the survivors
    /// would look like a recovery. If all finished, but a budget ended them at different
    /// iterations, their last records follow, so that the curve ends at the final value.
    fn stages(self) -> impl Iterator<Item = Vec<&'a Record>> {
        let at = move |iteration: u64| {
            let record = |run: &'a Run| {
                let index = run.records.binary_search_by_key(&iteration, |record| record.iteration);
                Some(&run.records[index.ok()?])
            };
            self.0.iter().map(record).collect::<Option<Vec<_>>>()
        };
        let last = |run: &'a Run| run.records.last().filter(|_| run.status == Status::Finished);
        let ends = self.0.iter().map(last).collect::<Option<Vec<_>>>();
        let ends = ends.filter(|ends| ends.iter().any(|end| end.iteration != ends[0].iteration));
        self.0[0].records.iter().filter_map(move |record| at(record.iteration)).chain(ends)
    }
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    (1.0 - rank.fract()) * below + rank.fract() * above
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&[0.0, 10.0, 30.0], 0.25), 5.0);
        assert_eq!(quantile(&[0.0, 10.0, 30.0], 0.75), 20.0);
        assert_eq!(quantile(&[7.0], 0.9), 7.0);
    }

    #[test]
    fn the_mean_of_huge_values_is_finite() {
        assert_eq!(mean(&[f64::MAX, f64::MAX]), f64::MAX);
    }
}
