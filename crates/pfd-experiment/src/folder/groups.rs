//! `groups.csv`: each run's last test metrics, for each agent and group.

use std::io::{self, Write};

use super::tables::{csv_text, header, labels, runs};
use crate::{Results, Subset};

pub(super) const GROUPS: &str = "groups.csv";
/// Those of each metric's columns.
const ENDINGS: [&str; 4] = ["", "_without_reaction", "_static_model", "_baseline"];

fn subsets(results: &Results) -> impl Iterator<Item = &Subset> {
    runs(results).flat_map(|(_, run)| &run.assessment).flat_map(|assessment| &assessment.subsets)
}

pub(super) fn exist(results: &Results) -> bool {
    subsets(results).next().is_some()
}

pub(super) fn write(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let is_measured = |name: &&str| subsets(results).any(|it| it.metrics.contains_key(*name));
    let names = Vec::from_iter(results.metrics.iter().map(|it| it.name()).filter(is_measured));
    let fixed = ["column", "value", "rows", "share", "share_without_reaction"].map(String::from);
    let of_metrics = names.iter().flat_map(|name| ENDINGS.map(|end| format!("{name}{end}")));
    let mut csv = header(results, file, "by", fixed.into_iter().chain(of_metrics))?;
    for (case, run) in runs(results) {
        let labels = labels(case, run);
        for subset in run.assessment.iter().flat_map(|assessment| &assessment.subsets) {
            let Subset { by, column, value, rows, share, share_without_reaction, .. } = subset;
            // A negative number is no formula, and should stay a number.
            let cell = |text: &String| match text.parse::<f64>() {
                Ok(number) if number.is_finite() => text.clone(),
                _ => csv_text(text),
            };
            let texts = [column, value].map(|text| text.as_ref().map(cell));
            let all =
                [&subset.metrics, &subset.without_reaction, &subset.static_model, &subset.baseline];
            let figures = Vec::from_iter(names.iter().flat_map(|&name| all.map(|it| it.get(name))));
            csv.serialize((&labels, by, texts, rows, share, share_without_reaction, figures))?;
        }
    }
    csv.flush()
}
