//! The keys of `[network]` that make it change from round to round.

use std::ops::RangeInclusive;

use pfd_graph::Matrix;
use toml::Value;

use crate::error::Error;
use crate::keys::Section;
use crate::keys::rule::{self, Rule};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Changes {
    pub schedule: Schedule,
    pub link_failure: f64,
    pub sleep: f64,
    pub outages: Vec<NamedOutage>,
}

/// Which links are on offer in a round.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Schedule {
    Always,
    /// The network's edges, dealt in turn to this many graphs.
    Dealt(usize),
    /// Each graph's edges, by the names of their ends.
    Listed(Vec<Vec<[String; 2]>>),
    Gossip,
    /// The topology of that name, with this many rounds.
    OnePeer(usize),
    /// The user's own weights for each round.
    Matrices(Vec<Matrix>),
}

impl Schedule {
    /// The key that implies it, if it has none of its own.
    pub fn key(&self) -> Option<&'static str> {
        match self {
            Self::OnePeer(_) => Some("network.topology"),
            Self::Matrices(_) => Some("network.weights"),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NamedOutage {
    pub agents: Vec<String>,
    pub iterations: RangeInclusive<u64>,
    pub asleep: bool,
}

impl Changes {
    /// `implied` is a schedule that the topology or the weights bring with them.
    pub(super) fn read(section: &mut Section, implied: Option<Schedule>) -> Result<Self, Error> {
        let chance = rule::share_below_one;
        let (link_failure, sleep) =
            (section.or("link_failure", 0, chance())?, section.or("sleep", 0, chance())?);
        let schedule = match (
            section.or("gossip", false, rule::flag())?,
            section.or("sequence", 1, sequence())?,
        ) {
            (false, schedule) => schedule,
            (true, Schedule::Always) => Schedule::Gossip,
            (true, _) => {
                return Err(section.error(
                    "gossip",
                    "picks its own link in each round, so `network.sequence` must be left out",
                ));
            }
        };
        let schedule = match (schedule, implied) {
            (schedule, None) | (Schedule::Always, Some(schedule)) => schedule,
            (stated, Some(implied)) => {
                let key = if stated == Schedule::Gossip { "gossip" } else { "sequence" };
                let other = implied.key().unwrap_or_default();
                let complaint =
                    format!("must be left out, since `{other}` gives the links of each round");
                return Err(section.error(key, complaint));
            }
        };
        Ok(Self {
            schedule,
            link_failure,
            sleep,
            outages: section.optional("outages", outages())?.unwrap_or_default(),
        })
    }

    /// The first key that makes the network change, if any does.
    pub fn key(&self) -> Option<&'static str> {
        self.key_of_change_alone().or(self.schedule.key())
    }

    /// The first such key that does nothing else, unlike a topology.
    pub fn key_of_change_alone(&self) -> Option<&'static str> {
        let sequence = matches!(self.schedule, Schedule::Dealt(_) | Schedule::Listed(_));
        let keys = [
            (self.link_failure > 0.0, "network.link_failure"),
            (sequence, "network.sequence"),
            (!self.outages.is_empty(), "network.outages"),
        ];
        self.key_of_idle_agents()
            .or(keys.into_iter().find_map(|(applies, key)| applies.then_some(key)))
    }

    /// The first key that keeps some agents from stepping, if any does.
    pub fn key_of_idle_agents(&self) -> Option<&'static str> {
        let asleep = self.outages.iter().any(|outage| outage.asleep);
        let keys = [
            (self.is_gossip(), "network.gossip"),
            (self.sleep > 0.0, "network.sleep"),
            (asleep, "network.outages"),
        ];
        keys.into_iter().find_map(|(applies, key)| applies.then_some(key))
    }

    /// The first key that takes some of a round's links away, if any does.
    pub fn key_of_faults(&self) -> Option<&'static str> {
        let keys = [
            (self.link_failure > 0.0, "network.link_failure"),
            (self.sleep > 0.0, "network.sleep"),
            (!self.outages.is_empty(), "network.outages"),
        ];
        keys.into_iter().find_map(|(applies, key)| applies.then_some(key))
    }

    pub fn is_gossip(&self) -> bool {
        self.schedule == Schedule::Gossip
    }

    /// The number of graphs that take turns.
    pub fn graphs(&self) -> usize {
        match &self.schedule {
            Schedule::Dealt(graphs) | Schedule::OnePeer(graphs) => *graphs,
            Schedule::Matrices(matrices) => matrices.len(),
            Schedule::Listed(graphs) => graphs.len(),
            Schedule::Always | Schedule::Gossip => 1,
        }
    }

    /// Whether some agents never come back.
    pub fn has_lasting_outage(&self) -> bool {
        self.outages.iter().any(|outage| *outage.iterations.end() == u64::MAX)
    }
}

fn agent(value: &Value) -> Option<String> {
    rule::text("").read(value)
}

fn sequence() -> Rule<Schedule> {
    let listed = Rule::new(
        "a list of graphs that are each a list of edges, such as [[[0, 1]], [[1, 2]]] (a list of matrices goes in `network.weights`)",
        |value| {
            let edge = |edge: &Value| {
                edge.as_array()?.iter().map(agent).collect::<Option<Vec<_>>>()?.try_into().ok()
            };
            let graphs = value
                .as_array()
                .filter(|graphs| !graphs.is_empty())?
                .iter()
                .map(|graph| graph.as_array()?.iter().map(edge).collect());
            graphs.collect::<Option<_>>().map(Schedule::Listed)
        },
    );
    rule::count(1000)
        .map(|graphs| if graphs == 1 { Schedule::Always } else { Schedule::Dealt(graphs) })
        .or(listed)
}

fn outages() -> Rule<Vec<NamedOutage>> {
    fn outage(value: &Value) -> Option<NamedOutage> {
        let table = value.as_table().filter(|table| {
            table.keys().all(|key| ["agents", "from", "until", "asleep"].contains(&key.as_str()))
        })?;
        let iteration = |key, default| {
            table
                .get(key)
                .map_or(Some(default), |value| rule::whole(0, i64::MAX as u64).read(value))
        };
        Some(NamedOutage {
            agents: rule::text("").or_list("").read(table.get("agents")?)?,
            iterations: Some(iteration("from", 1)?..=iteration("until", u64::MAX)?)
                .filter(|span| !span.is_empty())?,
            asleep: table.get("asleep").map_or(Some(false), Value::as_bool)?,
        })
    }
    Rule::new(
        "a list such as [{ agents = [3, 4], from = 100, until = 500, asleep = false }]",
        |value| match value {
            Value::Array(outages) => outages.iter().map(outage).collect(),
            single => Some(vec![outage(single)?]),
        },
    )
}
