//! `step = "tuned"`, and the metric that it is tuned for.

use pfd_analysis::{Analysis, Limit, Tuning};
use toml::Value;

use super::built::Case;
use crate::error::Error;
use crate::keys::rule::Rule;
use crate::metric::{Better, Metric, Scale};
use crate::registry::Registry;

/// What a tuned step is to achieve.
#[derive(Clone, Debug, Default)]
pub struct Tuned {
    /// `None` leaves the metric to the case and the method.
    metric: Option<String>,
    maximize: bool,
}

impl Tuned {
    pub(super) fn rule(registry: &Registry) -> Rule<Self> {
        let metrics = registry.all_metrics().filter(|metric| metric.scale() != Scale::Cost);
        let metrics = Vec::from_iter(metrics.cloned());
        let names = Vec::from_iter(metrics.iter().map(Metric::name)).join(", ");
        let allowed = format!(
            "\"tuned\", or {{ tuned = \"METRIC\" }} with `maximize = true` if more is better, for one of \
             the metrics {names}"
        );
        Rule::new(allowed, move |value| {
            if value.as_str() == Some("tuned") {
                return Some(Self::default());
            }
            let is_known = |key: &String| key == "tuned" || key == "maximize";
            let table = value.as_table().filter(|table| table.keys().all(is_known))?;
            let name = table.get("tuned")?.as_str()?;
            let metric = metrics.iter().find(|metric| metric.name() == name)?;
            let more_is_better = metric.better() == Some(Better::Higher);
            let maximize = table.get("maximize").map_or(Some(more_is_better), Value::as_bool)?;
            Some(Self { metric: Some(name.to_owned()), maximize })
        })
    }
}

impl Case {
    /// Notes in the case's `analysis` that this algorithm's step is yet to be tuned, or says why it cannot be.
    pub fn await_tuning(&self, algorithm: usize, analysis: &mut Analysis) -> Result<(), Error> {
        let refusal = |why: &str| Error::key("algorithm.step", why).in_entry(algorithm);
        if !self.settings.problem.is_simulated() && self.world().is_none() {
            return Err(refusal(
                "cannot be tuned for users who cannot be called, as those of a `Stepwise`, since the search \
                 runs many steps from the start; give a number such as 0.01, or tune it with `world=`",
            ));
        }
        let own = &self.settings.algorithms[algorithm];
        let Tuned { metric, maximize } = own.tuned.clone().unwrap_or_default();
        let usual = || Some(self.usual_metric(algorithm, analysis)?.name().to_owned());
        let metric = metric.or_else(usual).ok_or_else(|| {
            refusal(
                "cannot be tuned for the gap, since no stable point is known, nor for the gradient's norm, \
                 which needs exact expectations; give `problem.stable_point`, or name a metric, as in \
                 { tuned = \"risk\" }",
            )
        })?;
        // They are about the automatic step, which no run will take.
        analysis.algorithms[algorithm].warnings.clear();
        let algorithm = own.name.clone();
        analysis.tunings.push(Tuning { algorithm, metric, maximize, ..Tuning::default() });
        Ok(())
    }

    fn usual_metric(&self, algorithm: usize, analysis: &Analysis) -> Option<&'static Metric> {
        Some(match analysis.algorithms[algorithm].limit {
            Limit::Optimum if analysis.optimum.is_some() => Metric::DistanceToOptimum,
            Limit::Optimum => Metric::Risk,
            _ if analysis.stable_point.is_some() => Metric::Gap,
            _ => self.problem.measured().map(|_| Metric::SquaredGradientNorm)?,
        })
    }
}
