//! From a table to the shards and the test set that a model sees.
//!
//! [`Table::prepare_with_report`] goes through the steps: `label`, `roles`, `split`, `partition`,
//! `encode` and `report`.

mod categories;
mod content;
mod default_label;
mod encode;
mod encoder;
mod groups;
mod label;
mod other;
mod part;
mod partition;
mod preparation;
mod report;
mod roles;
mod select;
mod sparse;
mod split;
mod standardize;
mod weights;

pub(crate) use categories::MOST_CLASSES;
use encode::Encoding;
pub use encoder::{ColumnEncoding, EncodedColumn, Encoder};
use label::Label;
pub use label::Target;
pub use other::{Class, LabelType, Mismatch, Preprocessing};
pub(crate) use part::needed_in_full;
pub use preparation::{Partition, Preparation, Split, Task};
pub use report::{ColumnReport, Feature, PreprocessingReport};
use roles::Roles;
use split::Division;
pub use standardize::Scale;
pub use weights::RowWeights;
use weights::Weights;

use crate::{Dataset, Error, Grouping, Shards, Table};

/// What each row and column of a table is used for, before anything is fitted.
struct Dealt {
    label: Label,
    weights: Weights,
    roles: Roles,
    groupings: Vec<Grouping>,
    /// The training rows, agent after agent.
    train: Vec<usize>,
    /// How many of those each agent has.
    sizes: Vec<usize>,
    test: Vec<usize>,
    weightless_rows: usize,
}

impl Dealt {
    fn report(self, table: &Table, encoding: Encoding) -> PreprocessingReport {
        let Self { label, roles, groupings, weightless_rows, .. } = self;
        let report = PreprocessingReport::new(table, label, &roles.each, encoding);
        PreprocessingReport { weightless_rows, groupings, ..report }
    }
}

impl Table {
    /// Picks the label and the features, holds out the test rows, deals the rest to the agents,
    /// and fills, encodes and standardises by what they get.
    pub fn prepare(&self, preparation: &Preparation) -> Result<Dataset, Error> {
        Ok(self.prepare_with_report(preparation)?.0)
    }

    /// [`Self::prepare`], and what became of each column.
    pub fn prepare_with_report(
        &self,
        preparation: &Preparation,
    ) -> Result<(Dataset, PreprocessingReport), Error> {
        let dealt = self.deal(preparation)?;
        let Dealt { label, weights, roles, train, sizes, test, .. } = &dealt;
        let encoding = Encoding::fit(self, preparation, roles, label, train)?;
        let data = Dataset {
            train: Shards::new(
                weights.on_training(encoding.apply(&label.values, train)?, train)?,
                sizes,
            )?,
            test: weights.on_test(encoding.apply(&label.values, test)?, test)?,
            intercept: preparation.intercept,
        };
        Ok((data, dealt.report(self, encoding)))
    }

    fn deal(&self, preparation: &Preparation) -> Result<Dealt, Error> {
        let Preparation { split, test_share, seed, .. } = *preparation;
        self.check_memory(preparation, 0)?;
        let label = Label::find(self, preparation)?;
        let weights = Weights::find(self, preparation, &label)?;
        let roles = Roles::assign(self, preparation, label.column)?;
        let Division { train, test } = split.divide(&label, test_share, seed)?;
        let [train, test] = [train, test].map(|rows| weights.counted(rows));
        let weightless_rows = label.rows.len() - train.len() - test.len();
        let groupings = groups::divide(self, &groups::columns(self, preparation)?, &test)?;
        let shards = partition::deal(self, preparation, &label, &train)?;
        let sizes: Vec<usize> = shards.iter().map(Vec::len).collect();
        let dealt = shards.concat();
        if !matches!(label.target, Target::Number { .. })
            && dealt.iter().all(|&row| label.values[row] == label.values[dealt[0]])
        {
            return Err(Error::OneClassInTraining(dealt.len()));
        }
        Ok(Dealt { label, weights, roles, groupings, train: dealt, sizes, test, weightless_rows })
    }

    /// Whether the table fits beside a dataset whose features take so many `bytes`.
    fn check_memory(&self, preparation: &Preparation, bytes: usize) -> Result<(), Error> {
        // The labels, and the lists of rows by which they are split and dealt.
        const NUMBERS_PER_ROW: usize = 8;
        let cells: usize = self.columns.iter().map(|column| column.bytes()).sum();
        let needed = cells + bytes + self.rows() * NUMBERS_PER_ROW * size_of::<f64>();
        match preparation.memory {
            Some(most) if needed > most => Err(Error::Memory { needed, most }),
            _ => Ok(()),
        }
    }
}
