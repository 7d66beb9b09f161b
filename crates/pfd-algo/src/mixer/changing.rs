//! Networks that change from round to round.
//!
//! Each round is a set of links. A link moves its two ends towards each other by its weight, and
//! what is not sent stays at home, so every round's W is symmetric and doubly stochastic.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use pfd_core::Rows;
use pfd_core::random::{Key, index, uniform};
use pfd_graph::Weights;

use super::{Alone, Courier, Mixer, Partial, Remote, share};
use crate::{Error, Round};

/// What can go wrong in a round.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faults {
    /// The chance that a link is down.
    pub link_failure: f64,
    /// The chance that an agent sleeps: it neither steps nor talks.
    pub sleep: f64,
    /// Agents who are away for a span.
    pub outages: Vec<Outage>,
}

/// Some agents lose all their links for a span of iterations.
#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    /// Who.
    pub agents: Vec<usize>,
    /// When.
    pub iterations: RangeInclusive<u64>,
    /// Whether they also stop learning.
    pub asleep: bool,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    /// Their slots.
    ends: [u32; 2],
    weight: f64,
}

/// A periodic sequence of graphs, or pairwise gossip, under [`Faults`]. Clones share the graphs.
#[derive(Clone, Debug)]
pub struct Changing {
    graphs: Arc<[Vec<Link>]>,
    /// Under gossip, the factor on each agent's gradient when it wakes.
    gossip: Option<Arc<[f64]>>,
    /// The agent in each slot: first those of this process, then their neighbours elsewhere.
    slots: Arc<[u32]>,
    own: usize,
    /// Its outages name slots.
    faults: Faults,
    live: Vec<Link>,
    activity: Vec<f64>,
    reachable: Vec<bool>,
}

impl Changing {
    /// Iteration t uses graph (t − 1) mod their number. None of them needs to be connected.
    pub fn sequence(graphs: &[&Weights], faults: Faults) -> Result<Self, Error> {
        let agents = graphs.first().map_or(0, |first| first.agents());
        pfd_core::Error::check(
            "the number of graphs",
            graphs.len() as f64,
            !graphs.is_empty(),
            "at least 1",
        )?;
        graphs.iter().try_for_each(|graph| {
            pfd_core::Error::check_length("each graph", graph.agents(), agents)
        })?;
        for (name, chance) in [("link_failure", faults.link_failure), ("sleep", faults.sleep)] {
            pfd_core::Error::check(
                name,
                chance,
                (0.0..1.0).contains(&chance),
                "from 0 to below 1",
            )?;
        }
        for &agent in faults.outages.iter().flat_map(|outage| &outage.agents) {
            pfd_core::Error::check(
                "an agent in an outage",
                agent as f64,
                agent < agents,
                "below the number of agents",
            )?;
        }
        let graphs: Arc<[Vec<Link>]> = graphs.iter().map(|graph| links(graph)).collect();
        let live = Vec::with_capacity(graphs.iter().map(Vec::len).max().unwrap_or(0));
        Ok(Self {
            graphs,
            gossip: None,
            slots: (0..agents as u32).collect(),
            own: agents,
            faults,
            live,
            activity: vec![1.0; agents],
            reachable: vec![true; agents],
        })
    }

    /// Asynchronous gossip (Boyd and others, 2006): in each iteration one random link wakes, and
    /// its two ends average and step. Agents with many links wake more often, and step less far to
    /// make up for it; otherwise the limit would lean towards their users.
    pub fn gossip(graph: &Weights, faults: Faults) -> Result<Self, Error> {
        let this = Self::sequence(&[graph], faults)?;
        let links = this.graphs[0].len();
        pfd_core::Error::check(
            "the number of links for gossip",
            links as f64,
            links > 0,
            "at least 1",
        )?;
        let mean_degree = 2.0 * links as f64 / graph.agents() as f64;
        let factors = (0..graph.agents())
            .map(|agent| mean_degree / (graph.row(agent).0.len() - 1).max(1) as f64);
        Ok(Self { gossip: Some(factors.collect()), ..this })
    }

    /// The part of it that the courier's process holds. `None` for gossip, which is one link at a time.
    pub fn remote<'a>(&self, courier: &'a dyn Courier) -> Option<Remote<'a, Self>> {
        let (part, parts) = courier.place();
        let own = share(self.own, part, parts);
        let ends = self.graphs.iter().flatten().map(|link| link.ends.map(|end| end as usize));
        let crossings = ends
            .flat_map(|[i, j]| [(i, j), (j, i)])
            .filter(|(i, j)| own.contains(i) && !own.contains(j));
        self.gossip.is_none().then(|| {
            Remote::new(self.own, courier, crossings, |ghosts| self.of_part(own.clone(), ghosts))
        })
    }

    fn of_part(&self, own: Range<usize>, ghosts: &[usize]) -> Self {
        let slot = |agent: usize| {
            if own.contains(&agent) {
                Some(agent - own.start)
            } else {
                Some(own.len() + ghosts.binary_search(&agent).ok()?)
            }
        };
        let local = |link: &Link| {
            let [i, j] = link.ends.map(|end| end as usize);
            Some(Link { ends: [slot(i)? as u32, slot(j)? as u32], ..*link })
                .filter(|_| own.contains(&i) || own.contains(&j))
        };
        let mut faults = self.faults.clone();
        faults.outages.iter_mut().for_each(|outage| {
            outage.agents = outage.agents.iter().filter_map(|&agent| slot(agent)).collect()
        });
        let slots: Arc<[u32]> =
            own.clone().chain(ghosts.iter().copied()).map(|agent| agent as u32).collect();
        let graphs =
            self.graphs.iter().map(|links| links.iter().filter_map(local).collect()).collect();
        let (activity, reachable) = (vec![1.0; slots.len()], vec![true; slots.len()]);
        Self {
            graphs,
            gossip: None,
            slots,
            own: own.len(),
            faults,
            live: Vec::new(),
            activity,
            reachable,
        }
    }

    fn wake(&mut self, iteration: u64, key: Key) {
        for (agent, (activity, reachable)) in
            self.slots.iter().zip(self.activity.iter_mut().zip(&mut self.reachable))
        {
            *reachable = self.faults.sleep == 0.0
                || uniform(&mut key.stream(*agent as usize)) >= self.faults.sleep;
            *activity = f64::from(*reachable);
        }
        for outage in
            self.faults.outages.iter().filter(|outage| outage.iterations.contains(&iteration))
        {
            for &agent in &outage.agents {
                self.reachable[agent] = false;
                self.activity[agent] *= f64::from(!outage.asleep);
            }
        }
    }
}

fn links(graph: &Weights) -> Vec<Link> {
    let of_agent = |i: u32| {
        let (columns, weights) = graph.row(i as usize);
        columns
            .iter()
            .zip(weights)
            .filter(move |&(&j, _)| j > i)
            .map(move |(&j, &weight)| Link { ends: [i, j], weight })
    };
    (0..graph.agents() as u32).flat_map(of_agent).collect()
}

impl Mixer for Changing {
    fn agents(&self) -> usize {
        self.own
    }

    fn begin(&mut self, round: &Round) {
        let key = round.network_key.child(round.iteration);
        self.wake(round.iteration, key.child(0));
        let mut offered =
            &self.graphs[((round.iteration - 1) % self.graphs.len() as u64) as usize][..];
        let pair;
        if let Some(factors) = &self.gossip {
            pair = [Link {
                weight: 0.5,
                ..offered[index(&mut key.child(1).stream(0), offered.len())]
            }];
            offered = &pair;
            let woken = pair[0]
                .ends
                .map(|end| (end as usize, self.activity[end as usize] * factors[end as usize]));
            self.activity.fill(0.0);
            woken.into_iter().for_each(|(agent, factor)| self.activity[agent] = factor);
        }
        let (failures, chance) = (key.child(2), self.faults.link_failure);
        let is_up = |link: &&Link| {
            let [i, j] = link.ends.map(|end| end as usize);
            self.reachable[i]
                & self.reachable[j]
                & (uniform(
                    &mut failures.child(self.slots[i].into()).stream(self.slots[j] as usize),
                ) >= chance)
        };
        self.live.clear();
        self.live.extend(offered.iter().filter(is_up));
    }

    fn activity(&self) -> Option<&[f64]> {
        let all_awake =
            self.gossip.is_none() && self.faults.sleep == 0.0 && self.faults.outages.is_empty();
        (!all_awake).then_some(&self.activity[..self.own])
    }

    fn messages(&self) -> u64 {
        self.live.iter().flat_map(|link| link.ends).filter(|&end| (end as usize) < self.own).count()
            as u64
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        self.mix_part(values, values, step, out);
    }
}

impl Partial for Changing {
    fn mix_part(&mut self, values: &Rows, ghosts: &Rows, step: f64, out: &mut Rows) {
        Alone(self.own).mix(values, step, out);
        let (stride, out) = (values.stride(), out.padded_mut());
        let row = |slot: usize| match slot.checked_sub(self.own) {
            None => &values.padded()[slot * stride..][..stride],
            Some(ghost) => &ghosts.padded()[ghost * stride..][..stride],
        };
        pfd_core::simd::dispatch(
            #[inline(always)]
            || {
                for &Link { ends: [i, j], weight } in &self.live {
                    for (own, other) in [(i as usize, j as usize), (j as usize, i as usize)] {
                        if own < self.own {
                            for (out, (own, other)) in
                                out[own * stride..].iter_mut().zip(row(own).iter().zip(row(other)))
                            {
                                *out += weight * (other - own);
                            }
                        }
                    }
                }
            },
        );
    }
}
