//! `pfd-bench table`.

use std::path::PathBuf;

use pfd_report::{LatexTable, Width};
use serde_json::json;

use super::report::{load, locate};
use crate::failure::Failure;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `run` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A metric, step, iterations, or what a target took, such as bits_sent_to_gap; add :min, :max
    /// or :none to say what is bold [default: all metrics and targets]
    #[arg(value_name = "COLUMN", value_delimiter = ',')]
    columns: Vec<String>,
    /// column, page, or a length such as 5.5in
    #[arg(long, default_value = "column")]
    width: Width,
    /// The file to write [default: print the table]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        locate(&self.folder)?;
        let columns = Vec::from_iter(self.columns.iter().map(String::as_str));
        let table = LatexTable::of(&load(&self.folder)?, &columns, self.width)?;
        table.warnings.iter().for_each(|warning| eprintln!("{warning}"));
        let json = json!({ "latex": table.text, "warnings": table.warnings });
        match &self.out {
            Some(path) => {
                table.save(path)?;
                output.show(format!("Table: {}", path.display()), &json)
            }
            None => output.show(&table.text, &json),
        }
    }
}
