//! Worlds in one number, with their true figures.

use std::f64::consts::PI;

use pfd_analysis::sampled::{self, Answer, Probe, Subject, World};
use pfd_analysis::{Analysis, Depth, Setting};
use pfd_core::random::{Stream, normal, uniform};
use pfd_core::{Bounds, Error};
use pfd_graph::{Network, Rule, Topology, Weights};
use rand_distr::{Distribution, Poisson};

type Sample = [f64; 2];

/// Sampled as a program in Python would be: from one stream, and at five microseconds a call.
#[derive(Clone, Copy)]
pub struct Toy {
    pub name: &'static str,
    pub agents: usize,
    pub sample: fn(f64, &mut Stream) -> Sample,
    pub gradient: fn(f64, Sample) -> f64,
    pub loss: Option<fn(f64, Sample) -> f64>,
    pub bounds: [f64; 2],
    pub start: f64,
    /// The positive stable point, if there are two.
    pub truth: &'static [(&'static str, f64)],
}

/// The loss (θ − z)²/2, on users who do not react.
pub const MEAN: Toy = Toy {
    name: "mean",
    agents: 1,
    sample: |_, stream| [normal(stream), 0.0],
    gradient: |theta, [z, _]| theta - z,
    loss: Some(|theta, [z, _]| (theta - z).powi(2) / 2.0),
    bounds: [f64::NEG_INFINITY, f64::INFINITY],
    start: 0.0,
    truth: &[],
};

const GOLDEN: f64 = 1.618_033_988_749_895;

pub const ROOT: Toy = Toy {
    name: "square root",
    sample: |theta, stream| [(1.0 + theta).sqrt() + normal(stream), 0.0],
    bounds: [0.0, 5.0],
    truth: &[
        ("stable_point", GOLDEN),
        ("flow_margin", 1.0 - 0.5 / GOLDEN),
        ("retraining_radius", 0.5 / GOLDEN),
        ("critical_step", 2.0 / (1.0 - 0.5 / GOLDEN)),
        ("optimum", GOLDEN),
        ("risk_at_stable_point", 0.5),
        ("risk_at_optimum", 0.5),
    ],
    ..MEAN
};

/// The risk is ((0.6θ − 10)² + 10 + 0.4θ)/2.
const COUNTS: Toy = Toy {
    name: "Poisson",
    sample: |theta, stream| [Poisson::new(10.0 + 0.4 * theta).unwrap().sample(stream), 0.0],
    bounds: [0.0, 50.0],
    truth: &[
        ("stable_point", 50.0 / 3.0),
        ("flow_margin", 0.6),
        ("retraining_radius", 0.4),
        ("critical_step", 2.0 / 0.6),
        ("optimum", 145.0 / 9.0),
        ("risk_at_stable_point", 25.0 / 3.0),
        ("risk_at_optimum", 149.0 / 18.0),
    ],
    ..MEAN
};

const NEWSVENDOR: Toy = Toy {
    name: "newsvendor",
    sample: |stock, stream| [10.0 * uniform(stream) + 0.4 * stock, 0.0],
    gradient: |stock, [sold, _]| f64::from(sold <= stock) - 0.9,
    loss: None,
    truth: &[
        ("stable_point", 15.0),
        ("flow_margin", 0.06),
        ("retraining_radius", 0.4),
        ("critical_step", 2.0 / 0.06),
    ],
    ..MEAN
};

/// The risk is θ√(1 + θ).
const LINEAR: Toy = Toy {
    name: "linear loss",
    gradient: |_, [z, _]| z,
    loss: Some(|theta, [z, _]| theta * z),
    bounds: [-1.0, 1.0],
    truth: &[("stable_point", -1.0), ("optimum", -2.0 / 3.0), ("risk_at_optimum", -0.384_900_18)],
    ..ROOT
};

/// The risk is θ·cos θ.
const COSINE: Toy = Toy {
    name: "cosine",
    sample: |theta, stream| [theta + normal(stream), 0.0],
    gradient: |theta, [z, _]| -z * theta.sin(),
    loss: Some(|theta, [z, _]| z * theta.cos()),
    bounds: [1.0, 5.0],
    truth: &[
        ("stable_point", PI),
        ("flow_margin", PI),
        ("critical_step", 2.0 / PI),
        ("optimum", 3.425_618_459),
        ("risk_at_stable_point", -PI),
        ("risk_at_optimum", -3.288_371_4),
    ],
    ..MEAN
};

/// With E x² = 34/9, H = 64/9 and B = −170/27.
pub const REGRESSION: Toy = Toy {
    name: "regression",
    sample: |theta, stream| {
        let x = 5.0 / 3.0 + normal(stream);
        [x, 5.0 / 3.0 * (1.0 + theta) * x + 2.0 * normal(stream)]
    },
    gradient: |theta, [x, y]| (theta * x - y) * x + 10.0 / 3.0 * theta,
    loss: Some(|theta, [x, y]| (theta * x - y).powi(2) / 2.0 + 5.0 / 3.0 * theta * theta),
    truth: &[
        ("stable_point", 85.0 / 11.0),
        ("flow_margin", 22.0 / 27.0),
        ("retraining_radius", 85.0 / 96.0),
        ("critical_step", 27.0 / 11.0),
        ("optimum", -170.0 / 203.0),
    ],
    ..MEAN
};

const TANH: f64 = 0.957_504_024_077;

pub const TWO_POINTS: Toy = Toy {
    name: "tanh",
    sample: |theta, stream| [(2.0 * theta).tanh() + normal(stream), 0.0],
    truth: &[
        ("stable_point", TANH),
        ("flow_margin", 2.0 * TANH * TANH - 1.0),
        ("retraining_radius", 2.0 - 2.0 * TANH * TANH),
        ("critical_step", 2.0 / (2.0 * TANH * TANH - 1.0)),
    ],
    ..MEAN
};

pub const DRIFT: Toy =
    Toy { name: "drift", sample: |theta, stream| [1.0 + theta + normal(stream), 0.0], ..MEAN };

pub const WITH_POINTS: [Toy; 7] =
    [ROOT, COUNTS, NEWSVENDOR, LINEAR, COSINE, REGRESSION, TWO_POINTS];

impl World for Toy {
    fn agents(&self) -> usize {
        self.agents
    }

    fn dimension(&self) -> usize {
        1
    }

    fn has_loss(&self) -> bool {
        self.loss.is_some()
    }

    fn nanoseconds_per_call(&self) -> f64 {
        5000.0
    }

    fn answer(&self, probe: &Probe) -> Result<Answer, Error> {
        let points = probe.gradients_at.iter().map(Vec::as_slice).chain(probe.loss_at);
        for theta in points.chain([probe.deployed]) {
            assert!(
                (self.bounds[0]..=self.bounds[1]).contains(&theta[0]),
                "{theta:?} is out of bounds"
            );
        }
        let (stream, samples) = (&mut probe.key.stream(0), probe.draws * self.agents);
        let (mut gradients, mut loss) =
            (vec![vec![0.0; self.agents]; probe.gradients_at.len()], 0.0);
        for agent in (0..self.agents).cycle().take(samples) {
            let z = (self.sample)(probe.deployed[0], stream);
            for (means, theta) in gradients.iter_mut().zip(probe.gradients_at) {
                means[agent] += (self.gradient)(theta[0], z) / probe.draws as f64;
            }
            loss += probe.loss_at.map_or(0.0, |theta| self.loss.unwrap()(theta[0], z));
        }
        Ok(Answer {
            gradients,
            loss: probe.loss_at.map(|_| loss / samples as f64),
            samples: samples as u64,
        })
    }
}

pub fn complete_graph(agents: usize) -> Weights {
    Weights::new(&Network::new(Topology::Complete, agents).unwrap(), Rule::Metropolis).unwrap()
}

impl Toy {
    pub fn subject(&self, seed: u64) -> Subject<'_> {
        let mut subject = Subject::new(self);
        subject.bounds = Bounds::new(self.bounds[0], self.bounds[1]).unwrap();
        (subject.start, subject.seed) = (vec![self.start], seed);
        subject
    }

    pub fn analysis(&self, seed: u64) -> Analysis {
        analysis(&self.subject(seed), Depth::Full).unwrap()
    }
}

/// On a complete graph.
pub fn analysis(subject: &Subject, depth: Depth) -> Result<Analysis, Error> {
    let weights = complete_graph(subject.world.agents());
    let setting = Setting::new(&weights, weights.spectrum().unwrap());
    Ok(sampled::analyze(subject, &[setting], depth)?.remove(0))
}
