//! What a table adds to its analysis.

use pfd_analysis::{Analysis, Movement};
use pfd_core::{Problem, Rows};
use pfd_datasets::{Baseline, Direction, Reacting, Strategic, Target};

use super::{BuiltTable, Exactness, Kind, keys};
use crate::metrics::ALL;

impl BuiltTable {
    pub(super) fn add_to(&self, analysis: &mut Analysis) {
        analysis.movement = Some(self.movement());
        analysis.intercept_absorbs_response =
            self.strategic.as_ref().is_some_and(Strategic::intercept_absorbs_response);
        analysis.test_metrics_are_estimates = self.scores_are_estimates();
        analysis.unequal_shards = self.unequal_shards();
        let is_in_doubt = analysis.retraining_converges != Some(true);
        if analysis.sensitivity > 0.0 && (analysis.complete || is_in_doubt) {
            analysis.collinear_features = self.collinear_features();
        }
        self.add_test_metrics(analysis);
    }

    fn add_test_metrics(&self, analysis: &mut Analysis) {
        let at = |theta: &Option<Vec<f64>>, reacts| {
            let found = theta.as_ref().and_then(|theta| self.performance_at(theta, reacts));
            let found = found.unwrap_or_default();
            (found.accuracy(), found.auc().filter(|auc| auc.is_finite()))
        };
        (analysis.accuracy_without_reaction, analysis.auc_without_reaction) =
            at(&analysis.static_point, false);
        (analysis.accuracy_at_stable_point, analysis.auc_at_stable_point) =
            at(&analysis.stable_point, true);
        (analysis.accuracy_at_optimum, analysis.auc_at_optimum) = at(&analysis.optimum, true);
        let (data, evaluation) = (&self.prepared.data, self.evaluation(&[]));
        let baseline = Baseline::fit(data, self.prediction);
        analysis.baseline_accuracy = evaluation.of_baseline(&data.test, &baseline)[0].accuracy();
        if let Some(theta) = analysis.stable_point.as_ref().filter(|_| analysis.complete) {
            let decisions = Rows::repeat(theta, self.general.agents());
            let (static_point, names) = (analysis.static_point.as_deref(), &analysis.agent_names);
            analysis.assessment = Some(self.assess(&decisions, static_point, ALL, names));
        }
    }

    fn movement(&self) -> Movement {
        let [negative, positive] = keys::classes(&self.prepared.report.target).unwrap_or_default();
        let raises_score = self.response.direction == Direction::RaiseScore;
        let kind = self.responder.kind;
        Movement {
            label: self.prepared.report.label.clone(),
            raises_score,
            wanted: match &self.prepared.report.target {
                _ if !kind.moves_features() => Vec::new(),
                Target::ManyClasses { names, .. } => {
                    Vec::from_iter(self.responder.wanted.map(|class| names[class].clone()))
                }
                _ => if raises_score { positive } else { negative }.to_vec(),
            },
            kind: (kind != Kind::Shift).then(|| kind.name().into()),
            has_base: self.responder.base > 0.0,
            from_sampled_partners: self.figures_from_sampled_partners(),
            reacting: match self.response.reacting {
                Reacting::Positives => positive.to_vec(),
                Reacting::Negatives => negative.to_vec(),
                _ => Vec::new(),
            },
            movable_features: self.movable().iter().filter(|&&moves| moves > 0.0).count(),
        }
    }

    fn figures_from_sampled_partners(&self) -> Vec<String> {
        let (data, model) = (&self.prepared.data, self.general.model());
        let of_risk = !matches!(self.exactness, Exactness::Pairs(_))
            && self.responder.samples_partners(data, model, |agent| data.train.of(agent).len());
        let of_test = self.responder.samples_partners(data, model, |_| self.test_rows());
        let figures = [(of_risk, "a run's risk and gradient norm"), (of_test, "the test metrics")];
        figures
            .into_iter()
            .filter(|&(is_sampled, _)| is_sampled)
            .map(|(_, name)| name.into())
            .collect()
    }

    fn unequal_shards(&self) -> Option<[usize; 2]> {
        let sizes = self.prepared.data.train.outline().sizes();
        let (fewest, most) = (*sizes.iter().min()?, *sizes.iter().max()?);
        // A row that is left over from dealing does not count.
        let are_unequal = most - fewest > (fewest / 10).max(1);
        (are_unequal && !self.spec.weighs_rows).then_some([fewest, most])
    }

    fn collinear_features(&self) -> Vec<Vec<String>> {
        let movable = self.movable();
        let sets = self.prepared.data.collinear_features(|k| movable[k] > 0.0);
        let name = |k: usize| self.prepared.report.features[k].name.clone();
        sets.into_iter().map(|set| set.into_iter().map(name).collect()).collect()
    }
}
