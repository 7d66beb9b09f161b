use pfd_core::kernel::PaddedMut;
use pfd_core::on_every_simd_level;
use pfd_core::random::{Stream, index, normal};
use pfd_core::vector::norm;
use pfd_graph::{Network, Rule, Topology, Weights};
use rand::Rng;

use super::*;
use crate::mixer::Fixed;
use crate::update::Choco;
use crate::{Learner, Step, metrics};

/// Q(x), which must be the same under every instruction set.
fn compressed(compressor: Compressor, x: &[f64], stream: &mut Stream) -> Vec<f64> {
    let (key, mut all) = (Key::new(stream.next_u64(), 0), Vec::new());
    on_every_simd_level!(|simd| all.push(sent_by(simd, compressor, &Rows::repeat(x, 1), key)));
    assert!(all.iter().all(|sent| *sent == all[0]));
    all[0][0].to_vec()
}

/// What each agent sends after a step from 0 to its row of `x`.
fn sent_by(simd: impl Simd, compressor: Compressor, x: &Rows, key: Key) -> Rows {
    let (mut theta, mut sent, mut gradient) = (x.zeros_like(), x.zeros_like(), x.clone());
    let (dimension, len) = (x.width(), x.len() * x.stride());
    let rows = [&mut theta, &mut sent, &mut gradient].map(|rows| &mut rows.padded_mut()[..len]);
    simd.vectorize(StepAndSend { compressor, dimension, step: -1.0, key, first_agent: 0, rows });
    assert!(theta == *x);
    for rows in [&sent, &gradient] {
        assert!(
            *rows == Rows::from_fn(x.len(), dimension, |i, k| rows[i][k]),
            "the padding is not zero"
        );
    }
    sent
}

/// Q(x) by its definition, a number at a time.
fn plainly(compressor: Compressor, x: &[f64], stream: &mut Stream) -> Vec<f64> {
    let (d, mut taken) = (x.len(), Vec::new());
    match compressor {
        Compressor::None => taken.extend(0..d),
        Compressor::TopK(k) => {
            taken.extend(0..d);
            taken.sort_by(|&a, &b| x[b].abs().total_cmp(&x[a].abs()));
            taken.truncate(k);
        }
        Compressor::RandomK(k) => {
            for last in d - k..d {
                let drawn = index(stream, last + 1);
                taken.push(if taken.contains(&drawn) { last } else { drawn });
            }
        }
        Compressor::Qsgd(levels) => {
            let unit = norm(x) / f64::from(levels);
            let mut rounded = |x: f64| (x.abs() / unit + uniform(stream)).floor().copysign(x);
            return x.iter().map(|&x| rounded(x) * unit / qsgd_divisor(levels, d)).collect();
        }
        Compressor::Sign => {
            let size = x.iter().map(|x| x.abs()).sum::<f64>() / d as f64;
            return x.iter().map(|&x| if x < 0.0 { -size } else { size }).collect();
        }
    }
    (0..d).map(|k| if taken.contains(&k) { x[k] } else { 0.0 }).collect()
}

#[test]
fn every_agent_sends_what_the_definition_says_however_its_sizes_are_spread() {
    use Compressor::{Qsgd, RandomK, Sign, TopK};
    let (key, stream) = (Key::new(4, 0), &mut Key::new(5, 0).stream(0));
    for d in [1, 2, 8, 13, 48, 301] {
        // From sizes that are all alike to ones over a hundred decades.
        let x = Rows::from_fn(37, d, |i, _| {
            normal(stream).signum() * (normal(stream) * i as f64).exp()
        });
        for q in [
            Compressor::None,
            TopK(1),
            TopK(d.div_ceil(3)),
            TopK(d),
            RandomK(d.div_ceil(2)),
            Qsgd(5),
            Sign,
        ] {
            on_every_simd_level!(|simd| {
                for (agent, sent) in sent_by(simd, q, &x, key).iter().enumerate() {
                    let expected = plainly(q, &x[agent], &mut key.stream(agent));
                    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-13 * b.abs();
                    assert!(sent.iter().zip(&expected).all(is_close), "{q:?} of {:?}", &x[agent]);
                }
            });
        }
    }
}

#[test]
fn top_k_ends_on_numbers_that_are_not_finite() {
    for (bad, at, k) in [f64::NAN, f64::INFINITY]
        .into_iter()
        .flat_map(|bad| (0..20).map(move |at| (bad, at, 1 + at % 7)))
    {
        on_every_simd_level!(|simd| {
            let mut all = [(); 3].map(|()| Rows::from_fn(1, 20, |_, c| c as f64));
            all[2][0][at] = bad;
            let (compressor, key, rows) =
                (Compressor::TopK(k), Key::new(0, 0), all.each_mut().map(Rows::padded_mut));
            Simd::vectorize(
                simd,
                StepAndSend { compressor, dimension: 20, step: 1.0, key, first_agent: 0, rows },
            );
            assert!(!all[0][0][at].is_finite());
        });
    }
}

#[test]
fn top_k_keeps_what_a_stable_sort_puts_first() {
    let stream = &mut Key::new(1, 0).stream(0);
    for (d, k) in (1..=70).flat_map(|d| (1..=d).map(move |k| (d, k))) {
        for resolution in [1.0, 1e9] {
            let x = Vec::from_iter((0..d).map(|_| (normal(stream) * resolution).round()));
            let (mut order, mut expected) = (Vec::from_iter(0..d), vec![0.0; d]);
            order.sort_by(|&a, &b| x[b].abs().total_cmp(&x[a].abs()));
            order[..k].iter().for_each(|&at| expected[at] = x[at]);
            assert_eq!(compressed(Compressor::TopK(k), &x, stream), expected, "{k} of {x:?}");
        }
    }
}

#[test]
fn the_random_ones_keep_a_known_share_on_average() {
    let (stream, x) = (&mut Key::new(2, 0).stream(0), [3.0, -4.0, 0.0, 1.0, 2.0]);
    let shares = [
        (Compressor::RandomK(2), 0.4),
        (Compressor::Qsgd(1), 1.0 / (1.0 + 5f64.sqrt())),
        (Compressor::Qsgd(5), 1.0 / 1.2),
    ];
    for (compressor, share) in shares {
        let sent = Vec::from_iter((0..40_000).map(|_| compressed(compressor, &x, stream)));
        for (k, x) in x.iter().enumerate() {
            let mean = sent.iter().map(|sent| sent[k]).sum::<f64>() / 40_000.0;
            assert!((mean - share * x).abs() < 0.04, "{compressor:?}: {mean} for {x}");
        }
        assert_eq!(compressed(compressor, &[0.0; 5], stream), [0.0; 5]);
    }
}

#[test]
fn gossip_reaches_consensus_under_the_automatic_step() {
    use Compressor::{Qsgd, RandomK, Sign, TopK};
    let networks = [
        (Topology::Path, 2, Rule::Metropolis),
        (Topology::Ring, 8, Rule::BestConstant),
        (Topology::Ring, 5, Rule::LazyMetropolis),
        (Topology::Star, 6, Rule::BestConstant),
        (Topology::Complete, 16, Rule::Metropolis),
    ];
    for ((topology, agents, rule), d) in
        networks.into_iter().flat_map(|it| [2, 4, 9, 40].map(|d| (it, d)))
    {
        let weights = Weights::new(&Network::new(topology, agents).unwrap(), rule).unwrap();
        let least = weights.spectrum().unwrap().smallest;
        for q in [TopK(1), TopK(d / 2), RandomK(1), RandomK(d / 2), Qsgd(1), Qsgd(8), Sign] {
            let eta = q.consensus_step(d, &weights, least);
            let learner = Learner::stepwise(d, Fixed::new(&weights), Step::Constant(1.0));
            let mut learner = learner.update(Choco::new(q, eta, d).unwrap()).build().unwrap();
            let stream = &mut Key::new(3, 0).stream(0);
            let apart = Rows::from_fn(agents, d, |_, _| normal(stream));
            learner.descend(apart.iter()).unwrap();
            let zeros = apart.zeros_like();
            while metrics::consensus_error(learner.decisions(), &learner.decisions().mean()) > 1e-16
            {
                learner.descend(zeros.iter()).unwrap();
                let is_slow = learner.iteration() as f64 * eta > 2000.0 || learner.diverged();
                assert!(!is_slow, "{q:?} of {d} on {topology:?}, under {eta}");
            }
            assert!(!learner.diverged());
        }
    }
}
