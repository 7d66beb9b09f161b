//! Tables beside the training table: `problem.test_source`, and one to predict on.

use std::fs::File;
use std::path::Path;

use pfd_datasets::read::Reading;
use pfd_datasets::{Dataset, ModelDesign, Preparation, Preprocessing, PreprocessingReport, Table};

use super::Prepared;
use super::keys::{self, BUILT_IN, Source, TableSpec};
use crate::error::Error;
use crate::keys::{Section, rule};
use crate::shared::{IN_MEMORY, Inputs, NOT_GIVEN, Shared, memory_limit};

const KEY: &str = "problem.test_source";

/// The test rows' own table, if there is one. It is taken to be written as the training table is, but
/// for its sheet and the lines to skip.
pub(super) fn test_source(
    section: &mut Section,
    training: &Source,
) -> Result<Option<Source>, Error> {
    let Some(path) = section.optional("test_source", rule::text("a path"))? else {
        return Ok(None);
    };
    let reading = Reading {
        sheet: section.optional("test_sheet", keys::sheet())?,
        skip_rows: section.optional("test_skip_rows", keys::skip_rows())?,
        ..training.reading()
    };
    Ok(Some(if path == IN_MEMORY {
        Source::Memory(reading)
    } else {
        Source::File(path.into(), reading)
    }))
}

impl Source {
    pub(super) fn reading(&self) -> Reading {
        match self {
            Self::BuiltIn | Self::TwoHalves => Reading::default(),
            Self::File(_, reading) | Self::Memory(reading) => reading.clone(),
        }
    }
}

impl TableSpec {
    /// What it takes to apply a θ for these rows to another table.
    pub(super) fn design(&self, prepared: &Prepared, inputs: &Inputs) -> ModelDesign {
        let mut preprocessing = Preprocessing::of(&prepared.report, &self.source.reading().missing);
        if let (Source::Memory(_), Some(columns)) = (&self.source, &inputs.table) {
            preprocessing = preprocessing.with_types(columns, &inputs.types);
        }
        let (loss, network) = (self.loss(&prepared.report.target), self.model.network(prepared));
        ModelDesign { loss, threshold: self.threshold, network, preprocessing }
    }

    /// [`Table::prepare_with_report`], with the rows of any `test_source` as the test rows.
    pub(super) fn prepare_tables(
        &self,
        shared: &Shared,
        preparation: &Preparation,
        refusal: impl Fn(pfd_datasets::Error) -> Error,
    ) -> Result<(Dataset, PreprocessingReport), Error> {
        let training = self.table(shared)?;
        let Some(source) = &self.test_source else {
            return training.prepare_with_report(preparation).map_err(refusal);
        };
        let ungrouped = Preparation { groups: Vec::new(), ..preparation.clone() };
        let (data, mut report) = training.prepare_with_report(&ungrouped).map_err(refusal)?;
        let unusable = |cause: String| {
            let cause = cause.replace("problem.sheet", "problem.test_sheet");
            let cause = cause.replace("problem.skip_rows", "problem.test_skip_rows");
            Error::key(KEY, format!("cannot be used: {cause}"))
        };
        let reading = limited(Preprocessing::of(&report, &[]).reading(source.reading()))?;
        let test =
            shared.get((KEY, source.clone(), reading), |(_, source, reading)| match source {
                Source::File(path, _) => {
                    read(path, reading).map_err(|error| unusable(error.to_string()))
                }
                _ => {
                    let columns = shared
                        .inputs
                        .test_table
                        .as_ref()
                        .ok_or_else(|| Error::key(KEY, NOT_GIVEN))?;
                    Table::read_columns(columns, reading)
                        .map_err(|cause| unusable(cause.to_string()))
                }
            })?;
        let test = training.test_rows(&test, preparation, &mut report);
        Ok((Dataset { test: test.map_err(|cause| unusable(cause.to_string()))?, ..data }, report))
    }
}

/// Reads a file, or the built-in table, for a model with this `preprocessing`. The experiment `file`
/// may have the keys of `[problem]` that say how a table is written, and no others.
pub fn read_other_table(
    path: &Path,
    file: toml::Table,
    preprocessing: &Preprocessing,
) -> Result<Table, Error> {
    let mut top = Section::top(file);
    let mut problem = top.open("problem")?;
    let stated = keys::reading(&mut problem)?;
    let why = "a table to predict on, which takes only the keys that say how its file is written: \
        `problem.format`, `sheet`, `encoding`, `delimiter`, `decimal`, `header`, `skip_rows` and `missing`";
    [problem, top].iter().try_for_each(|section| section.refuse_rest(|_| why.to_owned()))?;
    if path == BUILT_IN {
        return Ok(Table::spambase());
    }
    read(path, &limited(preprocessing.reading(stated))?)
}

fn limited(reading: Reading) -> Result<Reading, Error> {
    Ok(Reading { memory: Some(memory_limit()? as usize), ..reading })
}

fn read(path: &Path, reading: &Reading) -> Result<Table, Error> {
    let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    Table::read(file, reading).map_err(|cause| Error::reading(path, cause))
}
