//! A case whose users are a world that can be probed.

use pfd_algo::Step;
use pfd_algo::world::{ScoredWorld, Scoring};
use pfd_analysis::sampled::{self, Answer, Probe};
use pfd_analysis::{Analysis, Depth};
use pfd_core::Rows;
use pfd_core::random::Key;

use super::built::Case;
use crate::error::Error;

/// The answers of single agents behind one record's risk, and the most calls of the world for them.
const ANSWERS_FOR_RISK: usize = 5000;
const MOST_DRAWS_FOR_RISK: usize = 200;
/// In the place of a repeat, for draws that are no run's.
const RISK_STREAM: u64 = u64::MAX - 101;

impl Case {
    /// The user's world, if it has been handed over.
    pub fn world(&self) -> Option<ScoredWorld<'_>> {
        Some(ScoredWorld {
            world: self.problem.world()?.world,
            loss: self.problem.shift_loss(),
            agents: self.agents(),
            agent_names: self.mixing.agents().names,
            dimension: self.start.len(),
            bounds: self.bounds,
        })
    }

    /// Whether an analysis of this `depth` probes the world. Before a run it does only for an
    /// automatic step, or beside a method that asks the world anyway.
    pub fn probes_world(&self, depth: Depth) -> bool {
        self.world().is_some()
            && (depth == Depth::Full
                || (self.needs_probes() && self.check_size_for_probes().is_ok()))
    }

    fn needs_probes(&self) -> bool {
        let mut each = self.settings.algorithms.iter().zip(&self.profiles);
        each.any(|(algorithm, profile)| profile.asks_world || algorithm.step.is_none())
    }

    /// The factor on the draws of all estimates.
    pub(super) fn probe_effort(&self) -> f64 {
        self.problem.world().map_or(1.0, |given| given.effort)
    }

    /// f(θ; θ) from samples, in a world that is probed anyway. The draws are the same at every θ,
    /// so that curves are smooth and algorithms comparable.
    pub(crate) fn estimated_risk(&self, theta: &[f64]) -> Option<f64> {
        let world = self.world().filter(ScoredWorld::has_losses)?;
        if !self.needs_probes() || theta.iter().any(|value| !value.is_finite()) {
            return None;
        }
        let draws = ANSWERS_FOR_RISK.div_ceil(world.agents).min(MOST_DRAWS_FOR_RISK);
        let draws = (draws as f64 * self.probe_effort()).ceil() as usize;
        let key = Key::new(self.settings.seed, RISK_STREAM);
        let theta = Rows::repeat(theta, world.agents);
        let scores = world.scores(&theta, (key, draws), &[], Some(&theta));
        Some(mean(&scores.ok()?.losses))
    }
}

/// [`super::analyze`] for cases that [probe](Case::probes_world) one world.
pub fn analyze_own_world(cases: &[&Case], depth: Depth) -> Result<Vec<Analysis>, Error> {
    analyze_own_world_under(cases, &[], depth)
}

/// The same, where any `steps` take the place of the algorithms' own.
pub(super) fn analyze_own_world_under(
    cases: &[&Case],
    steps: &[Option<Step>],
    depth: Depth,
) -> Result<Vec<Analysis>, Error> {
    let Some((first, world)) = cases.first().and_then(|first| Some((first, first.world()?))) else {
        return Ok(super::analyze(cases, depth));
    };
    let world = InConsensus::new(world, &first.start)?;
    let analyses = super::analysis::analyze_worlds(cases, steps, &world, None, depth);
    // Whatever keeps a world from being analysed, it is the user's input.
    let mut analyses = analyses.map_err(|error| Error::Input(error.to_string()))?;
    for analysis in &mut analyses {
        analysis.own_world = true;
        // The user's word stands above an estimate.
        if let Some(stated) = &first.stable_point {
            analysis.stable_points = vec![stated.clone()];
            analysis.intervals.retain(|name, _| !name.starts_with("stable_point"));
        }
    }
    Ok(analyses)
}

/// A world as the analysis asks it, with one θ for all agents.
struct InConsensus<'a> {
    world: ScoredWorld<'a>,
    /// Those that all agents draw in one call.
    samples: u64,
}

impl<'a> InConsensus<'a> {
    /// Calls the world once, to learn how large its batches are.
    fn new(world: ScoredWorld<'a>, start: &[f64]) -> Result<Self, Error> {
        let start = [Rows::repeat(start, world.agents)];
        let first = world.scores(&start[0], (Key::new(0, RISK_STREAM), 1), &start, None);
        let samples = first.map_err(|error| error.with_names(world.agent_names))?.samples;
        Ok(Self { world, samples })
    }
}

impl sampled::World for InConsensus<'_> {
    fn agents(&self) -> usize {
        self.world.agents
    }

    fn dimension(&self) -> usize {
        self.world.dimension
    }

    fn has_loss(&self) -> bool {
        self.world.has_losses()
    }

    /// That of a few lines of NumPy.
    fn nanoseconds_per_call(&self) -> f64 {
        let ScoredWorld { world, agents, dimension, .. } = self.world;
        let numbers = self.samples.max(agents as u64) as f64 * dimension as f64;
        let calls = match world.scoring() {
            Scoring::Losses => 2.0 * dimension as f64,
            _ => 1.0,
        };
        calls * (5000.0 + 15.0 * numbers)
    }

    fn answer(&self, probe: &Probe) -> Result<Answer, pfd_core::Error> {
        let for_all = |theta: &[f64]| Rows::repeat(theta, self.world.agents);
        let points = Vec::from_iter(probe.gradients_at.iter().map(|theta| for_all(theta)));
        let (draws, loss_at) = ((probe.key, probe.draws), probe.loss_at.map(for_all));
        let scores = self.world.scores(&for_all(probe.deployed), draws, &points, loss_at.as_ref());
        let scores = scores.map_err(|error| {
            pfd_core::Error::Failed(error.with_names(self.world.agent_names).to_string())
        })?;
        let answers = (probe.draws * self.world.agents) as u64;
        let flat = |rows: &Rows| rows.values().copied().collect();
        Ok(Answer {
            gradients: scores.gradients.iter().map(flat).collect(),
            loss: loss_at.map(|_| mean(&scores.losses)),
            samples: if scores.samples > 0 { scores.samples } else { answers },
        })
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
