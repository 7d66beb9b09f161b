//! A world of the user's own that pfd can call.

use pfd_core::random::normal;
use pfd_experiment::registry::OwnMetric;
use pfd_experiment::world::{Answer, Error, Question, Samples, World};
use pfd_experiment::{Control, Experiment, Metric, Results};

/// Demand at the price θ is 10 − θ/2 plus noise. Revenue is stable at 20, and greatest at 10.
struct Market;

impl World for Market {
    fn answer(&self, question: &Question) -> Result<Answer, Error> {
        let (mut samples, mut stream) = (Samples::default(), question.key.stream(0));
        for price in (0..question.draws).flat_map(|_| question.deployed.iter()) {
            samples.push(&[[10.0 - price[0] / 2.0 + normal(&mut stream)]])?;
        }
        Ok(Answer::Samples(samples))
    }
}

fn market(algorithm: &str) -> Experiment {
    let file = format!(
        "iterations = 5000\nnetwork.agents = 5\nalgorithm = {{ {algorithm} }}\n\
         problem = {{ kind = 'own', loss = 'negative-revenue', bounds = [0, 30], probe_effort = 0.1 }}"
    );
    let mut experiment = Experiment::parse("market", &file).unwrap();
    experiment.set_world(Market);
    experiment
}

const METHODS: [(&str, f64); 4] = [
    ("kind = 'dsgd-gd', step = { a0 = 4, a1 = 10 }", 20.0),
    ("kind = 'retraining', damping = 1", 20.0),
    ("kind = 'derivative-free', step = { a0 = 2, a1 = 20 }", 10.0),
    ("kind = 'learned-response', step = { a0 = 2, a1 = 20 }", 10.0),
];

#[test]
fn each_method_ends_at_its_limit_however_often_it_is_stopped() {
    for (algorithm, limit) in METHODS {
        let experiment = market(algorithm);
        let whole = experiment.own_world().unwrap().run().unwrap();
        let run = &whole.cases[0].runs[0];
        assert!((run.theta[0] - limit).abs() < 0.3, "{algorithm}: {:?}", run.theta);
        assert!(run.records.last().unwrap().get(Metric::Samples).unwrap() >= 25_000.0);

        let [mut stopped, mut resumed] = [(); 2].map(|()| experiment.own_world().unwrap());
        let mut saved = Vec::new();
        stopped.runs_mut()[0].advance(37).unwrap();
        stopped.runs_mut()[0].checkpoint(&mut saved).unwrap();
        resumed.runs_mut()[0].restore(&saved).unwrap();
        assert_eq!(resumed.run().unwrap(), whole, "{algorithm}");
    }
}

#[test]
fn a_method_that_asks_the_world_takes_no_observations() {
    let mut world = market(METHODS[2].0).own_world().unwrap();
    let refusal = world.runs_mut()[0].descend([[0.0]; 5]).unwrap_err();
    assert!(refusal.is_bad_input() && refusal.to_string().contains("finds its own gradients"));
}

fn simulated(metric: OwnMetric) -> Result<Results, pfd_experiment::Error> {
    let mut experiment = Experiment::preset("gaussian")?;
    ["iterations=55", "repeats=3"].iter().try_for_each(|change| experiment.set(change))?;
    experiment.add_metric(metric)?;
    experiment.plan()?.run(&Control::default())
}

#[test]
fn a_metric_function_is_recorded_or_ends_the_experiment() {
    let missing = OwnMetric::new("missing", |decisions| Ok(100.0 - decisions.mean()[0]));
    let metric = missing.metric().clone();
    for run in &simulated(missing).unwrap().cases[0].runs {
        assert_eq!(run.records.last().unwrap().iteration, 55);
        for record in &run.records {
            let gap = record.get(Metric::Gap).unwrap();
            assert!((record.get(&metric).unwrap().powi(2) / gap - 1.0).abs() < 1e-9);
        }
    }
    let broken = OwnMetric::new("broken", |_| Err("no ledger".into()));
    assert_eq!(simulated(broken).unwrap_err().to_string(), "the metric `broken`: no ledger");
}
