//! Reports of made-up results, as odd as real ones can get.

use pfd_experiment::{
    CaseResults, Metric, Reached, Record, Results, Run, Status, Verdict, Warning,
};
use pfd_report::{LatexTable, Plot, Report, Table, Width, surprises};
use proptest::prelude::*;

fn metrics() -> Vec<&'static Metric> {
    pfd_experiment::Registry::default().metrics().iter().map(|entry| entry.metric).collect()
}

/// A run with these values of `metric` at iterations 1, 10, 100, ….
fn run(algorithm: &str, metric: &Metric, values: &[Option<f64>]) -> Run {
    let record = |(value, power): (&Option<f64>, u32)| Record {
        iteration: 10_u64.pow(power),
        metrics: value.map(|value| (metric.name().to_owned().into(), value)).into_iter().collect(),
        theta: Vec::new(),
    };
    let records: Vec<Record> = values.iter().zip(0..).map(record).collect();
    Run {
        algorithm: algorithm.to_owned(),
        repeat: 0,
        status: Status::Finished,
        reason: None,
        assessment: None,
        targets: Vec::new(),
        expected_to_settle: Some(true),
        settled: Some(true),
        step: None,
        iterations: records.last().map_or(0, |record| record.iteration),
        theta: vec![0.0],
        decisions: pfd_core::Rows::zeros(1, 1),
        records,
    }
}

fn gaps(values: &[f64]) -> Run {
    run("dsgd-gd", Metric::Gap, &values.iter().copied().map(Some).collect::<Vec<_>>())
}

fn diverged(values: &[f64]) -> Run {
    let no = Some(false);
    Run { status: Status::Diverged, expected_to_settle: no, settled: no, ..gaps(values) }
}

/// A sweep over the seed, with these runs in each case.
fn sweep(cases: impl IntoIterator<Item = Vec<Run>>) -> Results {
    let case = |(seed, runs): (usize, Vec<Run>)| CaseResults {
        design: None,
        case: [("seed".to_owned(), seed.into())].into_iter().collect(),
        analysis: pfd_experiment::Analysis {
            case: [("seed".to_owned(), seed.into())].into_iter().collect(),
            stable_point: Some(vec![0.0]),
            ..Default::default()
        },
        expected: Vec::new(),
        agent_names: Vec::new(),
        runs,
    };
    let cases = cases.into_iter().enumerate().map(case).collect();
    Results {
        name: "made up".to_owned(),
        experiment: "repeats = 1".to_owned(),
        metrics: metrics().into_iter().cloned().collect(),
        cases,
        networks: Vec::new(),
        origin: Default::default(),
    }
}

fn svg(results: &Results) -> String {
    let report = Report::of(results).unwrap();
    let (_, bytes) = report.files().find(|(path, _)| *path == "figures/metrics.svg").unwrap();
    String::from_utf8(bytes.to_vec()).unwrap()
}

#[test]
fn the_table_averages_finished_repeats_and_counts_those_that_diverged() {
    let results = sweep([
        vec![gaps(&[9.0, 1.0]), gaps(&[9.0, 2.0])],
        vec![diverged(&[1e200]), gaps(&[9.0, 2.0])],
        vec![run("other", Metric::Risk, &[Some(0.25)])],
    ]);
    let measured =
        "of 5 runs 4 settled (<code>dsgd-gd</code> and <code>other</code>) and 1 diverged";
    assert!(Report::of(&results).unwrap().html().contains(measured));
    let table = Table::of_results(&results).to_string();
    let lines: Vec<&str> = table.lines().filter(|line| !line.starts_with('─')).collect();
    assert_eq!(
        lines,
        [
            "seed  algorithm  status           expected to settle  settled  gap  risk",
            "0     dsgd-gd    finished         yes                 yes      1.5  –",
            "1     dsgd-gd    1 of 2 diverged  no                  1 of 2   2    –",
            "2     other      finished         yes                 yes      –    0.25",
        ]
    );
}

#[test]
fn a_run_that_contradicts_its_forecast_is_pointed_out_unless_a_warning_foretold_it() {
    let said = |expected, settled, limit: f64, warnings: &[Warning]| {
        let (expected_to_settle, settled) = (Some(expected), Some(settled));
        let mut results = sweep([vec![Run { expected_to_settle, settled, ..gaps(&[4.0, 1.0]) }]]);
        results.cases[0].analysis.algorithms.push(Verdict {
            limit_theta: Some(vec![limit]),
            warnings: warnings.into(),
            ..Verdict::unknown("dsgd-gd", None)
        });
        let said = surprises(&results).concat();
        assert!(Report::of(&results).unwrap().html().contains(&said));
        said
    };
    assert!(
        said(true, false, 0.0, &[]).contains("dsgd-gd at seed = 0 was expected to settle, but")
    );
    assert!(said(false, true, 0.0, &[]).contains("was not expected to settle, but came to rest"));
    assert!(said(true, true, 0.7, &[]).contains("0.7 away from its forecast limit"));
    assert_eq!(said(true, true, 0.5, &[]) + &said(false, false, 0.0, &[]), "");
    assert_eq!(said(true, false, 0.0, &[Warning::TooShort { share_left: 0.5 }]), "");
}

#[test]
fn long_cells_wrap_and_numbers_do_not() {
    let sentences = vec!["some words ".repeat(30), "more words ".repeat(30), "1.234e-100".into()];
    let table = Table { header: ["a", "b", "c"].map(String::from).into(), rows: vec![sentences] };
    assert!(table.to_string().lines().all(|line| line.chars().count() <= 100));

    let wide = Table { header: vec!["x".into(); 20], rows: vec![vec!["1.234e-100".into(); 20]] };
    assert_eq!(wide.to_string().matches("1.234e-100").count(), 20);
}

#[test]
fn text_stays_text() {
    let text = "<b>\"R&D\"</b>\u{1}";
    let mut results = sweep([vec![run(text, Metric::Gap, &[Some(1.0)]), gaps(&[2.0])], vec![]]);
    results.cases[0].case.insert(text.to_owned(), text.into());
    let doomed = Verdict {
        algorithm: text.to_owned(),
        expected_to_settle: Some(false),
        ..Verdict::default()
    };
    results.cases[0].analysis.algorithms.push(doomed);
    (results.name, results.experiment) = (text.to_owned(), text.to_owned());
    for output in [Report::of(&results).unwrap().html(), &svg(&results)] {
        assert!(!output.contains("<b>") && !output.contains("R&D"));
        assert!(output.contains("&#60;b&#62;"));
    }
}

#[test]
fn the_page_loads_nothing() {
    let report = Report::of(&sweep([vec![gaps(&[1.0, 0.1])]])).unwrap();
    for reference in ["<script", "<link", "src=", "href=", "url(", "@import"] {
        assert!(!report.html().contains(reference), "{reference}");
    }
}

#[test]
fn a_lone_point_gets_a_marker() {
    assert_eq!(svg(&sweep([vec![gaps(&[3.0])]])).matches("<circle").count(), 1);
}

#[test]
fn a_zero_breaks_the_line_on_a_log_axis() {
    let results = sweep([vec![gaps(&[4.0, 3.0, 0.0, 2.0, 1.0])]]);
    let (pieces, legend) = (2, 1);
    assert_eq!(svg(&results).matches("<polyline").count(), pieces + legend);
    assert!(Report::of(&results).unwrap().html().contains("zeros are left out"));
}

#[test]
fn a_series_of_zeros_is_drawn() {
    let (line, legend) = (1, 1);
    assert_eq!(svg(&sweep([vec![gaps(&[0.0, 0.0])]])).matches("<polyline").count(), line + legend);
}

#[test]
fn a_diverged_run_sets_the_range_only_when_alone() {
    let has_top_tick = |results| svg(&results).contains(">200</tspan>");
    assert!(has_top_tick(sweep([vec![diverged(&[1.0, 1e200])]])));
    assert!(!has_top_tick(sweep([vec![diverged(&[1e200])], vec![gaps(&[1.0, 0.01])]])));
    assert!(!has_top_tick(sweep([vec![diverged(&[1.0, 1e200])], vec![gaps(&[1.0, 0.01])]])));
}

#[test]
fn a_large_sweep_has_every_line_and_a_short_legend() {
    let results = sweep((1..=300).map(|k| vec![gaps(&[1.0, 1.0 / f64::from(k)])]));
    let svg = svg(&results);
    assert_eq!(svg.matches(">seed ").count(), 5);
    assert_eq!(svg.matches("<polyline").count(), 300 + 5);
    assert!(svg.contains(">seed = 0<") && svg.contains(">seed = 299<"));
}

#[test]
fn results_with_no_metrics_have_a_page_and_no_figure() {
    for results in [sweep([]), sweep([vec![gaps(&[])]])] {
        let report = Report::of(&results).unwrap();
        let paths: Vec<&str> = report.files().map(|(path, _)| path).collect();
        assert_eq!(paths, ["report.html", "final.csv", "final.tex"]);
    }
}

/// Which rows of a table of one column are bold.
fn bold(results: &Results, column: &str) -> Vec<bool> {
    let table = LatexTable::of(results, &[column], Width::PAGE).unwrap().text;
    let rows = table.lines().filter(|line| line.starts_with(char::is_numeric));
    rows.map(|row| row.contains(r"\mathbf")).collect()
}

fn named(name: &str, run: Run) -> Run {
    Run { algorithm: name.to_owned(), ..run }
}

#[test]
fn the_best_of_each_case_is_bold_with_its_ties_and_never_after_a_divergence() {
    let ends = |name, gap| named(name, gaps(&[gap]));
    let results = sweep([
        vec![ends("a", 2.0), ends("b", 2.0001), ends("c", 3.0)],
        vec![ends("a", 0.1), named("a", diverged(&[1e200])), ends("b", 5.0), ends("c", 4.0)],
    ]);
    assert_eq!(bold(&results, "gap"), [true, true, false, false, false, true]);
    assert_eq!(bold(&results, "gap:max"), [false, false, true, false, true, false]);
    assert_eq!(bold(&results, "gap:none"), [false; 6]);

    let accuracy = |value| vec![run("a", Metric::TestAccuracy, &[Some(value)])];
    assert_eq!(bold(&sweep([0.7, 0.9].map(accuracy)), "test_accuracy"), [false, true]);
}

#[test]
fn a_target_that_some_repeats_missed_is_counted_and_wins_nothing() {
    let reaching = |name, iteration| Run {
        targets: vec![Reached { iteration, ..Reached::never("gap", 0.5) }],
        ..named(name, gaps(&[1.0]))
    };
    let runs = [("a", Some(10)), ("a", None), ("b", Some(300)), ("b", Some(302)), ("c", None)];
    let results = sweep([runs.map(|(name, iteration)| reaching(name, iteration)).into()]);
    let table = LatexTable::of(&results, &["iterations_to_gap"], Width::COLUMN).unwrap().text;
    for row in [r"a & $10.0$ (1/2)", r"b & $\mathbf{301.0 \pm 12.7}$ (2/2)", "c & -- (0/1)"] {
        assert!(table.contains(row), "{table}");
    }
    let mut two = results.clone();
    two.cases[0].runs.iter_mut().for_each(|run| run.targets.push(Reached::never("gap", 0.1)));
    let chosen = LatexTable::of(&two, &["iterations_to_gap_5e-1"], Width::COLUMN).unwrap();
    assert_eq!(chosen.text, table);
}

#[test]
fn a_wide_table_stacks_its_spreads_before_it_goes_on_below() {
    let results = sweep([vec![gaps(&[0.9]), gaps(&[0.902])]]);
    let shape = |columns: usize| {
        let table = LatexTable::of(&results, &vec!["gap"; columns], Width::COLUMN).unwrap().text;
        (table.contains(r"$0.901$\\$\pm 0.013$"), table.matches("algorithm").count())
    };
    assert_eq!([2, 4, 8].map(shape), [(false, 1), (true, 1), (false, 4)]);
}

#[test]
fn repeats_that_end_at_different_iterations_end_their_curve_at_the_final_mean() {
    let last = |runs: Vec<Run>| {
        let plot = Plot::of(&sweep([runs]), &["gap"], "iteration").unwrap();
        let point = *plot.figure.panels[0].series[0].points.last().unwrap();
        (point.x, point.y)
    };
    assert_eq!(last(vec![gaps(&[8.0, 4.0, 1.0]), gaps(&[8.0, 2.0])]), (55.0, 1.5));
    assert_eq!(last(vec![gaps(&[8.0, 4.0, 1.0]), diverged(&[8.0, 2.0])]), (10.0, 3.0));
}

#[test]
fn no_text_is_below_seven_points_at_any_width() {
    let results = sweep((1..=12).map(|k| vec![gaps(&[1.0, 1.0 / f64::from(k)])]));
    let figure = Plot::of(&results, &["gap"; 3], "iteration").unwrap().figure;
    for (width, points) in [(Width::COLUMN, 234.0), (Width::PAGE, 486.0)] {
        let svg = figure.draw_at(width).unwrap().svg;
        let after = |start: &str| {
            let numbers = svg.split(start).skip(1).map(|rest| rest.split([' ', '"']).next());
            Vec::from_iter(numbers.map(|number| number.unwrap().parse::<f64>().unwrap()))
        };
        let unit = points / after("viewBox=\"0 0 ")[0];
        assert!(svg.contains(&format!("width=\"{points:.3}pt\"")));
        assert!(after("font-size=\"").iter().all(|size| size * unit >= 7.0));
        assert_eq!(svg.matches(">seed = ").count(), 12);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_values_and_names_draw(
        metric in prop::sample::select(metrics()),
        name in any::<String>(),
        repeats in prop::collection::vec(prop::collection::vec(any::<Option<f64>>(), 0..5), 1..3),
    ) {
        let results = sweep([repeats.iter().map(|values| run(&name, metric, values)).collect()]);
        let report = Report::of(&results).unwrap();
        prop_assert!(!report.html().contains("NaN") && !report.html().contains(",inf"));
    }
}
