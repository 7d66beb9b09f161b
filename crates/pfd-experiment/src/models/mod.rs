//! The models that an experiment on a table gives: those of its runs, and of its analysis.

mod choice;
mod file;
mod predict;

use std::fmt;
use std::sync::Arc;

pub use choice::Choice;
pub(crate) use file::FILE;
use pfd_analysis::Analysis;
use pfd_datasets::{ModelDesign, TrainedModel};
pub use predict::{predict_file, write_predictions};
use serde::{Deserialize, Serialize};

use crate::results::{Results, Run, Status, Swept};

/// The content of `model.json`.
///
/// ```
/// use pfd_experiment::models::{Choice, Models};
/// use pfd_experiment::{Control, Experiment};
///
/// let file = "iterations = 100\nproblem.kind = 'table'\nalgorithm.step = 0.1";
/// let models = Models::of(&Experiment::parse("spam", file)?.plan()?.run(&Control::default())?);
/// let model = models.choose(&Choice::default())?.trained()?;
/// assert_eq!(model.predict(&pfd_datasets::Table::spambase())?.classes.len(), 4601);
/// # Ok::<(), pfd_experiment::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Models {
    /// Case by case, the runs and then the points. A case that is on no table has none.
    pub entries: Vec<Entry>,
}

/// One model, or why there is none in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The position of its case.
    pub position: usize,
    /// The swept values.
    pub case: Swept,
    /// Where its θ comes from.
    pub source: Source,
    /// All of it but θ.
    pub design: Arc<ModelDesign>,
    /// θ, or a sentence on why there is none.
    pub theta: Result<Vec<f64>, String>,
}

/// Where the θ of a model comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Source {
    /// The agents' mean decision at the end of a run.
    Run {
        /// The algorithm's name.
        algorithm: String,
        /// The repeat, from 0.
        repeat: u64,
    },
    /// The analysis.
    Analysis {
        /// Which of its points.
        point: Point,
    },
}

/// A θ that an analysis finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Point {
    /// θ_PS.
    Stable,
    /// θ_PO.
    Optimum,
    /// The model trained as if nobody reacted.
    Static,
}

impl Point {
    /// Every point, with its name.
    pub const NAMED: [(&str, Self); 3] =
        [("stable", Self::Stable), ("optimum", Self::Optimum), ("static", Self::Static)];

    fn of(self, analysis: &Analysis) -> Result<Vec<f64>, String> {
        let (theta, why) = match self {
            Self::Stable => {
                (&analysis.stable_point, "the analysis has no stable point that attracts")
            }
            Self::Optimum if !analysis.complete => (
                &analysis.optimum,
                "a run does not work out the optimum; use `pfd-bench analyze --out DIR`, or `pfd.analyze`",
            ),
            Self::Optimum => (&analysis.optimum, "the analysis has no optimum"),
            Self::Static => (&analysis.static_point, "the analysis has no static point"),
        };
        theta.clone().ok_or_else(|| why.to_owned())
    }
}

impl std::str::FromStr for Point {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::NAMED.into_iter().find(|&(known, _)| known == name);
        found.map(|(_, point)| point).ok_or_else(|| {
            crate::Error::Input(format!("a point is stable, optimum or static, not `{name}`"))
        })
    }
}

impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(Self::NAMED[*self as usize].0)
    }
}

impl Models {
    /// Those of the runs, and of what was known before them.
    pub fn of(results: &Results) -> Self {
        let mut models = Self::default();
        for (position, case) in results.cases.iter().enumerate() {
            if let Some(design) = &case.design {
                models.add(position, design, &case.analysis, &case.runs);
            }
        }
        models
    }

    /// Those of analyses, each with the design of its case.
    pub(crate) fn of_analyses(cases: &[Analysis], designs: &[Option<Arc<ModelDesign>>]) -> Self {
        let mut models = Self::default();
        for (position, (analysis, design)) in cases.iter().zip(designs).enumerate() {
            if let Some(design) = design {
                models.add(position, design, analysis, &[]);
            }
        }
        models
    }

    fn add(
        &mut self,
        position: usize,
        design: &Arc<ModelDesign>,
        analysis: &Analysis,
        runs: &[Run],
    ) {
        let of_run = |run: &Run| {
            (Source::Run { algorithm: run.algorithm.clone(), repeat: run.repeat }, final_theta(run))
        };
        let points =
            Point::NAMED.map(|(_, point)| (Source::Analysis { point }, point.of(analysis)));
        self.entries.extend(runs.iter().map(of_run).chain(points).map(|(source, theta)| Entry {
            position,
            case: analysis.case.clone(),
            source,
            design: design.clone(),
            theta,
        }));
    }
}

fn final_theta(run: &Run) -> Result<Vec<f64>, String> {
    match run.status {
        Status::Finished => Ok(run.theta.clone()),
        Status::Diverged => Err("the run diverged".to_owned()),
        Status::Failed => Err("the run failed".to_owned()),
    }
}

impl Entry {
    /// The model, ready to predict.
    pub fn trained(&self) -> Result<TrainedModel, crate::Error> {
        let refuse =
            |why: &dyn fmt::Display| crate::Error::Input(format!("there is no model: {why}"));
        let theta = self.theta.as_ref().map_err(|why| refuse(why))?;
        TrainedModel::new(self.design.clone(), theta.clone()).map_err(|cause| refuse(&cause))
    }
}
