//! The full account of some decisions: test metrics for each agent and group, and what the reaction does.

use pfd_analysis::{Assessment, By, Effects, Figures, Move, Subset};
use pfd_core::Rows;
use pfd_datasets::{Baseline, FeatureMove, Performance, Prediction, Target};

use super::{BuiltTable, keys};
use crate::metric::{Measure, MetricEntry};

/// The most features whose moves are listed.
const MOST_MOVES: usize = 100;

impl BuiltTable {
    /// With those of the `metrics` that are measured on test rows. The agents may have `names`.
    pub(crate) fn assess(
        &self,
        decisions: &Rows,
        static_point: Option<&[f64]>,
        metrics: &[MetricEntry],
        names: &[String],
    ) -> Assessment {
        let baseline = Baseline::fit(&self.prepared.data, self.prediction);
        let tests = self.local_tests(decisions.mean());
        let local = |k: usize| tests.map(|tests| tests[k]).filter(|value| value.is_finite());
        Assessment {
            subsets: self
                .subsets(decisions, static_point, &baseline, metrics, names)
                .unwrap_or_default(),
            local_flow_margin: local(0),
            local_retraining_radius: local(1),
            baseline_label: self.label_of(baseline.predicted),
            effects: self.effects(decisions),
        }
    }

    fn label_of(&self, class: f64) -> Option<String> {
        let target = &self.prepared.report.target;
        if let Target::ManyClasses { names, .. } = target {
            return names.get(class as usize).cloned();
        }
        let classes = keys::classes(target)?;
        (self.prediction != Prediction::Number).then(|| classes[class as usize].join(" or "))
    }

    fn subsets(
        &self,
        decisions: &Rows,
        static_point: Option<&[f64]>,
        baseline: &Baseline,
        metrics: &[MetricEntry],
        names: &[String],
    ) -> Option<Vec<Subset>> {
        let groupings = &self.prepared.report.groupings;
        let evaluation = self.evaluation(groupings);
        let trivial = evaluation.of_baseline(&self.prepared.data.test, baseline);
        let fitted = static_point.and_then(|theta| self.performance(evaluation, theta, None));
        let subset = |by, at: usize, [reacting, unreacting]: [&[Performance]; 2]| Subset {
            by,
            rows: self.test_rows(),
            share: reacting[at].share_of_users().filter(|it| it.is_finite()).unwrap_or_default(),
            share_without_reaction: unreacting[at].share_of_users().unwrap_or_default(),
            metrics: figures(&reacting[at], metrics),
            without_reaction: figures(&unreacting[at], metrics),
            static_model: fitted.as_ref().map(|it| figures(&it[at], metrics)).unwrap_or_default(),
            baseline: figures(&trivial[at], metrics),
            ..Subset::default()
        };

        let mut means = [(); 2].map(|()| vec![Performance::default(); evaluation.subsets()]);
        let (scored, mut agents, mut unreacting) = (self.scored_agents(), Vec::new(), Vec::new());
        let score = |k: usize| {
            let theta = &decisions[scored[k]];
            let is_new = k == 0 || *theta != decisions[scored[k - 1]];
            let unreacting = is_new.then(|| self.performance(evaluation, theta, None));
            (self.performance(evaluation, theta, Some(scored[k])), unreacting)
        };
        let each =
            self.general.map_on_threads(scored.len(), scored.len() * self.test_rows(), score);
        for (&agent, (reacting, if_new)) in scored.iter().zip(each) {
            let reacting = reacting?;
            unreacting = if_new.unwrap_or(Some(unreacting))?;
            for (means, own) in means.iter_mut().zip([&reacting, &unreacting]) {
                let weight = self.agent_weight(agent);
                means.iter_mut().zip(own).for_each(|(mean, own)| mean.add(weight, own));
            }
            let value = Some(names.get(agent).cloned().unwrap_or_else(|| agent.to_string()));
            agents.push(Subset { value, ..subset(By::Agent, 0, [&reacting, &unreacting]) });
        }

        let means = [&means[0][..], &means[1]];
        let values = groupings.iter().flat_map(|it| (0..it.values.len()).map(move |k| (it, k)));
        let groups = values.zip(1..).map(|((grouping, k), at)| Subset {
            column: Some(grouping.column.clone()),
            value: grouping.values[k].clone(),
            rows: grouping.of_rows.iter().filter(|&&own| own == k).count(),
            ..subset(By::Group, at, means)
        });
        Some([subset(By::All, 0, means)].into_iter().chain(agents).chain(groups).collect())
    }

    fn effects(&self, decisions: &Rows) -> Option<Effects> {
        let mut found = self.general.effects(decisions).ok()?;
        let moved_features = found.moves.len();
        if moved_features > MOST_MOVES {
            let size = |it: &FeatureMove| it.median_distance * (it.up_share + it.down_share);
            found.moves.sort_by(|a, b| size(b).total_cmp(&size(a)));
            found.moves.truncate(MOST_MOVES);
        }
        let in_table_units = |own: &FeatureMove| {
            let feature = &self.prepared.report.features[own.feature];
            Move {
                feature: feature.name.clone(),
                median_distance: own.median_distance * feature.scale.deviation,
                up_share: own.up_share,
                down_share: own.down_share,
                observed_range: own.range.map(|end| {
                    // Undoing the scale must not turn a 0 into rounding error.
                    let end = feature.scale.undo(end);
                    if end.abs() < 1e-12 * feature.scale.mean.abs() { 0.0 } else { end }
                }),
                outside_share: own.outside_share,
            }
        };
        let moves = Vec::from_iter(found.moves.iter().map(in_table_units));
        let affected = found.moved_share + found.relabelled_share + found.departed_share;
        let sizes = moves.iter().map(|it| it.median_distance).sum::<f64>() + found.label_distance;
        (affected > 0.0 && (affected + sizes).is_finite()).then(|| Effects {
            moved_share: found.moved_share,
            outside_share: found.outside_share,
            moved_features,
            moves,
            is_estimate: found.is_estimate,
            relabelled_share: found.relabelled_share,
            label_distance: (self.prediction == Prediction::Number && found.relabelled_share > 0.0)
                .then_some(found.label_distance),
            departed_share: found.departed_share,
        })
    }
}

fn figures(performance: &Performance, metrics: &[MetricEntry]) -> Figures {
    let figure = |entry: &MetricEntry| {
        let Measure::OfTest(measure) = entry.measure else { return None };
        let value = measure(performance).filter(|value| value.is_finite())?;
        Some((entry.metric.name().to_owned(), value))
    };
    metrics.iter().filter_map(figure).collect()
}
