//! Test metrics beside those without a reaction, and those of the trivial model.

use pfd_experiment::{Assessment, By, Figures, Metric, Subset};

use super::{Entry, Reference, percent};
use crate::Table;
use crate::number::{MISSING, number};

/// The built-in test metrics, each with a name that fits a narrow column.
const METRICS: [(&Metric, &str); 5] = [
    (Metric::TestAccuracy, "accuracy"),
    (Metric::TestError, "error"),
    (Metric::TestAuc, "AUC"),
    (Metric::TestLogLoss, "log-loss"),
    (Metric::PredictedPositiveShare, "predicted positive"),
];

fn present(subsets: &[&Subset]) -> Vec<(&'static Metric, &'static str)> {
    let has = |metric: &Metric| subsets.iter().any(|it| it.metrics.contains_key(metric.name()));
    METRICS.into_iter().filter(|(metric, _)| has(metric)).collect()
}

fn cell(figures: &Figures, metric: &Metric) -> String {
    match figures.get(metric.name()) {
        None => MISSING.to_owned(),
        Some(&value) if metric == Metric::TestError || value >= 10.0 => number(value),
        Some(value) => format!("{value:.4}"),
    }
}

/// What a group or an agent is called.
pub(super) fn name(subset: &Subset) -> String {
    match (&subset.column, &subset.value) {
        (Some(column), Some(value)) => format!("{column} = {value}"),
        (Some(column), None) => format!("{column} is missing"),
        (None, value) => value.clone().unwrap_or_default(),
    }
}

/// A row for each metric.
pub(super) fn overall(assessment: &Assessment) -> Option<Table> {
    let all = assessment.overall()?;
    let row = |(metric, name): (&Metric, &str)| {
        let cells = [&all.metrics, &all.without_reaction, &all.baseline].map(|it| cell(it, metric));
        [name.to_owned()].into_iter().chain(cells).collect()
    };
    let first = format!("on {} test rows", all.rows);
    let mut table = Table {
        header: [&first, "users react", "nobody reacts", "trivial model"].map(String::from).into(),
        rows: present(&[all]).into_iter().map(row).collect(),
    };
    if !all.static_model.is_empty() {
        let cells = present(&[all]).into_iter().map(|(metric, _)| cell(&all.static_model, metric));
        insert(&mut table, 3, Reference::StaticModel.name(), cells);
    }
    Some(table)
}

/// A row for each group or agent. A `narrow` one leaves out the log-loss and the baseline.
pub(super) fn subsets(
    assessment: &Assessment,
    kind: By,
    reference: Reference,
    narrow: bool,
) -> Option<Table> {
    let subsets = Vec::from_iter(assessment.by(kind));
    let first = if kind == By::Group { "group" } else { "agent" };
    let named = Vec::from_iter(subsets.iter().map(|&subset| (name(subset), subset)));
    let mut table = compared(first, &named, reference, !narrow, kind == By::Group && !narrow)?;
    if kind == By::Group {
        insert(&mut table, 1, "rows", subsets.iter().map(|subset| subset.rows.to_string()));
    }
    if subsets.iter().any(|it| (it.share - it.share_without_reaction).abs() > 1e-9) {
        let share = |it: &&Subset| format!("{:.4} → {:.4}", it.share_without_reaction, it.share);
        insert(&mut table, 2, "share of users", subsets.iter().map(share));
    }
    Some(table)
}

/// A row for each entry.
pub(super) fn overview(entries: &[Entry]) -> Option<Table> {
    let tested = Vec::from_iter(entries.iter().filter(|it| it.assessment.overall().is_some()));
    let named = tested.iter().filter_map(|it| Some((it.label.clone(), it.assessment.overall()?)));
    let is_known = |it: &&Entry| it.assessment.subsets.iter().all(|it| !it.static_model.is_empty());
    let reference =
        if tested.iter().all(is_known) { Reference::StaticModel } else { Reference::SameModel };
    let mut table = compared("", &Vec::from_iter(named), reference, false, true)?;
    let outside =
        |entry: &&Entry| entry.assessment.effects.as_ref().map_or(0.0, |it| it.outside_share);
    if tested.iter().any(|entry| outside(entry) > 0.0) {
        let last = table.header.len();
        insert(&mut table, last, "out of range", tested.iter().map(|it| percent(outside(it))));
    }
    Some(table)
}

/// Each metric as it goes from the `reference` to users who react, and the first perhaps with its baseline.
fn compared(
    kind: &str,
    named: &[(String, &Subset)],
    reference: Reference,
    with_log_loss: bool,
    with_baseline: bool,
) -> Option<Table> {
    let mut metrics = present(&Vec::from_iter(named.iter().map(|&(_, subset)| subset)));
    metrics.retain(|&(metric, _)| with_log_loss || metric != Metric::TestLogLoss);
    let &(main, main_name) = metrics.first()?;
    let row = |(name, subset): &(String, &Subset)| {
        let change = |&(metric, _): &(&Metric, &str)| match [reference.of(subset), &subset.metrics]
            .map(|it| cell(it, metric))
        {
            [from, to] if from == to => to,
            [from, to] => format!("{from} → {to}"),
        };
        [name.clone()].into_iter().chain(metrics.iter().map(change)).collect()
    };
    let first = format!("{} → users react", reference.name());
    let first = if kind.is_empty() { first } else { format!("{kind}: {first}") };
    let mut table = Table {
        header: [first].into_iter().chain(metrics.iter().map(|&(_, name)| name.into())).collect(),
        rows: named.iter().map(row).collect(),
    };
    if with_baseline {
        let cells = named.iter().map(|(_, subset)| cell(&subset.baseline, main));
        insert(&mut table, 2, &format!("trivial {main_name}"), cells);
    }
    Some(table)
}

fn insert(table: &mut Table, at: usize, name: &str, cells: impl Iterator<Item = String>) {
    table.header.insert(at, name.to_owned());
    table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.insert(at, cell));
}
