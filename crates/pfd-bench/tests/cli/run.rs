//! `run`, `graph` and `reproduce`.

use serde_json::json;

use crate::{Sandbox, assert_near};

const SWEEP: &str = r#"
iterations = 1500
repeats = 2
[[algorithm]]
step = 0.05
[[algorithm]]
kind = "dsgd"
step = 0.05
batch = 3
[sweep]
response.sensitivity = [0.01, 0.1]
"#;

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.toml", SWEEP);
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        sandbox.exits(0, &format!("run sweep.toml --threads {threads} --out {threads}"));
        ["summary.json", "trajectories.csv", "decisions.csv", "report.html"]
            .map(|file| sandbox.read(&format!("{threads}/{file}")))
    });
    assert!(one == two && one == eight);
}

#[test]
fn repeats_that_run_abreast_give_the_same_bytes_also_when_they_diverge() {
    let sandbox = Sandbox::new();
    let [together, alone] = [1, 8].map(|threads| {
        let settings = "--set repeats=8 --set iterations=5000 --set sweep.algorithm.step=[0.1,5] \
            --set sweep.response.exposure=['own','everyone']";
        sandbox.exits(0, &format!("run gaussian {settings} --threads {threads} --out {threads}"));
        sandbox.read(&format!("{threads}/trajectories.csv"))
    });
    assert_eq!(together, alone);
}

/// At this step they diverge within the first iterations, all of which are recorded.
#[test]
fn repeats_that_diverge_at_a_record_leave_the_same_checkpoints_together_and_alone() {
    let sandbox = Sandbox::new();
    let [together, alone] = [1, 4].map(|threads| {
        let settings = "--set repeats=4 --set algorithm.step=1e4";
        sandbox.exits(0, &format!("run gaussian {settings} --threads {threads} --out {threads}"));
        let files = std::fs::read_dir(sandbox.path(&format!("{threads}/checkpoints"))).unwrap();
        let contents = files.map(|file| std::fs::read(file.unwrap().path()).unwrap());
        std::collections::BTreeSet::from_iter(contents)
    });
    assert!(together.len() == 4 && together == alone);
}

#[test]
fn a_sweep_lists_every_run_and_its_filled_file_gives_them_again() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.toml", SWEEP);
    let summary = sandbox.json("run sweep.toml --out first");
    let runs = summary["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 8);
    let last = &runs[7];
    assert_eq!(last["case"], json!({ "response.sensitivity": 0.1 }));
    assert_eq!(
        [&last["algorithm"], &last["repeat"], &last["iterations"]],
        [&json!("dsgd"), &json!(1), &json!(1500)]
    );
    assert_ne!(runs[0]["theta"], runs[1]["theta"]);
    for iteration in [1, 10, 100, 1000, 1500] {
        assert!(
            sandbox.read("first/trajectories.csv").contains(&format!("\n0.1,dsgd,1,{iteration},"))
        );
    }
    assert!(sandbox.read("first/experiment.toml").contains("l2 = 0.0001"));
    assert_eq!(sandbox.json("run first/experiment.toml --out second"), summary);
}

#[test]
fn divergence_is_a_result() {
    let sandbox = Sandbox::new();
    for step in ["5", "1e308"] {
        let summary =
            sandbox.json(&format!("run gaussian --set algorithm.step={step} --out {step}"));
        assert_eq!(summary["runs"][0]["status"], "diverged");
        assert!(summary["runs"][0]["iterations"].as_u64().unwrap() < 10_000);
        assert!(sandbox.read(&format!("{step}/report.html")).contains("diverged"));
        for file in ["trajectories.csv", "decisions.csv"] {
            let text = sandbox.read(&format!("{step}/{file}"));
            assert!(!text.contains("NaN") && !text.contains("inf"));
        }
    }
}

#[test]
fn a_root_that_repels_has_no_gap() {
    let summary =
        Sandbox::new().json("run gaussian --set response.sensitivity=1.01 --set iterations=100");
    assert!(summary["runs"][0]["metrics"]["gap"].is_null());
}

#[test]
fn graph_describes_the_papers_ring() {
    let ring = Sandbox::new().json("graph ring --agents 25");
    assert_eq!([&ring["nodes"], &ring["edges"]], [25, 25]);
    assert_near(&ring["spectral_gap"], 0.020_944_6, 1e-7);
}

#[test]
fn the_quick_reproduction_passes_in_an_empty_folder() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("reproduce --quick --out paper")["passed"], true);
    assert!(sandbox.read("paper/report.html").contains("<svg"));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().exits(0, &format!("completions {shell}")).0;
        assert!(["reproduce", "sensitivity", "quick"].iter().all(|word| script.contains(word)));
    }
}

#[test]
fn the_simd_level_can_be_capped_but_not_misspelt() {
    let sandbox = Sandbox::new();
    let run = |level| {
        let mut command = sandbox.command("run coin --set iterations=10 --out capped");
        command.env("PFD_SIMD", level).output().unwrap()
    };
    let refused = run("avx3");
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("PFD_SIMD"));
    assert!(run("portable").status.success());
    let execution = std::fs::read_to_string(sandbox.path("capped/execution.json")).unwrap();
    assert!(execution.contains(r#""simd": "portable""#), "{execution}");
}
