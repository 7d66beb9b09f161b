//! `figure` and `table`.

use std::fs;

use crate::Sandbox;

const TWO_METHODS: &str = "iterations = 100
problem.kind = 'gaussian-mean'
response.sensitivity = 0.5
network.agents = 4
targets.gap = 1e9
algorithm = [{ step = 0.1, name = '方法' }, { step = 0.2, name = 'fast' }]
";

#[test]
fn a_figure_and_a_table_come_from_a_folder_and_say_what_they_cannot_set() {
    let sandbox = Sandbox::new();
    sandbox.write("two.toml", TWO_METHODS);
    let (_, said) = sandbox.exits(0, "run two.toml --out a");
    assert!(said.contains("font lacks characters of “方法”") && said.contains("pdflatex lacks"));
    assert!(sandbox.read("a/figures/metrics.svg").contains(">方法<"));

    let (_, said) = sandbox.exits(0, "figure a gap --against bits_sent --out paper/gap.pdf");
    assert!(said.contains("“方法”"));
    sandbox.exits(0, "figure a gap --against bits_sent --out again.pdf --threads 1");
    let [pdf, again] = ["paper/gap.pdf", "again.pdf"].map(|f| fs::read(sandbox.path(f)).unwrap());
    assert!(pdf == again && pdf.len() < 30_000);
    let pdf = String::from_utf8_lossy(&pdf);
    assert!(pdf.contains("/MediaBox [0 0 234 ") && pdf.contains("+DejaVuSans"));
    assert!(pdf.contains("/FontFile2") && !pdf.contains("/Image"));

    // A ring of four has eight links, and each carries one number of 64 bits in an iteration.
    sandbox.exits(0, "figure a gap --against bits_sent --out gap.csv");
    let curves = sandbox.read("gap.csv");
    assert!(
        curves.lines().last().unwrap().starts_with("0,bits sent,gap,fast,51200.0,"),
        "{curves}"
    );

    let (table, _) = sandbox.exits(0, "table a step,bits_sent:none iterations_to_gap:none");
    assert!(table.contains("fast & $0.2$ & $51200$ & $1$ (1/1) \\\\"), "{table}");

    sandbox.refuses("figure a gaps --out x.pdf", &["no metric `gaps`", "gap, consensus_error"]);
    sandbox.refuses("figure a --against time --out x.pdf", &["no axis `time`", "bits_sent"]);
    sandbox.refuses("figure a --out x.jpg", &["x.jpg", ".pdf"]);
    sandbox.refuses("figure a --width 3 --out x.pdf", &["`width`", "5.5in"]);
    sandbox.refuses("table a test_accuracy", &["no column `test_accuracy`", "bits_sent_to_gap"]);
    assert!(!sandbox.path("x.pdf").exists());
}
