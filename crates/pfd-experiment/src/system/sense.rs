//! Combinations that make no sense, and why.

use super::{Model, System};
use crate::Error;
use crate::settings::{Algorithm, Batch, Kind};

impl System {
    pub(super) fn check_sense(&self) -> Result<(), Error> {
        let algorithms = &self.settings.algorithms;
        if let Some(key) = self
            .settings
            .network
            .changes
            .key()
            .filter(|_| !algorithms.iter().any(|algorithm| algorithm.kind.uses_network()))
        {
            return Err(Error::key(
                key,
                "would have no effect, since no algorithm of this experiment mixes over the network",
            ));
        }
        for (entry, algorithm) in algorithms.iter().enumerate() {
            if let Some((key, reason)) = self.objection(algorithm) {
                let complaint = format!("does not go with \"{}\": {reason}", algorithm.name);
                return Err(Error::Key { key: key.into(), entry, complaint, place: None });
            }
        }
        Ok(())
    }

    /// The key at fault, and the reason.
    fn objection(&self, algorithm: &Algorithm) -> Option<(&'static str, &'static str)> {
        let (changes, response, kind) =
            (&self.settings.network.changes, &self.settings.response, algorithm.kind);
        let when = |applies: bool, key| applies.then_some(key);
        let lazy = when(algorithm.lazy.is_some(), "algorithm.deploy_every");
        let indirect = lazy
            .or(when(response.inertia > 0.0, "response.inertia"))
            .or(when(self.exposure.is_some(), "response.exposure"));
        let width = self.settings.bounds.upper() - self.settings.bounds.lower();
        let learns = matches!(kind, Kind::LearnedResponse { .. });
        let objections = [
            (
                learns,
                changes.key_of_idle_agents(),
                "every agent's fit needs its probe in every round",
            ),
            (
                kind == Kind::ExactDiffusion,
                changes.key(),
                "exact diffusion's correction needs the same weights in every round; gradient tracking bears failing links",
            ),
            (
                kind == Kind::GradientTracking,
                changes.key_of_idle_agents(),
                "gradient tracking needs every agent's gradient in every round",
            ),
            (kind == Kind::Dsgd, lazy, "plain DSGD never deploys"),
            (
                matches!(kind, Kind::Retraining { .. }),
                lazy,
                "retraining deploys once in each round",
            ),
            (
                kind.probes(),
                indirect,
                "its probes need users who answer each deployment at once, and no other",
            ),
            (
                kind.probes(),
                when(algorithm.batch == Batch::Full, "algorithm.batch"),
                "it sees only samples, so it needs a number of them",
            ),
            (
                kind.probes(),
                when(2.0 * self.perturbation(kind) > width, "algorithm.perturbation"),
                "it must be at most half the width of the bounds",
            ),
            (
                learns,
                when(matches!(self.model, Model::Coin(_)), "problem.kind"),
                "learned-response assumes that samples shift by Aθ, and the coin changes its probabilities instead; use derivative-free",
            ),
            (
                learns,
                when(
                    self.model.table().is_some_and(|table| !table.is_shift()),
                    "response.reacting",
                ),
                "learned-response assumes the same shift for all users; use derivative-free",
            ),
        ];
        objections
            .into_iter()
            .find_map(|(applies, key, reason)| Some((key.filter(|_| applies)?, reason)))
    }
}
