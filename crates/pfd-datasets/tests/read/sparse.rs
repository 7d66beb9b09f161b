//! A sparse table against the same cells in full.

use pfd_core::kernel::{Descent, PaddedMut, Query, Ring, Scratch};
use pfd_core::random::{Key, index, normal};
use pfd_core::vector::{norm, squared_distance};
use pfd_core::{Analyzable, At, Expectations, KnownResponse, Link, Problem, Rows, Sensitivities};
use pfd_datasets::read::{Cells, Reading};
use pfd_datasets::{Dataset, Examples, Preparation, Reacting, Response, Shards, Strategic, Table};

const ROWS: usize = 200;
const FEATURES: usize = 160;
const AGENTS: usize = 3;

/// Rare numbers, beside a full column far from 0, a column of codes, an empty one, and missing cells.
fn cells() -> Vec<Vec<f64>> {
    let stream = &mut Key::new(1, 0).stream(0);
    let mut cell = |row: usize, column: usize| match column {
        0 => 1e3 + normal(stream),
        1 => [0.0, 0.0, 0.0, 1.0, 2.0][row % 5],
        2 => 0.0,
        FEATURES => (row % 2) as f64,
        _ if index(stream, 30) > 0 => 0.0,
        _ if index(stream, 20) == 0 => f64::NAN,
        _ => normal(stream),
    };
    let mut rows =
        Vec::from_iter((0..ROWS).map(|row| Vec::from_iter((0..=FEATURES).map(|k| cell(row, k)))));
    (100..120).for_each(|row| rows[row] = rows[row - 100].clone());
    rows
}

/// From LIBSVM, from sparse columns, and from full ones.
fn tables(missing: &[String]) -> [Table; 3] {
    let cells = cells();
    let line = |row: &Vec<f64>| {
        let listed = row[..FEATURES].iter().zip(1..).filter(|(value, _)| **value != 0.0);
        let pairs = String::from_iter(listed.map(|(value, index)| format!(" {index}:{value}")));
        format!("{}{pairs}\n", row[FEATURES] + 1.0)
    };
    let column = |k: usize, is_sparse: bool| {
        let numbers = cells.iter().map(|row| row[k] + f64::from(k == FEATURES));
        let name = if k == FEATURES { "label".into() } else { format!("x{}", k + 1) };
        let listed = numbers.clone().enumerate().filter(|cell| cell.1 != 0.0).collect();
        match is_sparse {
            true => (name, Cells::Sparse { rows: ROWS, listed }),
            false => (name, Cells::Numbers(numbers.collect())),
        }
    };
    let [sparse, full] = [true, false].map(|is_sparse| {
        let columns = Vec::from_iter((0..=FEATURES).map(|k| column(k, is_sparse)));
        Table::from_columns(&columns, missing).unwrap()
    });
    let reading = Reading { missing: missing.into(), ..Reading::default() };
    [
        Table::read(String::from_iter(cells.iter().map(line)).as_bytes(), &reading).unwrap(),
        sparse,
        full,
    ]
}

fn preparation(standardize: bool) -> Preparation {
    let (label, categorical) = (Some("label".into()), vec!["x2".into()]);
    Preparation { label, categorical, standardize, agents: AGENTS, ..Preparation::default() }
}

fn bits(examples: &Examples) -> Vec<u64> {
    let rows = examples.gather(&Vec::from_iter(0..examples.labels().len()));
    rows.values().chain(examples.labels()).map(|value| value.to_bits()).collect()
}

#[test]
fn sparse_rows_have_the_bits_of_full_ones() {
    for (missing, standardize) in [(vec![], true), (vec![], false), (vec!["0".into()], true)] {
        let [file, columns, full] = tables(&missing);
        let (dense, expected) = full.prepare_with_report(&preparation(standardize)).unwrap();
        assert!(!dense.test.is_sparse() && dense.test_rows_in_training() > 0);
        for table in [file, columns] {
            assert_eq!((table.ranges(), table.two_valued()), (full.ranges(), full.two_valued()));
            let (data, report) = table.prepare_with_report(&preparation(standardize)).unwrap();
            assert!(data.test.is_sparse() && 3 * data.test.bytes() < dense.test.bytes());
            assert_eq!(
                (&report.features, &report.columns),
                (&expected.features, &expected.columns)
            );
            assert_eq!(bits(data.train.examples()), bits(dense.train.examples()));
            assert_eq!(bits(&data.test), bits(&dense.test));
            assert_eq!(data.test.ranges(), dense.test.ranges());
            assert_eq!(data.test_rows_in_training(), dense.test_rows_in_training());
            let [share, dense_share] = [&data, &dense].map(|data| data.for_agents(1..2).train);
            assert_eq!(bits(share.examples()), bits(dense_share.examples()));
        }
    }
}

/// All that runs and analyses ask of a problem.
fn answers(data: Dataset, link: Link, reacting: Reacting) -> Vec<Vec<f64>> {
    let movable = Some((0..data.features()).map(|k| k % 3 > 0).collect());
    let sensitivities = Sensitivities::spread(0.3, 0.6, AGENTS).unwrap();
    let response = Response { reacting, movable, ..Response::new(sensitivities) };
    let problem = Strategic::new(data, link, 0.1, &response).unwrap();
    let problem = problem.weighted(&[1.0, 2.0, 4.0]).unwrap();
    let (key, d) = (Key::new(2, 0), problem.dimension());
    let stream = &mut key.stream(9);
    let [theta, deployed] = [(); 2].map(|()| Rows::from_fn(AGENTS, d, |_, _| normal(stream) / 9.0));

    let (query, scratch) = (&Query::all(&theta, &deployed, 5, key), &mut Scratch::default());
    let (mut sampled, mut of_risk) = (theta.zeros_like(), theta.zeros_like());
    problem.fused_gradients(query, scratch, sampled.padded_mut()).unwrap();
    problem.fused_risk_gradients(query, scratch, of_risk.padded_mut()).unwrap();
    let at = &At::new(1..AGENTS, &theta[0], &deployed[0], 0.7);
    let curvature = problem.batch_curvature(at, 4.0);
    let mut answers = vec![
        sampled.padded().to_vec(),
        of_risk.padded().to_vec(),
        problem.gradient_at(at),
        problem.performative_gradient(&theta[0]),
        problem.data().test.scores(&theta[0]),
    ];
    let numbers = [problem.loss_at(at), curvature, problem.constants(2.0).smoothness];
    answers.extend(numbers.map(|number| vec![number]));
    let (products, covariance) = (problem.products(at), problem.gradient_covariance(at).unwrap());
    for operator in
        [products.hessian, products.feedback, covariance, problem.performative_hessian(&theta[0])]
    {
        let column = operator.matrix().col_as_slice(4).to_vec();
        answers.extend([operator.apply(&theta[1]), operator.diagonal(), column]);
    }
    answers
}

#[test]
fn sparse_rows_give_the_gradients_and_products_of_full_ones() {
    let [file, _, full] = tables(&[]);
    for (standardize, link, reacting, weighted) in [
        (true, Link::Logistic, Reacting::Everyone, false),
        (true, Link::Squared, Reacting::Positives, true),
        (false, Link::SmoothHinge, Reacting::Negatives, false),
    ] {
        let [sparse, dense] = [&file, &full].map(|table| {
            let mut data = table.prepare(&preparation(standardize)).unwrap();
            if weighted {
                let rows = data.train.examples().clone();
                let weights = (0..rows.labels().len()).map(|row| 1.0 + (row % 3) as f64).collect();
                data.train =
                    Shards::new(rows.weighted(weights).unwrap(), &data.train.sizes()).unwrap();
            }
            answers(data, link, reacting)
        });
        for (k, (sparse, dense)) in sparse.iter().zip(&dense).enumerate() {
            assert!(
                squared_distance(sparse, dense).sqrt() <= 1e-11 * norm(dense),
                "{link:?}: answer {k}"
            );
        }
    }
}

#[test]
fn a_sparse_descent_mixes_and_steps_along_the_gradient_of_full_rows() {
    let ([file, _, full], key) = (tables(&[]), Key::new(3, 0));
    let ring = Ring { own: 0.4, each: 0.3 };
    for (standardize, batch) in [(false, 1), (true, 7), (false, 45)] {
        let [sparse, dense] = [&file, &full].map(|table| {
            let data = table
                .prepare(&Preparation { categorical: vec![], ..preparation(standardize) })
                .unwrap();
            let response = Response::new(Sensitivities::spread(0.3, 0.6, AGENTS).unwrap());
            Strategic::new(data, Link::Logistic, 0.1, &response).unwrap()
        });
        let stream = &mut key.stream(9);
        let [theta, other] = &[(); 2]
            .map(|()| Rows::from_fn(AGENTS, sparse.dimension(), |_, _| normal(stream) / 900.0));
        for deployed in [theta, other] {
            let query = &Query::all(theta, deployed, batch, key);
            let [own, expected] = [&sparse, &dense].map(|problem| {
                let mut out = other.clone();
                problem.fused_gradients(query, &mut Scratch::default(), out.padded_mut()).unwrap();
                out
            });
            assert!(
                squared_distance(own.padded(), expected.padded()).sqrt()
                    <= 1e-11 * norm(expected.padded())
            );

            let (descent, mut next) = (Descent { ring, step: 0.1 }, other.clone());
            let growth =
                sparse.fused_descent(query, descent, &mut Scratch::default(), next.padded_mut());
            let mixed = Rows::from_fn(AGENTS, theta.width(), |i, k| {
                let neighbors = theta[(i + 1) % AGENTS][k] + theta[(i + AGENTS - 1) % AGENTS][k];
                0.4 * theta[i][k] + 0.3 * neighbors - 0.1 * own[i][k]
            });
            let length = norm(mixed.padded());
            assert!(squared_distance(next.padded(), mixed.padded()).sqrt() <= 1e-14 * length);
            assert!((growth.unwrap().offset - length).abs() <= 1e-12 * length);
        }
    }
}

#[test]
fn only_listed_cells_count_against_the_limits() {
    let text =
        String::from_iter((0..30_000).map(|row| format!("{} {}:1\n", row % 2, 40_000 - row)));
    let memory = Some(10_000_000);
    let table = Table::read(text.as_bytes(), &Reading { memory, ..Reading::default() }).unwrap();
    let data = table.prepare(&Preparation { memory, ..Preparation::default() }).unwrap();
    assert_eq!((data.features(), data.train.examples().labels().len()), (40_000, 22_500));

    let scant = Reading { memory: Some(300_000), ..Reading::default() };
    assert!(Table::read(text.as_bytes(), &scant).unwrap_err().to_string().contains("memory"));
}

#[test]
fn sparse_cells_must_be_finite_and_in_order() {
    for listed in [vec![(1, 1.0), (1, 2.0)], vec![(3, 1.0)], vec![(0, f64::INFINITY)]] {
        let refusal = Table::from_columns(&[("x".into(), Cells::Sparse { rows: 3, listed })], &[]);
        assert!(refusal.unwrap_err().to_string().contains("column 1"));
    }
}
