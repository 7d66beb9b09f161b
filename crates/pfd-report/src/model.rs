//! The coefficients of the models, by name and in the table's units.

use indexmap::IndexMap;
use pfd_datasets::Coefficients;
use pfd_experiment::models::{Entry, Models, Point, Source};

use crate::number::{MISSING, number};
use crate::page::Block;
use crate::{Table, cases};

const MOST_MODELS: usize = 6;
const MOST_CLASSES: usize = 12;
/// Of more features than this, only the [`LARGEST`] are shown.
const MOST_FEATURES: usize = 60;
const LARGEST: usize = 25;

const USE: &str = "model.json has each model with its preprocessing, and `pfd-bench predict` \
    applies it to a table.";

/// A column of the table: one model's score, or that of one of its classes.
struct Column<'a> {
    heading: String,
    linear: &'a Coefficients,
    output: usize,
}

pub(crate) fn blocks(models: &Models) -> Vec<Block<'static>> {
    // The runs come first, and later repeats last.
    let mut present = Vec::from_iter(models.entries.iter().filter(|entry| entry.theta.is_ok()));
    present.sort_by_key(|entry| match entry.source {
        Source::Run { repeat, .. } => 2 * u8::from(repeat > 0),
        Source::Analysis { .. } => 1,
    });
    if present.is_empty() {
        return Vec::new();
    }
    let linear = |&entry: &&'_ Entry| {
        Some((heading(entry), entry.trained().ok()?.coefficients()?, entry.design.clone()))
    };
    let shown = Vec::from_iter(present.iter().filter_map(linear).take(MOST_MODELS));
    let Some((first, of_first, design)) = shown.first() else {
        let text = format!("A model with hidden layers has no coefficients. {USE}");
        return vec![Block::Heading("Model"), Block::Paragraph(text)];
    };

    let classes = &design.preprocessing.classes;
    let label = &design.preprocessing.label;
    let has_many = of_first.intercepts.len() > 1;
    let mut sentences = vec![
        match &classes[..] {
            _ if has_many => {
                format!("In the model of {first}, the logit of each class of `{label}` is")
            }
            [] => format!("The prediction of `{label}` is"),
            [.., positive] => {
                format!("The score for `{label}` = `{}` is", positive.labels.join("` or `"))
            }
        } + " the intercept plus each feature, in the table's own units, times its coefficient.",
    ];
    let columns: Vec<Column> = if has_many {
        let each = classes.iter().enumerate().take(MOST_CLASSES);
        if classes.len() > MOST_CLASSES {
            sentences.push(format!("These are {MOST_CLASSES} of {} classes.", classes.len()));
        }
        each.map(|(output, class)| Column {
            heading: class.labels.join(", "),
            linear: of_first,
            output,
        })
        .collect()
    } else {
        let alike = shown.iter().filter(|(_, linear, other)| {
            linear.intercepts.len() == 1
                && (&other.preprocessing.label, &other.preprocessing.classes) == (label, classes)
        });
        let columns = Vec::from_iter(alike.map(|(heading, linear, _)| Column {
            heading: heading.clone(),
            linear,
            output: 0,
        }));
        if columns.len() < present.len() {
            sentences.push(format!("These are {} of {} models.", columns.len(), present.len()));
        }
        columns
    };
    let (table, features) = table(&columns);
    if features > MOST_FEATURES {
        sentences.push(format!(
            "Of {features} features, these {LARGEST} have the largest weights after any standardising."
        ));
    }
    sentences.push(USE.to_owned());
    vec![Block::Heading("Model"), Block::Numbers(table), Block::Paragraph(sentences.join(" "))]
}

fn heading(entry: &Entry) -> String {
    let source = match &entry.source {
        Source::Run { algorithm, repeat: 0 } => algorithm.clone(),
        Source::Run { algorithm, repeat } => format!("{algorithm}, repeat {repeat}"),
        Source::Analysis { point: Point::Stable } => "stable point".to_owned(),
        Source::Analysis { point: Point::Optimum } => "optimum".to_owned(),
        Source::Analysis { point: Point::Static } => "static point".to_owned(),
    };
    if entry.case.is_empty() { source } else { format!("{source}, {}", cases::label(&entry.case)) }
}

/// The table, and the number of features that it was chosen from.
fn table(columns: &[Column]) -> (Table, usize) {
    let mut features = IndexMap::<&str, (f64, Vec<Option<f64>>)>::new();
    for (place, Column { linear, output, .. }) in columns.iter().enumerate() {
        for ((name, values), size) in linear.features.iter().zip(&linear.sizes) {
            let row = features.entry(name).or_insert_with(|| (0.0, vec![None; columns.len()]));
            row.0 = row.0.max(*size);
            row.1[place] = Some(values[*output]);
        }
    }
    let count = features.len();
    if count > MOST_FEATURES {
        features.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
        features.truncate(LARGEST);
    }
    let intercepts = columns.iter().map(|column| Some(column.linear.intercepts[column.output]));
    let rows = features.into_iter().map(|(name, (_, values))| (name, values));
    let row = |(name, values): (&str, Vec<Option<f64>>)| {
        let cells = values.into_iter().map(|value| value.map_or(MISSING.to_owned(), number));
        [name.to_owned()].into_iter().chain(cells).collect()
    };
    let headings = columns.iter().map(|column| column.heading.clone());
    let table = Table {
        header: ["feature".to_owned()].into_iter().chain(headings).collect(),
        rows: rows.chain([("(intercept)", intercepts.collect())]).map(row).collect(),
    };
    (table, count)
}
