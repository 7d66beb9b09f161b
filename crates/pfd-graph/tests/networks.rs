//! The shapes of the topologies, their names and their limits.

use petgraph::algo::connected_components;
use petgraph::graph::DiGraph;
use pfd_graph::{Blueprint, Error, Links, Network, Rule, Topology, Weighting, Weights};

fn neighbours(topology: Topology, agents: usize, agent: u32) -> Vec<usize> {
    let network = Network::new(topology, agents).unwrap();
    let mut found: Vec<_> = network.graph().neighbors(agent.into()).map(|n| n.index()).collect();
    found.sort_unstable();
    found
}

#[test]
fn edges_are_counted_once() {
    use Topology::*;
    let cases = [
        (Ring, 1, 0),
        (Ring, 2, 1),
        (Ring, 25, 25),
        (Path, 25, 24),
        (Star, 25, 24),
        (Complete, 25, 300),
        (Grid, 25, 40),
        (Grid, 7, 6),
        (Torus, 25, 50),
        (Torus, 7, 7),
        (Torus, 6, 9),
        (Torus, 4, 4),
        (Hypercube, 32, 80),
        (Exponential, 16, 56),
        (Exponential, 25, 125),
        (SmallWorld, 25, 50),
        (RandomRegular, 25, 50),
    ];
    for (topology, agents, edges) in cases {
        let network = Network::new(topology, agents).unwrap();
        assert_eq!((network.nodes(), network.edges()), (agents, edges), "{topology}");
    }
}

#[test]
fn twelve_agents_make_three_rows_of_four() {
    assert_eq!(neighbours(Topology::Grid, 12, 0), [1, 4]);
    assert_eq!(neighbours(Topology::Grid, 12, 5), [1, 4, 6, 9]);
    assert_eq!(neighbours(Topology::Torus, 12, 0), [1, 3, 4, 8]);
}

#[test]
fn the_first_agent_is_the_centre_of_a_star() {
    assert_eq!(neighbours(Topology::Star, 4, 0), [1, 2, 3]);
}

#[test]
fn hypercubes_flip_bits_and_exponential_graphs_hop_by_powers_of_two() {
    assert_eq!(neighbours(Topology::Hypercube, 8, 5), [1, 4, 7]);
    assert_eq!(neighbours(Topology::Exponential, 16, 0), [1, 2, 4, 8, 12, 14, 15]);
    let message = Network::new(Topology::Hypercube, 25).unwrap_err().to_string();
    assert!(message.contains("16 or 32"), "{message}");
}

#[test]
fn a_petgraph_graph_loses_its_directions_loops_and_repeats() {
    let graph = DiGraph::<(), ()>::from_edges([(0, 1), (1, 0), (1, 2), (1, 1)]);
    assert_eq!(Network::from_petgraph(&graph).unwrap().degrees(), [1, 2, 1]);
    let outside = Network::from_edges(2, [(0, 2)]).unwrap_err();
    assert_eq!(outside, Error::NoSuchAgent { agent: 2, agents: 2 });
}

#[test]
fn a_network_in_parts_has_weights_until_it_is_checked() {
    let network = Network::from_named_edges([("a", "b"), ("c", "d")]).unwrap();
    for &rule in Rule::ALL {
        assert_eq!(Weights::new(&network, rule).unwrap().spectrum().unwrap().slem, 1.0, "{rule}");
    }
    let message = network.check_connected().unwrap_err().to_string();
    assert!(message.ends_with("2 parts, {a, b}, {c, d}"), "{message}");
}

#[test]
fn a_blueprint_takes_a_network_that_is_built_if_it_is_connected() {
    let nodes = |edges| Network::from_nodes(["10", "2", "9"].map(String::from).into(), edges);
    let build = |network: Network| {
        let links = Some(Links::Network(network.into()));
        Blueprint { links, agents: None, weighting: Weighting::Rule(Rule::Metropolis) }.build()
    };
    let (path, _) = build(nodes(vec![(0, 1), (0, 2)]).unwrap()).unwrap();
    assert_eq!(path.names().unwrap(), ["2", "9", "10"]);
    assert_eq!(path.degrees(), [1, 1, 2]);

    let refusal = build(nodes(vec![(0, 1)]).unwrap()).unwrap_err();
    assert!(refusal.to_string().ends_with("2 parts, {2, 10}, {9}"), "{refusal}");
    assert_eq!(nodes(vec![(0, 3)]), Err(Error::NoSuchAgent { agent: 3, agents: 3 }));
}

#[test]
fn every_network_is_simple_and_connected() {
    for &topology in Topology::ALL {
        let fits = |n: &usize| topology != Topology::Hypercube || n.is_power_of_two();
        for agents in (1..=20).filter(fits) {
            assert_eq!(connected_components(Network::new(topology, agents).unwrap().graph()), 1);
            for agent in 0..agents {
                let found = neighbours(topology, agents, agent as u32);
                assert!(found.is_sorted_by(|a, b| a < b) && !found.contains(&agent));
            }
        }
    }
}

#[test]
fn absurd_sizes_are_refused() {
    for &topology in Topology::ALL {
        for agents in [0, Network::MAX_AGENTS + 1, usize::MAX] {
            assert_eq!(Network::new(topology, agents).unwrap_err(), Error::AgentCount(agents));
        }
    }
    let error = Network::new(Topology::Complete, 1_000_000).unwrap_err();
    assert!(error.to_string().contains("499999500000 edges"), "{error}");
}

#[test]
fn names_round_trip() {
    assert_eq!(Topology::ALL.len(), Topology::NAMES.len());
    for topology in Topology::ALL {
        assert_eq!(topology.to_string().parse(), Ok(*topology));
    }
    assert_eq!(Rule::ALL.len(), Rule::NAMES.len());
    for rule in Rule::ALL {
        assert_eq!(rule.to_string().parse(), Ok(*rule));
    }
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let message = "rung".parse::<Topology>().unwrap_err().to_string();
    assert!(message.starts_with("unknown topology `rung`; allowed: ring, path, star"), "{message}");
    assert!("equal".parse::<Rule>().unwrap_err().to_string().contains("allowed: metropolis"));
}
