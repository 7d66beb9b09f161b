//! `pfd-bench report`.

use std::path::{Path, PathBuf};

use pfd_experiment::folder::{self, Folder};
use pfd_experiment::{Error, Results};
use pfd_report::{Comparison, Report};
use serde_json::json;

use super::save_report;
use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `run` wrote, to draw again; or several, to compare
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the report [default: the one DIR, or results/comparison]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        match &self.folders[..] {
            [only] => redraw(only, self.out.as_deref(), output),
            several => compare(several, &self.out.unwrap_or("results/comparison".into()), output),
        }
    }
}

fn redraw(path: &Path, out: Option<&Path>, output: Output) -> Result<(), Failure> {
    let source = locate(path)?;
    let elsewhere = out.filter(|out| !out.canonicalize().is_ok_and(|out| out == source));
    let (results, folder) = match elsewhere {
        Some(out) => (load(path)?, Folder::claim(out, "report", "report")?),
        None => {
            // Locked first, so that no `run` changes the results while they are read.
            let folder = Folder::open(path)?;
            (load(path)?, folder)
        }
    };
    save_report(|| Report::of(&results), &folder)?;
    output.show(pfd_report::results_text(&results), &folder::summary(&results))
}

fn compare(paths: &[PathBuf], out: &Path, output: Output) -> Result<(), Failure> {
    let sources = paths.iter().map(|path| locate(path)).collect::<Result<Vec<_>, _>>()?;
    if let Some(again) = (1..sources.len()).find(|&i| sources[..i].contains(&sources[i])) {
        return Err(Failure::bad_input(format!("{} is given twice", paths[again].display())));
    }
    let names: Vec<String> = sources.iter().map(|path| distinct_name(path, &sources)).collect();
    let results = paths.iter().map(|path| load(path)).collect::<Result<Vec<_>, _>>()?;
    let comparison = Comparison::new(names.iter().cloned().zip(results).collect())
        .map_err(Failure::bad_input)?;
    let folder = Folder::claim(out, "comparison", "comparison")?;
    save_report(|| Report::of_comparison(&comparison), &folder)?;

    let mut json = folder::summary(comparison.results());
    json["folders"] = json!(names);
    json["differences"] = json!(comparison.differences());
    let settings = comparison.table_of_differences();
    let settings = settings.map_or("The settings are the same.".into(), |table| table.to_string());
    output.show(format!("{settings}\n\n{}", pfd_report::results_text(comparison.results())), &json)
}

pub(super) fn load(path: &Path) -> Result<Results, Error> {
    progress::show("Reading the results", |_| Results::load(path))
}

/// The full path of a folder that may hold results.
pub(super) fn locate(path: &Path) -> Result<PathBuf, Failure> {
    let refuse = |why: &str| Failure::bad_input(format!("cannot read {}: {why}", path.display()));
    if path.is_file() {
        return Err(refuse("it is a file; name the folder that `run` wrote"));
    }
    if path.join("claims.json").exists() && path.join("pfd.json").exists() {
        return Err(refuse("it is from `reproduce`, which keeps no runs; repeat that command"));
    }
    path.canonicalize().map_err(|cause| refuse(&cause.to_string()))
}

/// The shortest end of `path` that none of the others has.
fn distinct_name(path: &Path, all: &[PathBuf]) -> String {
    let mut ends = path.ancestors().skip(1).filter_map(|parent| path.strip_prefix(parent).ok());
    let end = ends.find(|end| all.iter().all(|other| other == path || !other.ends_with(end)));
    end.unwrap_or(path).display().to_string()
}
