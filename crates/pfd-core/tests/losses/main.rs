//! Losses against finite differences and at extreme scores.

mod networks;

use pfd_core::{LinearLoss, Link, Loss, SquaredDistance};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LINKS: [Link; 3] = [Link::Logistic, Link::SmoothHinge, Link::Squared];
const H: f64 = 1e-6;

fn assert_gradient(loss: &dyn Loss, theta: &[f64], z: &[f64]) {
    let mut gradient = vec![0.0; theta.len()];
    loss.add_gradient(theta, z, &mut gradient);
    for k in 0..theta.len() {
        let at = |shift: f64| {
            let mut theta = theta.to_vec();
            theta[k] += shift;
            loss.value(&theta, z)
        };
        assert!((gradient[k] - (at(H) - at(-H)) / (2.0 * H)).abs() < 1e-5);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn gradients_match_finite_differences(
        pairs in prop::collection::vec((-2.0..2.0, -2.0..2.0), 1..9), label: bool, intercept: bool,
    ) {
        let (theta, mut z): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        assert_gradient(&SquaredDistance, &theta, &z);
        z.push(f64::from(label));
        for link in LINKS {
            assert_gradient(&LinearLoss::new(link, 0.3, intercept).unwrap(), &theta, &z);
        }
    }

    #[test]
    fn curvatures_match_finite_differences(score in -5.0..5.0, label: bool) {
        for link in LINKS {
            let y = f64::from(label);
            let difference = (link.slope(score + H, y) - link.slope(score - H, y)) / (2.0 * H);
            prop_assert!((link.curvature(score, y) - difference).abs() < 1e-6);
        }
    }
}

#[test]
fn the_logistic_loss_is_exact_at_scores_of_a_thousand() {
    for (score, y, value, slope) in
        [(1e3, 1.0, 0.0, 0.0), (1e3, 0.0, 1e3, 1.0), (-1e3, 1.0, 1e3, -1.0), (-1e3, 0.0, 0.0, 0.0)]
    {
        assert_eq!(
            (Link::Logistic.value(score, y), Link::Logistic.slope(score, y)),
            (value, slope)
        );
    }
}

#[test]
fn an_observed_sample_needs_its_length_and_a_label_that_the_link_takes() {
    let loss = |link| LinearLoss::new(link, 0.0, false).unwrap();
    assert_eq!(loss(Link::Logistic).check_sample(2, &[0.3, 4.0, 1.0]), Ok(()));
    assert_eq!(loss(Link::Squared).check_sample(2, &[0.3, 4.0, 2.5]), Ok(()));
    assert!(loss(Link::Logistic).check_sample(2, &[0.3, 4.0, 2.5]).is_err());
    assert!(loss(Link::Logistic).check_sample(2, &[0.3, 4.0]).is_err());
    assert!(SquaredDistance.check_sample(2, &[0.3]).is_err());
}
