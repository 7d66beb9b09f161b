//! From a table's file to a CSV of predictions.

use std::io::{self, Write};
use std::path::Path;

use pfd_datasets::{Class, Predictions, TrainedModel};
use serde_json::Value;

use crate::error::Error;
use crate::experiment::Experiment;
use crate::folder::csv_text;

/// The predictions for a file, or the built-in table. The `KEY=VALUE` overrides say how the file is
/// written, as in `problem.decimal=comma`.
pub fn predict_file(
    model: &TrainedModel,
    path: &Path,
    overrides: &[String],
) -> Result<Predictions, Error> {
    let mut keys = Experiment::parse("predict", "")?;
    overrides.iter().try_for_each(|assignment| keys.set(assignment))?;
    let table = pfd_registry::read_other_table(path, keys.table, &model.design().preprocessing)?;
    let unfit = |cause| Error::Input(format!("cannot predict on {}: {cause}", path.display()));
    model.predict(&table).map_err(unfit)
}

/// Writes `score`, `probability` and `prediction`, and with over two classes the probability of each.
pub fn write_predictions(
    model: &TrainedModel,
    predictions: &Predictions,
    file: impl Write,
) -> io::Result<()> {
    let shown = |Class { value, labels, .. }: &Class| match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) => labels.concat(),
        number => number.to_string(),
    };
    let classes = &model.design().preprocessing.classes;
    let cell = |class: &Class| {
        if !class.value.is_number() { csv_text(&shown(class)) } else { shown(class) }
    };
    let cells = Vec::from_iter(classes.iter().map(cell));
    let each = if classes.len() > 2 { &classes[..] } else { &[] };

    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    let names = each.iter().map(|class| format!("probability_{}", shown(class)));
    let mut write = || -> csv::Result<()> {
        csv.write_record(
            ["score", "probability", "prediction"]
                .map(String::from)
                .into_iter()
                .chain(names.clone()),
        )?;
        for row in 0..predictions.scores.len() {
            let (score, probability) = predictions.summary(row);
            let all =
                predictions.probabilities.as_ref().map_or(&[][..], |all| &all[row][..each.len()]);
            match predictions.classes.get(row) {
                Some(&class) => csv.serialize((score, probability, &cells[class], all))?,
                None => csv.serialize((score, probability, score))?,
            }
        }
        Ok(())
    };
    // The caller may want to know that its reader has stopped listening.
    write().map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    })?;
    csv.flush()
}
