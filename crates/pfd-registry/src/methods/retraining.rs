//! Repeated retraining: θ ← argmin_φ f(φ; θ) + (r/2)‖φ − θ‖², solved in each round: exactly, or on
//! fresh samples of a world of the user's own. With hidden layers each round descends from θ.

use pfd_algo::deployment::Inertia;
use pfd_algo::world::RetrainingInWorld;
use pfd_algo::{Retraining, Simulation};
use pfd_analysis::{Local, Theory};
use pfd_core::solve::LOCAL_STEPS;

use crate::error::Error;
use crate::keys::rule;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};
use crate::problem::{BuiltProblem, Cost};

/// The answers of single agents that a round is fitted to, and the most calls of the world for them.
const ANSWERS: usize = 2500;
const MOST_DRAWS: usize = 500;

pub(super) const ENTRY: MethodEntry = MethodEntry {
    name: "retraining",
    keys: &["rounds", "damping", "draws"],
    read: |keys| {
        let rounds = keys.incidental(|keys| keys.or("rounds", 100, rule::whole(1, 1_000_000)))?;
        let damping = keys.or("damping", 0, rule::non_negative())?;
        let draws = keys.optional("draws", rule::count(1_000_000))?;
        Ok(Box::new(Refitting { rounds, damping, draws }))
    },
};

#[derive(Debug)]
struct Refitting {
    rounds: u64,
    damping: f64,
    draws: Option<usize>,
}

impl MethodSpec for Refitting {
    fn needs(&self) -> &[Need] {
        &[Need::Fits, Need::OwnSchedule]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        if let Some(world) = context.world {
            let draws = self.draws.unwrap_or(ANSWERS.div_ceil(world.agents).min(MOST_DRAWS));
            let inertia = Inertia::new(context.inertia)?;
            let retraining =
                RetrainingInWorld::new(world, context.start, draws, self.damping, inertia)?;
            return Ok(Recipe { whole: Some(Simulation::new(retraining)), ..Recipe::default() });
        }
        if self.draws.is_some() {
            let complaint = "applies only to a world of your own; here each fit is exact";
            return Err(Error::key("algorithm.draws", complaint));
        }
        let retraining =
            Retraining::new(context.needed(BuiltProblem::exact)?, context.start, context.bounds)?;
        let retraining = retraining.damping(self.damping)?.inertia(Inertia::new(context.inertia)?);
        let (cost, d) = (context.problem.cost_for(context.agents), context.start.len() as u64);
        let (retraining, work_per_term) = match context.problem.has_hidden_layers() {
            true => {
                (retraining.local(), 2 * LOCAL_STEPS as u64 * Cost::per_term(context.start.len()))
            }
            false => (retraining, 300 + d * d / 2),
        };
        Ok(Recipe {
            whole: Some(Simulation::new(retraining)),
            work: Some(cost.terms.saturating_mul(work_per_term)),
            ..Recipe::default()
        })
    }

    fn theory(&self, _: &Local) -> Theory {
        Theory::Retraining { damping: self.damping }
    }

    fn rounds(&self) -> Option<u64> {
        Some(self.rounds)
    }
}
