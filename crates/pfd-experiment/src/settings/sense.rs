//! Combinations that make no sense, and why.

use super::{Algorithm, Batch, Exposed, Kind, ProblemSettings, Settings};
use crate::Error;

impl Algorithm {
    /// The error for a `key` that does not go with this algorithm, which is the `entry`-th.
    pub fn refusal(&self, entry: usize, key: &str, reason: &str) -> Error {
        let complaint = format!("does not go with \"{}\": {reason}", self.name);
        Error::Key { key: key.into(), entry, complaint, place: None }
    }
}

impl Settings {
    pub(super) fn check_sense(&self) -> Result<(), Error> {
        let is_used = self.algorithms.iter().any(|algorithm| algorithm.kind.uses_network());
        if let Some(key) = self.network.changes.key().filter(|_| !is_used) {
            let complaint = "would have no effect, since no algorithm of this experiment mixes over the network";
            return Err(Error::key(key, complaint));
        }
        for (entry, algorithm) in self.algorithms.iter().enumerate() {
            if let Some((key, reason)) = self.objection(algorithm) {
                return Err(algorithm.refusal(entry, key, reason));
            }
        }
        Ok(())
    }

    /// The key at fault, and the reason.
    fn objection(&self, algorithm: &Algorithm) -> Option<(&'static str, &'static str)> {
        let Self { problem, response, .. } = self;
        let changes = &self.network.changes;
        let kind = algorithm.kind;
        let when = |applies: bool, key| applies.then_some(key);
        let lazy = when(algorithm.lazy.is_some(), "algorithm.deploy_every");
        let indirect = lazy
            .or(when(response.inertia > 0.0, "response.inertia"))
            .or(when(response.exposure != Exposed::Own, "response.exposure"));
        let too_wide = kind.perturbation().is_some_and(|own| 2.0 * own > self.bounds.width());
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
                when(too_wide, "algorithm.perturbation"),
                "it must be at most half the width of the bounds",
            ),
            (
                learns,
                when(matches!(problem, ProblemSettings::BiasedCoin { .. }), "problem.kind"),
                "learned-response assumes that samples shift by Aθ, and the coin changes its probabilities instead; use derivative-free",
            ),
        ];
        objections
            .into_iter()
            .find_map(|(applies, key, reason)| Some((key.filter(|_| applies)?, reason)))
    }
}
