//! Which process holds which agents.

use std::ops::Range;
use std::sync::Arc;

use pfd_graph::Weights;

use super::bisection;

/// The agents of process `part` out of `parts`. Each gets at least one if `parts` ≤ `agents`.
pub fn share(agents: usize, part: usize, parts: usize) -> Range<usize> {
    agents * part / parts..agents * (part + 1) / parts
}

/// The process that holds each agent. Each holds as many as its [`share`] has.
#[derive(Clone, Debug)]
pub struct Owners {
    agents: usize,
    parts: usize,
    /// `None` if each process holds its [`share`].
    each: Option<Arc<[u32]>>,
}

impl Owners {
    /// Each of `parts` processes holds its [`share`].
    pub fn consecutive(agents: usize, parts: usize) -> Self {
        Self { agents, parts, each: None }
    }

    /// Owners between whom few links run, the same on every call.
    ///
    /// Kernels are faster on consecutive agents. Those stay if they cut at most one link in 50, or
    /// if the search saves less than a quarter of what they cut.
    pub fn cutting_few_links(weights: &Weights, parts: usize) -> Self {
        let consecutive = Self::consecutive(weights.agents(), parts);
        let cut = consecutive.cut_links(weights);
        if 50 * cut <= links(weights).count() {
            return consecutive;
        }
        let found = Self { each: Some(bisection::owners(weights, parts).into()), ..consecutive };
        if 4 * found.cut_links(weights) <= 3 * cut { found } else { consecutive }
    }

    /// The number of agents.
    pub fn agents(&self) -> usize {
        self.agents
    }

    /// The process that holds `agent`.
    #[inline]
    pub fn of(&self, agent: usize) -> usize {
        match &self.each {
            None => ((agent + 1) * self.parts - 1) / self.agents,
            Some(each) => each[agent] as usize,
        }
    }

    /// The process that holds all these `agents`, if one does.
    pub fn of_all(&self, mut agents: Range<usize>) -> Option<usize> {
        let last = self.of(agents.clone().next_back()?);
        let is_sole = match self.each {
            None => self.of(agents.start) == last,
            Some(_) => agents.all(|agent| self.of(agent) == last),
        };
        is_sole.then_some(last)
    }

    /// The agents that process `part` holds.
    pub fn share(&self, part: usize) -> Share {
        match self.each {
            None => Share::Consecutive(share(self.agents, part, self.parts)),
            Some(_) => {
                let own = (0..self.agents).filter(|&agent| self.of(agent) == part);
                Share::Scattered(own.map(|agent| agent as u32).collect())
            }
        }
    }

    /// The edges, or on a directed network the arcs, whose ends have different owners.
    pub fn cut_links(&self, weights: &Weights) -> usize {
        links(weights).filter(|&(i, j)| self.of(i) != self.of(j)).count()
    }
}

fn links(weights: &Weights) -> impl Iterator<Item = (usize, usize)> {
    weights.arcs().filter(|(from, to)| from < to || weights.is_directed())
}

/// The agents that one process holds. Its rows have them in the order of their numbers.
#[derive(Clone, Debug)]
pub enum Share {
    /// All in a range.
    Consecutive(Range<usize>),
    /// These, in ascending order.
    Scattered(Arc<[u32]>),
}

impl Share {
    /// How many they are.
    pub fn len(&self) -> usize {
        self.rows_before(usize::MAX)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many of them have a lower number than `agent`, which is its row if it is among them.
    #[inline]
    pub fn rows_before(&self, agent: usize) -> usize {
        match self {
            Self::Consecutive(own) => agent.clamp(own.start, own.end) - own.start,
            Self::Scattered(own) => own.partition_point(|&own| (own as usize) < agent),
        }
    }

    /// Whether `agent` is among them.
    #[inline]
    pub fn contains(&self, agent: &usize) -> bool {
        match self {
            Self::Consecutive(own) => own.contains(agent),
            Self::Scattered(own) => own.binary_search(&(*agent as u32)).is_ok(),
        }
    }

    /// The agent in each row.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).map(move |row| match self {
            Self::Consecutive(own) => own.start + row,
            Self::Scattered(own) => own[row] as usize,
        })
    }
}
