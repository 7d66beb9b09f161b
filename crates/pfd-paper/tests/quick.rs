//! The quick reproduction, from the experiments to the page.

use std::sync::LazyLock;

use pfd_experiment::{Control, Metric, Results, Status};
use pfd_paper::{Outcome, Reproduction, Verdict, reproduce};

static QUICK: LazyLock<Reproduction> =
    LazyLock::new(|| reproduce(true, &Control::default()).unwrap());

fn with_verdict(reproduction: &Reproduction, verdict: Verdict) -> Vec<&'static str> {
    reproduction.claims.iter().filter(|c| c.verdict == verdict).map(|claim| claim.id).collect()
}

/// The quick reproduction, judged again after `tamper` has changed its results.
fn tampered(tamper: impl FnOnce(&mut Reproduction)) -> Reproduction {
    let mut reproduction = QUICK.clone();
    tamper(&mut reproduction);
    reproduction.judge();
    reproduction
}

fn change(results: &mut Results, metric: &Metric, change: impl Fn(f64) -> f64) {
    let runs = results.cases.iter_mut().flat_map(|case| &mut case.runs);
    for record in runs.flat_map(|run| &mut run.records) {
        if let Some(value) = record.metrics.get_mut(metric.name()) {
            *value = change(*value);
        }
    }
}

#[test]
fn the_quick_reproduction_passes() {
    assert!(QUICK.passed(), "{}", QUICK.table());
    assert_eq!(with_verdict(&QUICK, Verdict::Differs), ["gaussian-consensus-diverges-at-1.01"]);
    assert!(with_verdict(&QUICK, Verdict::Holds).contains(&"gaussian-exact-moments"));
}

#[test]
fn a_bias_of_ten_percent_fails() {
    let biased = tampered(|r| change(&mut r.moments, Metric::Gap, |gap| 1.1 * gap));
    assert_eq!(with_verdict(&biased, Verdict::Fails), ["gaussian-exact-moments"]);
    assert!(!biased.passed());
}

#[test]
fn reversed_accuracies_fail() {
    let reversed = tampered(|r| change(&mut r.spam, Metric::TestAccuracy, |share| 1.0 - share));
    let failed = with_verdict(&reversed, Verdict::Fails);
    assert_eq!(failed, ["spam-greedy-is-more-accurate", "spam-accuracy-falls"]);
}

#[test]
fn the_coins_have_their_closed_forms() {
    let expected = [(0.2, 0.3, 0.2 / (1.0 - 2.0 * 0.3)), (0.05, 0.6, 0.75)];
    for (coin, (bias, sensitivity, optimum)) in QUICK.coins.iter().zip(expected) {
        let risk = |theta: f64| 0.25 - 2.0 * theta * (bias + sensitivity * theta) + theta * theta;
        let (stable, optimal) = (coin.stable_point().unwrap(), coin.optimum().unwrap());
        assert!((stable.0 - bias / (1.0 - sensitivity)).abs() < 1e-9);
        assert!((optimal.0 - optimum).abs() < 1e-9);
        for &(theta, value) in coin.risks.iter().chain([&stable, &optimal]) {
            assert!((value - risk(theta)).abs() < 1e-12);
        }
    }
}

#[test]
fn a_coin_that_ends_at_the_optimum_fails() {
    let lucky = tampered(|r| r.coins[0].results.cases[0].runs[0].theta = vec![0.5]);
    assert_eq!(with_verdict(&lucky, Verdict::Fails), ["coin-stable-is-not-optimal"]);
}

#[test]
fn the_worse_local_minimum_does_not_pass_for_the_optimum() {
    let stuck = tampered(|r| {
        let (theta, risk) = r.coins[1].risks[0];
        let analysis = &mut r.coins[1].results.cases[0].analysis;
        (analysis.optimum, analysis.risk_at_optimum) = (Some(vec![theta]), Some(risk));
    });
    assert_eq!(with_verdict(&stuck, Verdict::Fails), ["coin-stable-is-not-optimal"]);
}

#[test]
fn the_drawn_boundary_parts_the_runs() {
    let maps = QUICK.stability.maps();
    assert_eq!(maps.len(), 2);
    for map in maps {
        for trial in &map.trials {
            let above = map.boundary.iter().find(|(at, _)| (at - trial.sensitivity).abs() < 1e-9);
            let is_under = above.is_some_and(|&(_, critical)| trial.step < critical);
            assert_eq!(trial.simulated == Outcome::Settled, is_under, "{trial:?}");
        }
    }
}

#[test]
fn one_run_on_the_wrong_side_of_the_boundary_fails() {
    let wrong = tampered(|r| r.stability.results.cases[0].runs[0].status = Status::Diverged);
    assert_eq!(with_verdict(&wrong, Verdict::Fails), ["gaussian-stability-map"]);
}

#[test]
fn without_results_every_claim_fails_and_the_report_says_so() {
    let empty = tampered(|r| {
        r.quick = false;
        for results in [&mut r.gaussian, &mut r.cut_off, &mut r.moments, &mut r.speed_up] {
            results.cases.clear();
        }
        r.spam.cases.clear();
        r.coins.iter_mut().for_each(|coin| coin.results.cases.clear());
        r.stability.results.cases.clear();
    });
    assert!(empty.claims.iter().all(|claim| claim.verdict == Verdict::Fails));
    let report = empty.report().unwrap();
    assert_eq!(report.html().matches("FAILS").count(), empty.claims.len());
}

#[test]
fn the_report_has_each_figure_in_three_formats_and_its_curves_as_csv() {
    let report = QUICK.report().unwrap();
    let mut files = report.files();
    assert_eq!(files.next(), Some(("report.html", report.html().as_bytes())));
    let names = ["figure-2", "figure-3", "speed-up", "coin", "stability"];
    for name in names {
        for (extension, start) in [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")] {
            let (path, bytes) = files.next().unwrap();
            assert_eq!(path, format!("figures/{name}.{extension}"));
            assert!(bytes.starts_with(start));
        }
    }
    let tables = Vec::from_iter(files.map(|(path, bytes)| (path, str::from_utf8(bytes).unwrap())));
    assert_eq!(
        Vec::from_iter(tables.iter().map(|t| t.0)),
        names.map(|n| format!("figures/{n}.csv"))
    );

    // The last point of the first curve is the mean of the first case's final gaps.
    let runs = &QUICK.gaussian.cases[0].runs;
    let gaps = runs.iter().map(|run| run.records.last().unwrap().metrics["gap"]);
    let start = format!("0,iteration t,gap,sensitivity = 0.9,{}.0,", runs[0].iterations);
    let row = tables[0].1.lines().find_map(|line| line.strip_prefix(&start)).unwrap();
    let saved: f64 = row.split(',').next().unwrap().parse().unwrap();
    assert!((saved * runs.len() as f64 / gaps.sum::<f64>() - 1.0).abs() < 1e-12);
}
