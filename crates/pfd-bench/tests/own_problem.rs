//! A user's own loss and population, with nothing but the public interface.

use pfd_algo::gradient::Sampled;
use pfd_algo::mixer::Fixed;
use pfd_algo::{Learner, Simulation, Step};
use pfd_core::random::Stream;
use pfd_core::{Composed, Loss, Population};
use pfd_graph::{Network, Rule, Topology, Weights};
use rand_distr::{Distribution, Exp1};

/// The pinball loss, which the median minimises.
struct Median;

impl Loss for Median {
    fn value(&self, theta: &[f64], z: &[f64]) -> f64 {
        (theta[0] - z[0]).abs()
    }

    fn add_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]) {
        sum[0] += (theta[0] - z[0]).signum();
    }
}

/// Waiting times that are exponential, and shorter when a long wait is announced.
struct Queue;

impl Population for Queue {
    fn agents(&self) -> usize {
        9
    }

    fn sample_len(&self) -> usize {
        1
    }

    fn sample(&self, _agent: usize, announced: &[f64], stream: &mut Stream, z: &mut [f64]) {
        let wait: f64 = Exp1.sample(stream);
        z[0] = 10.0 * wait - 0.5 * announced[0];
    }
}

#[test]
fn dsgd_gd_finds_the_announcement_that_is_its_own_median() -> Result<(), Box<dyn std::error::Error>>
{
    let problem = Composed::new(Median, Queue, 1);
    let weights = Weights::new(&Network::new(Topology::Grid, 9)?, Rule::Metropolis)?;
    let learner = Learner::new(
        Sampled::new(&problem, 1)?,
        Fixed::new(&weights),
        Step::Decaying { a0: 10.0, a1: 100.0 },
    );
    let mut simulation = Simulation::new(learner.build()?);
    simulation.advance_to(100_000)?;

    // θ = 10 ln 2 − θ/2.
    assert!((simulation.decisions().mean()[0] - 10.0 * 2f64.ln() / 1.5).abs() < 0.03);
    Ok(())
}
