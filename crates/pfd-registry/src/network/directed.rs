//! Mixing that is not symmetric: averaging over a directed network, and pushing over any.

use pfd_algo::mixer::{Communicator, Directed, Faults, Fixed, Mixer};
use pfd_analysis::DirectedMixing;
use pfd_graph::Weights;

use super::time_varying::TimeVaryingNetwork;
use crate::error::Error;

#[derive(Debug)]
pub(crate) struct DirectedNetwork {
    mixer: Kind,
    /// The mixer of the expected rounds, with their number.
    mean: (Directed, u64),
    pub theory: DirectedMixing,
}

#[derive(Debug)]
enum Kind {
    Steady(Weights, Fixed),
    Changing(Directed),
}

impl DirectedNetwork {
    /// With R, or with A if agents push, from the network's `weights` or those of its rounds.
    pub(super) fn build(
        weights: &Weights,
        changes: Option<&TimeVaryingNetwork>,
        pushes: bool,
    ) -> Result<Self, Error> {
        let rounds = TimeVaryingNetwork::rounds_or(changes, weights).iter();
        let rounds = Vec::from_iter(rounds.map(|it| if pushes { it.shares() } else { it.clone() }));
        let mixer_of = |rounds: &[Weights], faults| match pushes {
            true => Directed::pushing(&Vec::from_iter(rounds), faults),
            false => Directed::averaging(&Vec::from_iter(rounds), faults),
        };
        let faults = changes.map(|changes| changes.faults.clone()).unwrap_or_default();
        let awake = 1.0 - faults.sleep;
        let live = awake * (1.0 - faults.link_failure);
        let expected = Vec::from_iter(rounds.iter().map(|round| round.expected(awake, live)));
        let mixer = match changes {
            Some(_) if weights.is_directed() => Kind::Changing(mixer_of(&rounds, faults)?),
            Some(_) => Kind::Changing(mixer_of(&rounds, faults)?.failing_both_ways()),
            None => {
                let matrix = if pushes { rounds[0].transposed() } else { weights.clone() };
                let fixed = Fixed::new(&matrix);
                Kind::Steady(matrix, fixed)
            }
        };
        let theory = match &mixer {
            _ if !pushes => DirectedMixing::averaging(&expected)?,
            Kind::Steady(..) => DirectedMixing::pushing(&expected)?,
            Kind::Changing(mixer) => {
                DirectedMixing::pushing(&expected)?.with_dips(mixer.clone())?
            }
        };
        let mean = (mixer_of(&expected, Faults::default())?, expected.len() as u64);
        Ok(Self { mixer, mean, theory })
    }

    pub fn mixer(&self) -> Box<dyn Mixer + Send> {
        match &self.mixer {
            Kind::Steady(_, fixed) => Box::new(fixed.clone()),
            Kind::Changing(mixer) => Box::new(mixer.clone()),
        }
    }

    pub fn remote_mixer<'a>(&self, process: &'a dyn Communicator) -> Box<dyn Mixer + 'a> {
        match &self.mixer {
            Kind::Steady(matrix, _) => Box::new(Fixed::remote(matrix, process)),
            Kind::Changing(mixer) => Box::new(mixer.remote(process)),
        }
    }

    /// The mixer that leaves out all chance, and the rounds after which it repeats.
    pub fn mean_mixer(&self) -> (Box<dyn Mixer + Send>, u64) {
        (Box::new(self.mean.0.clone()), self.mean.1)
    }
}
