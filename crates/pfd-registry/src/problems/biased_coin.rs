//! Perdomo's biased coin: ℓ = (y − θx − ½)² on y ∼ Bernoulli(½ + bx + εᵢθx).

use pfd_core::{Analyzable, BiasedCoin, Bounds, KnownResponse, Loss, Population, Problem};

use crate::error::Error;
use crate::keys::rule;
use crate::problem::{BuiltProblem, ProblemContext, ProblemEntry};

pub(super) const ENTRY: ProblemEntry =
    ProblemEntry::new("biased-coin", &["problem.bias"], |keys, _| {
        let allowed = rule::number("from -0.5 to 0.5", |bias| bias.abs() <= 0.5);
        let bias = keys.or("bias", 0.2, allowed)?;
        Ok(Box::new(move |case: &ProblemContext| Ok(BiasedCoin::new(bias, case.sensitivities)?)))
    });

impl BuiltProblem for BiasedCoin {
    fn dimension(&self) -> usize {
        1
    }

    fn is_infallible(&self) -> bool {
        true
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        Some(self)
    }

    fn exact(&self) -> Option<&dyn Analyzable> {
        Some(self)
    }

    fn population(&self) -> Option<&dyn Population> {
        Some(self)
    }

    fn loss(&self) -> Option<&dyn Loss> {
        Some(self)
    }

    fn known_response(&self) -> Option<&dyn KnownResponse> {
        Some(self)
    }

    /// The widest bounds shrink in proportion to the sensitivities.
    fn most_strength(&self, bounds: Bounds) -> f64 {
        let widest = self.widest_bounds();
        let ends =
            [(widest.lower(), bounds.lower().min(0.0)), (widest.upper(), bounds.upper().max(0.0))];
        let limiting = ends.into_iter().filter(|&(_, end)| end != 0.0);
        limiting.map(|(widest, end)| widest / end).fold(f64::INFINITY, f64::min)
    }

    /// They must keep the probabilities in [0, 1], and by default are the widest that do.
    fn bounds(&self, stated: Bounds) -> Result<Bounds, Error> {
        let (widest, slack) = (self.widest_bounds(), 1.0 + 1e-12);
        if stated == Bounds::NONE {
            return Ok(widest);
        }
        if stated.lower() >= widest.lower() * slack && stated.upper() <= widest.upper() * slack {
            return Ok(stated);
        }
        let (lower, upper) = (widest.lower() as f32, widest.upper() as f32);
        let complaint = format!(
            "must lie within [{lower}, {upper}] at this bias and sensitivity, or the coin's probabilities leave [0, 1]"
        );
        Err(Error::key("problem.bounds", complaint))
    }
}
