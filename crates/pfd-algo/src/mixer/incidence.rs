//! A round's links as each agent sees them, so that threads can mix blocks of agents.
//!
//! An agent adds up its links in the order of the graph's list, in whatever block it falls.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering};

use pfd_core::Rows;
use pfd_core::simd::dispatch;

use crate::blocks::{in_blocks, in_ranges};

/// The work of one random draw, relative to one addition.
pub(super) const DRAW_EFFORT: usize = 4;

/// One of an agent's links.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// Its position in the graph's list.
    pub link: u32,
    /// The slot at its other end.
    pub other: u32,
}

/// The links of each slot.
#[derive(Clone, Debug)]
pub(super) struct Incidence {
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

impl Incidence {
    /// For the first `slots`, from each link's position, the slot that it is listed under, and its other end.
    pub fn new(slots: usize, ends: impl Iterator<Item = (usize, u32, u32)> + Clone) -> Self {
        let ends = ends.filter(|&(_, slot, _)| (slot as usize) < slots);
        let mut starts = vec![0; slots + 1];
        ends.clone().for_each(|(_, slot, _)| starts[slot as usize + 1] += 1);
        (0..slots).for_each(|slot| starts[slot + 1] += starts[slot]);
        let (mut entries, mut next) =
            (vec![Entry::default(); starts[slots] as usize], starts.clone());
        for (link, slot, other) in ends {
            entries[next[slot as usize] as usize] = Entry { link: link as u32, other };
            next[slot as usize] += 1;
        }
        Self { starts, entries }
    }

    #[inline(always)]
    pub fn of(&self, slot: usize) -> &[Entry] {
        &self.entries[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }

    /// outᵢ ← kept(i)·ownᵢ − step·outᵢ + Σ weight(i, link)·pull(ownᵢ, other) over the links whose weight is not 0.
    /// The slots after those of `values` are the `ghosts`.
    #[inline]
    pub fn mix(
        &self,
        ([values, ghosts], step, out): ([&Rows; 2], f64, &mut Rows),
        threads: usize,
        kept: impl Fn(usize) -> f64 + Sync,
        weight: impl Fn(usize, Entry) -> f64 + Sync,
        pull: impl Fn(f64, f64) -> f64 + Sync,
    ) {
        let (own, stride) = (values.len(), values.stride());
        let (values, ghosts) = (values.padded(), ghosts.padded());
        let passes = 1 + self.entries.len() / own.max(1);
        if stride == 1 {
            let number = |slot: usize| if slot < own { values[slot] } else { ghosts[slot - own] };
            return in_blocks([out], threads, DRAW_EFFORT * passes, |agents, [out]| {
                for (agent, out) in agents.zip(out) {
                    let own = values[agent];
                    let mut sum = kept(agent) * own - step * *out;
                    for &entry in self.of(agent) {
                        let weight = weight(agent, entry);
                        let pull = pull(own, number(entry.other as usize)).to_bits();
                        // No branch, since which links are down cannot be foreseen.
                        sum +=
                            weight * f64::from_bits(select_unpredictable(weight == 0.0, 0, pull));
                    }
                    *out = sum;
                }
            });
        }
        let row = |slot: usize| match slot.checked_sub(own) {
            None => &values[slot * stride..][..stride],
            Some(ghost) => &ghosts[ghost * stride..][..stride],
        };
        in_blocks([out], threads, passes, |agents, [out]| {
            dispatch(
                #[inline(always)]
                || {
                    for (agent, out) in agents.zip(out.chunks_exact_mut(stride)) {
                        let (own, kept) = (row(agent), kept(agent));
                        for (out, own) in out.iter_mut().zip(own) {
                            *out = kept * own - step * *out;
                        }
                        for &entry in self.of(agent) {
                            let weight = weight(agent, entry);
                            if weight != 0.0 {
                                let pairs = own.iter().zip(row(entry.other as usize));
                                for (out, (&own, &other)) in out.iter_mut().zip(pairs) {
                                    *out += weight * pull(own, other);
                                }
                            }
                        }
                    }
                },
            );
        });
    }
}

/// Sets each link's weight in this round, 0 if it is down, and counts the messages. `decide` gives whether a
/// link is up, and if so its weight and its messages.
#[inline]
pub(super) fn decide_links<L: Sync>(
    links: &[L],
    weights: &mut Vec<f64>,
    threads: usize,
    decide: impl Fn(&L) -> (bool, f64, u64) + Sync,
) -> u64 {
    weights.resize(links.len(), 0.0);
    let (messages, effort) = (AtomicU64::new(0), 2 * DRAW_EFFORT * links.len());
    in_ranges(links.len(), [(weights, 1)], threads, effort, |range, [weights]| {
        let mut sent = 0;
        for (link, weight) in links[range].iter().zip(weights) {
            let (is_up, if_up, messages) = decide(link);
            *weight = f64::from_bits(select_unpredictable(is_up, if_up.to_bits(), 0));
            sent += u64::from(is_up) * messages;
        }
        messages.fetch_add(sent, Ordering::Relaxed);
    });
    messages.into_inner()
}
