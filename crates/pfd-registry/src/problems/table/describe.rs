//! What a table adds to its analysis.

use pfd_analysis::{Analysis, Movement};
use pfd_core::{Problem, Rows, Sensitivities};
use pfd_datasets::{Direction, Reacting, Response, Strategic};

use super::{BuiltTable, keys};

impl BuiltTable {
    pub(super) fn add_to(&self, analysis: &mut Analysis) {
        analysis.movement = Some(self.movement());
        analysis.intercept_absorbs_response =
            self.strategic.as_ref().is_some_and(Strategic::intercept_absorbs_response);
        analysis.test_metrics_are_estimates =
            self.strategic.as_ref().is_some_and(Strategic::scores_are_estimates);
        analysis.unequal_shards = self.unequal_shards();
        let is_in_doubt = analysis.retraining_converges != Some(true);
        if analysis.sensitivity > 0.0 && (analysis.complete || is_in_doubt) {
            analysis.collinear_features = self.collinear_features();
        }
        analysis.accuracy_without_reaction =
            self.without_reaction().and_then(|table| table.accuracy(&analysis.static_point));
        analysis.accuracy_at_stable_point = self.accuracy(&analysis.stable_point);
        analysis.accuracy_at_optimum = self.accuracy(&analysis.optimum);
    }

    fn movement(&self) -> Movement {
        let [negative, positive] = keys::classes(&self.prepared.report.target).unwrap_or_default();
        let raises_score = self.response.direction == Direction::RaiseScore;
        Movement {
            label: self.prepared.report.label.clone(),
            raises_score,
            wanted: if raises_score { positive } else { negative }.to_vec(),
            reacting: match self.response.reacting {
                Reacting::Positives => positive.to_vec(),
                Reacting::Negatives => negative.to_vec(),
                _ => Vec::new(),
            },
            movable_features: self.movable().iter().filter(|&&moves| moves > 0.0).count(),
        }
    }

    fn unequal_shards(&self) -> Option<[usize; 2]> {
        let sizes = self.prepared.data.train.sizes();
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

    fn without_reaction(&self) -> Option<Self> {
        let sensitivities = Sensitivities::new(vec![0.0; self.general.agents()]).ok()?;
        let response = Response { sensitivities, ..self.response.clone() };
        Self::new(self.spec.clone(), self.prepared.clone(), response).ok()
    }

    /// If all agents deploy `theta`.
    fn accuracy(&self, theta: &Option<Vec<f64>>) -> Option<f64> {
        self.strategic
            .as_ref()?
            .test_accuracy(&Rows::repeat(theta.as_ref()?, self.general.agents()))
    }
}
