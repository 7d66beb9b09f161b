//! The final metrics for programs and spreadsheets, with every digit.

use pfd_experiment::folder::csv_text;
use serde_json::Value;

use super::targets::Effort;
use super::{Finals, Row};
use crate::estimate::Estimate;

impl Finals<'_> {
    /// Every metric has its columns, present or not, so that scripts can rely on them.
    pub(super) fn csv(&self) -> Result<Vec<u8>, csv::Error> {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let labels = self.keys().chain(["algorithm", "repeats", "diverged", "expected_to_settle"]);
        let estimates = self.columns.iter().flat_map(|metric| {
            ["mean", "low", "high"].map(|end| format!("{}_{end}", metric.name()))
        });
        let targets = self.targets();
        let mut header = Vec::from_iter(labels.map(csv_text).chain(estimates));
        header.extend(["failed", "settled"].map(String::from));
        for target in targets.iter().map(|target| target.name()) {
            header.push(format!("reached_{target}"));
            header.extend(Effort::ALL.iter().flat_map(|effort| {
                ["mean", "low", "high"].map(|end| format!("{}_to_{target}_{end}", effort.name))
            }));
        }
        csv.write_record(header)?;
        for &Row { case, repeats } in &self.rows {
            csv.serialize((
                case.values().map(swept_cell).collect::<Vec<_>>(),
                csv_text(repeats.algorithm()),
                repeats.count(),
                repeats.diverged(),
                repeats.expected_to_settle(),
                Vec::from_iter(
                    self.columns
                        .iter()
                        .map(|metric| estimate_cells(repeats.final_estimate(metric))),
                ),
                repeats.failed(),
                repeats.settled(),
                Vec::from_iter(targets.iter().map(|target| {
                    let spent = Effort::ALL.map(|effort| target.estimate(effort, repeats));
                    (target.count(repeats), spent.map(estimate_cells))
                })),
            ))?;
        }
        Ok(csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}

fn swept_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text),
        other => other.to_string(),
    }
}

fn estimate_cells(estimate: Option<Estimate>) -> [Option<f64>; 3] {
    let (low, high) = estimate.and_then(Estimate::interval).unzip();
    [estimate.map(|estimate| estimate.mean), low, high]
}
