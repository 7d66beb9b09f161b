//! Federated averaging: K local steps, then the mean over the agents who took part.

use pfd_algo::mixer::Server;
use pfd_algo::update::StepThenMix;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::keys::rule;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry = MethodEntry {
    name: "federated-averaging",
    keys: &["local_steps", "participation"],
    read: |keys| {
        let share = rule::number("above 0 and at most 1", |share| share > 0.0 && share <= 1.0);
        Ok(Box::new(FederatedAveraging {
            local_steps: keys.or("local_steps", 10, rule::whole(1, 1_000_000))?,
            participation: keys.or("participation", 1, share)?,
        }))
    },
};

#[derive(Debug)]
struct FederatedAveraging {
    local_steps: u64,
    participation: f64,
}

impl MethodSpec for FederatedAveraging {
    fn needs(&self) -> &[Need] {
        &[]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        // A server that hears from all can weigh them itself, with less drift between rounds.
        let hears_all = self.participation == 1.0;
        let participation = if context.is_mean { 1.0 } else { self.participation };
        let server = match context.problem.agent_weights().filter(|_| hears_all) {
            Some(weights) => Server::weighted(weights, self.local_steps)?,
            None => Server::new(context.agents, self.local_steps, participation)?,
        };
        Ok(Recipe {
            mixer: Some(Box::new(server)),
            is_unweighted: hears_all,
            is_separable: hears_all,
            period: self.local_steps,
            ..Recipe::of(StepThenMix)
        })
    }

    fn theory(&self, local: &Local) -> Theory {
        let of_a_round = local.centralized_step().min(1.0 / local.batch_curvature());
        Theory::descent(Limit::StablePoint, of_a_round / self.local_steps as f64)
    }
}
