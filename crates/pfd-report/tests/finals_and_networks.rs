//! The table and plot of final metrics, and the drawing of the network.

use pfd_experiment::{Control, Experiment, Results, Status};
use pfd_report::Report;

fn run(settings: &[&str]) -> Results {
    let mut experiment = Experiment::preset("gaussian").unwrap();
    for setting in ["iterations=10"].iter().chain(settings) {
        experiment.set(setting).unwrap();
    }
    experiment.plan().unwrap().run(&Control::default()).unwrap()
}

fn file(report: &Report, name: &str) -> String {
    let (_, bytes) = report.files().find(|(path, _)| *path == name).unwrap();
    String::from_utf8(bytes.to_vec()).unwrap()
}

fn plot(settings: &[&str]) -> String {
    file(&Report::of(&run(settings)).unwrap(), "figures/final.svg")
}

#[test]
fn a_diverged_repeat_is_counted_and_left_out_of_the_interval() {
    let mut results = run(&["repeats=3", "sweep.seed=[1, 2]"]);
    let runs = &mut results.cases[0].runs;
    for (run, gap) in runs.iter_mut().zip([1.0, 3.0, 1e200]) {
        run.records.last_mut().unwrap().metrics.insert("gap".into(), gap);
    }
    runs.iter_mut().for_each(|run| run.settled = Some(run.repeat < 2));
    runs[2].status = Status::Diverged;
    let report = Report::of(&results).unwrap();

    let csv = file(&report, "final.csv");
    let [header, row] = [0, 1].map(|line| csv.lines().nth(line).unwrap());
    assert!(header.starts_with(
        "seed,algorithm,repeats,diverged,expected_to_settle,gap_mean,gap_low,gap_high,"
    ));
    assert!(
        row.starts_with("1,dsgd-gd,3,1,true,2.0,-10.7062") && row.contains(",14.7062"),
        "{row}"
    );
    let cell =
        |name| header.split(',').zip(row.split(',')).find(|(column, _)| *column == name).unwrap().1;
    assert_eq!(
        ["test_accuracy_mean", "test_error_high", "samples_mean"].map(|name| cell(name).is_empty()),
        [true, true, false]
    );
    assert!(file(&report, "final.tex").contains(r"1 & dsgd-gd & 1 of 3 & $"));
    assert!(
        report
            .html()
            .contains("<td>1 of 3 diverged</td><td>yes</td><td>2 of 3</td><td>2 ± 13</td>")
    );
    assert!(file(&report, "figures/final.svg").contains(">some repeats diverged<"));
}

#[test]
fn a_name_stays_text_in_both_tables() {
    let report = Report::of(&run(&[r"algorithm.name==1+1 & 50%_x, <b> \input{~}"])).unwrap();
    assert!(file(&report, "final.csv").contains("\n\"'=1+1 & 50%_x, <b> \\input{~}\",1,0,"));
    let table = file(&report, "final.tex");
    for escaped in [r"=1+1 \& 50\%\_x,", r"$\mathord<$b$\mathord>$", r"$\backslash$input\{\~{}\}"] {
        assert!(table.contains(escaped), "{table}");
    }
}

#[test]
fn numbers_go_along_the_axis_and_the_other_keys_make_lines() {
    let svg =
        plot(&["sweep.network.topology=['ring', 'star']", "sweep.response.sensitivity=[0.1, 0.5]"]);
    for text in ["gap against sensitivity", ">topology = ring<", ">topology = star<"] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn categories_are_named_on_the_axis() {
    let svg = plot(&["sweep.network.topology=['ring', 'star']"]);
    assert!(["gap against topology", ">ring<", ">star<"].iter().all(|text| svg.contains(text)));
}

#[test]
fn the_network_shows_each_agent_with_its_name_and_sensitivity() {
    let mut results =
        run(&["network.agents=3", "response.spread=0", "response.sensitivity=[0.1, 0.2, 0.4]"]);
    results.cases[0].agent_names = ["Oslo", "<script>", "a\u{1}"].map(String::from).into();
    let svg = file(&Report::of(&results).unwrap(), "figures/network.svg");
    let dots: Vec<&str> = svg.lines().filter(|line| line.starts_with("<circle")).collect();
    let (darkest, lightest) = ("#440154", "#fde725");
    assert!(dots.len() == 3 && dots[0].contains(darkest) && dots[2].contains(lightest));
    for text in [">Oslo<", ">&#60;script&#62;<", ">0.1<", ">0.4<"] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn equal_sensitivities_need_no_scale() {
    let report = Report::of(&run(&["response.spread=0"])).unwrap();
    assert!(report.html().contains("every agent has sensitivity 0.9"));
}

#[test]
fn a_large_network_is_said_to_be_too_large() {
    let report = Report::of(&run(&["network.agents=501"])).unwrap();
    assert!(report.html().contains("too large to draw"));
    assert!(report.files().all(|(path, _)| !path.contains("network")));
}
