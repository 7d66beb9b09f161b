//! The network of a case.

use std::sync::OnceLock;

use pfd_algo::mixer::{Changing, Communicator, Fixed, Mixer};
use pfd_graph::{Format, Refusal, Spectrum, Weighting, Weights};

use super::directed::DirectedNetwork;
use super::settings::NetworkSettings;
use super::time_varying::TimeVaryingNetwork;
use crate::agents::Agents;
use crate::error::Error;

/// A network that is built.
#[derive(Debug)]
pub struct Mixing {
    /// W, or that of all links together where they change. On a directed network it is R.
    pub weights: Weights,
    /// The names that a graph or a matrix gives the nodes.
    pub names: Option<Vec<String>>,
    pub(crate) spectrum: Spectrum,
    steady: Fixed,
    /// Takes the place of `steady` if the network changes.
    pub(crate) time_varying: Option<TimeVaryingNetwork>,
    /// Takes the place of both if the network is directed.
    averaging: Option<DirectedNetwork>,
    /// The same for methods that push, once one [asks](Self::prepare_pushing).
    pushing: OnceLock<DirectedNetwork>,
    /// Whether they push with W itself: an own symmetric matrix, gossip, or equal shares as it is.
    pushes_with_w: bool,
    /// Whether the topology or the weights, rather than a key of their own, give the rounds.
    implies_rounds: bool,
    /// The names that the problem gives the agents, if any.
    values: Vec<String>,
}

impl Mixing {
    pub(crate) fn build(settings: &NetworkSettings, values: &[String]) -> Result<Self, Error> {
        let (network, mut weights) = settings
            .blueprint
            .build()
            .map_err(|Refusal { setting, cause }| refusal(setting, cause))?;
        let agents = Agents::new(network.nodes(), network.names(), values);
        agents.check_count(values)?;
        let time_varying = TimeVaryingNetwork::build(settings, &network, &agents, &mut weights)?;
        let spectrum = weights.spectrum()?;
        spectrum.check_mixes().map_err(|cause| refusal("weights", cause))?;
        let names = network.names().map(<[String]>::to_vec);
        let averaging = weights
            .is_directed()
            .then(|| DirectedNetwork::build(&weights, time_varying.as_ref(), false));
        let is_own = !matches!(settings.blueprint.weighting, Weighting::Rule(_));
        let is_even = || {
            let is_flat = |row: &[f64]| row.iter().all(|&own| own == 1.0 / row.len() as f64);
            time_varying.is_none() && (0..weights.agents()).all(|i| is_flat(weights.row(i).1))
        };
        Ok(Self {
            averaging: averaging.transpose()?,
            pushing: OnceLock::new(),
            pushes_with_w: !weights.is_directed()
                && (is_own || settings.changes.is_gossip() || is_even()),
            implies_rounds: settings.changes.schedule.key().is_some(),
            time_varying,
            steady: Fixed::new(&weights),
            weights,
            spectrum,
            names,
            values: values.into(),
        })
    }

    /// Builds what methods that push need.
    pub(crate) fn prepare_pushing(&self) -> Result<(), Error> {
        if !self.pushes_with_w && self.pushing.get().is_none() {
            let built = DirectedNetwork::build(&self.weights, self.time_varying.as_ref(), true)?;
            self.pushing.get_or_init(|| built);
        }
        Ok(())
    }

    /// How a method that `pushes`, or one that averages, mixes; `None` if it is with a symmetric W.
    pub(crate) fn directed(&self, pushes: bool) -> Option<&DirectedNetwork> {
        if pushes { self.pushing.get() } else { self.averaging.as_ref() }
    }

    /// The weights of each round, as long as no link fails.
    pub(crate) fn rounds(&self) -> &[Weights] {
        TimeVaryingNetwork::rounds_or(self.time_varying.as_ref(), &self.weights)
    }

    /// The rounds of `one-peer` or of a list of matrices, which no other key describes; or else none.
    pub fn implied_rounds(&self) -> &[Weights] {
        if self.implies_rounds { self.rounds() } else { &[] }
    }

    fn changing(&self) -> Option<&Changing> {
        self.time_varying.as_ref()?.mixer.as_ref()
    }

    pub(crate) fn mixer(&self, pushes: bool) -> Box<dyn Mixer + Send> {
        match (self.directed(pushes), self.changing()) {
            (Some(network), _) => network.mixer(),
            (None, Some(mixer)) => Box::new(mixer.clone()),
            (None, None) => Box::new(self.steady.clone()),
        }
    }

    /// The part of the network that one process holds.
    pub(crate) fn remote_mixer<'a>(
        &self,
        pushes: bool,
        process: &'a dyn Communicator,
    ) -> Result<Box<dyn Mixer + 'a>, Error> {
        let gossips = || Error::key("network.gossip", "cannot be divided among ranks");
        Ok(match (self.directed(pushes), self.changing()) {
            (Some(network), _) => network.remote_mixer(process),
            (None, Some(mixer)) => Box::new(mixer.remote(process).ok_or_else(gossips)?),
            (None, None) => Box::new(Fixed::remote(&self.weights, process)),
        })
    }

    /// Only the agents, for a process that has taken its [part](Self::remote_mixer).
    pub(crate) fn without_links(&self) -> Self {
        Self {
            weights: Weights::without_rows(self.weights.agents()),
            names: self.names.clone(),
            steady: Fixed::new(&Weights::without_rows(0)),
            time_varying: None,
            averaging: None,
            pushing: OnceLock::new(),
            values: self.values.clone(),
            ..*self
        }
    }

    /// Their number and names.
    pub fn agents(&self) -> Agents<'_> {
        Agents::new(self.weights.agents(), self.names.as_deref(), &self.values)
    }
}

fn refusal(setting: &str, cause: pfd_graph::Error) -> Error {
    let complaint = match cause {
        _ if setting == "directed" => return NetworkSettings::one_way(cause),
        _ if setting == "format" => {
            let formats = Format::NAMES.join(", ");
            let complaint =
                format!("is refused: {cause}. `network.format` states its form: {formats}");
            return Error::key("network.file", complaint);
        }
        pfd_graph::Error::Parameter { allowed, value, .. } => {
            format!("must be {allowed}, not {value}")
        }
        cause => format!("is refused: {cause}"),
    };
    Error::key(format!("network.{setting}"), complaint)
}
