//! `report`.

use std::fs;

use serde_json::json;

use crate::Sandbox;

const DRAWN: [&str; 12] = [
    "report.html",
    "final.csv",
    "final.tex",
    "figures/final.svg",
    "figures/final.png",
    "figures/final.pdf",
    "figures/metrics.svg",
    "figures/metrics.png",
    "figures/metrics.pdf",
    "figures/network.svg",
    "figures/network.png",
    "figures/network.pdf",
];

fn run(sandbox: &Sandbox, out: &str, settings: &str) {
    sandbox.exits(0, &format!("run gaussian --set iterations=100 {settings} --out {out}"));
}

#[test]
fn a_folder_is_drawn_again_with_the_same_bytes() {
    let sandbox = Sandbox::new();
    let settings = "--set iterations=2000 --set repeats=2 --set sweep.algorithm.step=[0.1,5]";
    let summary = sandbox.json(&format!("run gaussian {settings} --out a"));
    let drawn = |folder| DRAWN.map(|file| fs::read(sandbox.path(folder).join(file)).unwrap());
    let original = drawn("a");
    for file in DRAWN {
        fs::remove_file(sandbox.path("a").join(file)).unwrap();
    }
    sandbox.exits(0, "report a --out copy");
    assert!(drawn("copy") == original && !sandbox.path("a/report.html").exists());
    assert_eq!(sandbox.json("report a"), summary);
    assert!(drawn("a") == original);
    sandbox.exits(0, "report a --out ./a");
}

#[test]
fn a_comparison_tells_folders_of_one_name_apart_and_lists_what_differs() {
    let sandbox = Sandbox::new();
    run(&sandbox, "monday/out", "");
    run(&sandbox, "friday/out", "--set network.topology=star --set sweep.seed=[1,2]");
    let both = sandbox.json("report monday/out friday/out");
    assert_eq!(both["folders"], json!(["monday/out", "friday/out"]));
    let differences = both["differences"].as_array().unwrap();
    assert!(
        differences.contains(&json!({ "key": "network.topology", "values": ["ring", "star"] }))
    );
    assert!(differences.contains(&json!({ "key": "sweep.seed", "values": [null, [1, 2]] })));
    assert!(differences.iter().all(|difference| difference["key"] != "iterations"));
    assert_eq!(both["runs"][2]["case"], json!({ "folder": "friday/out", "seed": 2 }));

    let table = sandbox.read("results/comparison/final.csv");
    assert!(table.contains("\nmonday/out,,dsgd-gd,") && table.contains("\nfriday/out,2,dsgd-gd,"));
    let curves = sandbox.read("results/comparison/figures/metrics.svg");
    assert!(curves.contains(">monday/out<") && curves.contains(">friday/out, seed = 2<"));
}

#[test]
fn no_figure_of_an_earlier_report_is_left_behind() {
    let sandbox = Sandbox::new();
    run(&sandbox, "sweep", "--set sweep.seed=[1,2]");
    run(&sandbox, "single", "");
    for (folder, has_plot) in [("sweep", true), ("single", false)] {
        sandbox.exits(0, &format!("report {folder} --out copy"));
        assert_eq!(sandbox.path("copy/figures/final.png").exists(), has_plot);
    }
}

#[test]
fn what_is_not_a_finished_run_is_refused() {
    let sandbox = Sandbox::new();
    run(&sandbox, "a", "");
    run(&sandbox, "b", "--set seed=1");
    sandbox.write("foreign/notes.txt", "mine");
    sandbox.write("paper/pfd.json", sandbox.read("a/pfd.json"));
    sandbox.write("paper/claims.json", "{}");
    sandbox.refuses("report foreign", &["foreign", "no results folder"]);
    sandbox.refuses("report a foreign", &["foreign", "no results folder"]);
    sandbox.refuses("report paper", &["paper", "`reproduce`"]);
    sandbox.refuses("report nowhere", &["nowhere"]);
    sandbox.refuses("report a/summary.json", &["is a file"]);
    sandbox.refuses("report a ./a", &["given twice"]);
    sandbox.refuses("report a --out foreign", &["did not write"]);
    sandbox.refuses("report a b --out b", &["different experiment"]);
    sandbox.write("b/experiment.toml", "[");
    sandbox.refuses("report a b", &["b/experiment.toml"]);
    assert_eq!(fs::read_dir(sandbox.path("foreign")).unwrap().count(), 1);
    assert!(!sandbox.path("results").exists());
}
