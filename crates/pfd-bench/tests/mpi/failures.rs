//! An error on any rank stops all, with one message.

use std::fs;

use crate::Sandbox;
use crate::job::Job;

const GOOD: &str = "run coin --set iterations=10 --out out";

#[track_caller]
fn assert_fails_once(job: Job, status: i32, words: &str) {
    let (stdout, stderr) = job.exits(status);
    assert!(stdout.is_empty() && stderr.matches(words).count() == 1, "{stdout}\n{stderr}");
}

#[test]
fn a_bad_file_on_one_rank_of_four() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "iteratoins = 10\nproblem.kind = \"biased-coin\"");
    let job = sandbox.start(&[(2, GOOD), (1, "run bad.toml --out out"), (1, GOOD)]);
    assert_fails_once(job, 2, "on rank 2: bad.toml, line 1: `iteratoins`");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn the_same_mistake_on_all_ranks() {
    let sandbox = Sandbox::new();
    assert_fails_once(sandbox.start(&[(3, "run nowhere.toml")]), 2, "neither a file nor a preset");
    assert_fails_once(sandbox.start(&[(3, "run coin --bogus")]), 2, "unexpected argument");
}

#[test]
fn ranks_with_different_experiments() {
    let sandbox = Sandbox::new();
    for change in ["seed=1", "iterations=11"] {
        let job = sandbox.start(&[(1, GOOD), (2, &format!("{GOOD} --set {change}"))]);
        assert_fails_once(job, 2, "on rank 1: its experiment is not that of rank 0");
    }
    assert_fails_once(sandbox.start(&[(1, GOOD), (1, &format!("{GOOD}2"))]), 2, "its --out is not");
    assert_fails_once(sandbox.start(&[(1, GOOD), (1, "analyze coin")]), 2, "the same command");
}

#[test]
fn a_checkpoint_that_cannot_be_written_while_others_run() {
    let sandbox = Sandbox::new();
    let line = "run coin --set repeats=2 --set iterations=100_000_000_000 --out out";
    let mut job = sandbox.start(&[(2, line)]);
    let checkpoint = job.wait_for_file(|| sandbox.checkpoint("out", 1));
    // A folder in the place of rank 1's checkpoint makes its next save fail.
    fs::remove_file(&checkpoint).unwrap();
    fs::create_dir(&checkpoint).unwrap();
    assert_fails_once(job, 1, "on rank 1: cannot write");
}

#[test]
fn a_bad_variable_on_one_rank() {
    let sandbox = Sandbox::new();
    for variable in ["PFD_SIMD", "PFD_RANK_TIMEOUT"] {
        let job = sandbox.start(&[(1, GOOD), (1, &format!("{variable}=soon {GOOD}"))]);
        assert_fails_once(job, 2, variable);
    }
}

#[test]
fn a_rank_that_falls_silent() {
    let sandbox = Sandbox::new();
    let line = "PFD_RANK_TIMEOUT=2 run gaussian --set network.link_failure=0.1 \
                --set iterations=1_000_000_000 --out out";
    let mut job = sandbox.start(&[(2, line)]);
    job.wait_for_file(|| sandbox.checkpoint("out", 0));
    job.signal_last_rank("-STOP");
    assert!(job.exits(1).1.contains("has waited 2 s for another rank"));
}

#[test]
fn a_task_that_mpi_does_not_join_to_others_is_an_ordinary_run() {
    let sandbox = Sandbox::new();
    let in_a_shell = [("SLURM_PTY_PORT", "1"), ("PMI_RANK", "0"), ("PMI_SIZE", "4")];
    let apart = [("SLURM_PROCID", "3"), ("SLURM_STEP_NUM_TASKS", "8")];
    for variables in [&in_a_shell[..], &apart, &[("PMI_RANK", "0"), ("PMI_SIZE", "1")]] {
        let mut command = std::process::Command::new(crate::BINARY);
        command.current_dir(sandbox.path("")).args(GOOD.split(' ')).envs(variables.iter().copied());
        let output = command.output().unwrap();
        assert!(output.status.success() && !output.stdout.is_empty(), "{variables:?}");
    }
}
