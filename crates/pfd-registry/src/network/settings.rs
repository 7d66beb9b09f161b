//! `[network]`.

use std::path::PathBuf;

use pfd_graph::{Blueprint, Format, Links, Matrix, Parameters, Reading, Topology, Weighting};
use toml::Value;

use super::changes::{Changes, Schedule};
use super::own_weights::weighting;
use crate::error::Error;
use crate::keys::Section;
use crate::keys::rule::{self, Rule};
use crate::shared::{IN_MEMORY, Inputs, NOT_GIVEN};

pub(crate) const KEYS: &[&str] = &[
    "topology",
    "agents",
    "probability",
    "radius",
    "degree",
    "rewiring",
    "file",
    "format",
    "directed",
    "weights",
    "link_failure",
    "sleep",
    "outages",
    "sequence",
    "gossip",
];
const MOST_AGENTS: usize = pfd_graph::Network::MAX_AGENTS;

/// The keys of `[network]`.
#[derive(Clone, Debug, PartialEq)]
pub struct NetworkSettings {
    /// Its edges and weights.
    pub blueprint: Blueprint,
    pub(crate) changes: Changes,
    /// Whether a key or the topology says that edges lead one way.
    pub(crate) is_directed: bool,
}

impl NetworkSettings {
    pub(crate) fn read(section: &mut Section, seed: u64, given: &Inputs) -> Result<Self, Error> {
        // A run's identity has the edges and the rule themselves.
        let (blueprint, rounds, is_directed) =
            section.incidental(|section| Self::blueprint(section, seed, given))?;
        let implied = match (&blueprint.links, &blueprint.weighting) {
            (Some(Links::Topology(Topology::OnePeer, _)), Weighting::Rule(_)) => {
                let agents = blueprint.agents.unwrap_or(Blueprint::DEFAULT_AGENTS);
                Some(Schedule::OnePeer(agents.next_power_of_two().ilog2() as usize))
            }
            (Some(Links::Topology(Topology::OnePeer, _)), _) => {
                return Err(
                    section.error("weights", "must be left out, since \"one-peer\" has its own")
                );
            }
            _ => (!rounds.is_empty()).then_some(Schedule::Matrices(rounds)),
        };
        let changes = Changes::read(section, implied)?;
        if is_directed && changes.is_gossip() {
            let complaint = "needs an undirected network, since both ends of a link average";
            return Err(section.error("gossip", complaint));
        }
        if let Some(Links::Topology(topology, _)) = blueprint.links
            && is_directed
            && !topology.is_directed()
            && matches!(blueprint.weighting, Weighting::Rule(_))
            && !matches!(changes.schedule, Schedule::Listed(_))
        {
            let complaint = format!(
                "cannot be true: the topology \"{topology}\" is undirected, unlike \"directed-ring\" and \"one-peer\""
            );
            return Err(section.error("directed", complaint));
        }
        Ok(Self { blueprint, changes, is_directed })
    }

    /// An upper estimate of the bytes that building it takes, for so many `agents`.
    pub fn peak_bytes(&self, agents: usize) -> f64 {
        // Each graph of a sequence has a row for every agent.
        self.blueprint.peak_bytes().max(20.0 * agents as f64 * self.changes.graphs() as f64)
    }

    /// With the matrices that take turns, if any do, and whether the network is directed.
    fn blueprint(
        section: &mut Section,
        seed: u64,
        given: &Inputs,
    ) -> Result<(Blueprint, Vec<Matrix>, bool), Error> {
        let file = section.optional("file", rule::text("the path of a graph file"))?;
        let topology: Option<Topology> =
            section.optional("topology", rule::named(Topology::NAMES))?;
        let agents = section.optional("agents", rule::count(MOST_AGENTS))?;
        let directed = section.optional("directed", rule::flag())?;
        let is_in_memory = file.as_deref() == Some(IN_MEMORY);
        let handed = given.network.as_ref().filter(|_| is_in_memory);
        let has_direction = topology.is_some_and(Topology::is_directed);
        if has_direction && directed == Some(false) {
            return Err(section.error("directed", "cannot be false: this topology is directed"));
        }
        let is_directed = directed
            .unwrap_or(has_direction || handed.is_some_and(|network| network.is_directed()));
        let (weighting, rounds) = section
            .or("weights", "metropolis", weighting(is_directed))?
            .map_err(|cause| section.error("weights", format!("is refused: {cause}")))?;
        let reading =
            Reading { format: section.optional("format", rule::named(Format::NAMES))?, directed };
        if file.is_none() && reading.format.is_some() {
            return Err(section.error("format", "applies only to a `network.file`"));
        }

        let blueprint = match (file, topology) {
            (Some(_), _) if topology.is_some() || agents.is_some() => {
                let complaint = "gives the whole network, so `network.topology` and \
                                 `network.agents` must be left out";
                return Err(section.error("file", complaint));
            }
            (Some(_), _) if is_in_memory => {
                let mut network =
                    handed.cloned().ok_or_else(|| section.error("file", NOT_GIVEN))?;
                network.check_direction(directed).map_err(Self::one_way)?;
                if network.is_directed() != is_directed {
                    network = network.as_ref().clone().with_direction(directed)?.into();
                }
                Blueprint { links: Some(Links::Network(network)), agents, weighting }
            }
            (Some(path), _) => Blueprint {
                links: Some(Links::File(PathBuf::from(path), reading)),
                agents,
                weighting,
            },
            (None, None) if !matches!(weighting, Weighting::Rule(_)) => {
                Blueprint { links: None, agents, weighting }
            }
            (None, topology) => {
                let topology = topology.map_or_else(
                    || section.or("topology", "ring", rule::named(Topology::NAMES)),
                    Ok,
                )?;
                let agents = agents.map_or_else(|| default_agents(section, &weighting), Ok)?;
                let parameters = parameters(section, topology, agents, seed)?;
                let links = Some(Links::Topology(topology, parameters));
                Blueprint { links, agents: Some(agents), weighting }
            }
        };
        Ok((blueprint, rounds, is_directed))
    }

    /// The refusal of a graph with one-way edges.
    pub(super) fn one_way(cause: pfd_graph::Error) -> Error {
        Error::key(
            "network.directed",
            format!(
                "must be stated, as true to follow the directions or false to use every edge both ways: {cause}"
            ),
        )
    }
}

/// As many as an own matrix has rows.
fn default_agents(section: &mut Section, weighting: &Weighting) -> Result<usize, Error> {
    let default = match weighting {
        Weighting::Rule(_) => Blueprint::DEFAULT_AGENTS,
        Weighting::Matrix(matrix) => matrix.agents(),
        Weighting::File(path) => Matrix::read(path)
            .map_err(|cause| section.error("weights", format!("is refused: {cause}")))?
            .agents(),
    };
    section.or("agents", default as i64, rule::count(MOST_AGENTS))
}

fn parameters(
    section: &mut Section,
    topology: Topology,
    agents: usize,
    seed: u64,
) -> Result<Parameters, Error> {
    let degree = rule::whole(0, MOST_AGENTS as u64).map(|degree| degree as f64);
    let mut read = |key, default: Value, rule: Rule<f64>| {
        if topology.parameters().contains(&key) {
            section.or(key, default, rule)
        } else {
            // It may be meant for another topology of a sweep, and must stay in the filled file.
            section.optional(key, rule).map(|_| 0.0)
        }
    };
    let defaults = Parameters::for_agents(agents);
    Ok(Parameters {
        probability: read("probability", defaults.probability.into(), rule::share())?,
        radius: read("radius", defaults.radius.into(), rule::positive())?,
        degree: read("degree", (defaults.degree as i64).into(), degree)? as usize,
        rewiring: read("rewiring", defaults.rewiring.into(), rule::share())?,
        // Cases that differ only in their seeds share a network that does not depend on it.
        seed: if topology.is_random() { seed } else { 0 },
    })
}
