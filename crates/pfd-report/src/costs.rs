//! Metrics against costs: samples, deployments and bits sent.

use pfd_experiment::{Metric, Results};

use crate::curves::Curves;
use crate::figure::{Figure, Panel};
use crate::metrics;
use crate::repeats::Repeats;

const ABSENT: &str = "A method that spends none of a kind is absent from its panel.";

/// A panel for each cost, if there are several curves to compare.
pub(crate) fn figure(results: &Results) -> Option<Figure> {
    results.cases.iter().flat_map(Repeats::of).nth(1)?;
    let progress = [Metric::DistanceToOptimum, Metric::Gap, Metric::Risk]
        .into_iter()
        .find(|wanted| metrics::present(results).any(|metric| metric.name() == wanted.name()))?;
    // Numbers sent are bits in another unit, but some stored folders have only them.
    let has_bits = metrics::costs(results).any(|cost| cost.name() == Metric::BitsSent.name());
    let costs = metrics::costs(results);
    let costs = costs.filter(|cost| !has_bits || cost.name() != Metric::NumbersSent.name());
    let panels = costs.map(|cost| Curves::of(results).against(cost).panel(progress));
    let caption =
        format!("The {} against the totals that all agents have spent. {ABSENT}", progress.label());
    unless_empty("costs".to_owned(), caption, panels.collect())
}

/// For each cost that has a budget, every metric against it.
pub(crate) fn budget_figures(results: &Results) -> impl Iterator<Item = Figure> {
    budgets(results).into_iter().filter_map(|cost| {
        let curves = Curves::of(results).against(cost);
        let panels = metrics::present(results).map(|metric| curves.panel(metric));
        let caption = format!(
            "Each metric against the {} of all agents, which the budget limits. {ABSENT}",
            cost.label()
        );
        unless_empty(format!("budget-{}", cost.name()), caption, panels.collect())
    })
}

/// The costs that the experiment or its sweep limits.
pub(crate) fn budgets(results: &Results) -> Vec<&Metric> {
    let file: toml::Table = results.experiment.parse().unwrap_or_default();
    let is_limited = |cost: &&Metric| {
        let key = format!("budget.{}", cost.name());
        file.get("budget").is_some_and(|budget| budget.get(cost.name()).is_some())
            || results.cases.iter().any(|case| case.case.contains_key(&key))
    };
    metrics::costs(results).filter(is_limited).collect()
}

fn unless_empty(name: String, caption: String, mut panels: Vec<Panel>) -> Option<Figure> {
    panels.retain(|panel| !panel.series.is_empty());
    (!panels.is_empty()).then_some(Figure { name, caption, panels })
}
