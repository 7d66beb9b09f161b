//! Neural networks and the losses of their scores, against closed forms and finite differences.

use pfd_core::random::Key;
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{Activation, Linear, Model, NeuralNetwork, Operator, Rows, ScoreLoss, TableLoss};

use crate::H;

const FEATURES: usize = 3;

fn network(hidden: &[usize], activation: Activation, outputs: usize) -> NeuralNetwork {
    NeuralNetwork {
        features: FEATURES,
        hidden: hidden.into(),
        activation,
        outputs,
        intercept: true,
    }
}

fn outputs(loss: TableLoss) -> usize {
    if loss == TableLoss::Softmax { 3 } else { 1 }
}

fn random_rows(len: usize, width: usize, index: usize) -> Rows {
    let numbers = Operator::probe(len * width, index);
    Rows::from_fn(len, width, |i, k| numbers[i * width + k])
}

/// The gradient of `function`, by central differences.
fn differences(at: &[f64], function: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let moved = |k: usize, by: f64| {
        let mut moved = at.to_vec();
        moved[k] += by;
        function(&moved)
    };
    (0..at.len()).map(|k| (moved(k, H) - moved(k, -H)) / (2.0 * H)).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], what: impl std::fmt::Debug) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * (1.0 + b.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "{what:?}: {found:?} is not {expected:?}"
    );
}

#[test]
fn theta_holds_each_layers_weights_row_by_row_and_then_its_biases() {
    let theta = [1.0, 2.0, 3.0, -4.0, -5.0, -6.0, 0.5, 0.25, 7.0, 8.0, 9.0];
    let x = Rows::repeat(&[0.1, -0.2, 0.3, 1.0], 1);
    let functions: [fn(f64) -> f64; 4] =
        [f64::tanh, |z| z.max(0.0), |z| z.max(z / 100.0), |z| (1.0 + z.exp()).ln()];
    for ((_, activation), a) in Activation::NAMED.into_iter().zip(functions) {
        let model = network(&[2], activation, 1);
        let found = model.scores(&theta, &x).unwrap()[0][0];
        assert!((found - (7.0 * a(1.1) + 8.0 * a(-0.95) + 9.0)).abs() < 1e-13, "{activation:?}");
        let biases = (0..model.dimension()).filter(|&k| !model.is_penalised(k));
        assert_eq!(Vec::from_iter(biases), [6, 7, 10]);
    }

    let linear = Linear { dimension: 4, intercept: true }.scores(&theta[..4], &x).unwrap();
    let without_layers = network(&[], Activation::Tanh, 1).scores(&theta[..4], &x).unwrap();
    assert_close(&without_layers[0], &linear[0], "no hidden layer");
    let message = network(&[2], Activation::Tanh, 1).scores(&theta[..4], &x).unwrap_err();
    assert_eq!(message.to_string(), "θ needs 11 values, not 4");
}

#[test]
fn gradients_in_theta_and_in_x_match_differences_for_every_activation_and_loss() {
    let shapes: [(&[usize], bool, usize); 5] = [
        (&[], true, 4),
        (&[1], true, 1),
        (&[4], false, 3),
        (&[9, 2], true, 10),
        (&[13, 8], true, 7),
    ];
    let cases =
        Activation::NAMED.into_iter().flat_map(|(_, it)| TableLoss::ALL.map(|loss| (it, loss)));
    for ((activation, loss), (hidden, intercept, rows)) in
        cases.flat_map(|case| shapes.map(|shape| (case, shape)))
    {
        let model = NeuralNetwork { intercept, ..network(hidden, activation, outputs(loss)) };
        let (width, what) = (model.inputs(), (&model, loss));
        let (theta, x) = (Operator::probe(model.dimension(), 1), random_rows(rows, width, 2));
        let label = |i: usize| (i % outputs(loss).max(2)) as f64;
        let total = |theta: &[f64], x: &Rows| {
            let scores = model.scores(theta, x).unwrap();
            (0..rows).map(|i| loss.value(&scores[i], label(i))).sum::<f64>()
        };
        let slopes = |scores: &Rows| {
            let mut slopes = scores.zeros_like();
            (0..rows).for_each(|i| loss.gradient(&scores[i], label(i), &mut slopes[i]));
            slopes
        };
        let flat = |rows: Rows| Vec::from_iter(rows.values().copied());
        let in_x = |theta: &[f64]| flat(model.input_gradients_of(theta, &x, &slopes).unwrap());

        let found = model.gradient_of(&theta, &x, &slopes).unwrap();
        assert_close(&found, &differences(&theta, |theta| total(theta, &x)), what);
        let of_x = |x: &[f64]| total(&theta, &Rows::from_fn(rows, width, |i, k| x[i * width + k]));
        assert_close(&in_x(&theta), &differences(&flat(x.clone()), of_x), what);

        let velocities = random_rows(rows, width, 3);
        let rate = model.gradient_rate(&theta, &x, &velocities, &slopes).unwrap();
        let velocities = flat(velocities);
        assert_close(&rate, &differences(&theta, |theta| dot(&velocities, &in_x(theta))), what);
    }
}

#[test]
fn a_pass_depends_neither_on_earlier_passes_nor_on_one_within_it_and_scores_a_row_as_it_does_alone()
{
    let of_activation =
        |activation| NeuralNetwork { features: 11, ..network(&[9, 3], activation, 3) };
    let model = of_activation(Activation::Tanh);
    let (theta, x) = (Operator::probe(model.dimension(), 1), random_rows(7, 12, 2));
    let first = model.gradient_of(&theta, &x, &Rows::clone).unwrap();
    let within = |scores: &Rows| {
        let failing = vec![f64::NAN; theta.len()];
        of_activation(Activation::Softplus).input_gradients(&failing, &x, scores).unwrap();
        scores.clone()
    };
    let scores = model.scores(&theta, &x).unwrap();
    within(&scores);
    assert_eq!(model.gradient_of(&theta, &x, &within).unwrap(), first);
    for (row, expected) in x.iter().zip(scores.iter()) {
        assert_close(&model.scores(&theta, &Rows::repeat(row, 1)).unwrap()[0], expected, "alone");
    }
}

#[test]
fn curvatures_and_the_slopes_of_a_class_match_differences() {
    for (loss, index) in TableLoss::ALL.into_iter().flat_map(|loss| (0..8).map(move |k| (loss, k)))
    {
        let [scores, along] = [index, 100].map(|index| Operator::probe(outputs(loss), index));
        let (class, mut found) = (index % outputs(loss).max(2), scores.clone());
        let spare = || scores.clone();
        loss.hessian_product(&scores, class as f64, &along, &mut found);
        let slope = |scores: &[f64]| {
            let mut slopes = spare();
            loss.gradient(scores, class as f64, &mut slopes);
            dot(&slopes, &along)
        };
        assert_close(&found, &differences(&scores, slope), loss);

        loss.class_score(&scores, class, &mut found);
        let score = |scores: &[f64]| loss.class_score(scores, class, &mut spare());
        assert_close(&found, &differences(&scores, score), loss);
        let own = loss.class_probability(&scores, class, &mut found);
        let probability = |scores: &[f64]| loss.class_probability(scores, class, &mut spare());
        assert_close(&found, &differences(&scores, probability), loss);

        let mut all = vec![0.0; outputs(loss).max(2)];
        loss.probabilities(&scores, &mut all);
        assert_close(&[all[class], all.iter().sum()], &[own, 1.0], loss);
    }
}

#[test]
fn softmax_and_brier_have_their_closed_forms_even_at_extreme_scores() {
    let (softmax, slopes) = (TableLoss::Softmax, &mut [0.0; 3]);
    for offset in [0.0, 1e4, -1e4] {
        // The probabilities are 1/6, 2/6 and 3/6.
        let logits = [1.0, 2.0, 3.0].map(|odds: f64| odds.ln() + offset);
        let found = [softmax.value(&logits, 1.0), softmax.class_score(&logits, 0, slopes)];
        assert_close(&found, &[3f64.ln(), 0.2f64.ln()], offset);
    }
    assert_eq!(softmax.value(&[1000.0, 0.0, -1000.0], 2.0), 2000.0);
    assert_eq!(softmax.class_score(&[1000.0, 0.0, -1000.0], 0, slopes), 1000.0);
    assert!(softmax.check(3, 3.0).is_err() && softmax.check(3, 0.5).is_err());

    let brier = |score: f64, label| TableLoss::Brier.value(&[score], label);
    let found = [brier(3f64.ln(), 1.0), brier(3f64.ln(), 0.0), brier(1e9, 0.0), brier(-1e9, 0.0)];
    assert_close(&found, &[1.0 / 32.0, 9.0 / 32.0, 0.5, 0.0], "brier");
}

#[test]
fn a_random_start_is_uniform_within_the_inverse_root_of_a_layers_inputs() {
    let model = network(&[400], Activation::Tanh, 5);
    let start = |seed| model.start(&mut Key::new(seed, 0).stream(0)).unwrap();
    let theta = start(0);
    for layer in model.layers() {
        let (weights, inputs) = (&theta[layer.weights], layer.inputs as f64);
        assert!(weights.iter().all(|weight| weight.abs() <= inputs.sqrt().recip()));
        assert!((3.0 * inputs * dot(weights, weights) / weights.len() as f64 - 1.0).abs() < 0.1);
    }
    assert!(theta[theta.len() - 5..].iter().sum::<f64>().abs() < 1e-15);
    let mut change = start(1);
    add_scaled(&mut change, -1.0, &theta);
    assert!(theta == start(0) && !change.contains(&0.0));
}
