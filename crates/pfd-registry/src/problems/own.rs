//! A world of the user's own, whose program brings the samples.

use std::sync::Arc;

use pfd_algo::world::{Scoring, World};
use pfd_core::{LinearLoss, Loss, NegativeRevenue, Problem, SampleGradient, SquaredDistance};

use super::table::LINKS;
use crate::error::Error;
use crate::keys::Section;
use crate::keys::rule::{self, Rule, choice};
use crate::problem::{BuiltProblem, GivenWorld, ProblemContext, ProblemEntry, ProblemSpec};

const KEYS: &[&str] = &["problem.dimension", "problem.loss", "problem.l2", "problem.probe_effort"];

pub(super) const ENTRY: ProblemEntry = ProblemEntry {
    called: Some("a world of your own"),
    ..ProblemEntry::new("own", KEYS, |keys, _| Ok(Box::new(OwnWorld::read(keys)?)))
};

#[derive(Clone)]
struct OwnWorld {
    dimension: usize,
    /// `None` if the program hands in gradients.
    loss: Option<Arc<dyn SampleGradient + Send>>,
    /// Whether a sample ends in a label.
    has_label: bool,
    effort: f64,
    /// `None` if the program only answers what its runs deploy.
    world: Option<Arc<dyn World>>,
}

impl OwnWorld {
    fn read(keys: &mut Section) -> Result<Self, Error> {
        let dimension = keys.or("dimension", 1, rule::dimension())?;
        let whole: [(_, Arc<dyn SampleGradient + Send>); 2] = [
            ("squared-distance", Arc::new(SquaredDistance)),
            ("negative-revenue", Arc::new(NegativeRevenue)),
        ];
        // A link is no loss yet: it needs its penalty.
        let named = keys.optional("loss", choice(&whole).map(Ok).or(choice(&LINKS).map(Err)))?;
        let has_label = matches!(named, Some(Err(_)));
        let loss = match named {
            Some(Err(link)) => {
                let l2 = keys.or("l2", 0, rule::non_negative())?;
                Some(Arc::new(LinearLoss::new(link, l2, false)?) as _)
            }
            whole => whole.and_then(Result::ok),
        };
        let factor = Rule::new("a number from 0.001 to 1000", |value| {
            rule::float(value).filter(|factor| (1e-3..=1e3).contains(factor))
        });
        let effort = keys.optional("probe_effort", factor)?.unwrap_or(1.0);
        Ok(Self { dimension, loss, has_label, effort, world: None })
    }
}

impl ProblemSpec for OwnWorld {
    fn build(&self, context: &ProblemContext) -> Result<Box<dyn BuiltProblem>, Error> {
        let world = context.shared.inputs.world.clone();
        let loss = match world.as_ref().map(|world| world.scoring()) {
            Some(Scoring::None) if self.loss.is_none() => {
                return Err(Error::key(
                    "problem.loss",
                    "is missing; name a loss, or hand in gradients",
                ));
            }
            None | Some(Scoring::None) => self.loss.clone(),
            Some(_) => None,
        };
        Ok(Box::new(Self { world, loss, ..self.clone() }))
    }

    fn dimension(&self) -> Option<usize> {
        Some(self.dimension)
    }

    fn is_simulated(&self) -> bool {
        false
    }
}

impl BuiltProblem for OwnWorld {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        None
    }

    fn world(&self) -> Option<GivenWorld<'_>> {
        let sample_len = self.dimension + usize::from(self.has_label);
        Some(GivenWorld { world: self.world.as_deref()?, sample_len, effort: self.effort })
    }

    /// That the samples shift is the word of the user who chooses a method that assumes it.
    fn shift_loss(&self) -> Option<&dyn SampleGradient> {
        Some(self.loss.as_deref().filter(|_| self.world.is_some())?)
    }

    fn loss(&self) -> Option<&dyn Loss> {
        Some(self.loss.as_deref()?)
    }
}
