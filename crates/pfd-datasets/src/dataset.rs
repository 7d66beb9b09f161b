//! Numeric rows with their labels, and how they are shared among agents.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pfd_core::Rows;
use pfd_core::kernel::LANES;
use pfd_core::random::{self, Stream};
use pfd_core::vector::dot;
use prefetch_index::prefetch_index;

use crate::divided::Others;
use crate::sparse_rows::{Row, SparseRows};
use crate::{Error, Peers, dense_rows};

/// Feature rows as the model sees them, each with its label.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    features: Features,
    labels: Vec<f64>,
    /// `None` if all are 1.
    weights: Option<Vec<f64>>,
}

#[derive(Clone, Debug)]
enum Features {
    Dense(Rows),
    /// With the dense copy, once [`Examples::features`] is called.
    Sparse(SparseRows, OnceLock<Rows>),
}

impl PartialEq for Features {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Dense(own), Self::Dense(other)) => own == other,
            (Self::Sparse(own, _), Self::Sparse(other, _)) => own == other,
            _ => false,
        }
    }
}

impl Examples {
    /// Pairs rows with labels: 0 or 1 for classes, any number for regression.
    pub fn new(features: Rows, labels: Vec<f64>) -> Result<Self, Error> {
        if features.len() != labels.len() {
            return Err(Error::Length {
                of: "labels",
                expected: features.len(),
                found: labels.len(),
            });
        }
        Ok(Self { features: Features::Dense(features), labels, weights: None })
    }

    pub(crate) fn of_sparse(rows: SparseRows, labels: Vec<f64>) -> Self {
        Self { features: Features::Sparse(rows, OnceLock::new()), labels, weights: None }
    }

    /// Lets each row count by its weight, which must be above 0.
    pub fn weighted(self, weights: Vec<f64>) -> Result<Self, Error> {
        pfd_core::Error::check_length("the rows' weights", weights.len(), self.labels.len())?;
        for &weight in &weights {
            pfd_core::Error::check("a row's weight", weight, weight > 0.0, "above 0")?;
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        match &self.features {
            Features::Dense(rows) => rows.width(),
            Features::Sparse(rows, _) => rows.background.len(),
        }
    }

    /// Whether each row is stored as the few entries in which it differs from [`Self::background`].
    pub fn is_sparse(&self) -> bool {
        matches!(self.features, Features::Sparse(..))
    }

    /// What sparse rows hold wherever they have no entry. It is empty for dense rows.
    pub fn background(&self) -> &[f64] {
        match &self.features {
            Features::Dense(_) => &[],
            Features::Sparse(rows, _) => &rows.background,
        }
    }

    /// The columns and the values of a row's entries, if the rows are sparse.
    pub fn entries(&self, row: usize) -> Option<(&[u32], &[f64])> {
        match &self.features {
            Features::Dense(_) => None,
            Features::Sparse(rows, _) => Some(rows.entries(row)),
        }
    }

    /// What a row adds to the background.
    #[inline]
    pub(crate) fn row(&self, row: usize) -> Row<'_> {
        match &self.features {
            Features::Dense(rows) => Row::Dense(rows[row].into()),
            Features::Sparse(rows, _) => rows.row(row),
        }
    }

    /// The memory that the features take.
    pub fn bytes(&self) -> usize {
        match &self.features {
            Features::Dense(rows) => size_of_val(rows.padded()),
            Features::Sparse(rows, _) => rows.bytes(),
        }
    }

    /// Writes a row's features to `out`, which must be as long.
    #[inline]
    pub fn write(&self, row: usize, out: &mut [f64]) {
        match &self.features {
            Features::Dense(rows) => out.copy_from_slice(&rows[row]),
            Features::Sparse(rows, _) => rows.write(row, out),
        }
    }

    /// Starts to bring a dense row into the cache.
    pub(crate) fn prefetch(&self, row: usize) {
        if let Features::Dense(rows) = &self.features {
            let own = &rows[row];
            (0..own.len()).step_by(LANES).for_each(|k| prefetch_index(own, k));
        }
    }

    /// A copy of these rows' features.
    pub fn gather(&self, rows: &[usize]) -> Rows {
        let mut gathered = Rows::zeros(rows.len(), self.width());
        gathered.iter_mut().zip(rows).for_each(|(out, &row)| self.write(row, out));
        gathered
    }

    /// ⟨x, θ⟩ of every row, in time that follows the numbers stored.
    pub fn scores(&self, theta: &[f64]) -> Vec<f64> {
        let theta = Rows::from_fn(1, self.width(), |_, k| theta.get(k).copied().unwrap_or(0.0));
        self.scores_of(0..self.labels.len(), &theta).remove(0)
    }

    /// Those of some `rows`, for each of the `thetas`.
    pub(crate) fn scores_of(&self, rows: Range<usize>, thetas: &Rows) -> Vec<Vec<f64>> {
        if let Some(x) = self.long_dense_rows() {
            return dense_rows::scores(x, rows, thetas);
        }
        let of_theta = |theta| {
            let base = dot(self.background(), theta);
            rows.clone().map(|row| self.row(row).dot(theta) + base).collect()
        };
        thetas.iter().map(of_theta).collect()
    }

    /// Adds the [rows](Self::row) from the `first` on to `sum`, each times its one of the `factors`.
    pub(crate) fn add_rows(&self, first: usize, factors: &[f64], sum: &mut [f64]) {
        match self.long_dense_rows() {
            Some(x) => dense_rows::add_combination(x, first, factors, sum),
            None => {
                (first..).zip(factors).for_each(|(row, &factor)| self.row(row).add_to(sum, factor))
            }
        }
    }

    fn long_dense_rows(&self) -> Option<&Rows> {
        (!self.is_sparse() && self.width() > 1).then(|| self.features())
    }

    /// Each coordinate's least and greatest value.
    pub fn ranges(&self) -> Vec<[f64; 2]> {
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; self.width()];
        let mut widen =
            |k: usize, value: f64| ranges[k] = [ranges[k][0].min(value), ranges[k][1].max(value)];
        match &self.features {
            Features::Dense(rows) => {
                rows.iter().flat_map(|x| x.iter().enumerate()).for_each(|(k, &x)| widen(k, x))
            }
            Features::Sparse(rows, _) => rows.occurring().for_each(|(k, x)| widen(k, x)),
        }
        ranges
    }

    /// Each row's weight, unless all are 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// What one row counts for.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    /// What these rows count for together.
    pub fn weight_of(&self, rows: Range<usize>) -> f64 {
        self.weights().map_or(rows.len() as f64, |weights| weights[rows].iter().sum())
    }

    /// One row an example. Of sparse rows it makes a dense copy and keeps it, which
    /// [`Self::gather`] and [`Self::scores`] avoid.
    #[inline]
    pub fn features(&self) -> &Rows {
        match &self.features {
            Features::Dense(rows) => rows,
            Features::Sparse(_, dense) => {
                dense.get_or_init(|| self.gather(&Vec::from_iter(0..self.labels.len())))
            }
        }
    }

    /// One label an example.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// A row in a form that can be hashed: its entries, or if it is to be `whole`, all its features.
    fn key(&self, row: usize, whole: bool) -> (&[u32], Cow<'_, [u64]>) {
        let bits = |values| Cow::Borrowed(bytemuck::cast_slice::<f64, u64>(values));
        match &self.features {
            Features::Dense(rows) => (&[], bits(&rows[row])),
            Features::Sparse(..) if whole => {
                (&[], self.gather(&[row]).values().map(|value| value.to_bits()).collect())
            }
            Features::Sparse(rows, _) => (rows.entries(row).0, bits(rows.entries(row).1)),
        }
    }

    pub(crate) fn only(&self, rows: Range<usize>) -> Self {
        let features = match &self.features {
            Features::Dense(_) => Features::Dense(self.gather(&Vec::from_iter(rows.clone()))),
            Features::Sparse(all, _) => Features::Sparse(all.only(rows.clone()), OnceLock::new()),
        };
        let weights = self.weights().map(|weights| weights[rows.clone()].to_vec());
        Self { features, labels: self.labels[rows].to_vec(), weights }
    }
}

/// Training rows stored agent after agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Shards {
    examples: Examples,
    starts: Vec<usize>,
    /// For each row, the weight of its shard up to and with it; empty if the rows have no weights.
    running_weights: Vec<f64>,
    /// `None` unless other processes hold some of the rows.
    others: Option<Arc<Others>>,
}

impl Shards {
    /// Gives the first `sizes[0]` examples to agent 0, the next `sizes[1]` to agent 1, and so on.
    pub fn new(examples: Examples, sizes: &[usize]) -> Result<Self, Error> {
        let rows = examples.labels.len();
        let dealt = sizes.iter().sum();
        if rows != dealt {
            return Err(Error::Length { of: "rows in the shards", expected: rows, found: dealt });
        }
        if sizes.is_empty() || sizes.contains(&0) {
            let agent = sizes.iter().take_while(|&&size| size > 0).count();
            return Err(Error::EmptyShard { agent });
        }
        let mut starts = vec![0];
        let mut end = 0;
        for size in sizes {
            end += size;
            starts.push(end);
        }
        Ok(Self::starting_at(starts, examples))
    }

    fn starting_at(starts: Vec<usize>, examples: Examples) -> Self {
        let mut running_weights = examples.weights.clone().unwrap_or_default();
        for &[start, end] in starts.array_windows().filter(|_| examples.weights.is_some()) {
            (start + 1..end).for_each(|row| running_weights[row] += running_weights[row - 1]);
        }
        Self { examples, starts, running_weights, others: None }
    }

    /// The shards of an `outline` that this one of the `peers` holds, with their `features`.
    pub(crate) fn part(outline: Self, features: Rows, peers: Arc<dyn Peers>) -> Self {
        let others =
            Others { outline, subject: peers.next_subject(), peers, borrowed: None.into() };
        let part = others.outline.filled(others.own_agents(), features);
        Self { others: Some(others.into()), ..part }
    }

    /// The shards of some `agents` of an outline, with their `features`.
    pub(crate) fn filled(&self, agents: Range<usize>, features: Rows) -> Self {
        let mut part = self.only(agents);
        part.examples.features = Features::Dense(features);
        part
    }

    pub(crate) fn others(&self) -> Option<&Others> {
        self.others.as_deref()
    }

    /// With empty shards for all but these `agents`.
    fn only(&self, agents: Range<usize>) -> Self {
        let Range { start: first, end } = self.rows_of(agents);
        let starts = self.starts.iter().map(|&start| start.clamp(first, end) - first).collect();
        Self::starting_at(starts, self.examples.only(first..end))
    }

    /// The positions of the rows of all these `agents`.
    pub(crate) fn rows_of(&self, agents: Range<usize>) -> Range<usize> {
        self.starts[agents.start]..self.starts[agents.end]
    }

    /// The position of one of an agent's rows, drawn by their weights.
    #[inline]
    pub fn draw(&self, agent: usize, stream: &mut Stream) -> usize {
        let shard = self.of(agent);
        let Some([earlier @ .., total]) = self.running_weights.get(shard.clone()) else {
            return shard.start + random::index(stream, shard.len());
        };
        let drawn = total * random::uniform(stream);
        shard.start + earlier.partition_point(|&sum| sum <= drawn)
    }

    /// The number of agents.
    pub fn agents(&self) -> usize {
        self.starts.len() - 1
    }

    /// Every agent's rows.
    pub fn examples(&self) -> &Examples {
        &self.examples
    }

    /// The positions in [`Self::examples`] of one agent's rows.
    #[inline]
    pub fn of(&self, agent: usize) -> Range<usize> {
        self.starts[agent]..self.starts[agent + 1]
    }

    /// The number of rows of each agent.
    pub fn sizes(&self) -> Vec<usize> {
        (0..self.agents()).map(|agent| self.of(agent).len()).collect()
    }
}

/// A table made ready for learning.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// The training rows of every agent.
    pub train: Shards,
    /// The held-out rows, which all agents share. There may be none.
    pub test: Examples,
    /// Whether the last coordinate is an intercept: 1 in every row, never moved or penalised.
    pub intercept: bool,
}

impl Dataset {
    /// The number of features, without the intercept.
    pub fn features(&self) -> usize {
        self.train.examples.width().saturating_sub(usize::from(self.intercept))
    }

    /// What a process needs to train `agents` alone: their rows, and no test rows. All agents keep
    /// their numbers, but the others' shards are empty and must not be drawn from.
    pub fn for_agents(&self, agents: Range<usize>) -> Self {
        let train = self.train.only(agents);
        Self { train, test: self.test.only(0..0), intercept: self.intercept }
    }

    /// The test rows whose features also occur in a training row, and so flatter the test metric.
    pub fn test_rows_in_training(&self) -> usize {
        let (train, test) = (self.train.examples(), &self.test);
        let whole = train.background() != test.background();
        let mut unseen = HashMap::<_, usize>::new();
        for row in 0..test.labels.len() {
            *unseen.entry(test.key(row, whole)).or_default() += 1;
        }
        (0..train.labels.len()).filter_map(|row| unseen.remove(&train.key(row, whole))).sum()
    }
}
