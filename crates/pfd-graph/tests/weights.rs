//! The entries of W, and mixing with it.

use pfd_graph::{Network, Rule, Topology, Weights};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn metropolis(topology: Topology, agents: usize) -> Weights {
    Weights::new(&Network::new(topology, agents).unwrap(), Rule::Metropolis).unwrap()
}

/// The most agents, up to `agents`, that the topology can have.
fn fitting(topology: Topology, agents: usize) -> usize {
    if topology == Topology::Hypercube { 1 << agents.ilog2() } else { agents }
}

#[test]
fn the_smallest_networks_share_evenly() {
    assert_eq!(metropolis(Topology::Ring, 1).row(0), (&[0][..], &[1.0][..]));
    assert_eq!(metropolis(Topology::Ring, 2).row(1), (&[0, 1][..], &[0.5; 2][..]));
    assert_eq!(metropolis(Topology::Torus, 4).row(3), (&[1, 2, 3][..], &[1.0 / 3.0; 3][..]));
}

#[test]
fn regular_graphs_have_one_weight_to_the_last_bit() {
    for (topology, row) in [(Topology::Ring, 3), (Topology::Torus, 5), (Topology::Complete, 25)] {
        let weights = metropolis(topology, 25);
        for agent in 0..25 {
            assert_eq!(weights.row(agent).1, vec![1.0 / row as f64; row]);
        }
    }
}

#[test]
fn mirror_images_in_a_grid_have_the_same_bits() {
    let grid = Network::new(Topology::Grid, 30).unwrap();
    for &rule in Rule::ALL.iter().filter(|&&rule| rule != Rule::Fastest) {
        let weights = Weights::new(&grid, rule).unwrap();
        for agent in 0..30 {
            assert!(weights.row(agent).1.iter().eq(weights.row(29 - agent).1.iter().rev()));
        }
    }
}

#[test]
fn the_busier_end_sets_the_weight() {
    assert_eq!(metropolis(Topology::Star, 4).row(2), (&[0, 2][..], &[0.25, 0.75][..]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn w_is_symmetric_doubly_stochastic_and_zero_off_the_edges(
        topology in select(Topology::ALL).prop_filter("undirected", |it| !it.is_directed()),
        rule in select(Rule::ALL),
        agents in 1..25_usize,
    ) {
        let network = Network::new(topology, fitting(topology, agents)).unwrap();
        let agents = network.nodes();
        let weights = Weights::new(&network, rule).unwrap();
        let w = weights.to_dense();
        for i in 0..agents {
            prop_assert!(weights.row(i).0.is_sorted_by(|a, b| a < b));
            prop_assert!((w.row(i).sum() - 1.0).abs() < 1e-14);
            prop_assert!((w.col(i).sum() - 1.0).abs() < 1e-14);
            for j in 0..agents {
                let linked = network.graph().contains_edge((i as u32).into(), (j as u32).into());
                prop_assert_eq!(w[(i, j)], w[(j, i)]);
                if i == j {
                    prop_assert!(w[(i, i)] >= 0.0 || rule == Rule::BestConstant);
                } else {
                    prop_assert!(w[(i, j)] >= 0.0);
                    prop_assert_eq!(w[(i, j)] > 0.0, linked);
                }
            }
        }
    }

    #[test]
    fn mixing_is_the_matrix_product(
        topology in select(Topology::ALL),
        agents in 1..20_usize,
        width in 0..5_usize,
        numbers in prop::collection::vec(-1.0..1.0, 80),
    ) {
        let agents = fitting(topology, agents);
        let weights = metropolis(topology, agents);
        let values = &numbers[..agents * width];
        let mut mixed = vec![f64::NAN; values.len()];
        weights.mix(values, width, &mut mixed);

        let product = weights.to_dense() * faer::MatRef::from_row_major_slice(values, agents, width);
        for (k, found) in mixed.iter().enumerate() {
            prop_assert!((found - product[(k / width, k % width)]).abs() < 1e-14);
        }
    }
}
