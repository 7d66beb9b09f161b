//! The random topologies.

use std::f64::consts::PI;

use pfd_graph::{Error, Network, Parameters, Topology};

fn draw(
    topology: Topology,
    agents: usize,
    change: impl FnOnce(&mut Parameters),
) -> Result<Network, Error> {
    let mut parameters = Parameters::for_agents(agents);
    change(&mut parameters);
    Network::with_parameters(topology, agents, &parameters)
}

fn random_topologies() -> impl Iterator<Item = Topology> {
    Topology::ALL.iter().copied().filter(|topology| topology.is_random())
}

#[track_caller]
fn assert_simple_and_connected(network: &Network) {
    network.check_connected().unwrap();
    assert_eq!(Network::from_petgraph(network.graph()).unwrap().edges(), network.edges());
}

#[test]
fn the_seed_decides_the_graph() {
    for topology in random_topologies() {
        let edges = |seed| -> Vec<_> {
            draw(topology, 25, |p| p.seed = seed).unwrap().endpoints().collect()
        };
        assert_eq!(edges(1), edges(1));
        assert_ne!(edges(1), edges(2));
    }
}

#[test]
fn the_defaults_connect_large_networks() {
    for topology in random_topologies() {
        assert_simple_and_connected(&Network::new(topology, 20_000).unwrap());
    }
}

#[test]
fn pairs_are_joined_as_often_as_they_should_be() {
    let share = |network: Network| network.edges() as f64 / (2000.0 * 1999.0 / 2.0);
    let found = share(draw(Topology::ErdosRenyi, 2000, |p| p.probability = 0.05).unwrap());
    assert!((found / 0.05 - 1.0).abs() < 0.01, "{found}");
    // Two points of the unit square lie within r with probability πr² − 8r³/3 + r⁴/2.
    let found = share(draw(Topology::Geometric, 2000, |p| p.radius = 0.1).unwrap());
    assert!((found / (PI * 1e-2 - 8e-3 / 3.0 + 5e-5) - 1.0).abs() < 0.03, "{found}");

    assert_eq!(draw(Topology::ErdosRenyi, 25, |p| p.probability = 1.0).unwrap().edges(), 300);
    assert_eq!(draw(Topology::Geometric, 25, |p| p.radius = 1.5).unwrap().edges(), 300);
}

#[test]
fn rewiring_moves_its_share_of_the_edges() {
    for rewiring in [0.0, 0.3, 1.0] {
        let network = draw(Topology::SmallWorld, 5000, |p| p.rewiring = rewiring).unwrap();
        let moved = network.endpoints().filter(|&(i, j)| (3..4998).contains(&i.abs_diff(j)));
        assert!((moved.count() as f64 / 10_000.0 - rewiring).abs() < 0.02);
    }
}

#[test]
fn every_possible_degree_can_be_drawn() {
    for agents in 3..=24 {
        for degree in (2..agents).filter(|degree| degree * agents % 2 == 0) {
            let regular = draw(Topology::RandomRegular, agents, |p| p.degree = degree).unwrap();
            assert_simple_and_connected(&regular);
            assert_eq!(regular.degrees(), vec![degree; agents]);
        }
        for degree in (2..agents).step_by(2) {
            let change = |p: &mut Parameters| (p.degree, p.rewiring) = (degree, 1.0);
            let world = draw(Topology::SmallWorld, agents, change).unwrap();
            assert_simple_and_connected(&world);
            assert_eq!(world.edges(), agents * degree / 2);
        }
    }
}

#[test]
fn impossible_parameters_are_refused() {
    use Topology::*;
    for (refused, words) in [
        (draw(ErdosRenyi, 25, |p| p.probability = f64::NAN), "from 0 to 1"),
        (draw(ErdosRenyi, 25, |p| p.probability = 1e-300), "raise the probability"),
        (draw(ErdosRenyi, 1_000_000, |p| p.probability = 0.5), "limit"),
        (draw(Geometric, 25, |p| p.radius = 1e-300), "raise the radius"),
        (draw(Geometric, 1_000_000, |p| p.radius = 0.5), "limit"),
        (draw(SmallWorld, 25, |p| p.degree = 3), "even"),
        (draw(SmallWorld, 25, |p| p.rewiring = -0.1), "from 0 to 1"),
        (draw(RandomRegular, 25, |p| p.degree = 3), "even"),
        (draw(RandomRegular, 25, |p| p.degree = 26), "from 2 to 24"),
        (draw(RandomRegular, 1_000_000, |p| p.degree = 1000), "limit"),
    ] {
        let message = refused.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
