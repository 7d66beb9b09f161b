//! Networks too large for rank 0 to gather, and networks whose agents are numbered in no order.

use crate::Sandbox;

/// A grid as an edge list whose agents' numbers say nothing of their places.
fn shuffled_grid(side: usize) -> String {
    // A prime that is larger than `side` has no factor in common with the number of agents.
    let number = |place: usize| place * 7919 % (side * side);
    let across = (0..side * side).filter(|place| place % side > 0).map(|place| (place - 1, place));
    let down = (side..side * side).map(|place| (place - side, place));
    let mut edges = Vec::from_iter(across.chain(down).map(|(i, j)| (number(i), number(j))));
    edges.sort_unstable();
    edges.iter().map(|(i, j)| format!("{i} {j}\n")).collect()
}

/// Each has several blocks: some that one rank holds whole, and some that ranks share.
#[test]
fn sums_checkpoints_and_decisions_go_in_blocks() {
    for keys in [
        "network.agents=140_000 --set targets.consensus_error=1e-9",
        "network.agents=40 --set problem.dimension=2001 --set algorithm.kind=gradient-tracking --set repeats=2",
        "network.file=grid.txt --set problem.dimension=700",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("grid.txt", &shuffled_grid(12));
        let file = "problem = { kind = \"gaussian-mean\", mean = 10, variance = 50 }\nalgorithm.step = 0.01\n\
                    response = { sensitivity = 0.5, spread = 0.5 }";
        sandbox.write("large.toml", file);
        let line = |iterations, out| {
            format!("run large.toml --set {keys} --set iterations={iterations} --out {out}")
        };
        sandbox.alone(&line(5, "straight"));
        sandbox.across(2, &line(2, "pieces"));
        sandbox.across(3, &line(5, "pieces"));
        sandbox.assert_same("pieces", "straight");
    }
}

#[test]
fn a_run_diverges_though_rank_0_sees_only_sums() {
    let sandbox = Sandbox::new();
    let line = "run gaussian --set problem.dimension=3000 --set algorithm.step=50 --json --out";
    assert!(sandbox.across(2, &format!("{line} ranks")).contains("diverged"));
    sandbox.alone(&format!("{line} alone"));
    sandbox.assert_same("ranks", "alone");
}

#[test]
fn agents_are_assigned_so_that_few_links_are_cut() {
    for keys in [
        "gaussian --set network.link_failure=0.2 --set network.sleep=0.1",
        "gaussian --set algorithm.kind=push-diging --set network.link_failure=0.2",
        "pricing --set algorithm.kind=learned-response --set problem.dimension=2",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("grid.txt", &shuffled_grid(12));
        let line = format!("run {keys} --set network.file=grid.txt --set iterations=30 --out");
        sandbox.alone(&format!("{line} alone"));
        sandbox.across(3, &format!("{line} ranks"));
        sandbox.assert_same("ranks", "alone");
        // Two straight lines cut 24 of the 264 links, and chance two thirds of them.
        let cut = sandbox.execution("ranks", "cut_links").as_u64().unwrap();
        assert!((1..=48).contains(&cut), "{cut}");
    }
}

#[test]
fn the_limit_on_memory_counts_a_share() {
    let sandbox = Sandbox::new();
    let line = "run gaussian --set network.agents=400 --set problem.dimension=3000 --set iterations=1 --out out";
    let limited = |ranks| sandbox.start(&[(ranks, &format!("PFD_MEMORY_GIB=0.07 {line}"))]);
    assert!(limited(1).exits(2).1.contains("PFD_MEMORY_GIB"));
    limited(4).exits(0);
}
