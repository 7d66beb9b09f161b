//! A network that changes, and how much of it is there on average.

use pfd_algo::mixer::{Changing, Faults, Outage};
use pfd_analysis::TimeVarying;
use pfd_graph::{Network, Weights};

use super::changes::Schedule;
use super::sequence;
use super::settings::NetworkSettings;
use crate::agents::Agents;
use crate::error::Error;

#[derive(Debug)]
pub(crate) struct TimeVaryingNetwork {
    /// `None` if the network is directed.
    pub mixer: Option<Changing>,
    /// The weights of each graph, if several take turns.
    rounds: Vec<Weights>,
    pub faults: Faults,
    pub average: TimeVarying,
}

impl TimeVaryingNetwork {
    /// The rounds of `changes`, or else one with the network's `weights`.
    pub(super) fn rounds_or<'a>(changes: Option<&'a Self>, weights: &'a Weights) -> &'a [Weights] {
        let rounds = changes.map(|changes| &changes.rounds[..]).filter(|rounds| !rounds.is_empty());
        rounds.unwrap_or(std::slice::from_ref(weights))
    }

    /// `None` if nothing changes. A sequence replaces `weights` by those of its graphs' union.
    pub(super) fn build(
        settings: &NetworkSettings,
        network: &Network,
        agents: &Agents,
        weights: &mut Weights,
    ) -> Result<Option<Self>, Error> {
        let changes = &settings.changes;
        let Some(key) = changes.key() else { return Ok(None) };
        let mut faults = Faults {
            link_failure: changes.link_failure,
            sleep: changes.sleep,
            outages: Vec::new(),
        };
        for outage in &changes.outages {
            let agents = outage
                .agents
                .iter()
                .map(|name| agents.find_node("network.outages", name))
                .collect::<Result<_, _>>()?;
            faults.outages.push(Outage {
                agents,
                iterations: outage.iterations.clone(),
                asleep: outage.asleep,
            });
        }
        let refused = |cause| Error::key(key, format!("is refused: {cause}"));
        let rounds = sequence::rounds(settings, network, agents, weights)?;
        let (link_share, activity) = match changes.schedule {
            Schedule::Gossip => (1.0 / network.edges() as f64, 2.0 / network.nodes() as f64),
            // The weights are already the mean of the rounds'.
            Schedule::Always | Schedule::Matrices(_) => (1.0, 1.0),
            _ => (1.0 / rounds.len() as f64, 1.0),
        };
        let mixer = (!weights.is_directed()).then(|| match changes.schedule {
            Schedule::Gossip => Changing::gossip(weights, faults.clone()),
            Schedule::Always => Changing::sequence(&[weights], faults.clone()),
            _ => Changing::sequence(&Vec::from_iter(&rounds), faults.clone()),
        });
        let awake = 1.0 - changes.sleep;
        let average = TimeVarying {
            link_share: link_share * (1.0 - changes.link_failure) * awake * awake,
            activity: activity * awake,
            has_outage: !changes.outages.is_empty(),
            has_lasting_outage: changes.has_lasting_outage(),
            learns_alone: changes.outages.iter().any(|outage| !outage.asleep),
        };
        Ok(Some(Self { mixer: mixer.transpose().map_err(refused)?, rounds, faults, average }))
    }
}
