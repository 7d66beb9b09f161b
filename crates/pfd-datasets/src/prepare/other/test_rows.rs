//! Test rows from a table of their own.

use super::Preprocessing;
use super::columns::Finder;
use crate::prepare::groups;
use crate::prepare::label::Label;
use crate::prepare::weights::{self, Weights};
use crate::{Error, Examples, Preparation, PreprocessingReport, Table};

impl Table {
    /// The rows of `test` that have a label, encoded as this table was under `preparation`, which gave
    /// the `report`. They get their weights and groups from the columns of the same names, and the
    /// groups and the notes on them go into the `report`.
    pub fn test_rows(
        &self,
        test: &Table,
        preparation: &Preparation,
        report: &mut PreprocessingReport,
    ) -> Result<Examples, Error> {
        let preprocessing = Preprocessing::of(report, &[]);
        let finder = Finder::new(test, &preprocessing);
        let values = preprocessing.label_values(test)?;
        let rows = Vec::from_iter((0..test.rows()).filter(|&row| !values[row].is_nan()));
        if rows.is_empty() {
            return Err(super::Mismatch::NoLabels(report.label.clone()).into());
        }
        let unlabelled = test.rows() - rows.len();
        let label =
            Label { column: finder.label()?.0, target: report.target.clone(), rows, values };
        let weights = match weights::column(self, preparation)? {
            Some(at) => Weights::read(test, finder.column(&self.columns[at].name, at)?.0, &label)?,
            None => Weights::Equal,
        };
        let rows = weights.counted(label.rows);

        let names = groups::columns(self, preparation)?;
        let in_test = |name: &String| {
            let at = self.columns.iter().position(|column| column.name == *name).unwrap_or(0);
            Ok::<_, Error>(finder.column(name, at)?.1.name.clone())
        };
        let names = names.iter().map(in_test).collect::<Result<Vec<_>, _>>()?;
        report.groupings = groups::divide(test, &names, &rows)?;

        let (examples, notes) = preprocessing.encode(test, preparation, &label.values, &rows)?;
        let left_out =
            (unlabelled > 0).then(|| format!("Rows left out for having no label: {unlabelled}."));
        report.test_notes = notes.into_iter().chain(left_out).collect();
        weights.on_test(examples, &rows)
    }
}
