//! Dividing a network so that few links are cut.
//!
//! The agents are halved again and again. One half grows breadth first from an outermost agent, and
//! then pairs of agents change sides while that cuts fewer links.

use std::cmp::Reverse;
use std::ops::Range;

use pfd_graph::Weights;

use super::share;

/// Later passes find next to nothing.
const MOST_PASSES: usize = 8;

/// For each agent, one of `parts`. Each part has as many agents as its [`share`].
pub(super) fn owners(weights: &Weights, parts: usize) -> Vec<u32> {
    let agents = weights.agents();
    let mut search = Search {
        weights,
        reversed: weights.is_directed().then(|| weights.transposed()),
        parts,
        owners: vec![0; agents],
        is_reached: vec![false; agents],
    };
    search.divide((0..agents as u32).collect(), 0..parts);
    search.owners
}

struct Search<'a> {
    weights: &'a Weights,
    /// Of a directed network, since an arc is cut whichever way it leads.
    reversed: Option<Weights>,
    parts: usize,
    /// For each agent, the first of the parts that it may still go to.
    owners: Vec<u32>,
    is_reached: Vec<bool>,
}

impl Search<'_> {
    fn neighbours(&self, agent: u32) -> impl Iterator<Item = u32> {
        let both = [self.weights].into_iter().chain(&self.reversed);
        both.flat_map(move |it| it.row(agent as usize).0).copied().filter(move |&it| it != agent)
    }

    fn divide(&mut self, agents: Vec<u32>, parts: Range<usize>) {
        if parts.len() < 2 || agents.is_empty() {
            return;
        }
        let middle = parts.start + parts.len() / 2;
        let before = |part| share(self.weights.agents(), part, self.parts).start;
        let kept = before(middle) - before(parts.start);
        // Whoever is reached last lies at the rim, and so is a better start than the one before.
        let mut order = agents;
        for _ in 0..3 {
            order.reverse();
            order = self.breadth_first(&order);
        }
        order[kept..].iter().for_each(|&agent| self.owners[agent as usize] = middle as u32);
        let sides = [parts.start as u32, middle as u32];
        for _ in 0..MOST_PASSES {
            if !self.swap_pairs(&order, sides) {
                break;
            }
        }
        let (low, high) = order.iter().partition(|&&agent| self.owners[agent as usize] == sides[0]);
        drop(order);
        self.divide(low, parts.start..middle);
        self.divide(high, middle..parts.end);
    }

    /// These `agents` of one owner, as a search among them reaches them. It begins anew where they are not connected.
    fn breadth_first(&mut self, agents: &[u32]) -> Vec<u32> {
        let mut is_reached = std::mem::take(&mut self.is_reached);
        let (mut order, mut done) = (Vec::with_capacity(agents.len()), 0);
        for &start in agents {
            let mut reach = |agent: u32, order: &mut Vec<u32>| {
                let is_inside = self.owners[agent as usize] == self.owners[start as usize];
                if is_inside && !std::mem::replace(&mut is_reached[agent as usize], true) {
                    order.push(agent);
                }
            };
            reach(start, &mut order);
            while let Some(&agent) = order.get(done) {
                self.neighbours(agent).for_each(|next| reach(next, &mut order));
                done += 1;
            }
        }
        order.iter().for_each(|&agent| is_reached[agent as usize] = false);
        self.is_reached = is_reached;
        order
    }

    /// How many fewer links are cut if `agent` goes to the other of the `sides`.
    fn gain(&self, agent: u32, sides: [u32; 2]) -> i64 {
        let own = self.owners[agent as usize];
        let owners = self.neighbours(agent).map(|other| self.owners[other as usize]);
        owners.filter(|it| sides.contains(it)).map(|it| if it == own { -1 } else { 1 }).sum()
    }

    /// Pairs the agents of the two `sides` who gain most, and says whether any have changed places.
    fn swap_pairs(&mut self, agents: &[u32], sides: [u32; 2]) -> bool {
        let [low, high] = sides.map(|side| {
            let own = agents.iter().filter(|&&agent| self.owners[agent as usize] == side);
            let mut ranked = Vec::from_iter(own.map(|&it| (Reverse(self.gain(it, sides)), it)));
            ranked.sort_unstable();
            ranked
        });
        let mut has_swapped = false;
        let pairs = low.into_iter().zip(high).take_while(|(low, high)| low.0.0 + high.0.0 > 0);
        for ((_, low), (_, high)) in pairs {
            // Earlier swaps may have changed both gains, and the first move changes the second's.
            let gain = self.gain(low, sides);
            self.owners[low as usize] = sides[1];
            if gain + self.gain(high, sides) > 0 {
                (self.owners[high as usize], has_swapped) = (sides[0], true);
            } else {
                self.owners[low as usize] = sides[0];
            }
        }
        has_swapped
    }
}
