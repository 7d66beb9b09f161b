//! `[targets]`.

use crate::error::Error;
use crate::keys::{Section, rule};
use crate::metric::{Metric, Scale};
use crate::registry::Registry;

/// A value that runs should bring a metric to.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// What is measured.
    pub metric: Metric,
    /// What it should reach.
    pub value: f64,
}

impl Target {
    /// In the order of the metrics. They enter a run's identity, since a checkpoint cannot tell when a new one was reached.
    pub(super) fn read_all(top: &mut Section, registry: &Registry) -> Result<Vec<Self>, Error> {
        let Some(mut section) = top.open_if_given("targets")? else { return Ok(Vec::new()) };
        let metrics = || registry.all_metrics().filter(|metric| metric.scale() != Scale::Cost);
        let mut targets = Vec::new();
        for metric in metrics() {
            let values = section.optional(metric.name(), rule::moderate().or_list("several"))?;
            for value in values.unwrap_or_default() {
                let target = Self { metric: metric.clone(), value };
                if !targets.contains(&target) {
                    targets.push(target);
                }
            }
        }
        section.refuse_rest(|_| {
            let names = Vec::from_iter(metrics().map(Metric::name));
            format!("`[targets]`, whose keys are metrics: {}", names.join(", "))
        })?;
        top.close(section);
        Ok(targets)
    }
}
