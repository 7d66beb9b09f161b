//! The weight rules against published tables and closed forms.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use pfd_graph::{Error, Network, Rule, Topology, Weights};

fn weights(topology: Topology, agents: usize, rule: Rule) -> Weights {
    Weights::new(&Network::new(topology, agents).unwrap(), rule).unwrap()
}

#[track_caller]
fn assert_slem(weights: &Weights, expected: f64, tolerance: f64) {
    let slem = weights.spectrum().unwrap().slem;
    assert!((slem - expected).abs() < tolerance, "{slem} is not {expected}");
}

/// The same edges, without the closed forms that a topology brings.
fn anonymous(topology: Topology, agents: usize) -> Network {
    Network::from_petgraph(Network::new(topology, agents).unwrap().graph()).unwrap()
}

/// Table 1 of Boyd, Diaconis and Xiao (2004).
#[test]
fn the_published_mixing_table() {
    let path = vec![(0, 1), (1, 2), (2, 3)];
    let triangle_with_tail = vec![(0, 1), (1, 2), (2, 0), (2, 3)];
    let two_by_three = vec![(0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 4)];
    let square_with_centre = vec![(0, 1), (1, 2), (2, 3), (3, 0), (4, 0), (4, 1), (4, 2), (4, 3)];
    for (agents, edges, [max_degree, hastings, fastest]) in [
        (4, path, [FRAC_1_SQRT_2; 3]),
        (4, triangle_with_tail, [2.0 / 3.0, 2.0 / 3.0, 7.0 / 11.0]),
        (5, two_by_three, [2.0 / 3.0, 2.0 / 3.0, 3.0 / 7.0]),
        (5, square_with_centre, [1.0 / 4.0, 7.0 / 12.0, 1.0 / 4.0]),
    ] {
        let network = Network::from_edges(agents, edges).unwrap();
        let weights = |rule| Weights::new(&network, rule).unwrap();
        assert_slem(&weights(Rule::MaxDegree), max_degree, 1e-12);
        assert_slem(&weights(Rule::MetropolisHastings), hastings, 1e-12);
        assert_slem(&weights(Rule::Fastest), fastest, 1e-6);
    }
}

#[test]
fn the_fastest_chains_with_closed_forms() {
    assert_slem(&weights(Topology::Path, 60, Rule::Fastest), (PI / 60.0).cos(), 1e-6);
    assert_slem(&weights(Topology::Star, 20, Rule::Fastest), 18.0 / 19.0, 1e-6);
    assert_slem(&weights(Topology::Hypercube, 32, Rule::Fastest), 4.0 / 6.0, 1e-6);
    assert_slem(&weights(Topology::Complete, 12, Rule::Fastest), 0.0, 1e-6);
}

#[test]
fn no_rule_without_negative_weights_beats_the_fastest() {
    for &topology in Topology::ALL.iter().filter(|topology| !topology.is_directed()) {
        let slem = |rule| weights(topology, 32, rule).spectrum().unwrap().slem;
        let others = [Rule::Metropolis, Rule::MetropolisHastings, Rule::MaxDegree].map(slem);
        let fastest = slem(Rule::Fastest);
        assert!(others.iter().all(|other| fastest < other + 1e-6), "{topology}");
    }
}

#[test]
fn lazy_metropolis_halves_the_gap() {
    let slem = (2.0 + (TAU / 25.0).cos()) / 3.0;
    assert_slem(&weights(Topology::Ring, 25, Rule::LazyMetropolis), slem, 1e-13);
}

#[test]
fn the_best_constant_takes_the_centre_of_a_star_below_zero() {
    // λ₂ = 1 and λₙ = n.
    for star in [Network::new(Topology::Star, 9).unwrap(), anonymous(Topology::Star, 9)] {
        let weights = Weights::new(&star, Rule::BestConstant).unwrap();
        assert!((weights.get(0, 1) - 0.2).abs() < 1e-13 && (weights.get(0, 0) + 0.6).abs() < 1e-13);
        assert_slem(&weights, 0.8, 1e-13);
    }
}

#[test]
fn an_even_ring_without_a_diagonal_never_mixes_at_any_size() {
    for rule in [Rule::MaxDegree, Rule::MetropolisHastings] {
        for (agents, mixes) in [(4, false), (5, true), (3000, false), (3001, true)] {
            let weights = Weights::new(&anonymous(Topology::Ring, agents), rule).unwrap();
            assert_eq!(weights.spectrum().unwrap().check_mixes().is_ok(), mixes, "{agents}");
        }
    }
}

#[test]
fn the_costly_rules_state_their_limits() {
    for (network, rule) in [
        (anonymous(Topology::Ring, Rule::BEST_CONSTANT_MAX_AGENTS + 1), Rule::BestConstant),
        (anonymous(Topology::Ring, Rule::FASTEST_MAX_AGENTS + 1), Rule::Fastest),
        (anonymous(Topology::Complete, 100), Rule::Fastest),
    ] {
        assert!(matches!(Weights::new(&network, rule), Err(Error::TooLargeForRule { .. })));
    }
}
