//! How the cost of the inner loop grows with features, agents and threads.

use pfd_algo::gradient::{Performative, Sampled};
use pfd_algo::update::{ExactDiffusion, GradientTracking};
use pfd_algo::{Learner, Simulation, Step};
use pfd_benches::{AGENTS, Result, mixer, spam_problem};
use pfd_core::random::{Key, normal};
use pfd_core::{GaussianMean, GaussianPopulation, Link, Problem, Rows, Sensitivities};
use pfd_datasets::{Dataset, Examples, Response, Shards, Strategic};
use pfd_graph::Topology;

use crate::race;

const STEP: Step = Step::Constant(1e-3);

fn random_table(agents: usize, rows_each: usize, d: usize) -> Result<Strategic> {
    let (rows, mut stream) = (agents * rows_each, Key::new(0, 0).stream(0));
    let train = Examples::new(
        Rows::from_fn(rows, d, |_, _| normal(&mut stream)),
        (0..rows).map(|row| (row % 2) as f64).collect(),
    )?;
    let data = Dataset {
        train: Shards::new(train, &vec![rows_each; agents])?,
        test: Examples::new(Rows::zeros(0, d), vec![])?,
        intercept: false,
    };
    Ok(Strategic::new(
        data,
        Link::Logistic,
        1e-4,
        &Response::new(Sensitivities::spread(0.1, 0.6, agents)?),
    )?)
}

fn dsgd_gd(problem: &dyn Problem, topology: Topology, batch: usize) -> Result<Learner<'_>> {
    Ok(Learner::new(Sampled::new(problem, batch)?, mixer(topology, problem.agents())?, STEP))
}

/// The nanoseconds of an agent-step for each learner, in turns of `steps` agent-steps.
fn nanoseconds<'a>(
    learners: impl IntoIterator<Item = Learner<'a>>,
    steps: u64,
) -> Result<Vec<f64>> {
    let mut simulations = learners
        .into_iter()
        .map(|learner| Ok(Simulation::new(learner.build()?)))
        .collect::<Result<Vec<_>>>()?;
    let seconds = race(&mut simulations, 25, |run| {
        Ok(run.advance_to(run.iteration() + steps / run.decisions().len() as u64)?)
    })?;
    Ok(seconds.into_iter().map(|seconds| 1e9 * seconds / steps as f64).collect())
}

pub fn features() -> Result<()> {
    println!("\nNanoseconds for each feature of a sample, on 25 agents with 138 random rows each");
    for d in [7, 57, 1000] {
        let problem = random_table(AGENTS, 138, d)?;
        let cost = |batch: usize| -> Result<f64> {
            let steps = (1_000_000 / (batch * d) * AGENTS) as u64;
            Ok(nanoseconds([dsgd_gd(&problem, Topology::Ring, batch)?], steps)?[0]
                / (batch * d) as f64)
        };
        println!("d = {d:<6}batch 1: {:.3}   batch 32: {:.3}", cost(1)?, cost(32)?);
    }
    Ok(())
}

pub fn methods() -> Result<()> {
    println!("\nNanoseconds for each agent-step on spam with batch 4");
    let problem = spam_problem()?;
    let greedy = || dsgd_gd(&problem, Topology::Ring, 4);
    let performative =
        Learner::new(Performative::new(&problem, Some(4))?, mixer(Topology::Ring, AGENTS)?, STEP);
    let learners = [
        greedy()?,
        greedy()?.update(GradientTracking),
        greedy()?.update(ExactDiffusion),
        performative,
    ];
    for (name, cost) in ["dsgd-gd", "gradient-tracking", "exact-diffusion", "performative-gradient"]
        .iter()
        .zip(nanoseconds(learners, 500_000)?)
    {
        println!("{name:<23}{cost:.1}");
    }
    Ok(())
}

pub fn agents() -> Result<()> {
    println!("\nNanoseconds for each agent-step on a Gaussian torus");
    let problem = |agents| {
        Ok(GaussianMean::new(GaussianPopulation::new(
            &[10.0],
            &Sensitivities::spread(0.9, 0.1, agents)?,
            50.0,
            1,
        )?))
    };
    let problems =
        [10_000, 100_000, 1_000_000].map(problem).into_iter().collect::<Result<Vec<_>>>()?;
    let learners = problems
        .iter()
        .map(|problem| dsgd_gd(problem, Topology::Torus, 1))
        .collect::<Result<Vec<_>>>()?;
    for (problem, cost) in problems.iter().zip(nanoseconds(learners, 20_000_000)?) {
        println!("{:>7} agents: {cost:.2}", problem.agents());
    }
    Ok(())
}

pub fn threads() -> Result<()> {
    let problem = random_table(10_000, 20, 48)?;
    let mixer = mixer(Topology::Torus, 10_000)?;
    let mut pools = [1, 2]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build())
        .into_iter()
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let run = || {
        Simulation::new(Learner::new(Sampled::new(&problem, 1)?, mixer.clone(), STEP).build()?)
            .parallel()
            .advance_to(300)
    };
    let seconds = race(&mut pools, 40, |pool| Ok(pool.install(run)?))?;
    println!(
        "\nOne run of 10⁴ agents on a table with d = 48: two threads are {:.2}× one",
        seconds[0] / seconds[1]
    );
    Ok(())
}
