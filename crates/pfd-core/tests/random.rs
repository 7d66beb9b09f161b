//! The streams against the normal distribution, and against each other.

use pfd_core::random::{Key, normal};

const AGENTS: usize = 25;
const ITERATIONS: u64 = 160_000;

/// The first normal number of every agent at every iteration, as a run uses them.
fn draws(repeat: u64) -> Vec<f64> {
    let keys = (1..=ITERATIONS).map(|t| Key::new(0, repeat).child(t));
    keys.flat_map(|key| (0..AGENTS).map(move |agent| normal(&mut key.stream(agent)))).collect()
}

#[test]
fn tails_have_the_normal_mass() {
    let draws = draws(0);
    for (edge, mass) in [
        (0.0, 0.5),
        (1.0, 0.158_655_25),
        (2.0, 0.022_750_13),
        (3.0, 1.349_898e-3),
        (4.0, 3.167_124e-5),
    ] {
        for sign in [1.0, -1.0] {
            let count = draws.iter().filter(|&&z| sign * z > edge).count() as f64;
            let expected = mass * draws.len() as f64;
            assert!(
                (count - expected).abs() < 4.0 * (expected * (1.0 - mass)).sqrt(),
                "{count} beyond {edge}"
            );
        }
    }
}

#[test]
fn agents_iterations_and_repeats_are_uncorrelated() {
    let (first, second) = (draws(0), draws(1));
    for other in [&first[1..], &first[2..], &first[AGENTS..], &first[AGENTS + 1..], &second] {
        assert!(pfd_core::vector::dot(&first, other).abs() < 4.0 * (other.len() as f64).sqrt());
    }
}
