//! Whether this process is one task of `mpirun` or `srun`, as its environment tells.

use std::env;

/// The variables for a task's rank and the number of tasks. The innermost launcher comes first,
/// since `mpirun` inside a Slurm job passes Slurm's on.
const VARIABLES: [(&str, &str); 4] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
];

/// This process's place among the tasks that were started together.
#[derive(Clone, Copy)]
pub struct Launch {
    pub rank: usize,
    /// PMIx alone does not tell.
    pub tasks: Option<usize>,
}

impl Launch {
    /// `None` for an ordinary process, which the only task of a Slurm step or batch script is too.
    pub fn detect() -> Option<Self> {
        let number = |name| env::var(name).ok()?.parse().ok();
        VARIABLES.into_iter().find_map(|(rank, tasks)| {
            let launch = Self { rank: number(rank)?, tasks: number(tasks) };
            let ordinary = rank == "SLURM_PROCID" && launch.tasks.is_none_or(|tasks| tasks == 1);
            (!ordinary).then_some(launch)
        })
    }

    /// Whether there are known to be other tasks.
    pub fn has_company(self) -> bool {
        self.rank > 0 || self.tasks.is_some_and(|tasks| tasks > 1)
    }

    /// Whether this is the one task to say that there are several: the first that can know.
    pub fn speaks(self) -> bool {
        self.rank == usize::from(self.tasks.is_none())
    }
}
