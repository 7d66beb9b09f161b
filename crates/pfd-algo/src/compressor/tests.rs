use pfd_core::Rows;
use pfd_core::random::{Key, normal};
use pfd_graph::{Network, Rule, Topology, Weights};

use super::*;
use crate::mixer::Fixed;
use crate::update::Choco;
use crate::{Learner, Step, metrics};

fn compressed(compressor: Compressor, x: &[f64], stream: &mut Stream) -> Vec<f64> {
    let mut padded = x.to_vec();
    padded.resize(Rows::stride_for(x.len()), 0.0);
    let (mut sent, mut scratch) = (vec![0.0; padded.len()], vec![f64::NAN; padded.len()]);
    compressor.correct(x.len(), &padded, &mut sent, &mut scratch, stream);
    assert!(sent.split_off(x.len()).iter().all(|&padding| padding == 0.0));
    sent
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
