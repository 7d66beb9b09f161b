//! What compressed messages cost, and what their consensus step achieves.

use pfd_experiment::{Control, Metric};

use crate::{experiment, mean_at, run, runs_of};

/// The ring of 9 with d = 20 and one algorithm, which compresses so.
fn choco(compression: &str) -> String {
    format!(
        "problem.dimension=20 problem.variance=1 response.sensitivity=0.5 response.spread=0.6 \
         network.agents=9 repeats=1 algorithm.step={{a0=4,a1=200}} algorithm.kind=choco \
         algorithm.compression={compression}"
    )
}

#[test]
fn a_message_has_the_bits_of_its_compressor() {
    let sizes = [
        ("none", 64 * 20),
        ("{top_k=2}", 2 * (64 + 5)),
        ("{random_k=3}", 3 * 64),
        ("{qsgd=15}", 64 + 20 * (1 + 4)),
        ("{qsgd=16}", 64 + 20 * (1 + 5)),
        ("sign", 64 + 20),
    ];
    for (compression, bits) in sizes {
        let results = run("gaussian", &format!("{} iterations=10", choco(compression)));
        let sent = mean_at(&runs_of(&results, "choco"), 10, Metric::BitsSent);
        assert_eq!(sent, f64::from(10 * 18 * bits), "{compression}");
    }
}

#[test]
fn top_2_of_20_on_the_ring_of_9_has_a_gap_of_about_two_thousandths() {
    let keys = "algorithm.consensus_step=0.1 iterations=50_000 repeats=6";
    let results = run("gaussian", &format!("{} {keys}", choco("{top_k=2}")));
    let gap = mean_at(&runs_of(&results, "choco"), 50_000, Metric::Gap);
    assert!((0.001..0.003).contains(&gap), "{gap}");
}

#[test]
fn the_automatic_consensus_step_is_near_its_authors_tuned_ones() {
    for (compression, tuned) in [("{top_k=20}", 0.04), ("{random_k=20}", 0.01), ("{qsgd=16}", 0.34)]
    {
        let keys = format!("{} problem.dimension=2000 iterations=1", choco(compression));
        let plan = experiment("gaussian", &keys).plan().unwrap();
        let verdict = &plan.analyses()[0].algorithms[0];
        let share = verdict.consensus_step.unwrap() / tuned;
        assert!(verdict.consensus_step_is_automatic && (0.6..1.2).contains(&share), "{verdict:?}");
    }
}

#[test]
fn a_run_continues_with_the_consensus_step_that_it_began_with() {
    use pfd_algo::{Compressor, Learner, Step, mixer::Fixed, update::Choco};
    use pfd_graph::{Network, Rule, Topology, Weights};

    let ring = Weights::new(&Network::new(Topology::Ring, 4).unwrap(), Rule::Metropolis).unwrap();
    let [mut first, mut later] = [0.2, 0.3].map(|eta| {
        let learner = Learner::stepwise(2, Fixed::new(&ring), Step::Constant(0.1));
        learner.update(Choco::new(Compressor::Sign, eta, 2).unwrap()).build().unwrap()
    });
    later.restore(0, first.costs(), &first.save()).unwrap();
    for learner in [&mut first, &mut later] {
        learner.descend([[1.0, 2.0], [0.0, 5.0], [-3.0, 1.0], [4.0, 4.0]]).unwrap();
    }
    assert_eq!(first.decisions(), later.decisions());
}

#[test]
fn a_consensus_step_that_is_too_large_gets_no_promise() {
    let keys = format!("{} algorithm.consensus_step=1 iterations=5000", choco("{random_k=1}"));
    let results = run("gaussian", &keys);
    assert_ne!(results.cases[0].runs[0].expected_to_settle, Some(true));
    assert_eq!(results.cases[0].runs[0].status, pfd_experiment::Status::Diverged);
}

#[test]
fn repeats_draw_their_own_compression_and_are_not_taken_for_coordinates() {
    let keys =
        |repeats| format!("{} problem.dimension=1 iterations=50 repeats={repeats}", choco("sign"));
    let [alone, together] = [1, 8].map(|repeats| run("gaussian", &keys(repeats)));
    assert_eq!(alone.cases[0].runs[0].decisions, together.cases[0].runs[0].decisions);

    let keys = format!("{} problem.variance=0 iterations=50 repeats=2", choco("{random_k=2}"));
    let runs = run("gaussian", &keys).cases.remove(0).runs;
    assert_ne!(runs[0].decisions, runs[1].decisions);
}

#[test]
fn threads_inside_an_iteration_change_no_bit() {
    for compression in ["{top_k=40}", "{random_k=40}", "{qsgd=4}"] {
        let keys = "problem.dimension=500 network.agents=100 iterations=5";
        let plan =
            experiment("gaussian", &format!("{} {keys}", choco(compression))).plan().unwrap();
        let [one, four] = [1, 4].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| plan.run(&Control::default())).unwrap()
        });
        assert!(one == four, "{compression}");
    }
}

#[test]
fn what_cannot_be_compressed_soundly_is_refused() {
    for (compression, keys, complaint) in [
        ("{top_k=21}", "", "θ has only 20"),
        ("{random_k=21}", "", "θ has only 20"),
        ("{qsgd=0}", "", "algorithm.compression"),
        ("{top_k=2,qsgd=4}", "", "algorithm.compression"),
        ("sign", "algorithm.consensus_step=0", "algorithm.consensus_step"),
        ("sign", "network.link_failure=0.1", "network.link_failure"),
        ("sign", "network.sequence=2", "network.sequence"),
    ] {
        let keys = format!("{} {keys}", choco(compression));
        let error = experiment("gaussian", &keys).plan().unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(complaint), "{error}");
    }
}
