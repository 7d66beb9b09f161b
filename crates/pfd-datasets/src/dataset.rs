//! Numeric rows with their labels, and how they are shared among agents.

use std::collections::HashMap;
use std::ops::Range;

use pfd_core::Rows;
use pfd_core::random::{self, Stream};

use crate::Error;

/// Feature rows as the model sees them, each with its label.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    features: Rows,
    labels: Vec<f64>,
    /// `None` if all are 1.
    weights: Option<Vec<f64>>,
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
        Ok(Self { features, labels, weights: None })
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
        self.features.width()
    }

    /// A copy of these rows' features.
    pub fn gather(&self, rows: &[usize]) -> Rows {
        let mut gathered = Rows::zeros(rows.len(), self.width());
        gathered
            .iter_mut()
            .zip(rows)
            .for_each(|(to, &row)| to.copy_from_slice(&self.features[row]));
        gathered
    }

    /// ⟨x, θ⟩ of every row, in time that follows the numbers stored.
    pub fn scores(&self, theta: &[f64]) -> Vec<f64> {
        self.features.iter().map(|x| pfd_core::vector::dot(x, theta)).collect()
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

    /// One row an example.
    pub fn features(&self) -> &Rows {
        &self.features
    }

    /// One label an example.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    fn only(&self, rows: Range<usize>) -> Self {
        let entry = |row, column: usize| self.features[rows.start + row][column];
        let features = Rows::from_fn(rows.len(), self.features.width(), entry);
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
        Self { examples, starts, running_weights }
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
        self.each(0..self.agents()).map(|rows| rows.len()).collect()
    }

    /// [`Self::of`] for each of `agents`.
    #[inline]
    pub(crate) fn each(&self, agents: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let ends = &self.starts[agents.start + 1..=agents.end];
        self.starts[agents].iter().zip(ends).map(|(&start, &end)| start..end)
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
        self.train.examples.features.width().saturating_sub(usize::from(self.intercept))
    }

    /// What a process needs to train `agents` alone: their rows, and no test rows. All agents keep
    /// their numbers, but the others' shards are empty and must not be drawn from.
    pub fn for_agents(&self, agents: Range<usize>) -> Self {
        let Shards { examples, starts, .. } = &self.train;
        let (first, end) = (starts[agents.start], starts[agents.end]);
        let starts = starts.iter().map(|&start| start.clamp(first, end) - first).collect();
        let train = Shards::starting_at(starts, examples.only(first..end));
        Self { train, test: self.test.only(0..0), intercept: self.intercept }
    }

    /// The test rows whose features also occur in a training row, and so flatter the test metric.
    pub fn test_rows_in_training(&self) -> usize {
        let mut unseen = HashMap::<&[u64], usize>::new();
        for row in self.test.features().iter() {
            *unseen.entry(bytemuck::cast_slice(row)).or_default() += 1;
        }
        let train = self.train.examples().features().iter();
        train.filter_map(|row| unseen.remove(bytemuck::cast_slice::<_, u64>(row))).sum()
    }
}
