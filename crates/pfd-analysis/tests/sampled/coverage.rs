//! How near the figures come, and how often their intervals hold the truth.

use pfd_analysis::Analysis;
use rayon::prelude::*;
use serde_json::Value;

use crate::worlds::{DRIFT, TWO_POINTS, Toy, WITH_POINTS};

/// One figure of one world, over many seeds.
struct Outcome {
    label: String,
    /// The errors as shares of the truth, which rise, and the share that is allowed.
    errors: Vec<f64>,
    allowed: f64,
    covered: usize,
    /// Whether the figure differs between seeds by more than a ten-thousandth.
    is_noisy: bool,
}

/// The figure and its interval, with a point in one number as that number.
fn figure(analysis: &Analysis, name: &str) -> [f64; 3] {
    let json = analysis.json();
    let number = |value: &Value| value.as_f64().or(value[0].as_f64()).unwrap_or(f64::NAN);
    [&json[name], &json["intervals"][name][0], &json["intervals"][name][1]].map(number)
}

fn outcomes(agents: usize, seeds: std::ops::Range<u64>) -> Vec<Outcome> {
    let of_world = |world: Toy| {
        let world = Toy { agents, ..world };
        let analyses: Vec<_> =
            seeds.clone().into_par_iter().map(|seed| world.analysis(seed)).collect();
        for (seed, analysis) in seeds.clone().zip(&analyses) {
            if analysis.greedy_converges != Some(true) {
                println!("{} has no yes at the seed {seed}", world.name);
            }
        }
        let outcome = |&(name, truth): &(&str, f64)| {
            let (mut errors, mut covered) = (Vec::new(), 0);
            for [value, low, high] in analyses.iter().map(|analysis| figure(analysis, name)) {
                let is_mirrored = world.name == TWO_POINTS.name && value < 0.0;
                // On a complete graph the agents' differences die out only below 1/margin.
                let halved = if name == "critical_step" && agents > 1 { 0.5 } else { 1.0 };
                let truth = halved * if is_mirrored { -truth } else { truth };
                errors.push((value / truth - 1.0).abs());
                covered += usize::from(low <= truth && truth <= high);
            }
            errors.sort_by(f64::total_cmp);
            let allowed = match name {
                "stable_point" | "optimum" => 0.02,
                "critical_step" => 0.15,
                _ => 0.1,
            };
            Outcome {
                label: format!("{}, {name}", world.name),
                allowed,
                is_noisy: errors[errors.len() / 2] > 1e-4,
                errors,
                covered,
            }
        };
        Vec::from_iter(world.truth.iter().map(outcome))
    };
    WITH_POINTS.into_iter().flat_map(of_world).collect()
}

/// The share of all intervals of noisy figures that hold the truth.
fn pooled(outcomes: &[Outcome]) -> f64 {
    let noisy = || outcomes.iter().filter(|outcome| outcome.is_noisy);
    let sum = |of: fn(&Outcome) -> usize| noisy().map(of).sum::<usize>() as f64;
    sum(|outcome| outcome.covered) / sum(|outcome| outcome.errors.len())
}

#[test]
fn every_world_comes_out_near_its_closed_form() {
    for (agents, seeds) in [(1, 0..8), (25, 0..2)] {
        let outcomes = outcomes(agents, seeds);
        for Outcome { label, errors, allowed, .. } in &outcomes {
            assert!(errors.iter().all(|error| error <= allowed), "{label}: {errors:?}");
        }
        assert!(pooled(&outcomes) >= 0.88, "{agents} agents: {}", pooled(&outcomes));
    }
}

/// Prints the table of the manual.
#[test]
#[ignore = "takes minutes"]
fn intervals_hold_the_truth_as_often_as_they_claim() {
    let all = [1, 25].map(|agents| (agents, outcomes(agents, 2000..2200)));
    for (agents, outcomes) in &all {
        println!("{agents} agents: pooled coverage {:.1}%", 100.0 * pooled(outcomes));
        for Outcome { label, errors, covered, allowed, .. } in outcomes {
            let [median, worst] = [errors[100], errors[199]].map(|error| 100.0 * error);
            let beyond = errors.iter().filter(|&error| !(0.0..=*allowed).contains(error)).count();
            println!(
                "  {label}: covered {covered}, median {median:.2}%, worst {worst:.2}%, too far {beyond}"
            );
        }
    }
    for (agents, outcomes) in &all {
        assert!(outcomes.iter().all(|outcome| outcome.covered >= 180) && pooled(outcomes) <= 0.99);
        let count = |world: Toy, holds: fn(Analysis) -> bool| {
            (2000..2200)
                .into_par_iter()
                .filter(|&seed| holds(Toy { agents: *agents, ..world }.analysis(seed)))
                .count()
        };
        let refused = count(DRIFT, |analysis| analysis.greedy_converges != Some(true));
        let both = count(TWO_POINTS, |analysis| analysis.stable_points.len() == 2);
        println!(
            "{agents} agents: the drift gets no yes {refused} times, and tanh both points {both} times"
        );
        assert!(refused == 200 && both >= 198);
    }
}
