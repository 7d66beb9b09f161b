//! A binary without MPI under a launcher, whose tasks are played by environment variables.
#![cfg(not(feature = "mpi"))]

use std::process::{Command, Output};

fn task(variables: &[(&str, &str)]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pfd-bench"));
    command.args(["graph", "ring"]).envs(variables.iter().copied()).output().unwrap()
}

#[test]
fn one_of_several_tasks_says_so_and_none_works() {
    for (rank, tasks) in [
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ] {
        let [first, second] = ["0", "1"].map(|own| task(&[(rank, own), (tasks, "2")]));
        assert_eq!(first.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&first.stderr).contains("built without MPI"));
        assert!(first.stdout.is_empty() && second.stdout.is_empty() && second.stderr.is_empty());
    }
    assert_eq!(task(&[("PMIX_RANK", "1")]).status.code(), Some(2));
}

#[test]
fn a_single_task_works() {
    let under_mpirun = [("OMPI_COMM_WORLD_RANK", "0"), ("OMPI_COMM_WORLD_SIZE", "1")];
    let in_a_batch_script = [("SLURM_PROCID", "0"), ("SLURM_NTASKS", "8")];
    for output in [task(&under_mpirun), task(&in_a_batch_script)] {
        assert!(output.status.success() && !output.stdout.is_empty());
    }
}
