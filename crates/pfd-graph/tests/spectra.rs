//! Spectra against closed forms.

use std::f64::consts::{PI, TAU};

use pfd_graph::{Network, Rule, Spectrum, Topology, Weights};

fn spectrum(topology: Topology, agents: usize) -> Spectrum {
    let network = Network::new(topology, agents).unwrap();
    Weights::new(&network, Rule::Metropolis).unwrap().spectrum().unwrap()
}

#[track_caller]
fn assert_exact(found: Spectrum, slem: f64, smallest: f64) {
    assert!(!found.estimated);
    assert!((found.slem - slem).abs() < 1e-13, "{found:?}: expected SLEM {slem}");
    assert!((found.smallest - smallest).abs() < 1e-13, "{found:?}: expected least {smallest}");
}

#[test]
fn a_single_agent_always_agrees() {
    for &topology in Topology::ALL {
        assert_exact(spectrum(topology, 1), 0.0, 1.0);
    }
}

#[test]
fn complete_graphs_agree_in_one_round() {
    assert_exact(spectrum(Topology::Ring, 2), 0.0, 0.0);
    assert_exact(spectrum(Topology::Complete, 200), 0.0, 0.0);
}

#[test]
fn ring_path_and_star() {
    let mode = |angle: f64| (1.0 + 2.0 * angle.cos()) / 3.0;
    assert_exact(spectrum(Topology::Ring, 25), mode(TAU / 25.0), mode(12.0 * TAU / 25.0));
    assert_exact(spectrum(Topology::Path, 25), mode(PI / 25.0), mode(24.0 * PI / 25.0));
    assert_exact(spectrum(Topology::Star, 25), 24.0 / 25.0, 0.0);
}

#[test]
fn tori_are_exact_at_any_size() {
    assert_exact(spectrum(Topology::Torus, 4), 1.0 / 3.0, -1.0 / 3.0);
    assert_exact(spectrum(Topology::Torus, 1_000_000), (3.0 + 2.0 * (TAU / 1e3).cos()) / 5.0, -0.6);
}

#[test]
fn a_grid_with_unequal_weights() {
    // On 2 × 3, the slowest mode is (1, 0, −1) in both rows. The least eigenvalue belongs to
    // (a, b, a) above its negative, on which W acts as [[1/12, 1/4], [1/2, 0]].
    assert_exact(spectrum(Topology::Grid, 6), 0.75, (1.0 - 73_f64.sqrt()) / 24.0);
}

#[test]
fn a_large_grid_is_estimated_closely() {
    // But for its border, W is I − L/5.
    let found = spectrum(Topology::Grid, 200 * 200);
    let gap = 2.0 * (1.0 - (PI / 200.0).cos()) / 5.0;
    assert!(found.estimated);
    assert!((found.gap() / gap - 1.0).abs() < 0.01, "{found:?}");
    assert!((found.smallest + 0.6).abs() < 1e-3, "{found:?}");
}

fn directed(agents: usize, arcs: impl IntoIterator<Item = (usize, usize)>) -> Weights {
    Weights::new(&Network::from_directed_edges(agents, arcs).unwrap(), Rule::default()).unwrap()
}

#[test]
fn a_directed_ring_has_the_eigenvalues_of_half_a_turn() {
    let slem = (std::f64::consts::PI / 8.0).cos();
    assert_exact(spectrum(Topology::DirectedRing, 8), slem, 0.0);
    // Numbered out of order it is no circulant, and so goes to the dense solver.
    let order = [0, 3, 1, 7, 2, 6, 4, 5];
    let shuffled = directed(8, (0..8).map(|k| (order[k], order[(k + 1) % 8])));
    assert_exact(shuffled.spectrum().unwrap(), slem, 0.0);
}

#[test]
fn stationary_weights_are_those_of_the_closed_forms() {
    let three = pfd_graph::Stationary::of(&[directed(3, [(0, 1), (1, 2), (2, 0), (0, 2)])]);
    for (found, ninths) in three.weights.iter().zip([4.0, 2.0, 3.0]) {
        assert!((found - ninths / 9.0).abs() < 1e-14, "{three:?}");
    }
    // On a star with arcs both ways, π goes by 1 + the degree, and each leaf's own mode by ½.
    let star = directed(1200, (1..1200).flat_map(|leaf| [(0, leaf), (leaf, 0)]));
    let spectrum = star.spectrum().unwrap();
    assert!(spectrum.estimated && (spectrum.slem - 0.5).abs() < 1e-3, "{spectrum:?}");
    let large = pfd_graph::Stationary::of(&[star]);
    assert!(!large.estimated && (large.weights[0] - 1200.0 / 3598.0).abs() < 1e-9);
}
