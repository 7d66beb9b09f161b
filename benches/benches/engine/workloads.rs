//! The workloads that pfd is measured on, exactly as the programs in `peers/` define them.

use std::error::Error;

use pfd_algo::gradient::{BatchedRepeats, Sampled};
use pfd_algo::mixer::Fixed;
use pfd_algo::{Learner, Simulation, Step};
use pfd_core::{GaussianMean, GaussianPopulation, Link, Problem, Sensitivities};
use pfd_datasets::{Preparation, Response, Split, Strategic, Table};
use pfd_graph::{Network, Rule, Topology, Weights};

/// A benchmark has nobody to handle its errors but the person who runs it.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The agents on the ring.
pub const AGENTS: usize = 25;

/// The paper's spam problem at ε_avg = 0.1.
pub fn spam_problem() -> Result<Strategic> {
    let preparation = Preparation {
        features: Some(vec!["1-48".into()]),
        standardize: false,
        intercept: false,
        split: Split::Interleaved,
        rows_per_agent: Some(138),
        ..Preparation::default()
    };
    let response = Response::new(Sensitivities::spread(0.1, 0.6, AGENTS)?);
    Ok(Strategic::new(Table::spambase().prepare(&preparation)?, Link::Logistic, 1e-4, &response)?)
}

/// Metropolis mixing on a named topology.
pub fn mixer(topology: Topology, agents: usize) -> Result<Fixed> {
    Ok(Fixed::new(&Weights::new(&Network::new(topology, agents)?, Rule::Metropolis)?))
}

/// DSGD-GD on a ring.
pub enum Workload {
    /// `spam-b1` or `spam-b32`: one run, with this batch.
    Spam(Box<Strategic>, usize),
    /// `gauss-16`: sixteen runs.
    Gauss(GaussianMean),
}

impl Workload {
    /// The workloads that the peers have too.
    pub fn all() -> Result<[Self; 3]> {
        let population =
            GaussianPopulation::new(&[10.0], &Sensitivities::spread(0.9, 0.125, AGENTS)?, 50.0, 1)?;
        Ok([
            Self::Spam(spam_problem()?.into(), 1),
            Self::Spam(spam_problem()?.into(), 32),
            Self::Gauss(GaussianMean::new(population)),
        ])
    }

    /// Its name among the peers.
    pub fn name(&self) -> String {
        if let Self::Spam(_, batch) = self { format!("spam-b{batch}") } else { "gauss-16".into() }
    }

    /// Its problem and batch.
    pub fn sampling(&self) -> (&dyn Problem, usize) {
        match self {
            Self::Spam(problem, batch) => (&**problem, *batch),
            Self::Gauss(problem) => (problem, 1),
        }
    }

    /// The agent-steps in one iteration.
    pub fn steps(&self) -> u64 {
        AGENTS as u64 * if let Self::Gauss(_) = self { 16 } else { 1 }
    }

    /// Runs it on this thread, and returns ‖θ̄‖.
    pub fn run(&self, iterations: u64) -> Result<f64> {
        let ring = mixer(Topology::Ring, AGENTS)?;
        let learner = match self {
            Self::Spam(problem, batch) => Learner::new(
                Sampled::new(&**problem, *batch)?,
                ring,
                Step::Decaying { a0: 2000.0, a1: 2e4 },
            ),
            Self::Gauss(problem) => Learner::new(
                BatchedRepeats::new(problem, 1, 0, 0..16)?,
                ring,
                Step::Decaying { a0: 50.0, a1: 1e4 },
            ),
        };
        let mut simulation = Simulation::new(learner.build()?);
        simulation.advance_to(iterations)?;
        let mean = simulation.decisions().mean();
        Ok(if let Self::Gauss(_) = self {
            mean.iter().sum::<f64>() / 16.0
        } else {
            pfd_core::vector::norm(&mean)
        })
    }
}
