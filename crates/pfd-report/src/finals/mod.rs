//! The metrics at the last iteration, summarised over repeats.

mod csv;
mod latex;
mod plot;
mod swept_axis;
mod targets;

use pfd_experiment::{Metric, Results, Swept};

pub use self::latex::LatexTable;
use self::targets::Effort;
use crate::estimate::Estimate;
use crate::number::{MISSING, number};
use crate::repeats::Repeats;
use crate::{Error, Report, Table, Width, cases, costs, metrics};

/// A row for each case and algorithm.
pub(crate) struct Finals<'a> {
    /// The metrics that at least one run recorded.
    metrics: Vec<&'a Metric>,
    /// The costs that at least one run recorded, and those with a budget.
    costs: Vec<&'a Metric>,
    budgets: Vec<&'a Metric>,
    /// All metrics and costs.
    columns: &'a [Metric],
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    case: &'a Swept,
    repeats: Repeats<'a>,
}

impl<'a> Finals<'a> {
    pub fn of(results: &'a Results) -> Self {
        let rows = results.cases.iter().flat_map(|results| {
            Repeats::of(results).map(|repeats| Row { case: &results.case, repeats })
        });
        Self {
            metrics: metrics::present(results).collect(),
            costs: metrics::costs(results).collect(),
            budgets: costs::budgets(results),
            columns: &results.metrics,
            rows: rows.collect(),
        }
    }

    /// The table for people, with each estimate as `show` writes it.
    pub fn table(&self, show: impl Fn(Estimate) -> String) -> Table {
        self.table_of(&Effort::ALL, &show)
    }

    /// The same, where each target has a column for each of `efforts`.
    fn table_of(&self, efforts: &[Effort], show: &dyn Fn(Estimate) -> String) -> Table {
        let show = |estimate: Option<Estimate>| estimate.map_or(MISSING.into(), show);
        let mut table = self.metrics_table(&show);
        let mut add = |name: String, cell: &dyn Fn(Repeats) -> String| {
            table.header.push(name);
            table.rows.iter_mut().zip(&self.rows).for_each(|(to, row)| to.push(cell(row.repeats)));
        };
        if !self.budgets.is_empty() {
            add("iterations".to_owned(), &|repeats| show(repeats.length()));
        }
        for target in self.targets() {
            add(format!("reached {}", target.label()), &|repeats| match target.count(repeats) {
                Some(count) => format!("{count} of {}", repeats.count()),
                None => MISSING.to_owned(),
            });
            for &effort in efforts {
                let name = format!("{} to {}", effort.label, target.label());
                add(name, &|repeats| show(target.estimate(effort, repeats)));
            }
        }
        table
    }

    /// What a short table measures targets in: the costs with a budget, or else iterations.
    fn main_efforts(&self) -> Vec<Effort> {
        let is_limited = |effort: &Effort| self.budgets.iter().any(|c| c.name() == effort.name);
        let limited = Vec::from_iter(Effort::ALL.into_iter().filter(is_limited));
        if limited.is_empty() { vec![Effort::ITERATIONS] } else { limited }
    }

    fn metrics_table(&self, show: &dyn Fn(Option<Estimate>) -> String) -> Table {
        let header = self
            .short_keys()
            .chain(["algorithm", "status", "expected to settle", "settled"])
            .chain(self.metrics.iter().map(|&metric| metric.label()));
        let cells = |&Row { case, repeats }: &Row| {
            let swept = cases::swept(case).map(|(_, value)| value);
            let outcome = [
                repeats.algorithm().into(),
                status(repeats),
                expectation(repeats),
                settled(repeats),
            ];
            let estimates = self.metrics.iter().map(|&metric| repeats.final_estimate(metric));
            swept.chain(outcome).chain(estimates.map(show)).collect()
        };
        Table {
            header: header.map(String::from).collect(),
            rows: self.rows.iter().map(cells).collect(),
        }
    }

    /// What the numbers of [`Self::table`] are.
    pub fn explanation(&self) -> String {
        let repeats = || self.rows.iter().map(|row| row.repeats);
        let values = if repeats().all(|repeats| repeats.count() == 1) {
            "Each value is that of one run at its last iteration; two or more repeats give an \
             interval."
        } else {
            "Each value is the mean over repeats at the last iteration, ± the half-width of its \
             95% Student-t interval."
        };
        let diverged = repeats()
            .any(|repeats| repeats.diverged() + repeats.failed() > 0)
            .then_some("Runs that diverged or failed are counted under “status” and left out of the values.");
        let finished = "“Finished” means that a run did all its iterations or spent its budget, not that it \
            converged; “expected to settle” is the forecast, and “settled” is whether it had come \
            to rest by its end.";
        let saved = "The table is saved as final.csv and final.tex.";
        let targets = (!self.targets().is_empty())
            .then_some("What a target took is the mean over the repeats that reached it.");
        [values]
            .into_iter()
            .chain(diverged)
            .chain(targets)
            .chain([finished, saved])
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// `report` with the table's files.
    pub fn attach_to(&self, report: Report) -> Result<Report, Error> {
        let LatexTable { text, warnings } = self.latex(&[], Width::PAGE)?;
        let files = [("final.csv".into(), self.csv()?), ("final.tex".into(), text.into_bytes())];
        Ok(report.with_files(files).with_warnings(warnings))
    }

    /// The swept keys in full.
    fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.rows.iter().take(1).flat_map(|row| row.case.keys()).map(String::as_str)
    }

    /// The swept keys as people read them.
    fn short_keys(&self) -> impl Iterator<Item = &'a str> {
        self.rows.iter().take(1).flat_map(|row| cases::swept(row.case)).map(|(key, _)| key)
    }
}

impl Table {
    /// A row per case and algorithm, with the final metrics averaged over the repeats that did not
    /// diverge. To fit a terminal, it leaves some test metrics to [`crate::results_text`].
    pub fn of_results(results: &Results) -> Self {
        let mut finals = Finals::of(results);
        let left_out = [Metric::TestAuc, Metric::TestLogLoss, Metric::PredictedPositiveShare];
        finals.metrics.retain(|metric| left_out.iter().all(|other| other.name() != metric.name()));
        finals.table_of(&finals.main_efforts(), &|estimate| number(estimate.mean))
    }
}

fn status(repeats: Repeats) -> String {
    let said = |(count, word): (usize, &str)| match count {
        0 => None,
        all if all == repeats.count() => Some(word.to_owned()),
        some => Some(format!("{some} of {} {word}", repeats.count())),
    };
    let counts = [(repeats.diverged(), "diverged"), (repeats.failed(), "failed")];
    let said = Vec::from_iter(counts.into_iter().filter_map(said));
    if said.is_empty() { "finished".to_owned() } else { said.join(", ") }
}

fn settled(repeats: Repeats) -> String {
    match repeats.settled() {
        None => MISSING.to_owned(),
        Some(0) => "no".to_owned(),
        Some(all) if all == repeats.count() => "yes".to_owned(),
        Some(some) => format!("{some} of {}", repeats.count()),
    }
}

fn expectation(repeats: Repeats) -> String {
    repeats.expected_to_settle().map_or(MISSING, |yes| if yes { "yes" } else { "no" }).to_owned()
}
