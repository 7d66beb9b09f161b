//! One experiment's verdict beside what its run did.

use std::error::Error;
use std::path::Path;

use pfd_core::vector::{norm, squared_distance};
use pfd_experiment::{Control, Experiment, Run, Status, Step, Verdict};

use crate::Drawn;

/// A run is far from its limit beyond this share of the way there, or of the limit's size if that is more.
const FAR: f64 = 0.3;
/// The factors on the automatic a₀ and first step that make up the grid, with constant steps of those sizes.
const GRID: [&[f64]; 2] = [&[0.25, 0.5, 1.0, 4.0], &[1.0 / 16.0, 0.25, 1.0, 4.0]];
/// The runs that a gap on the grid is averaged over, so that luck does not make a step the best.
const GRID_REPEATS: u64 = 4;
const MOST_ATTEMPTS: u64 = 10_000;

/// A verdict that did not come true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It was expected to settle, and diverged or failed.
    Diverged,
    /// It was not expected to settle, and did.
    Settled,
    /// It was expected to settle, and ended far from its limit without a warning.
    FarUnwarned,
}

/// One experiment, analysed and run.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// What it was drawn from.
    pub seed: u64,
    /// The experiment.
    pub drawn: Drawn,
    /// What was forecast.
    pub verdict: Verdict,
    /// How that was wrong.
    pub fault: Option<Fault>,
    /// How far the run ended from its limit, as a share of its way or of the limit's size.
    pub distance: Option<f64>,
    /// Its gap over that of the best step on the grid, if that was tried.
    pub against_grid: Option<f64>,
}

impl Outcome {
    /// Of the first experiment from this `seed` whose file has the `text`, and that pfd accepts.
    pub fn of(
        seed: u64,
        text: &str,
        with_grid: bool,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let (folder, mut attempt) = (tempfile::tempdir()?, 0);
        let (mut drawn, path, mut plan) = loop {
            let drawn = Drawn::new(seed, attempt);
            attempt += 1;
            if !drawn.has(text) {
                if attempt < MOST_ATTEMPTS {
                    continue;
                }
                return Err(format!("no experiment has the text {text:?}").into());
            }
            let path = drawn.save(folder.path())?;
            match Experiment::open(&path)?.plan() {
                Ok(plan) => break (drawn, path, plan),
                Err(refusal) if refusal.is_bad_input() && attempt < MOST_ATTEMPTS => {}
                Err(error) => return Err(error.into()),
            }
        };
        if drawn.state_power_step(plan.analyses()[0].algorithms[0].step) {
            plan = Experiment::open(&drawn.save(folder.path())?)?.plan()?;
        }
        let verdict = plan.analyses()[0].algorithms[0].clone();
        let run = plan
            .run(&Control::default())
            .ok()
            .map(|mut results| results.cases.remove(0).runs.remove(0));
        let run = run.filter(|run| run.status == Status::Finished);
        let distance = run.as_ref().zip(verdict.limit_theta.as_ref()).map(|(run, limit)| {
            let way = squared_distance(&vec![drawn.start; limit.len()], limit).sqrt();
            // A run that starts at its limit of 0 has no scale but the unit.
            let scale = Some(way.max(norm(limit))).filter(|&scale| scale > 0.0).unwrap_or(1.0);
            squared_distance(&run.theta, limit).sqrt() / scale
        });
        let fault = match (verdict.expected_to_settle, &run) {
            (Some(true), None) => Some(Fault::Diverged),
            (Some(true), _)
                if verdict.warnings.is_empty() && distance.is_none_or(|share| share > FAR) =>
            {
                Some(Fault::FarUnwarned)
            }
            (Some(false), Some(run)) if run.settled == Some(true) => Some(Fault::Settled),
            _ => None,
        };
        let against_grid = (with_grid && verdict.expected_to_settle == Some(true))
            .then(|| against_grid(&path, &verdict))
            .flatten();
        Ok(Self { seed, drawn, verdict, fault, distance, against_grid })
    }
}

fn against_grid(path: &Path, verdict: &Verdict) -> Option<f64> {
    let (Some(Step::Decaying { a0, a1 }), Some(limit)) = (verdict.step, &verdict.limit_theta)
    else {
        return None;
    };
    let gap = |step: String| {
        let mut experiment = Experiment::open(path).ok()?;
        experiment.set(&format!("repeats={GRID_REPEATS}")).ok()?;
        experiment.set(&format!("algorithm.step={step}")).ok()?;
        let results = experiment.plan().ok()?.run(&Control::default()).ok()?;
        let gap = |run: &Run| squared_distance(&run.theta, limit) / GRID_REPEATS as f64;
        // Gaps at the level of rounding are all alike.
        Some(results.cases[0].runs.iter().map(gap).sum::<f64>() + 1e-18 * norm(limit).powi(2))
    };
    let decaying =
        |late: f64, first: f64| format!("{{ a0 = {:e}, a1 = {:e} }}", late * a0, a1 * late / first);
    let of_first = |&first: &f64| {
        GRID[0]
            .iter()
            .map(move |&late| decaying(late, first))
            .chain([format!("{:e}", first * a0 / a1)])
    };
    let best = GRID[1].iter().flat_map(of_first).filter_map(gap).fold(f64::INFINITY, f64::min);
    Some(gap(decaying(1.0, 1.0))? / best)
}
