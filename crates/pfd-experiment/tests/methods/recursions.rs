//! Runs without noise, against their recursions written out in full.

use std::array::from_fn;

use pfd_core::random::{Key, index, uniform};

use crate::run;

const N: usize = 5;
const D: usize = 11;
const ITERATIONS: u64 = 40;
const MEANS: [f64; N] = [3.0, -1.0, 10.0, 0.5, 7.0];
const SENSITIVITIES: [f64; N] = [0.1, 0.9, 0.3, 1.2, 0.0];

type Row = [f64; D];
type Matrix = [Row; N];
type Direction = Box<dyn FnMut(Matrix) -> Matrix>;

fn each(entry: impl Fn(usize, usize) -> f64) -> Matrix {
    from_fn(|i| from_fn(|k| entry(i, k)))
}

/// No two coordinates are alike, so that rounding decides no tie.
fn start() -> Matrix {
    each(|_, k| 9.0 * (1.7 * (k * k) as f64 + 0.3).sin())
}

fn mixed(x: &Matrix) -> Matrix {
    each(|i, k| (x[(i + N - 1) % N][k] + x[i][k] + x[(i + 1) % N][k]) / 3.0)
}

/// Holds a run with these `keys` against `next`, which is given t, γ, θ and G.
fn check(keys: &str, mut next: impl FnMut(u64, f64, Matrix, Matrix) -> Matrix) {
    let mut theta = start();
    for t in 1..=ITERATIONS {
        let gradient = each(|i, k| (1.0 - SENSITIVITIES[i]) * theta[i][k] - MEANS[i]);
        theta = next(t, 2.0 / (30.0 + t as f64), theta, gradient);
    }
    let lists = [
        format!("start={:?}", start()[0]),
        format!("problem.mean={MEANS:?}"),
        format!("response={{sensitivity={SENSITIVITIES:?}}}"),
    ];
    let lists = lists.map(|list| list.replace(' ', "")).join(" ");
    let problem = format!("problem.variance=0 problem.dimension={D} network.agents={N} {lists}");
    let length = format!("iterations={ITERATIONS} repeats=1 seed=7 algorithm.step={{a0=2,a1=30}}");
    let results = run("gaussian", &format!("{problem} {length} {keys}"));
    let found = &results.cases[0].runs[0].decisions;
    assert_eq!(found.len(), N);
    for (found, expected) in found.iter().flatten().zip(theta.as_flattened()) {
        assert!((found - expected).abs() < 1e-12, "{keys}: {found} for {expected}");
    }
}

fn dsgt() -> impl FnMut(f64, Matrix, Matrix) -> Matrix {
    let (mut y, mut old) = ([[0.0; D]; N], [[0.0; D]; N]);
    move |step, theta, g| {
        y = each(|i, k| mixed(&y)[i][k] + g[i][k] - old[i][k]);
        old = g;
        mixed(&each(|i, k| theta[i][k] - step * y[i][k]))
    }
}

fn dsgd(step: f64, theta: Matrix, g: Matrix) -> Matrix {
    each(|i, k| mixed(&theta)[i][k] - step * g[i][k])
}

fn momentum(beta: f64) -> impl FnMut(Matrix) -> Matrix {
    let mut m = [[0.0; D]; N];
    move |g| {
        m = each(|i, k| beta * m[i][k] + g[i][k]);
        m
    }
}

fn adam(beta: f64) -> impl FnMut(Matrix) -> Matrix {
    let (mut m, mut v, mut t) = ([[0.0; D]; N], [[0.0; D]; N], 0);
    move |g| {
        t += 1;
        m = each(|i, k| beta * m[i][k] + (1.0 - beta) * g[i][k]);
        v = each(|i, k| 0.999 * v[i][k] + 0.001 * g[i][k].powi(2));
        let (first, second) = (1.0 - beta.powi(t), 1.0 - 0.999f64.powi(t));
        each(|i, k| m[i][k] / first / ((v[i][k] / second).sqrt() + 1e-8))
    }
}

/// With η = 0.2. Q is given t and the agent too.
fn choco(q: impl Fn(u64, usize, Row) -> Row) -> impl FnMut(u64, f64, Matrix, Matrix) -> Matrix {
    let mut public = start();
    move |t, step, theta, g| {
        let half = each(|i, k| theta[i][k] - step * g[i][k]);
        let sent: Matrix = from_fn(|i| q(t, i, from_fn(|k| half[i][k] - public[i][k])));
        public = each(|i, k| public[i][k] + sent[i][k]);
        each(|i, k| half[i][k] + 0.2 * (mixed(&public)[i][k] - public[i][k]))
    }
}

fn choco_keys(compression: &str) -> String {
    format!("algorithm.kind=choco algorithm.consensus_step=0.2 algorithm.compression={compression}")
}

fn top_3(_: u64, _: usize, x: Row) -> Row {
    let larger = |k: usize| x.iter().filter(|other| other.abs() > x[k].abs()).count();
    from_fn(|k| if larger(k) < 3 { x[k] } else { 0.0 })
}

#[test]
fn dsgt_follows_its_recursion() {
    let mut update = dsgt();
    check("algorithm.kind=dsgt", |_, step, theta, g| update(step, theta, g));
}

#[test]
fn choco_follows_its_recursion_under_each_compressor() {
    let draws = |t, agent| Key::new(7, 0).child(0).child(t).child(u64::MAX).stream(agent);
    let random_3 = |t, agent, x: Row| {
        let (stream, mut kept) = (&mut draws(t, agent), Vec::new());
        for last in D - 3..D {
            let drawn = index(stream, last + 1);
            kept.push(if kept.contains(&drawn) { last } else { drawn });
        }
        from_fn(|k| if kept.contains(&k) { x[k] } else { 0.0 })
    };
    let levels = |s: f64| {
        move |t, agent, x: Row| {
            let (stream, d) = (&mut draws(t, agent), D as f64);
            let norm = x.iter().map(|x| x * x).sum::<f64>().sqrt();
            let divisor = 1.0 + (d / (s * s)).min(d.sqrt() / s);
            x.map(|x| {
                x.signum() * norm / s * (s * x.abs() / norm + uniform(stream)).floor() / divisor
            })
        }
    };
    let signs = |_, _, x: Row| {
        x.map(|own| own.signum() * x.iter().map(|x| x.abs()).sum::<f64>() / D as f64)
    };
    check(&choco_keys("none"), choco(|_, _, x| x));
    check(&choco_keys("{top_k=3}"), choco(top_3));
    check(&choco_keys("{random_k=3}"), choco(random_3));
    check(&choco_keys("{qsgd=2}"), choco(levels(2.0)));
    check(&choco_keys("{qsgd=16}"), choco(levels(16.0)));
    check(&choco_keys("sign"), choco(signs));
}

#[test]
fn momentum_and_adam_take_the_place_of_the_gradient_in_any_update() {
    let directions = || -> [(&str, Direction); 3] {
        [
            ("algorithm.momentum=0.7", Box::new(momentum(0.7))),
            ("algorithm.optimizer=adam algorithm.momentum=0", Box::new(adam(0.9))),
            ("algorithm.optimizer=adam algorithm.momentum=0.5", Box::new(adam(0.5))),
        ]
    };
    for (keys, mut direction) in directions() {
        check(keys, |_, step, theta, g| dsgd(step, theta, direction(g)));
    }
    for (keys, mut direction) in directions() {
        let (keys, mut update) = (format!("{keys} algorithm.kind=dsgt"), dsgt());
        check(&keys, |_, step, theta, g| update(step, theta, direction(g)));
    }
    for (keys, mut direction) in directions() {
        let (keys, mut update) = (format!("{keys} {}", choco_keys("none")), choco(|_, _, x| x));
        check(&keys, |t, step, theta, g| update(t, step, theta, direction(g)));
    }
}
