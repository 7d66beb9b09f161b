//! Gaussian mean estimation against its closed form.

use pfd_core::solve::{StablePoint, retrain, stable_point};
use pfd_core::{Bounds, Constants, Error, GaussianMean, GaussianPopulation, Sensitivities};

fn problem(average: f64) -> GaussianMean {
    let sensitivities = Sensitivities::spread(average, 0.125, 25).unwrap();
    GaussianMean::new(GaussianPopulation::new(&[10.0], &sensitivities, 50.0, 2).unwrap())
}

fn solve(average: f64, bounds: Bounds) -> StablePoint {
    stable_point(&problem(average), bounds).unwrap()
}

#[test]
fn the_root_attracts_below_one_and_repels_above() {
    for average in [0.0, 0.5, 0.9, 0.9999, 1.01, 1.1, 30.0] {
        let point = solve(average, Bounds::NONE);
        assert!((point.theta[1] * (1.0 - average) / 10.0 - 1.0).abs() < 1e-10, "{point:?}");
        assert!((point.flow_margin - (1.0 - average)).abs() < 1e-12);
        assert!((point.retraining_radius - average).abs() < 1e-12);
        assert_eq!(
            (point.attracts(), point.retraining_converges()),
            (average < 1.0, average < 1.0)
        );
    }
}

#[test]
fn there_is_no_root_at_one() {
    assert_eq!(stable_point(&problem(1.0), Bounds::NONE), Err(Error::NoStablePoint));
}

#[test]
fn a_bound_in_the_way_is_the_stable_point() {
    for (average, lower, upper) in
        [(0.9, 0.0, 80.0), (1.0, 0.0, 80.0), (1.01, -2000.0, 2000.0), (3.0, -50.0, 50.0)]
    {
        let point = solve(average, Bounds::new(lower, upper).unwrap());
        assert_eq!(point.theta, [upper; 2]);
        assert!(point.attracts() && point.retraining_converges());
    }
}

#[test]
fn retraining_is_the_mean_of_the_shifted_population() {
    let next = retrain(&problem(0.9), &[20.0, -5.0], Bounds::NONE).unwrap();
    assert!((next[0] - 28.0).abs() < 1e-13 && (next[1] - 5.5).abs() < 1e-13, "{next:?}");
}

#[test]
fn proposition_1_needs_only_the_average() {
    let unit = Constants { strong_convexity: 1.0, smoothness: 1.0, lipschitz: None };
    let certificate = Sensitivities::spread(0.9, 0.125, 25).unwrap().certify(unit);
    assert!(certificate.certified && !certificate.certified_as_competitors);
    assert_eq!(certificate.uncertified_alone, [23, 24]);
    assert!(!Sensitivities::new(vec![0.1, 0.2, 2.7]).unwrap().certify(unit).certified);
}
