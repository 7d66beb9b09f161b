//! Directed networks that change from round to round.
//!
//! Only one end of a link can make up for its loss. Where agents average it is the receiver, so that
//! rows sum to 1. Where they push it is the sender, so that columns do.

use std::sync::{Arc, OnceLock};

use pfd_core::Rows;
use pfd_core::random::uniform;
use pfd_graph::Weights;

use super::changing::{FAILURES, SLEEP, check_graphs};
use super::incidence::{DRAW_EFFORT, Entry, Incidence, decide_links};
use super::remote::Partial;
use super::{Communicator, Faults, Mixer, Remote, Share};
use crate::blocks::in_ranges;
use crate::{Error, Round};

/// Its ends are positions in [`Directed::slots`].
#[derive(Clone, Copy, Debug)]
struct Link {
    from: u32,
    to: u32,
    weight: f64,
}

#[derive(Clone, Debug)]
struct Graph {
    links: Vec<Link>,
    /// Whether the live links get equal weights. If not, a lost one's weight stays on the diagonal.
    is_even: bool,
    /// The links by their receivers and by their senders, from when they are first used.
    incidences: [OnceLock<Incidence>; 2],
}

impl Graph {
    fn new(links: Vec<Link>, is_even: bool) -> Self {
        Self { links, is_even, incidences: Default::default() }
    }

    fn incidence(&self, slots: usize, of_senders: bool) -> &Incidence {
        self.incidences[usize::from(of_senders)].get_or_init(|| {
            let ends = self.links.iter().enumerate().map(|(at, &Link { from, to, .. })| {
                if of_senders { (at, from, to) } else { (at, to, from) }
            });
            Incidence::new(slots, ends)
        })
    }
}

/// What is drawn for one round.
#[derive(Clone, Debug, Default)]
struct Live {
    graph: usize,
    /// For each link 0 if it is down, and else its weight, or 1 in an even graph.
    weights: Vec<f64>,
    messages: u64,
    threads: usize,
}

/// A periodic sequence of directed graphs under [`Faults`]. Clones share the graphs.
#[derive(Clone, Debug)]
pub struct Directed {
    graphs: Arc<[Graph]>,
    pushes: bool,
    fails_both_ways: bool,
    /// The agent in each slot: those of this process, their neighbours elsewhere, and any others
    /// to which those send.
    slots: Arc<[u32]>,
    /// How many of the slots are this process's.
    own: usize,
    /// Its outages give agents by their positions in `slots`.
    faults: Faults,
    live: Live,
    /// This round's diagonal.
    kept: Vec<f64>,
    activity: Vec<f64>,
    reachable: Vec<bool>,
}

impl Directed {
    /// Each agent averages itself and those that it hears. Iteration t uses graph (t − 1) mod their number.
    pub fn averaging(graphs: &[&Weights], faults: Faults) -> Result<Self, Error> {
        Self::new(graphs, false, faults)
    }

    /// Each agent splits its value between itself and those that it reaches, by each graph's
    /// [shares](Weights::shares).
    pub fn pushing(shares: &[&Weights], faults: Faults) -> Result<Self, Error> {
        Self::new(shares, true, faults)
    }

    /// Lets an arc fail together with the one back, in the rounds in which [`super::Changing`] loses that edge.
    pub fn failing_both_ways(self) -> Self {
        Self { fails_both_ways: true, ..self }
    }

    fn new(graphs: &[&Weights], pushes: bool, faults: Faults) -> Result<Self, Error> {
        let agents = check_graphs(graphs, &faults)?;
        let graph = |weights: &&Weights| {
            let link = |(column, row): (usize, usize)| {
                let (from, to) = if pushes { (row, column) } else { (column, row) };
                Link { from: from as u32, to: to as u32, weight: weights.get(row, column) }
            };
            Graph::new(weights.arcs().map(link).collect(), weights.is_even())
        };
        Ok(Self {
            graphs: graphs.iter().map(graph).collect(),
            pushes,
            fails_both_ways: false,
            slots: (0..agents as u32).collect(),
            own: agents,
            faults,
            live: Live::default(),
            kept: vec![1.0; agents],
            activity: vec![1.0; agents],
            reachable: vec![true; agents],
        })
    }

    /// The part that the communicator's process holds.
    pub fn remote<'a>(&self, communicator: &'a dyn Communicator) -> Remote<'a, Self> {
        let own = communicator.share(self.own);
        let crossings = self
            .ends()
            .flat_map(|[i, j]| [(i, j), (j, i)])
            .filter(|(i, j)| own.contains(i) && !own.contains(j));
        Remote::new(self.own, communicator, crossings, |ghosts| self.of_part(&own, ghosts))
    }

    fn ends(&self) -> impl Iterator<Item = [usize; 2]> {
        let links = self.graphs.iter().flat_map(|graph| &graph.links);
        links.map(|link| [link.from as usize, link.to as usize])
    }

    /// The links and outages that concern the `own` agents, whose other neighbours are `ghosts`.
    fn of_part(&self, own: &Share, ghosts: &[usize]) -> Self {
        let is_near = |agent: usize| own.contains(&agent) || ghosts.binary_search(&agent).is_ok();
        // What a neighbour pushes to this process depends on all the links that it has.
        let matters = |[from, to]: [usize; 2]| {
            own.contains(&from) || own.contains(&to) || self.pushes && is_near(from)
        };
        let receivers = self.ends().filter(|&ends| matters(ends)).map(|[_, to]| to);
        let mut far = Vec::from_iter(receivers.filter(|&to| !is_near(to)));
        far.sort_unstable();
        far.dedup();
        let slot = |agent: usize| match ghosts.binary_search(&agent) {
            _ if own.contains(&agent) => Some(own.rows_before(agent)),
            Ok(ghost) => Some(own.len() + ghost),
            Err(_) => Some(own.len() + ghosts.len() + far.binary_search(&agent).ok()?),
        };
        let local = |link: &Link| {
            let [from, to] = [link.from as usize, link.to as usize];
            let local = Link { from: slot(from)? as u32, to: slot(to)? as u32, ..*link };
            matters([from, to]).then_some(local)
        };
        let graph = |graph: &Graph| {
            Graph::new(graph.links.iter().filter_map(local).collect(), graph.is_even)
        };
        let agents = own.iter().chain(ghosts.iter().chain(&far).copied());
        let slots: Arc<[u32]> = agents.map(|agent| agent as u32).collect();
        Self {
            graphs: self.graphs.iter().map(graph).collect(),
            pushes: self.pushes,
            fails_both_ways: self.fails_both_ways,
            own: own.len(),
            faults: self.faults.in_slots(slot),
            live: Live::default(),
            kept: vec![1.0; slots.len()],
            activity: vec![1.0; slots.len()],
            reachable: vec![true; slots.len()],
            slots,
        }
    }
}

impl Mixer for Directed {
    fn agents(&self) -> usize {
        self.own
    }

    fn begin(&mut self, round: &Round) {
        let Self { faults, slots, activity, reachable, live, kept, .. } = self;
        let key = round.network_key.child(round.iteration);
        faults.wake(slots, round, key.child(SLEEP), activity, reachable);
        live.threads = round.threads;
        live.graph = ((round.iteration - 1) % self.graphs.len() as u64) as usize;
        let graph = &self.graphs[live.graph];
        let (failures, chance) = (key.child(FAILURES), faults.link_failure);
        live.messages = decide_links(&graph.links, &mut live.weights, round.threads, |link| {
            let [from, to] = [link.from as usize, link.to as usize];
            let (mut i, mut j) = (slots[from], slots[to]);
            if self.fails_both_ways {
                (i, j) = (i.min(j), i.max(j));
            }
            let holds = chance == 0.0
                || uniform(&mut failures.child(i.into()).stream(j as usize)) >= chance;
            let weight = if graph.is_even { 1.0 } else { link.weight };
            (reachable[from] & reachable[to] & holds, weight, u64::from(from < self.own))
        });

        let (keepers, weights) = (graph.incidence(slots.len(), self.pushes), &live.weights[..]);
        let effort = DRAW_EFFORT * (slots.len() + weights.len());
        in_ranges(slots.len(), [(kept, 1)], round.threads, effort, |slots, [kept]| {
            for (slot, kept) in slots.zip(kept) {
                let weights = keepers.of(slot).iter().map(|entry| weights[entry.link as usize]);
                *kept = match graph.is_even {
                    true => weights.fold(1.0, |parts, part| parts + part).recip(),
                    false => weights.fold(1.0, |rest, weight| rest - weight),
                };
            }
        });
    }

    fn activity(&self) -> Option<&[f64]> {
        let all_awake = self.faults.sleep == 0.0 && self.faults.outages.is_empty();
        (!all_awake).then_some(&self.activity[..self.own])
    }

    fn messages(&self) -> u64 {
        self.live.messages
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        self.mix_part(values, values, step, out);
    }
}

impl Partial for Directed {
    fn mix_part(&mut self, values: &Rows, ghosts: &Rows, step: f64, out: &mut Rows) {
        let (graph, live, kept) =
            (&self.graphs[self.live.graph], &self.live.weights[..], &self.kept[..]);
        let weight = |agent: usize, Entry { link, other }| {
            let keeper = if self.pushes { other as usize } else { agent };
            // No link is up before the first round.
            let weight = live.get(link as usize).copied().unwrap_or(0.0);
            if graph.is_even { weight * kept[keeper] } else { weight }
        };
        let (receivers, task) = (graph.incidence(kept.len(), false), ([values, ghosts], step, out));
        receivers.mix(task, self.live.threads, |agent| kept[agent], weight, |_, other| other);
    }
}
