//! DSGD-GD along differences of the loss in random directions.

use pfd_algo::gradient::DerivativeFree;
use pfd_algo::update::Dsgd;
use pfd_algo::world::DerivativeFreeInWorld;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::keys::rule;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};
use crate::problem::BuiltProblem;

pub(super) const ENTRY: MethodEntry = MethodEntry {
    name: "derivative-free",
    keys: &["perturbation"],
    read: |keys| {
        let perturbation = keys.optional("perturbation", rule::positive())?;
        Ok(Box::new(RandomDirections { perturbation }))
    },
};

#[derive(Debug)]
struct RandomDirections {
    perturbation: Option<f64>,
}

impl MethodSpec for RandomDirections {
    fn needs(&self) -> &[Need] {
        &[Need::Probes, Need::DoublyStochastic]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        if let Some(world) = context.world {
            let gradient =
                DerivativeFreeInWorld::new(world, context.perturbation(self.perturbation)?);
            return Ok(Recipe { gradient: Some(gradient.into()), ..Recipe::default() });
        }
        let loss = context.needed(BuiltProblem::loss)?;
        let gradient = DerivativeFree { loss, probe: context.probe(self.perturbation)? };
        let (batch, d) = (context.batch.size() as u64, context.start.len() as u64);
        Ok(Recipe {
            gradient: Some(context.weighted(gradient)?),
            work: Some((context.agents as u64).saturating_mul(batch * (40 + 3 * d))),
            ..Recipe::separable(Dsgd)
        })
    }

    fn theory(&self, local: &Local) -> Theory {
        // The variance of its gradients grows with d.
        Theory::descent(Limit::Optimum, local.network_step() / (2 * local.dimension) as f64)
    }
}
