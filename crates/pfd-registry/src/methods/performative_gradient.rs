//! DSGD-GD along the gradient of the performative risk, where the response is known.

use pfd_algo::gradient::Performative;
use pfd_algo::update::Dsgd;
use pfd_analysis::{Limit, Local, Theory};

use crate::error::Error;
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};
use crate::problem::BuiltProblem;

pub(super) const ENTRY: MethodEntry = MethodEntry {
    name: "performative-gradient",
    keys: &[],
    read: |_| Ok(Box::new(PerformativeGradient)),
};

#[derive(Debug)]
struct PerformativeGradient;

impl MethodSpec for PerformativeGradient {
    fn needs(&self) -> &[Need] {
        &[Need::KnownResponse, Need::DoublyStochastic]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        let problem = context.needed(BuiltProblem::known_response)?;
        let gradient = Performative::new(problem, context.batch.sampled())?;
        Ok(Recipe { gradient: Some(Box::new(gradient)), ..Recipe::separable(Dsgd) })
    }

    fn theory(&self, local: &Local) -> Theory {
        Theory::descent(Limit::Optimum, local.network_step() / 2.0)
    }
}
