//! The built-in network's own paths through a table problem, against the plain composition of its parts.

use pfd_core::kernel::{PaddedMut, Query, Scratch};
use pfd_core::random::Key;
use pfd_core::{
    Activation, Composed, Expectations, Model, NeuralNetwork, Operator, Problem, Rows,
    Sensitivities, TableLoss,
};
use pfd_datasets::responses::{Along, Movable, Shift};
use pfd_datasets::{Dataset, Examples, Shards, TableProblem};

const FEATURES: usize = 11;
const WEIGHTS: [f64; 3] = [0.5, 1.0, 1.5];

fn random_rows(len: usize, width: usize, index: usize) -> Rows {
    let numbers = Operator::probe(len * width, index);
    Rows::from_fn(len, width, |i, k| numbers[i * width + k])
}

fn problem(hidden: &[usize]) -> TableProblem<NeuralNetwork, TableLoss, Shift> {
    let labels = (0..1300).map(|i| f64::from(i % 3)).collect();
    let rows = Examples::new(random_rows(1300, FEATURES + 1, 0), labels).unwrap();
    let train = Shards::new(rows.clone(), &[7, 193, 1100]).unwrap();
    let data = Dataset { train, test: rows, intercept: true };
    let model = NeuralNetwork {
        features: FEATURES,
        hidden: hidden.into(),
        activation: Activation::Tanh,
        outputs: 3,
        intercept: true,
    };
    let response = Shift {
        reactors: Sensitivities::new(vec![0.1, 0.0, 0.4]).unwrap().into(),
        wanted: 1,
        movable: (0..FEATURES).map(Movable::free).collect(),
        along: Along::Score,
    };
    let problem = TableProblem::new(data, model, TableLoss::Softmax, 0.3, response).unwrap();
    problem.weighted(&WEIGHTS).unwrap()
}

#[test]
fn sampled_gradients_are_those_of_one_sample_at_a_time_with_the_penalty_and_the_agents_weight() {
    for problem in [&[][..], &[9, 4]].map(problem) {
        let (dimension, key) = (problem.model().dimension(), Key::new(3, 0));
        let [theta, deployed] = [1, 2].map(|index| random_rows(3, dimension, index));
        let query = Query::all(&theta, &deployed, 5, key);
        let [mut found, mut plain] = [(); 2].map(|()| random_rows(3, dimension, 4));
        let scratch = &mut Scratch::default();
        problem.fused_gradients(&query, scratch, found.padded_mut()).unwrap();
        let composed = Composed::new(&problem, &problem, dimension);
        composed.fused_gradients(&query, scratch, plain.padded_mut()).unwrap();
        for (agent, weight) in WEIGHTS.into_iter().enumerate() {
            let mut pairs = found[agent].iter().zip(&plain[agent]);
            assert!(pairs.all(|(found, plain)| (found - weight * plain).abs() < 1e-12));
        }
    }
}

#[test]
fn the_risk_and_the_field_together_have_the_bits_of_each_alone_on_any_number_of_threads() {
    let problem = problem(&[70]);
    let theta = Operator::probe(problem.model().dimension(), 1);
    let alone = (problem.risk(&theta), problem.field(&theta));
    for threads in [1, 2, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| problem.risk_and_field(&theta)), alone);
    }
}
