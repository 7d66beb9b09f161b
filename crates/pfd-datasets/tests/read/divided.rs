//! A table that several processes divide gives the bits of the whole table.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use pfd_core::kernel::{PaddedMut, Query, Scratch};
use pfd_core::random::{Key, index, normal};
use pfd_core::{
    Activation, Analyzable, At, Expectations, Link, NeuralNetwork, Operator, Problem, Rows,
    Sensitivities,
};
use pfd_datasets::read::{AbridgedTable, Error, Reading};
use pfd_datasets::responses::{Reactors, Retention};
use pfd_datasets::{
    AnyTableProblem, Dataset, Partition, Peers, Pooled, Preparation, Question, Reacting, Response,
    RowWeights, Strategic, Table,
};

const AGENTS: usize = 7;

/// One process, which asks the others by calling their problems.
#[derive(Debug)]
struct Process {
    rank: usize,
    size: usize,
    subjects: AtomicUsize,
    /// Those of the processes from 1 on.
    problems: Arc<OnceLock<Vec<Problems>>>,
}

impl Peers for Process {
    fn rank_and_size(&self) -> (usize, usize) {
        (self.rank, self.size)
    }

    fn agents_of(&self, rank: usize, agents: usize) -> Range<usize> {
        agents * rank / self.size..agents * (rank + 1) / self.size
    }

    fn next_subject(&self) -> usize {
        self.subjects.fetch_add(1, Relaxed)
    }

    fn ask(&self, mut questions: Vec<Question>) -> Vec<Question> {
        for Question { rank, numbers, answer } in &mut questions {
            let Problems { strategic, pooled, .. } = &self.problems.get().unwrap()[*rank - 1];
            let found = pooled.iter().find_map(|pooled| pooled.answer(numbers));
            answer.copy_from_slice(&found.or_else(|| strategic.answer(numbers)).unwrap());
        }
        questions
    }
}

fn saved(name: &str, text: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("divided-{name}.csv"));
    fs::write(&path, text).unwrap();
    path
}

/// With gaps, a constant, a count of the rows, a copy, text, codes, an empty column and unlabelled rows.
fn untidy_table() -> String {
    let stream = &mut Key::new(5, 0).stream(0);
    let mut text =
        "a,gaps,flag,constant,count,copy,colour,ticket,empty,site,weight,label\n".to_owned();
    for row in 0..900 {
        let (a, flag) = (normal(stream), index(stream, 2));
        let gaps = if row % 7 == 0 { String::new() } else { (1e3 + normal(stream)).to_string() };
        let colour = ["red", "green", "", "blue"][index(stream, 4)];
        let ticket = if row % 3 == 0 { format!("PC {row}") } else { (5000 + row).to_string() };
        let (site, weight) = (index(stream, AGENTS), index(stream, 4));
        let label = if row % 50 == 0 { "" } else { ["0", "1"][usize::from(a > normal(stream))] };
        let copy = 2.0 * a;
        writeln!(
            text,
            "{a},{gaps},{flag},0.1,{row},{copy},{colour},{ticket},,{site},{weight},{label}"
        )
        .unwrap();
    }
    text
}

/// What each process builds on its rows.
#[derive(Debug)]
struct Problems {
    strategic: Strategic,
    /// With hidden layers, and with users who leave.
    general: [AnyTableProblem; 2],
    pooled: [Pooled; 2],
}

fn problem_on(data: Dataset, link: Link) -> Problems {
    let data = Arc::new(data);
    let response = Response::new(Sensitivities::spread(0.3, 0.6, AGENTS).unwrap());
    let reacting = if link == Link::Squared { Reacting::Everyone } else { Reacting::Positives };
    let reactors = Reactors::from(response.sensitivities.clone());
    let response = Response { reacting, ..response };
    let strategic = Strategic::new(data.clone(), link, 0.1, &response).unwrap();
    let (features, intercept, activation) = (data.features(), true, Activation::Tanh);
    let of = |hidden, reaction| {
        let model = NeuralNetwork { features, hidden, activation, outputs: 1, intercept };
        AnyTableProblem::new(data.clone(), Arc::new(model), Arc::new(link), 0.1, reaction).unwrap()
    };
    let general = [of(vec![2], Arc::new(response)), of(vec![], Arc::new(Retention { reactors }))];
    let pooled = [
        Pooled::new(Arc::new(strategic.clone()), data.clone()),
        Pooled::new(Arc::new(general[0].clone()), data),
    ];
    Problems { strategic, general, pooled }
}

/// All that the analysis, the metrics and the pilots ask of a problem, with every digit.
fn figures(Problems { strategic: problem, general, pooled }: &Problems) -> Vec<String> {
    let decisions_of = |d| Rows::from_fn(AGENTS, d, |i, k| ((i + 3 * k) as f64).sin() / 50.0);
    let (d, data) = (problem.dimension(), problem.data());
    let decisions = decisions_of(d);
    let (theta, deployed) = (&decisions[0], &decisions[1]);
    let of = |it: Operator| format!("{:?}", (it.apply(deployed), it.diagonal(), it.matrix()));
    let mut rows = Vec::new();
    data.train.for_each_row(|row| rows.push(row.to_vec()));
    let mut figures = vec![
        format!("{rows:?} {:?} {:?}", data.train.outline().examples().weights(), data.test),
        format!("{:?}", (problem.constants(2.0), problem.performative_gradient(theta))),
        format!("{:?}", (problem.general().effects(&decisions), data.collinear_features(|_| true))),
        of(problem.performative_hessian(theta)),
    ];
    for agents in [0..AGENTS, 2..6, 6..7] {
        let at = &At::new(agents, theta, deployed, 0.7);
        let products = problem.products(at);
        let scalars = (problem.loss_at(at), problem.batch_curvature(at, 4.0));
        figures.push(format!("{scalars:?} {:?}", problem.gradient_at(at)));
        let covariance = problem.gradient_covariance(at).unwrap();
        figures.extend([products.hessian, products.feedback, covariance].map(of));
    }
    for problem in general {
        let decisions = decisions_of(problem.dimension());
        let (theta, at) = (&decisions[0], &At::new(1..AGENTS, &decisions[0], &decisions[1], 0.7));
        let jacobian = problem.products(at).jacobian().apply(theta);
        let covariance = problem.gradient_covariance(at).map(|it| it.apply(theta));
        figures.push(format!(
            "{:?}",
            (problem.risk_and_field(theta), jacobian, covariance, problem.effects(&decisions))
        ));
    }
    figures.push(format!("{:?}", general[1].performative_gradient(theta)));
    for pooled in pooled {
        let decisions = decisions_of(pooled.dimension());
        for deployed in [&decisions, &decisions.zeros_like()] {
            let (query, mut out) =
                (Query::all(&decisions, deployed, 3, Key::new(1, 2)), decisions.clone());
            pooled.fused_gradients(&query, &mut Scratch::default(), out.padded_mut()).unwrap();
            figures.push(format!("{out:?}"));
        }
    }
    figures
}

/// The problems of the first of so many processes, each of which has its `part` of the rows.
fn first_of(size: usize, link: Link, part: impl Fn(Process) -> Dataset) -> Problems {
    let problems = Arc::<OnceLock<_>>::default();
    let process = |rank| Process { rank, size, subjects: 0.into(), problems: problems.clone() };
    let mut each = Vec::from_iter((0..size).map(|rank| problem_on(part(process(rank)), link)));
    problems.set(each.split_off(1)).unwrap();
    each.remove(0)
}

#[test]
fn rows_are_borrowed_in_several_messages_of_which_one_agent_overfills_one() {
    let line = |row: usize| {
        let cells = (0..300).map(|k| format!("{:.2},", ((row * 300 + k) as f64).sin()));
        format!(
            "{}{},{}\n",
            String::from_iter(cells),
            if row % 16 < 7 { row % 16 } else { 4 },
            row % 3 / 2
        )
    };
    let header = String::from_iter((0..300).map(|k| format!("x{k},"))) + "site,label\n";
    let text = header + &String::from_iter((0..1200).map(line));
    let (reading, partition) = (Reading::default(), Partition::Column("site".into()));
    let preparation = Preparation { agents: AGENTS, partition, ..Preparation::default() };
    let whole = Table::read(text.as_bytes(), &reading).unwrap().prepare(&preparation).unwrap();
    assert!(whole.train.sizes()[4] * 300 > 1 << 17);
    let abridged =
        AbridgedTable::read(&saved("wide", &text), &reading, &preparation).unwrap().unwrap();
    let part = |process| abridged.prepare_part(&preparation, Arc::new(process)).unwrap().0;
    let [expected, found] = [problem_on(whole, Link::Logistic), first_of(3, Link::Logistic, part)]
        .map(|problems| {
            problems.general.map(|problem| problem.risk_and_field(&vec![0.01; problem.dimension()]))
        });
    assert_eq!(found, expected);
}

#[test]
fn any_number_of_processes_gives_the_rows_and_the_sums_of_one() {
    let (text, reading) = (untidy_table(), Reading::default());
    let (path, table) = (saved("untidy", &text), Table::read(text.as_bytes(), &reading).unwrap());
    let usual = Preparation { agents: AGENTS, ..Preparation::default() };
    let by_site = Preparation {
        partition: Partition::Column("site".into()),
        row_weights: RowWeights::Column("weight".into()),
        groups: vec!["flag".into()],
        standardize: false,
        ..usual.clone()
    };
    let balanced = Preparation {
        partition: Partition::Dirichlet(0.5),
        row_weights: RowWeights::Balanced,
        categorical: vec!["site".into()],
        rows_per_agent: Some(60),
        ..usual.clone()
    };
    let regression = Preparation { label: Some("gaps".into()), test_share: 0.0, ..usual.clone() };
    let logistic = [usual, by_site, balanced].map(|preparation| (preparation, Link::Logistic));
    for (preparation, link) in logistic.into_iter().chain([(regression, Link::Squared)]) {
        let (data, report) = table.prepare_with_report(&preparation).unwrap();
        let (sizes, expected) = (data.train.sizes(), figures(&problem_on(data, link)));
        let abridged = AbridgedTable::read(&path, &reading, &preparation).unwrap().unwrap();
        for size in [1, 2, 3, AGENTS] {
            let first = first_of(size, link, |process| {
                let own: usize = sizes[process.agents_of(process.rank, AGENTS)].iter().sum();
                let (part, its_report) =
                    abridged.prepare_part(&preparation, Arc::new(process)).unwrap();
                assert_eq!((&its_report, part.train.examples().features().len()), (&report, own));
                part
            });
            let found = figures(&first);
            let differing = (0..found.len()).find(|&k| found[k] != expected[k]);
            assert_eq!(differing, None, "{size} processes, {preparation:?}");
        }
    }
}

#[test]
fn it_refuses_what_the_whole_table_refuses() {
    let rows = |line: &dyn Fn(usize) -> String| {
        String::from_iter(["a,b,c,d\n".to_owned()].into_iter().chain((1..=200).map(line)))
    };
    let (reading, preparation) =
        (Reading::default(), Preparation { agents: 2, ..Default::default() });
    let totals = rows(&|k| format!("0.5,{k}.5,2,{}\n", k % 2)) + "7,20200,400,100\n";
    let read = AbridgedTable::read(&saved("totals", &totals), &reading, &preparation);
    assert!(matches!(read, Err(Error::Totals(202))), "{read:?}");

    let stray = rows(&|k| format!("0.5,{k}{},2,{}\n", if k == 150 { "x" } else { ".5" }, k % 2));
    let unclear_label = rows(&|k| format!("{k}.5,{},{},{k}.25\n", k % 2, k % 30));
    for (name, text) in [("stray", stray), ("label", unclear_label)] {
        let whole = Table::read(text.as_bytes(), &reading).unwrap().prepare(&preparation);
        let table = AbridgedTable::read(&saved(name, &text), &reading, &preparation).unwrap();
        let process = Process { rank: 0, size: 2, subjects: 0.into(), problems: Arc::default() };
        let part = table.unwrap().prepare_part(&preparation, Arc::new(process));
        assert_eq!(part.unwrap_err().to_string(), whole.unwrap_err().to_string());
    }
}

#[test]
fn the_memory_limit_counts_one_share() {
    let line = |row: usize| String::from_iter((0..63).map(|k| format!("{}.5,", row * k % 97)));
    let text = String::from_iter((0..1000).map(|row| format!("{}{}\n", line(row), row % 2)));
    // The numbers take 512,000 bytes, and a quarter of the training rows with the test rows 224,000.
    let memory = Some(400_000);
    let reading = Reading { memory, ..Reading::default() };
    let preparation = Preparation { agents: 4, memory, ..Preparation::default() };
    assert!(matches!(Table::read(text.as_bytes(), &reading), Err(Error::Memory(_))));
    let table =
        AbridgedTable::read(&saved("wide", &text), &reading, &preparation).unwrap().unwrap();
    let fits = |size| {
        let process = Process { rank: 0, size, subjects: 0.into(), problems: Arc::default() };
        table.prepare_part(&preparation, Arc::new(process)).is_ok()
    };
    assert_eq!([1, 4].map(fits), [false, true]);
}
