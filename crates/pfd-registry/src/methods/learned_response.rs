//! DSGD-GD along the gradient of the performative risk, with a shift that each agent fits to its probes.

use pfd_algo::gradient::LearnedResponse;
use pfd_algo::update::Dsgd;
use pfd_algo::world::LearnedInWorld;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::keys::rule;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};
use crate::problem::BuiltProblem;

pub(super) const ENTRY: MethodEntry = MethodEntry {
    name: "learned-response",
    keys: &["perturbation"],
    read: |keys| {
        Ok(Box::new(Learned { perturbation: keys.optional("perturbation", rule::positive())? }))
    },
};

#[derive(Debug)]
struct Learned {
    perturbation: Option<f64>,
}

impl MethodSpec for Learned {
    fn needs(&self) -> &[Need] {
        &[Need::EveryAgent, Need::Probes, Need::Shift, Need::DoublyStochastic]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        let vectors = context.start.len();
        if let Some((world, given)) = context.world.zip(context.problem.world()) {
            let perturbation = context.perturbation(self.perturbation)?;
            let gradient = LearnedInWorld::new(world, perturbation, given.sample_len);
            return Ok(Recipe { gradient: Some(gradient.into()), vectors, ..Recipe::default() });
        }
        let loss = context.needed(BuiltProblem::shift_loss)?;
        let gradient = LearnedResponse::new(loss, context.probe(self.perturbation)?);
        let (batch, d) = (context.batch.size() as u64, context.start.len() as u64);
        // A has a row for each number of a sample, which are far fewer than a network's parameters.
        let vectors = vectors.min(context.needed(BuiltProblem::population)?.sample_len());
        let work = batch * (40 + 4 * d) + vectors as u64 * d / 3;
        Ok(Recipe {
            gradient: Some(context.weighted(gradient)?),
            work: Some((context.agents as u64).saturating_mul(work)),
            vectors,
            ..Recipe::separable(Dsgd)
        })
    }

    fn theory(&self, local: &Local) -> Theory {
        Theory::descent(Limit::Optimum, local.network_step() / 2.0)
    }
}
