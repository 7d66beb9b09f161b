//! `pfd-bench predict`.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use pfd_datasets::{Predictions, TrainedModel};
use pfd_experiment::Error;
use pfd_experiment::models::{Choice, Models, Point, predict_file, write_predictions};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `run` or `analyze --out` wrote, or a model.json
    folder: PathBuf,
    /// A CSV, Excel, Parquet, ARFF or LIBSVM file with the columns that the model uses
    table: PathBuf,
    /// Of a sweep, the case with this value, such as response.sensitivity=0.1
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    case: Vec<(String, String)>,
    /// Of several algorithms, the one with this name
    #[arg(long, value_name = "NAME")]
    algorithm: Option<String>,
    /// Of several repeats, this one, from 0
    #[arg(long, value_name = "N")]
    repeat: Option<u64>,
    /// A point of the analysis in place of a run: stable, optimum, or static (as if nobody reacted)
    #[arg(long, conflicts_with_all = ["algorithm", "repeat"])]
    point: Option<Point>,
    /// Say how the table's file is written, such as problem.decimal=comma
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it must be KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let Self { folder, table, case, algorithm, repeat, point, set } = self;
        let choice = Choice { case, algorithm, repeat, point };
        let (predictions, model) = progress::show("Reading the table", |_| {
            let model = Models::load(&folder)?.choose(&choice)?.trained()?;
            Ok::<_, Error>((predict_file(&model, &table, &set)?, model))
        })?;
        predictions.notes.iter().for_each(|note| eprintln!("{note}"));
        if output.json {
            return output.show("", &document(&model, &predictions));
        }
        match write_predictions(&model, &predictions, io::stdout().lock()) {
            // A reader such as `head` may stop listening.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::other(error)),
            _ => Ok(()),
        }
    }
}

fn document(model: &TrainedModel, predictions: &Predictions) -> Value {
    let classes = &model.design().preprocessing.classes;
    let rows = 0..predictions.scores.len();
    let (scores, probabilities): (Vec<_>, Vec<_>) =
        rows.map(|row| predictions.summary(row)).unzip();
    let predicted = match classes.is_empty() {
        true => json!(scores),
        false => predictions.classes.iter().map(|&class| classes[class].value.clone()).collect(),
    };
    json!({
        "score": scores,
        "probability": probabilities,
        "prediction": predicted,
        "classes": Vec::from_iter(classes.iter().map(|class| &class.value)),
        "probabilities": predictions.probabilities.as_ref().map(|all| Vec::from_iter(all.iter())),
        "notes": predictions.notes,
    })
}
