//! Predictions that make themselves false.

use std::ops::Range;

use pfd_core::random::Stream;
use pfd_core::{Error, Model};

use super::{Reactors, SelfFulfilling};
use crate::{Dataset, Deployed, Examples, Reaction, Smooth, Users, Visitor};

/// [`SelfFulfilling`] with y − εᵢs, or with the two classes' probabilities swapped.
#[derive(Clone, Debug, PartialEq)]
pub struct SelfNegating(SelfFulfilling);

impl SelfNegating {
    /// For labels that are two classes or, unless it `has_classes`, numbers.
    pub fn new(reactors: Reactors, has_classes: bool) -> Self {
        let mut mirrored = SelfFulfilling::new(reactors, has_classes);
        mirrored.sign = -1.0;
        Self(mirrored)
    }
}

impl Reaction for SelfNegating {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        let outputs = model.outputs();
        Error::check("the number of classes", outputs as f64, outputs <= 2, "2")?;
        self.0.check(data, model)
    }

    fn react(
        &self,
        deployed: &Deployed,
        users: &mut Users,
        stream: &mut Stream,
    ) -> Result<(), Error> {
        self.0.react(deployed, users, stream)
    }

    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        self.0.outcomes(deployed, examples, rows, visit)
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        self.0.smooth()
    }
}
