//! How fast mixing brings agreement.

mod directed;
mod lanczos;
mod stuck;

use crate::network::eigenvalues;
use crate::{Error, Weights};

/// The most agents for which every eigenvalue is computed, at a cost of O(n³).
pub(crate) const DENSE_LIMIT: usize = 1000;

/// An eigenvalue of the dense solver that is this close to ±1 is ±1.
const ROUNDING: f64 = 1e-12;

/// The extreme eigenvalues of a mixing matrix W.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spectrum {
    /// The second-largest eigenvalue modulus ‖W − 11ᵀ/n‖₂: the most disagreement that survives a
    /// round. It is 0 for a single agent, and can pass 1 only if W has negative entries.
    /// On a directed network it is the modulus, which is then less than the norm or equal to it.
    pub slem: f64,
    /// The least eigenvalue, or real part of one, which limits the step size. It is 1 for a single agent.
    pub smallest: f64,
    /// Whether these are Lanczos estimates. Those are optimistic: the true `slem` is
    /// no smaller, and the true `smallest` no larger. Those of a directed network may err either way.
    pub estimated: bool,
}

impl Spectrum {
    const SINGLE_AGENT: Self = Self { slem: 0.0, smallest: 1.0, estimated: false };

    /// The spectral gap ρ = 1 − SLEM.
    pub fn gap(&self) -> f64 {
        1.0 - self.slem
    }

    /// Refuses a W under which some disagreement lasts for good.
    pub fn check_mixes(&self) -> Result<(), Error> {
        if self.slem < 1.0 { Ok(()) } else { Err(Error::NeverMixes { slem: self.slem }) }
    }

    /// From the two ends of what is left of the spectrum without the consensus eigenvalue 1.
    fn between(smallest: f64, second_largest: f64) -> Self {
        Self { slem: smallest.abs().max(second_largest.abs()), smallest, estimated: false }
    }
}

impl Weights {
    /// The eigenvalues that govern mixing.
    ///
    /// They come from a closed form where a named topology has the same weight on every edge, or
    /// else from a dense solver up to 1000 agents. Beyond that they are
    /// [estimated](Spectrum::estimated) with bounded work and memory linear in the agents.
    /// For a directed network the dense solver goes up to 400.
    pub fn spectrum(&self) -> Result<Spectrum, Error> {
        if self.is_directed() {
            return Ok(directed::of(self));
        }
        let spectrum =
            match self.closed_form.map(|[least, second]| Spectrum::between(least, second)) {
                // Rounding cannot explain such a gap.
                Some(spectrum) if spectrum.gap() > 1e-9 => return Ok(spectrum),
                Some(spectrum) => spectrum,
                None if self.agents() <= DENSE_LIMIT => dense(self)?,
                None => estimate(self)?,
            };
        Ok(if stuck::never_mixes(self) { Spectrum { slem: 1.0, ..spectrum } } else { spectrum })
    }
}

fn dense(weights: &Weights) -> Result<Spectrum, Error> {
    let mut ascending = eigenvalues(&weights.to_dense())?;
    for value in ascending.iter_mut().filter(|value| (value.abs() - 1.0).abs() < ROUNDING) {
        *value = value.signum();
    }
    // Negative weights can put eigenvalues above that of consensus, so it need not be the last.
    let distance = |&k: &usize| (ascending[k] - 1.0).abs();
    let consensus = (0..ascending.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    ascending.remove(consensus.ok_or(Error::NoConvergence)?);
    Ok(match (ascending.first(), ascending.last()) {
        (Some(&smallest), Some(&largest)) => Spectrum::between(smallest, largest),
        _ => Spectrum::SINGLE_AGENT,
    })
}

fn estimate(weights: &Weights) -> Result<Spectrum, Error> {
    let ascending = eigenvalues(&lanczos::tridiagonal(weights))?;
    let ends = Spectrum::between(ascending[0], ascending[ascending.len() - 1]);
    Ok(Spectrum { estimated: true, ..ends })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Network, Rule, Topology};

    fn assert_close(found: Spectrum, expected: Spectrum, case: &str) {
        let error = (found.slem - expected.slem).abs() + (found.smallest - expected.smallest).abs();
        assert!(error < 1e-9, "{case}: {found:?} is not {expected:?}");
    }

    #[test]
    fn closed_forms_and_lanczos_agree_with_the_dense_solver() {
        for &topology in Topology::ALL.iter().filter(|topology| !topology.is_directed()) {
            let fits = |n: &usize| topology != Topology::Hypercube || n.is_power_of_two();
            for agents in (2..=30).chain([64, 200]).filter(fits) {
                let network = Network::new(topology, agents).unwrap();
                let weights = Weights::new(&network, Rule::Metropolis).unwrap();
                let (exact, case) = (dense(&weights).unwrap(), format!("{topology} of {agents}"));
                assert_close(weights.spectrum().unwrap(), exact, &case);
                assert_close(estimate(&weights).unwrap(), exact, &case);
            }
        }
    }

    #[test]
    fn lanczos_sees_that_separate_parts_never_agree() {
        let two_paths = Network::from_edges(7, [(0, 1), (1, 2), (3, 4), (4, 5), (5, 6)]).unwrap();
        let weights = Weights::new(&two_paths, Rule::Metropolis).unwrap();
        assert!(estimate(&weights).unwrap().gap() < 1e-12);
    }
}
