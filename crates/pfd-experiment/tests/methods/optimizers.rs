//! Momentum and Adam: their memory, and what the analysis says of them.

use pfd_algo::mixer::{Changing, Faults, Outage};
use pfd_algo::{Learner, Optimizer, Step};
use pfd_experiment::{Caveat, Control, Metric, Status, Warning};
use pfd_graph::{Network, Rule, Topology, Weights};

use crate::{experiment, run};

#[test]
fn an_agent_wakes_with_the_memory_that_it_fell_asleep_with() {
    let alone = Weights::new(&Network::new(Topology::Path, 1).unwrap(), Rule::Metropolis).unwrap();
    for optimizer in [Optimizer::Momentum(0.9), Optimizer::ADAM] {
        let end = |outages, gradients: &[f64]| {
            let mixer = Changing::sequence(&[&alone], Faults { outages, ..Faults::default() });
            let learner = Learner::stepwise(1, mixer.unwrap(), Step::Constant(0.1));
            let mut learner = learner.optimizer(optimizer).build().unwrap();
            gradients.iter().for_each(|&gradient| learner.descend([[gradient]]).unwrap());
            learner.decisions()[0][0]
        };
        let asleep = Outage { agents: vec![0], iterations: 3..=4, asleep: true };
        assert_eq!(end(vec![asleep], &[1.0, 2.0, 50.0, 60.0, 3.0]), end(vec![], &[1.0, 2.0, 3.0]));
    }
}

#[test]
fn their_memory_survives_a_pause_and_batched_repeats() {
    for optimizer in ["momentum=0.9", "optimizer=adam"] {
        let plan = |keys: &str| {
            experiment("gaussian", &format!("algorithm.{optimizer} {keys}")).plan().unwrap()
        };
        let folder = tempfile::tempdir().unwrap();
        let [_, continued] = ["iterations=37 repeats=1", "iterations=100 repeats=9"].map(|keys| {
            let plan = plan(keys);
            plan.run_in(&plan.claim(folder.path()).unwrap(), &Control::default()).unwrap()
        });
        let alone = plan("iterations=100 repeats=1").run(&Control::default()).unwrap();
        assert_eq!(continued.cases[0].runs[0].decisions, alone.cases[0].runs[0].decisions);
        assert!(alone.cases[0].expected.is_empty(), "the exact curves are those of plain steps");
    }
}

#[test]
fn momentum_moves_the_critical_step() {
    // Unequal agents run off together at (1 − β) times the plain critical step, and equal ones swing
    // at (1 + β)(1 + λ_min)/(1 − ε).
    let least = (1.0 - 2.0 * (std::f64::consts::PI / 25.0).cos()) / 3.0;
    for (spread, critical) in [(0.6, 0.5 * 0.032975), (0.0, 1.5 * (1.0 + least) / 0.1)] {
        for (factor, settles) in [(0.7, true), (1.5, false)] {
            let keys = format!(
                "response.spread={spread} algorithm.momentum=0.5 algorithm.step={} iterations=60_000 \
                 repeats=1",
                factor * critical
            );
            let case = run("gaussian", &keys).cases.remove(0);
            let verdict = &case.analysis.algorithms[0];
            assert_eq!(verdict.expected_to_settle, Some(settles), "{keys}");
            assert_eq!(case.runs[0].status == Status::Finished, settles, "{keys}");
            assert!(!verdict.follows_linear_theory);
            let is_named = |warning: &Warning| match warning {
                Warning::PastCriticalStep { critical_step } => {
                    (critical_step / critical - 1.0).abs() < 1e-4
                }
                _ => false,
            };
            assert_eq!(verdict.warnings.iter().any(is_named), !settles, "{verdict:?}");
        }
    }
}

#[test]
fn a_constant_step_with_momentum_has_the_bias_of_the_longer_step() {
    let keys = "response.spread=0.6 algorithm.momentum=0.9 algorithm.step=0.001";
    let plan = experiment("gaussian", keys).plan().unwrap();
    let limit = plan.analyses()[0].algorithms[0].limit_theta.as_ref().unwrap()[0];
    assert!((limit - 147.5).abs() < 0.1, "{limit}");
}

#[test]
fn the_automatic_step_allows_for_the_optimizer() {
    let [plain, momentum, adam] = ["momentum=0", "momentum=0.9", "optimizer=adam"].map(|key| {
        let keys = "response.spread=0 algorithm.step=auto iterations=100_000 repeats=1";
        let case = run("gaussian", &format!("{keys} algorithm.{key}")).cases.remove(0);
        let gap = case.runs[0].records.last().unwrap().get(Metric::Gap).unwrap();
        assert!(gap < 0.1, "{key}: {gap}");
        case.analysis.algorithms[0].step.unwrap().at(1_000_000)
    });
    assert!((momentum / plain - 0.1).abs() < 0.01 && adam > plain, "{plain} {momentum} {adam}");
}

#[test]
fn adam_is_promised_no_limit_since_unequal_agents_miss_the_stable_point() {
    // Each pulls about equally hard, so they end near the median 0 and not at the mean 10.
    let keys = "network.agents=3 problem.mean=[-1,0,31] problem.variance=1 response.sensitivity=0 \
                algorithm.optimizer=adam algorithm.step={a0=10,a1=100} iterations=20_000 repeats=1";
    let case = run("gaussian", keys).cases.remove(0);
    let verdict = &case.analysis.algorithms[0];
    assert_eq!((verdict.expected_to_settle, &verdict.limit_theta), (None, &None));
    assert_eq!(verdict.caveats, [Caveat::RescaledGradients]);
    assert!(case.runs[0].theta[0] < 2.0, "{:?}", case.runs[0].theta);
}

#[test]
fn retraining_has_no_step_to_give_momentum() {
    let keys = "algorithm.kind=retraining algorithm.momentum=0.9";
    let error = experiment("gaussian", keys).plan().unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("it takes no steps"), "{error}");
}
