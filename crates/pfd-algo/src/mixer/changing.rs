//! Networks that change from round to round.
//!
//! Each round is a set of links. A link moves its two ends towards each other by its weight, and
//! a missing link's weight stays on the diagonal, so every round's W is symmetric and doubly stochastic.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use pfd_core::Rows;
use pfd_core::random::{Key, index, uniform};
use pfd_graph::Weights;

use super::incidence::{DRAW_EFFORT, Entry, Incidence, decide_links};
use super::remote::Partial;
use super::{Communicator, Mixer, Remote, Share};
use crate::blocks::{combine, in_ranges};
use crate::{Error, Round};

// The children of a round's key, one for each kind of draw.
pub(super) const SLEEP: u64 = 0;
const GOSSIP: u64 = 1;
pub(super) const FAILURES: u64 = 2;

/// What can go wrong in a round.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Faults {
    /// The probability that a link is down.
    pub link_failure: f64,
    /// The probability that an agent sleeps: it neither steps nor talks.
    pub sleep: f64,
    /// Agents who are cut off for a span of iterations.
    pub outages: Vec<Outage>,
}

impl Faults {
    fn check(&self, agents: usize) -> Result<(), pfd_core::Error> {
        for (name, chance) in [("link_failure", self.link_failure), ("sleep", self.sleep)] {
            let is_chance = (0.0..1.0).contains(&chance);
            pfd_core::Error::check(name, chance, is_chance, "from 0 to below 1")?;
        }
        for &agent in self.outages.iter().flat_map(|outage| &outage.agents) {
            let allowed = "below the number of agents";
            pfd_core::Error::check("an agent in an outage", agent as f64, agent < agents, allowed)?;
        }
        Ok(())
    }

    /// With the agents of its outages by their slots, and without those who have none.
    pub(super) fn in_slots(&self, slot: impl Fn(usize) -> Option<usize>) -> Self {
        let mut faults = self.clone();
        for outage in &mut faults.outages {
            outage.agents = outage.agents.iter().filter_map(|&agent| slot(agent)).collect();
        }
        faults
    }

    /// Decides which of the agents in `slots` step and talk in this round.
    pub(super) fn wake(
        &self,
        slots: &[u32],
        round: &Round,
        key: Key,
        activity: &mut [f64],
        reachable: &mut [bool],
    ) {
        let Self { sleep, ref outages, .. } = *self;
        if sleep == 0.0 {
            activity.fill(1.0);
            reachable.fill(true);
        } else {
            let (len, effort) = (slots.len(), DRAW_EFFORT * slots.len());
            in_ranges(len, [(&mut *activity, 1)], round.threads, effort, |range, [activity]| {
                for (&agent, activity) in slots[range].iter().zip(activity) {
                    *activity = f64::from(uniform(&mut key.stream(agent as usize)) >= sleep);
                }
            });
            reachable.iter_mut().zip(&*activity).for_each(|(talks, &awake)| *talks = awake > 0.0);
        }
        for outage in outages.iter().filter(|outage| outage.iterations.contains(&round.iteration)) {
            for &agent in &outage.agents {
                reachable[agent] = false;
                activity[agent] *= f64::from(!outage.asleep);
            }
        }
    }
}

/// Some agents lose all their links for a span of iterations.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outage {
    /// The agents who are cut off.
    pub agents: Vec<usize>,
    /// The iterations in which they are.
    pub iterations: RangeInclusive<u64>,
    /// Whether they also stop learning.
    pub asleep: bool,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    /// The positions in [`Changing::slots`] of the two agents that it joins.
    ends: [u32; 2],
    weight: f64,
}

impl Edge {
    fn ends(&self) -> [usize; 2] {
        self.ends.map(|end| end as usize)
    }
}

/// A periodic sequence of graphs, or pairwise gossip, under [`Faults`]. Clones share the graphs.
#[derive(Clone, Debug)]
pub struct Changing {
    graphs: Arc<[Vec<Edge>]>,
    /// Under gossip, the factor on each agent's gradient when it wakes.
    gossip: Option<Arc<[f64]>>,
    /// The agent in each slot: first those of this process, then their neighbours elsewhere.
    slots: Arc<[u32]>,
    /// How many of the slots are this process's.
    own: usize,
    /// Its outages give agents by their positions in `slots`.
    faults: Faults,
    /// Each graph by its agents, from when it is first used.
    incidences: Arc<[OnceLock<Incidence>]>,
    /// This round's graph.
    turn: usize,
    /// Under gossip, this round's link.
    pair: Edge,
    /// The weight of each link that this round offers, and 0 if it is down.
    live: Vec<f64>,
    messages: u64,
    threads: usize,
    /// The factor on each slot's gradient in this round; 0 if it does not step.
    activity: Vec<f64>,
    /// Whether each slot talks in this round.
    reachable: Vec<bool>,
}

impl Changing {
    /// Iteration t uses graph (t − 1) mod their number. None of them needs to be connected.
    pub fn sequence(graphs: &[&Weights], faults: Faults) -> Result<Self, Error> {
        let agents = check_graphs(graphs, &faults)?;
        let directed = graphs.iter().filter(|graph| graph.is_directed()).count();
        let allowed = "0, since those need a `Directed` mixer";
        pfd_core::Error::check(
            "the number of directed graphs",
            directed as f64,
            directed == 0,
            allowed,
        )?;
        let graphs = graphs.iter().map(|graph| links(graph)).collect();
        Ok(Self::new(graphs, (0..agents as u32).collect(), agents, faults))
    }

    fn new(graphs: Arc<[Vec<Edge>]>, slots: Arc<[u32]>, own: usize, faults: Faults) -> Self {
        Self {
            incidences: graphs.iter().map(|_| OnceLock::new()).collect(),
            turn: 0,
            pair: Edge { ends: [0; 2], weight: 0.0 },
            live: Vec::new(),
            messages: 0,
            threads: 1,
            activity: vec![1.0; slots.len()],
            reachable: vec![true; slots.len()],
            gossip: None,
            graphs,
            slots,
            own,
            faults,
        }
    }

    /// Asynchronous gossip (Boyd and others, 2006): in each iteration one random link wakes, and
    /// its two ends average and step. Agents with many links wake more often, and step less far to
    /// make up for it; otherwise the limit would lean towards their users.
    pub fn gossip(graph: &Weights, faults: Faults) -> Result<Self, Error> {
        let this = Self::sequence(&[graph], faults)?;
        let links = this.graphs[0].len();
        check_some("the number of links for gossip", links)?;
        let mean_degree = 2.0 * links as f64 / graph.agents() as f64;
        // An agent's row has an entry for itself.
        let degree = |agent| graph.row(agent).0.len() - 1;
        let factors = (0..graph.agents()).map(|agent| mean_degree / degree(agent).max(1) as f64);
        Ok(Self { gossip: Some(factors.collect()), ..this })
    }

    /// The part that the communicator's process holds. `None` for gossip, which is one link at a time.
    pub fn remote<'a>(&self, communicator: &'a dyn Communicator) -> Option<Remote<'a, Self>> {
        if self.gossip.is_some() {
            return None;
        }
        let own = communicator.share(self.own);
        let ends = self.graphs.iter().flatten().map(Edge::ends);
        let crossings = ends
            .flat_map(|[i, j]| [(i, j), (j, i)])
            .filter(|(i, j)| own.contains(i) && !own.contains(j));
        Some(Remote::new(self.own, communicator, crossings, |ghosts| self.of_part(&own, ghosts)))
    }

    /// The links and outages that concern the `own` agents, whose other neighbours are `ghosts`.
    fn of_part(&self, own: &Share, ghosts: &[usize]) -> Self {
        let slot = |agent: usize| {
            if own.contains(&agent) {
                Some(own.rows_before(agent))
            } else {
                Some(own.len() + ghosts.binary_search(&agent).ok()?)
            }
        };
        let local = |link: &Edge| {
            let [i, j] = link.ends();
            let ends = [slot(i)? as u32, slot(j)? as u32];
            (own.contains(&i) || own.contains(&j)).then_some(Edge { ends, ..*link })
        };
        let graphs = self.graphs.iter().map(|links| links.iter().filter_map(local).collect());
        let slots = own.iter().chain(ghosts.iter().copied()).map(|agent| agent as u32);
        Self::new(graphs.collect(), slots.collect(), own.len(), self.faults.in_slots(slot))
    }
}

/// The number of agents, which must be the same in all graphs.
pub(super) fn check_graphs(graphs: &[&Weights], faults: &Faults) -> Result<usize, Error> {
    check_some("the number of graphs", graphs.len())?;
    let agents = graphs[0].agents();
    for graph in graphs {
        pfd_core::Error::check_length("each graph", graph.agents(), agents)?;
    }
    faults.check(agents)?;
    Ok(agents)
}

fn check_some(name: &'static str, count: usize) -> Result<(), pfd_core::Error> {
    pfd_core::Error::check(name, count as f64, count > 0, "at least 1").map(drop)
}

/// Each edge once.
fn links(graph: &Weights) -> Vec<Edge> {
    let of_agent = |i: u32| {
        let (columns, weights) = graph.row(i as usize);
        columns
            .iter()
            .zip(weights)
            .filter(move |&(&j, _)| j > i)
            .map(move |(&j, &weight)| Edge { ends: [i, j], weight })
    };
    (0..graph.agents() as u32).flat_map(of_agent).collect()
}

impl Mixer for Changing {
    fn agents(&self) -> usize {
        self.own
    }

    fn begin(&mut self, round: &Round) {
        let key = round.network_key.child(round.iteration);
        let Self { faults, slots, activity, reachable, .. } = self;
        faults.wake(slots, round, key.child(SLEEP), activity, reachable);
        self.threads = round.threads;
        self.turn = ((round.iteration - 1) % self.graphs.len() as u64) as usize;
        let mut offered = &self.graphs[self.turn][..];
        if let Some(factors) = &self.gossip {
            let chosen = offered[index(&mut key.child(GOSSIP).stream(0), offered.len())];
            self.pair = Edge { weight: 0.5, ..chosen };
            offered = std::slice::from_ref(&self.pair);
            let woken = chosen.ends().map(|end| (end, self.activity[end] * factors[end]));
            self.activity.fill(0.0);
            for (agent, factor) in woken {
                self.activity[agent] = factor;
            }
        }
        let failures = key.child(FAILURES);
        let chance = self.faults.link_failure;
        let (slots, reachable, own) = (&self.slots[..], &self.reachable[..], self.own);
        self.messages = decide_links(offered, &mut self.live, round.threads, |link| {
            let [i, j] = link.ends();
            let holds = chance == 0.0
                || uniform(&mut failures.child(slots[i].into()).stream(slots[j] as usize))
                    >= chance;
            (
                reachable[i] & reachable[j] & holds,
                link.weight,
                u64::from(i < own) + u64::from(j < own),
            )
        });
    }

    fn activity(&self) -> Option<&[f64]> {
        let all_awake =
            self.gossip.is_none() && self.faults.sleep == 0.0 && self.faults.outages.is_empty();
        (!all_awake).then_some(&self.activity[..self.own])
    }

    fn messages(&self) -> u64 {
        self.messages
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        self.mix_part(values, values, step, out);
    }
}

impl Partial for Changing {
    fn mix_part(&mut self, values: &Rows, ghosts: &Rows, step: f64, out: &mut Rows) {
        let live = &self.live[..];
        if self.gossip.is_none() && !live.is_empty() {
            let incidence = self.incidences[self.turn].get_or_init(|| {
                let links = self.graphs[self.turn].iter().map(|link| link.ends).enumerate();
                Incidence::new(self.own, links.flat_map(|(at, [i, j])| [(at, i, j), (at, j, i)]))
            });
            let weight = |_, entry: Entry| live[entry.link as usize];
            let task = ([values, ghosts], step, out);
            return incidence.mix(task, self.threads, |_| 1.0, weight, |own, other| other - own);
        }
        combine(out, values, self.threads, |direction, value| value - step * direction);
        if let &[weight] = live
            && weight != 0.0
        {
            let [i, j] = self.pair.ends();
            for (to, from) in [(i, j), (j, i)] {
                for (out, (own, other)) in
                    out[to].iter_mut().zip(values[to].iter().zip(&values[from]))
                {
                    *out += weight * (other - own);
                }
            }
        }
    }
}
