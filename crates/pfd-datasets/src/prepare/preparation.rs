//! The choices that a user makes about a table.

use super::select;
use crate::{Error, RowWeights, Table};

/// The choices that turn a [`Table`] into a [`crate::Dataset`].
///
/// A column is given by its name or its number from 1, and in a list also by a range such as `"1-48"`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Preparation {
    /// The column to predict; `None` is the last, and is refused where another is as likely.
    pub label: Option<String>,
    /// The labels that count as 1, against all others; none is the one of two that sorts last.
    pub positive: Vec<String>,
    /// With over two values and no `positive`, `None` is regression for numbers and many classes for
    /// text. It is refused for 3 to 20 whole numbers, which could be classes.
    pub task: Option<Task>,
    /// The columns to use, in this order. `None` is all but the label and those that a model
    /// cannot learn from, which [`crate::LeftOut`] lists.
    pub features: Option<Vec<String>>,
    /// Columns not to use.
    pub drop: Vec<String>,
    /// Columns to one-hot encode, whatever they hold.
    pub categorical: Vec<String>,
    /// Columns by whose values the test rows are grouped, whether they are features or not.
    pub groups: Vec<String>,
    /// What each row counts for.
    pub row_weights: RowWeights,
    /// Whether to scale numbers by the mean and population deviation of the agents' rows.
    pub standardize: bool,
    /// Whether to append a coordinate that is 1 in every row.
    pub intercept: bool,
    /// How the test rows are chosen.
    pub split: Split,
    /// The share of rows held out: at least 0, which means no test set, and below 1.
    pub test_share: f64,
    /// How the other rows are shared among the agents.
    pub partition: Partition,
    /// The size of every shard, or under [`Partition::Dirichlet`] their mean size. `None` uses
    /// every training row.
    pub rows_per_agent: Option<usize>,
    /// The number of shards.
    pub agents: usize,
    /// The agents' names, if they have any, for [`Partition::Column`] to match its values with.
    pub agent_names: Vec<String>,
    /// Decides a shuffled split and a Dirichlet partition.
    pub seed: u64,
    /// The bytes of memory that the table and its dataset may take together; `None` is any number.
    pub memory: Option<usize>,
}

/// What the loss expects of the labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Task {
    /// 0 or 1.
    Classification,
    /// The number of a class, with every value of the label a class of its own.
    ManyClasses,
    /// Any number. Text, and numbers with a `positive`, still become 0 or 1.
    Regression,
}

/// How the test rows are chosen, and in which order the others are dealt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Split {
    /// The same share of every class is held out at random. The other rows are shuffled and
    /// dealt class by class, so that each even shard gets its share of every class.
    #[default]
    Shuffled,
    /// Every round(1/share)-th row is held out, and the other rows stay in file order.
    Interleaved,
}

/// How the training rows are shared among the agents.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Partition {
    /// Row k goes to agent k mod n.
    #[default]
    Even,
    /// The rows are sorted by label and cut into equal shards, so most agents see one class.
    ByLabel,
    /// Each class is shared out in proportions drawn from a symmetric Dirichlet distribution with
    /// this parameter. The smaller it is, the more the agents differ.
    Dirichlet(f64),
    /// One agent for each value of this column: the agent of that name, or else in sorted order.
    Column(String),
}

impl Default for Preparation {
    fn default() -> Self {
        Self {
            label: None,
            positive: Vec::new(),
            task: None,
            features: None,
            drop: Vec::new(),
            categorical: Vec::new(),
            groups: Vec::new(),
            row_weights: RowWeights::Equal,
            standardize: true,
            intercept: true,
            split: Split::Shuffled,
            test_share: 0.25,
            partition: Partition::Even,
            rows_per_agent: None,
            agents: 25,
            agent_names: Vec::new(),
            seed: 0,
            memory: None,
        }
    }
}

impl Preparation {
    pub(super) fn categorical(&self, table: &Table) -> Result<Vec<usize>, Error> {
        select::columns("problem.categorical", &self.categorical, &table.names())
    }
}
