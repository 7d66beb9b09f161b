//! Weights that need not be symmetric, and matrices that are derived from others.

use super::Weights;

/// A sum this close to 1 is 1.
const ROUNDING: f64 = 1e-12;

impl Weights {
    /// R: each agent takes the plain mean of itself and those that it hears along `arcs`.
    pub(crate) fn plain_mean(agents: usize, arcs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut mean = Self::from_links(agents, arcs.map(|(from, to)| (to, from, 0.0)).collect());
        for ends in mean.row_starts.windows(2) {
            mean.entries[ends[0]..ends[1]].fill(1.0 / (ends[1] - ends[0]) as f64);
        }
        Self { is_even: true, ..mean }
    }

    /// From entries (row, column, weight) off the diagonal, which takes what is left of each row.
    pub(crate) fn from_links(agents: usize, mut links: Vec<(usize, usize, f64)>) -> Self {
        links.sort_by_key(|&(i, j, _)| (i, j));
        let mut kept = vec![1.0; agents];
        links.iter().for_each(|&(i, _, weight)| kept[i] -= weight);
        links.extend(kept.into_iter().enumerate().map(|(i, kept)| (i, i, kept)));
        Self::from_entries(agents, links)
    }

    /// Entries in the same place are added up. Every row must have its diagonal among them.
    fn from_entries(agents: usize, mut all: Vec<(usize, usize, f64)>) -> Self {
        all.sort_by_key(|&(i, j, _)| (i, j));
        let (mut row_starts, mut columns, mut entries) = (vec![0; agents + 1], vec![], vec![]);
        for same in all.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            columns.push(same[0].1 as u32);
            entries.push(same.iter().map(|entry| entry.2).sum());
            row_starts[same[0].0 + 1] = columns.len();
        }
        Self {
            row_starts,
            columns,
            entries,
            closed_form: None,
            is_directed: true,
            is_even: false,
            own_shares: None,
        }
    }

    fn all_entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.agents()).flat_map(|i| self.entries_of(i).map(move |(j, weight)| (i, j, weight)))
    }

    fn links(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.all_entries().filter(|(i, j, _)| i != j)
    }

    /// Whether they are those of a directed network, and so need not be symmetric.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// Whether each row is the plain mean over a directed network's arcs, whichever those are.
    pub fn is_even(&self) -> bool {
        self.is_even
    }

    /// Whether the columns sum to 1 too, so that mixing keeps the agents' mean.
    pub fn is_doubly_stochastic(&self) -> bool {
        let mut sums = vec![0.0; self.agents()];
        self.all_entries().for_each(|(_, j, weight)| sums[j] += weight);
        !self.is_directed || sums.iter().all(|sum| (sum - 1.0).abs() < ROUNDING)
    }

    /// Every sender j with its receiver i, for the entries Wᵢⱼ off the diagonal, row by row.
    pub fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.links().map(|(to, from, _)| (from, to))
    }

    /// Aᵀ, whose row j says how agent j splits its value between itself and those that it sends to:
    /// equally, unless a directed matrix of one's own has columns that sum to 1.
    pub fn shares(&self) -> Self {
        let even = || Self::plain_mean(self.agents(), self.arcs().map(|(from, to)| (to, from)));
        self.own_shares.as_deref().cloned().unwrap_or_else(even)
    }

    /// The transpose, which takes [`Self::shares`] to the A that mixes.
    pub fn transposed(&self) -> Self {
        let entries = self.all_entries().map(|(i, j, weight)| (j, i, weight));
        Self {
            is_directed: self.is_directed,
            ..Self::from_entries(self.agents(), entries.collect())
        }
    }

    /// With only the arcs, from a sender to a receiver, that pass a test. An [even](Self::is_even)
    /// row is the mean of those that are left; in any other, the diagonal takes what is dropped.
    pub fn restricted(&self, keeps: &dyn Fn(usize, usize) -> bool) -> Self {
        let kept = match self.is_even {
            true => Self::plain_mean(self.agents(), self.arcs().filter(|arc| keeps(arc.0, arc.1))),
            false => {
                let links = self.links().filter(|&(to, from, _)| keeps(from, to));
                Self::from_links(self.agents(), links.collect())
            }
        };
        let of_shares = |shares: &Self| Box::new(shares.restricted(&|to, from| keeps(from, to)));
        let own_shares = self.own_shares.as_deref().map(of_shares);
        Self { is_directed: self.is_directed, own_shares, ..kept }
    }

    /// The expected matrix where a row is `awake` with one chance, and then has each of its links
    /// with the chance `live`, as in [`Self::restricted`].
    pub fn expected(&self, awake: f64, live: f64) -> Self {
        let links = self.links().map(|(i, j, weight)| {
            if !self.is_even || live == 1.0 {
                return (i, j, awake * live * weight);
            }
            // The row keeps E 1/(1 + X), for a binomial number X of links.
            let entries = self.row(i).0.len() as f64;
            let kept = (1.0 - (1.0 - live).powf(entries)) / (entries * live);
            (i, j, awake * (1.0 - kept) / (entries - 1.0))
        });
        Self { is_directed: self.is_directed, ..Self::from_links(self.agents(), links.collect()) }
    }

    /// The mean of some matrices of one size.
    ///
    /// # Panics
    /// If there are none.
    pub fn mean(rounds: &[Self]) -> Self {
        let entries = rounds.iter().flat_map(Self::all_entries);
        let entries = entries.map(|(i, j, weight)| (i, j, weight / rounds.len() as f64));
        let is_directed = rounds.iter().any(Self::is_directed);
        Self { is_directed, ..Self::from_entries(rounds[0].agents(), entries.collect()) }
    }
}
