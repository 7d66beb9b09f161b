//! Sensitivities from logs: exact cases, refusals, and how often the intervals are right.

use std::fmt::Write;
use std::ops::RangeInclusive;

use pfd_core::random::{Key, Stream, normal};
use pfd_datasets::log::{Error, Findings, Log, Model};

const TRIALS: u64 = 200;
const NOMINAL: RangeInclusive<f64> = 0.90..=0.99;
/// For cases where the intervals are wider than they need be, by design.
const AT_LEAST_NOMINAL: RangeInclusive<f64> = 0.90..=1.0;

fn read(csv: &str) -> Result<Log, Error> {
    Log::read(csv.as_bytes())
}

fn estimate(csv: &str) -> Result<Findings, Error> {
    read(csv)?.estimate()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn two_levels_of_theta_give_the_two_sample_t_interval() {
    // The means differ by −9 with variance 2·(2/2), and t(0.975; 2) = 4.302653.
    let found = estimate("agent,theta,z\na,0,9\na,0,11\na,1,0\na,1,2").unwrap();
    let margin = 4.302_652_73 * 2.0_f64.sqrt();
    assert_eq!(found.model, Model::Scalar);
    assert_near(found.agents[0].slope.unwrap(), -9.0);
    assert_near(found.sensitivity, 9.0);
    assert_near(*found.interval.start(), 9.0 - margin);
    assert_near(*found.interval.end(), 9.0 + margin);
}

/// A log of z = `shift`(θ), without noise, at each of `points`.
fn exact(points: &[[f64; 2]], shift: fn(f64, f64) -> [f64; 2]) -> Log {
    let mut csv = header(2, 2);
    for theta in points.iter().cycle().take(40) {
        write_row(&mut csv, 0, theta, &shift(theta[0], theta[1]));
    }
    read(&csv).unwrap()
}

#[test]
fn vectors_without_noise_give_the_exact_norm() {
    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let alike = exact(&square, |x, y| [5.0 - 0.3 * x, -0.3 * y]).estimate().unwrap();
    assert_eq!(alike.model, Model::Isotropic { checked: true });
    assert_near(alike.agents[0].slope.unwrap(), -0.3);

    let shear = exact(&square, |x, y| [x + y, y]).estimate().unwrap();
    assert_eq!(shear.model, Model::General { contradicted: true });
    for found in [shear.sensitivity, *shear.interval.start(), *shear.interval.end()] {
        assert_near(found, (1.0 + 5.0_f64.sqrt()) / 2.0);
    }
}

#[test]
fn theta_on_a_line_bounds_a_general_norm_only_from_below() {
    let log = exact(&[[0.0, 0.0], [1.0, 2.0], [3.0, 6.0]], |x, y| [x / 2.0, y / 2.0]);
    let (isotropic, general) = (log.estimate().unwrap(), log.estimate_general().unwrap());
    assert_eq!(isotropic.agents[0].directions, 1);
    assert_near(*isotropic.interval.end(), 0.5);
    assert_near(*general.interval.start(), 0.5);
    assert_eq!(*general.interval.end(), f64::INFINITY);
}

#[test]
fn a_population_that_never_moves_has_sensitivity_zero() {
    let found = estimate("agent,theta,z\na,0,7\na,1,7\na,2,7\nb,0,1\nb,1,1\nb,3,1").unwrap();
    assert_eq!(found.interval, 0.0..=0.0);
}

#[test]
fn untidy_files_read_like_tidy_ones() {
    let tidy = "agent,theta_0,theta_1,z_0\n2,1,2,3\n10,4,5,6\n2,7,8,9";
    let untidy =
        "\u{feff}Z1, THETA10 ,Agent,theta9\r\n\r\n6,5,\"10\",4\r\n,,,\r\n3,2, 2,1\r\n9,8,2,7\r\n";
    assert_eq!(read(untidy).unwrap(), read(tidy).unwrap());
    let european = "Prices in May\n\nagent;theta;z\na;0,5;1.200\n";
    assert_eq!(read(european), read("agent,theta,z\na,0.5,1200"));
    let extra = read("zone,agent,theta,z,theta_note\nx,a,1,2,").unwrap();
    assert_eq!(extra.ignored_columns(), ["zone", "theta_note"]);
}

#[test]
fn refusals_say_what_is_wrong_and_where() {
    let cases = [
        ("", "no rows"),
        ("agent,theta,z\n", "no rows"),
        ("agent,price,z\na,1,2", "no column `theta`, only `agent`, `price`, `z`"),
        ("agent,theta1,Theta_1,z\na,1,2,3", "`theta1` and `Theta_1` clash"),
        ("agent,theta,z,z_0\na,1,2,3", "`z` and `z_0` clash"),
        ("agent,theta,z\na,1", "line 2 has 2 cells"),
        ("agent,theta,z\r\na,1,2\r\n\r\na,NaN,2", "line 4, column 2 (`theta`)"),
        ("agent,theta,z\na,1,", "line 2, column 3 (`z`): expected a finite number, found an empty"),
        ("agent,theta,z\n,1,2", "line 2, column 1 (`agent`)"),
        ("agent,theta,z\na,1,2\na,1,3\nb,2,2\nb,2,3", "θ never changes for any agent"),
        ("agent,theta,z\na,1,2\na,2,3\nb,0.1,2\nb,0.1,3", "θ never changes for agent `b`,"),
        ("agent,theta,z\na,1,2\na,2,3", "`a` has too few rows for an interval: 2, of at least 3"),
        ("agent,theta0,theta1,z\na,0,0,1\na,0,1,2\na,1,0,4", "3, of at least 4"),
        ("agent,theta,z\na,1e200,2\na,2,3\na,3,3", "too large or too small"),
    ];
    for (csv, reason) in cases {
        let message = estimate(csv).unwrap_err().to_string();
        assert!(message.contains(reason), "{csv}\n{message}");
    }
}

fn header(theta_length: usize, z_length: usize) -> String {
    let theta: String = (0..theta_length).map(|k| format!(",theta_{k}")).collect();
    let z: String = (0..z_length).map(|k| format!(",z_{k}")).collect();
    format!("agent{theta}{z}")
}

fn write_row(csv: &mut String, agent: usize, theta: &[f64], z: &[f64]) {
    write!(csv, "\n{agent}").unwrap();
    theta.iter().chain(z).for_each(|value| write!(csv, ",{value}").unwrap());
}

/// Asserts the share of trials in which the intervals hold each εᵢ, and that for ε_avg.
fn assert_coverage(
    name: &str,
    truths: &[f64],
    [for_agents, for_mean]: [RangeInclusive<f64>; 2],
    simulate: impl Fn(&mut Stream) -> String,
) {
    let mean = truths.iter().sum::<f64>() / truths.len() as f64;
    let (mut agent_hits, mut mean_hits) = (0, 0);
    for trial in 0..TRIALS {
        let found = estimate(&simulate(&mut Key::new(1, trial).stream(0))).unwrap();
        let agents = found.agents.iter().zip(truths);
        agent_hits += agents.filter(|(agent, truth)| agent.interval.contains(truth)).count();
        mean_hits += usize::from(found.interval.contains(&mean));
    }
    let of_agents = agent_hits as f64 / (TRIALS as usize * truths.len()) as f64;
    let of_mean = mean_hits as f64 / TRIALS as f64;
    println!("{name}: {:.1}% for εᵢ, {:.1}% for ε_avg", 100.0 * of_agents, 100.0 * of_mean);
    assert!(for_agents.contains(&of_agents) && for_mean.contains(&of_mean), "{name}");
}

/// Agent i has A = `scales[i]`·`shape`, and deploys θ at random.
fn random_deployments(
    scales: &[f64],
    shape: &[&[f64]],
    rows: usize,
    noise_at: fn(&[f64]) -> f64,
) -> impl Fn(&mut Stream) -> String {
    move |stream| {
        let mut csv = header(shape[0].len(), shape.len());
        for (agent, scale) in scales.iter().enumerate() {
            for _ in 0..rows {
                let theta: Vec<_> = shape[0].iter().map(|_| normal(stream)).collect();
                let observe = |row: &&[f64]| {
                    let shift = scale * pfd_core::vector::dot(row, &theta);
                    10.0 + shift + noise_at(&theta) * normal(stream)
                };
                write_row(&mut csv, agent, &theta, &Vec::from_iter(shape.iter().map(observe)));
            }
        }
        csv
    }
}

const SCALES: [f64; 5] = [0.6, 0.8, 1.0, 1.2, 1.4];
const STEADY: fn(&[f64]) -> f64 = |_| 1.0;
const GROWING: fn(&[f64]) -> f64 = |theta| 0.1 + theta[0].abs();

#[test]
fn scalar_intervals_cover() {
    let check = |name, slope: f64, rows, noise| {
        let shape: &[&[f64]] = &[&[slope]];
        let log = random_deployments(&SCALES, shape, rows, noise);
        assert_coverage(name, &SCALES.map(|scale| scale * slope.abs()), [NOMINAL; 2], log);
    };
    check("scalar", 1.0, 100, STEADY);
    check("six rows", 5.0, 6, STEADY);
    check("negative slope", -1.0, 100, STEADY);
    check("noise that grows with θ", 1.0, 50, GROWING);
}

#[test]
fn intervals_cover_near_zero() {
    for (name, truths) in [("ε = 0", [0.0; 25]), ("ε of one standard error", [0.2; 25])] {
        let log = random_deployments(&truths, &[&[1.0]], 25, STEADY);
        assert_coverage(name, &truths, [NOMINAL, AT_LEAST_NOMINAL], log);
    }
}

#[test]
fn isotropic_intervals_cover() {
    let identity: &[&[f64]] = &[&[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0]];
    for (name, noise) in [("isotropic", STEADY), ("isotropic, growing noise", GROWING)] {
        let log = random_deployments(&SCALES, identity, 50, noise);
        assert_coverage(name, &SCALES, [NOMINAL; 2], log);
    }
}

#[test]
fn general_intervals_cover() {
    let check = |name, shape: &[&[f64]], norm: f64, expected| {
        let log = random_deployments(&SCALES, shape, 60, STEADY);
        assert_coverage(name, &SCALES.map(|scale| scale * norm), expected, log);
    };
    let diagonal: &[&[f64]] = &[&[1.0, 0.0, 0.0], &[0.0, 0.3, 0.0], &[0.0, 0.0, 0.0]];
    check("unequal slopes", diagonal, 1.0, [NOMINAL; 2]);
    check("z shorter than θ", &[&[0.6, 0.0, -0.8]], 1.0, [NOMINAL; 2]);
    let rotation: &[&[f64]] = &[&[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0], &[1.0, 0.0, 0.0]];
    check("tied singular values", rotation, 1.0, [AT_LEAST_NOMINAL; 2]);
    check("zero matrix", &[&[0.0; 4], &[0.0; 4]], 0.0, [AT_LEAST_NOMINAL; 2]);
}

/// DSGD-GD on a ring, estimating the mean of z = 10 + εᵢθ + noise. Its θ is made of earlier z.
#[derive(Clone, Copy)]
struct Learner {
    /// The weight of each of the two neighbours.
    mixing: f64,
    step: fn(f64) -> f64,
    start: f64,
    rounds: usize,
    batch: usize,
    dimension: usize,
}

impl Learner {
    const RING: Self =
        Self { mixing: 1.0 / 3.0, step: |_| 0.1, start: 0.0, rounds: 200, batch: 1, dimension: 1 };

    fn log(&self, sensitivities: &[f64], stream: &mut Stream) -> String {
        let agents = sensitivities.len();
        let mut csv = header(self.dimension, self.dimension);
        let mut thetas = vec![vec![self.start; self.dimension]; agents];
        for round in 0..self.rounds {
            let (old, step) = (thetas.clone(), (self.step)(round as f64) / self.batch as f64);
            for (i, (theta, own)) in thetas.iter_mut().zip(&old).enumerate() {
                let (left, right) = (&old[(i + agents - 1) % agents], &old[(i + 1) % agents]);
                for k in 0..self.dimension {
                    theta[k] += self.mixing * (left[k] + right[k] - 2.0 * own[k]);
                }
                for _ in 0..self.batch {
                    let observe = |theta| 10.0 + sensitivities[i] * theta + normal(stream);
                    let z: Vec<f64> = own.iter().map(observe).collect();
                    write_row(&mut csv, i, own, &z);
                    (0..self.dimension).for_each(|k| theta[k] -= step * (own[k] - z[k]));
                }
            }
        }
        csv
    }

    fn assert_coverage(self, name: &str, for_mean: RangeInclusive<f64>) {
        let truths: Vec<_> = (0..10).map(|i| 0.81 + 0.02 * f64::from(i)).collect();
        assert_coverage(name, &truths, [NOMINAL, for_mean], |stream| self.log(&truths, stream));
    }
}

#[test]
fn intervals_cover_while_a_learner_converges() {
    Learner::RING.assert_coverage("learner", NOMINAL);
    let decaying = Learner { step: |t| 5.0 / (10.0 + t), ..Learner::RING };
    decaying.assert_coverage("learner, decaying step", NOMINAL);
    Learner { dimension: 2, ..Learner::RING }.assert_coverage("learner, vectors", NOMINAL);
}

/// At the stable point only noise moves θ, which biases least squares the most.
#[test]
fn intervals_cover_when_a_learner_has_settled() {
    let settled = Learner { start: 100.0, step: |_| 0.5, ..Learner::RING };
    settled.assert_coverage("settled learner", AT_LEAST_NOMINAL);
    let alone = Learner { mixing: 0.0, start: 100.0, ..settled };
    alone.assert_coverage("settled learners, alone", AT_LEAST_NOMINAL);
}

#[test]
fn intervals_cover_when_theta_is_a_random_walk() {
    // At ε = 1 nothing pulls θ back. Taking the mean off z stops it from drifting away, too.
    for batch in [1, 5] {
        let log = |stream: &mut Stream| {
            let mut csv = header(1, 1);
            for agent in 0..10 {
                let mut theta = 0.0;
                for _ in 0..100 {
                    let noise: Vec<_> = (0..batch).map(|_| normal(stream)).collect();
                    noise.iter().for_each(|e| write_row(&mut csv, agent, &[theta], &[theta + e]));
                    theta += 0.5 * noise.iter().sum::<f64>() / f64::from(batch);
                }
            }
            csv
        };
        let name = format!("random walk, batch {batch}");
        assert_coverage(&name, &[1.0; 10], [NOMINAL, AT_LEAST_NOMINAL], log);
    }
}
