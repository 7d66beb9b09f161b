//! Any number of ranks writes the files of one process.

use serde_json::{Value, json};

use crate::Sandbox;

const GAUSSIAN: &str = "run gaussian --set iterations=200 --set response.spread=0.5";

/// Compares what `line` prints and writes, and gives `agents_per_rank` for the last of `ranks`.
fn compare(sandbox: &Sandbox, line: &str, ranks: &[usize]) -> Value {
    let printed = sandbox.alone(&format!("{line} --json --out alone"));
    for &count in ranks {
        assert_eq!(sandbox.across(count, &format!("{line} --json --out on{count}")), printed);
        sandbox.assert_same(&format!("on{count}"), "alone");
    }
    sandbox.agents_per_rank(&format!("on{}", ranks[ranks.len() - 1]))
}

#[test]
fn a_partitioned_network_with_and_without_failing_links() {
    for kind in ["dsgd-gd", "gradient-tracking"] {
        for failure in [0.0, 0.2] {
            let line = format!(
                "{GAUSSIAN} --set algorithm.kind={kind} --set network.link_failure={failure}"
            );
            assert_eq!(compare(&Sandbox::new(), &line, &[1, 2, 3, 4]), json!([6, 6, 6, 7]));
        }
    }
}

#[test]
fn a_budget_and_targets_count_the_costs_of_all_ranks() {
    let line = "run gaussian --set iterations=5000 --set network.link_failure=0.3 \
        --set budget.bits_sent=2e6 --set targets.gap=9000 --set targets.risk=70";
    assert_eq!(compare(&Sandbox::new(), line, &[3]), json!([8, 8, 9]));
}

#[test]
fn directed_networks_with_and_without_failing_links() {
    for kind in ["dsgd-gd", "push-sum", "push-diging"] {
        for (network, failure) in
            [("file=arcs.txt", 0.0), ("file=arcs.txt", 0.2), ("topology=one-peer", 0.0)]
        {
            let sandbox = Sandbox::new();
            let ring = (0..25).map(|i| format!("{i} -> {}\n", (i + 1) % 25));
            sandbox.write("arcs.txt", &(String::from_iter(ring) + "0 -> 13\n20 -> 4\n"));
            let line = format!(
                "{GAUSSIAN} --set algorithm.kind={kind} --set network.{network} \
                 --set network.directed=true --set network.link_failure={failure}"
            );
            assert_eq!(compare(&sandbox, &line, &[3]), json!([8, 8, 9]));
        }
    }
}

#[test]
fn ranks_agree_on_the_lowest_simd_level() {
    let (sandbox, line) = (Sandbox::new(), "run spam --set iterations=30 --out");
    for level in ["avx2", "portable"] {
        let (mixed, capped) = (format!("{line} {level}"), format!("PFD_SIMD={level} {line}"));
        sandbox.start(&[(1, &mixed), (1, &format!("{capped} {level}"))]).exits(0);
        sandbox.start(&[(1, &format!("{capped} all-{level}"))]).exits(0);
        sandbox.assert_same(level, &format!("all-{level}"));
        assert_eq!(
            sandbox.execution(level, "simd"),
            sandbox.execution(&format!("all-{level}"), "simd")
        );
    }
}

#[test]
fn one_agent_a_rank() {
    let line = format!("{GAUSSIAN} --set network.agents=4 --set problem.dimension=3");
    assert_eq!(compare(&Sandbox::new(), &line, &[4]), json!([1, 1, 1, 1]));
}

#[test]
fn a_table_that_no_rank_reads_whole() {
    // Long numbers make the file large enough to be divided.
    let line = |row: usize| {
        let [a, b, c] = [1.0, 2.3, 3.7].map(|pace| (pace * row as f64).sin());
        format!("{a:.300},{b:.300},{c:.300},{}\n", u8::from(a + b > (row as f64 * 5.1).cos()))
    };
    let table = String::from_iter((0..4500).map(line));
    let changes = [
        ("algorithm.batch=200", [2, 2, 3]),
        ("algorithm.batch=full --set response.sensitivity=0", [2, 2, 3]),
        ("model.hidden=[3] --set algorithm.step=0.1", [2, 2, 3]),
        ("algorithm.kind=centralized --set algorithm.step=0.1", [7, 0, 0]),
    ];
    for (change, agents_per_rank) in changes {
        let sandbox = Sandbox::new();
        sandbox.write("rows.csv", &table);
        let file = "iterations = 30\nnetwork.agents = 7\nresponse.sensitivity = 0.1\n\
                    problem = { kind = \"table\", source = \"rows.csv\" }";
        sandbox.write("large.toml", file);
        let line = format!("run large.toml --set {change}");
        assert_eq!(compare(&sandbox, &line, &[3]), json!(agents_per_rank));
    }
}

#[test]
fn a_table_of_which_ranks_keep_only_their_rows() {
    for change in ["batch=4", "batch=full", "kind=performative-gradient", "deploy_every=7"] {
        let line = format!("run spam --set iterations=30 --set algorithm.{change}");
        assert_eq!(compare(&Sandbox::new(), &line, &[3]), json!([8, 8, 9]));
    }
}

#[test]
fn a_neural_network_from_the_same_random_start() {
    let line = "run spam --set iterations=30 --set model.hidden=[5,3] --set algorithm.step=0.1";
    assert_eq!(compare(&Sandbox::new(), line, &[3]), json!([8, 8, 9]));
}

#[test]
fn ranks_with_unequal_rows_pause_at_the_same_iterations() {
    let line = "run spam --set iterations=3000 --set algorithm.batch=full";
    assert_eq!(compare(&Sandbox::new(), line, &[2]), json!([12, 13]));
}

#[test]
fn agents_count_by_their_rows_though_ranks_drop_the_others() {
    let weighted = "--set problem.partition={dirichlet=0.5} --set problem.agent_weights=rows";
    for change in ["batch=4", "batch=full", "kind=derivative-free"] {
        let line = format!("run spam --set iterations=30 {weighted} --set algorithm.{change}");
        assert_eq!(compare(&Sandbox::new(), &line, &[3]), json!([8, 8, 9]));
    }
}

#[test]
fn a_sweep_is_shared_out() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "sweep.toml",
        r#"iterations = 400
           repeats = 3
           problem = { kind = "gaussian-mean", mean = 10, variance = 50 }
           network.agents = 9
           sweep = { "response.sensitivity" = [0.1, 0.5], "algorithm.step" = [0.01, 5] }"#,
    );
    assert_eq!(compare(&sandbox, "run sweep.toml", &[2, 4]), json!([9, 9, 9, 9]));
    assert!(sandbox.alone("run sweep.toml --json --out alone").contains("diverged"));
}

#[test]
fn a_partitioned_run_diverges_at_the_same_iteration() {
    let (sandbox, line) = (Sandbox::new(), format!("{GAUSSIAN} --set algorithm.step=50"));
    compare(&sandbox, &line, &[3]);
    assert!(sandbox.alone(&format!("{line} --json --out alone")).contains("diverged"));
}

#[test]
fn what_cannot_be_partitioned_runs_on_one_rank() {
    for change in ["network.gossip=true", "response.exposure=neighbours"] {
        let line = format!("{GAUSSIAN} --set {change}");
        assert_eq!(compare(&Sandbox::new(), &line, &[2]), json!([25, 0]));
    }
    let line = format!("{GAUSSIAN} --set network.agents=2");
    assert_eq!(compare(&Sandbox::new(), &line, &[3]), json!([2, 0, 0]));
}

#[test]
fn whole_and_partitioned_runs_share_a_table() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mixed.toml",
        r#"iterations = 30
           problem = { kind = "table", source = "spambase", features = ["1-5"] }
           network.agents = 8
           algorithm = [{ kind = "centralized" }, { kind = "dsgd-gd" }, { kind = "independent" }]"#,
    );
    assert_eq!(compare(&sandbox, "run mixed.toml", &[4]), json!([8, 8, 2, 2]));
}

#[test]
fn other_commands_run_once() {
    let sandbox = Sandbox::new();
    for line in ["graph ring --agents 5 --json", "--version"] {
        assert_eq!(sandbox.across(3, line), sandbox.alone(line));
    }
}

#[test]
fn compressed_messages_and_the_optimizers_memory() {
    let choco = "kind=choco --set algorithm.compression";
    for keys in [
        format!("{choco}={{random_k=2}} --set algorithm.momentum=0.5"),
        format!("{choco}={{qsgd=3}}"),
        "kind=dsgt --set algorithm.optimizer=adam --set network.link_failure=0.2".into(),
    ] {
        let line = format!("{GAUSSIAN} --set problem.dimension=5 --set algorithm.{keys}");
        assert_eq!(compare(&Sandbox::new(), &line, &[3]), json!([8, 8, 9]));
    }
}

#[test]
fn ranks_share_the_search_for_a_tuned_step() {
    let line = format!("{GAUSSIAN} --set iterations=20 --set algorithm.step=tuned");
    assert_eq!(compare(&Sandbox::new(), &line, &[3]), json!([8, 8, 9]));
}
