//! An experiment that has been checked and analysed, and is ready to run.

use std::fmt::Write;
use std::path::Path;
use std::sync::OnceLock;

use pfd_algo::Step;
use rayon::prelude::*;
use toml::Table;

use crate::analysis::Depth;
use crate::cases::Cases;
use crate::fingerprint::fingerprint;
use crate::folder::Folder;
use crate::harvest::Harvest;
use crate::memory::Memory;
use crate::runner::{Execution, Job};
use crate::system::{self, Shared, System};
use crate::{Analysis, CaseResults, Control, Error, Experiment, Forecast, Origin, Results, survey};

/// Every case of an experiment, built and analysed.
pub struct Plan {
    name: String,
    /// The file with every default that all cases share.
    filled: Table,
    pub(crate) systems: Vec<System>,
    pub(crate) analyses: Vec<Analysis>,
    fingerprint: OnceLock<String>,
}

impl Plan {
    pub(crate) fn new(
        experiment: &Experiment,
        depth: Depth,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut plan = Self::unanalysed(experiment, Shared::default())?;
        plan.analyse(depth, control).map(|()| plan)
    }

    /// Checks and builds every case. It has no jobs until its analyses are filled in.
    pub(crate) fn unanalysed(experiment: &Experiment, mut shared: Shared) -> Result<Self, Error> {
        let Cases { each, mut filled } = Cases::read(experiment)?;
        let mut memory = Memory::default();
        let mut systems = Vec::new();
        for (case, settings) in each {
            let system = System::build(case, settings, &mut shared)?;
            memory.add_built(&system)?;
            systems.push(system);
        }
        system::data::fill_defaults(&mut filled, &systems);
        Ok(Self {
            name: experiment.name.clone(),
            filled,
            systems,
            analyses: Vec::new(),
            fingerprint: OnceLock::new(),
        })
    }

    pub(crate) fn analyse(&mut self, depth: Depth, control: &Control) -> Result<(), Error> {
        let each = self.systems.par_iter().with_max_len(1);
        let analyse = |system| {
            if control.is_stopped() { Err(Error::Interrupted) } else { Analysis::of(system, depth) }
        };
        self.analyses = each.map(analyse).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The verdicts on each case, with the steps chosen and any warnings.
    pub fn analyses(&self) -> &[Analysis] {
        &self.analyses
    }

    /// What the cases' tables predict, and what was left out of them or filled in.
    pub fn table_notes(&self) -> Vec<String> {
        survey::notes_before_run(self.systems.iter().filter_map(System::account))
    }

    /// The most `iterations` of any case.
    pub fn iterations(&self) -> u64 {
        self.systems.iter().map(|system| system.settings.iterations).max().unwrap_or(0)
    }

    /// The most agents of any case.
    pub fn agents(&self) -> usize {
        self.systems.iter().map(|system| system.mixing.weights.agents()).max().unwrap_or(0)
    }

    /// `NAME-HASH`, where the hash covers the data and all settings but `iterations`.
    pub fn folder_name(&self) -> String {
        format!("{}-{}", self.name, &self.fingerprint()[..8])
    }

    pub(crate) fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| {
            let cases = self.systems.iter().map(|system| (system.model.table(), &*system.mixing));
            fingerprint(&self.filled, cases)
        })
    }

    /// The size of the whole run, in the units of [`Control::expect`].
    pub fn work(&self) -> u64 {
        self.jobs(1).map(|job| job.work()).fold(0, u64::saturating_add)
    }

    /// Runs every case, algorithm and repeat on rayon's threads, whose number changes no result.
    pub fn run(&self, control: &Control) -> Result<Results, Error> {
        self.execute(None, control)
    }

    /// Takes a folder for [`Self::run_in`]: a new one, or one with sound checkpoints of this very
    /// experiment that are no further than it goes.
    pub fn claim(&self, path: &Path) -> Result<Folder, Error> {
        let folder = Folder::claim(path, &self.name, self.fingerprint())?;
        let mut held = Some(folder.saved_iterations()).filter(|&saved| saved > self.iterations());
        for job in self.jobs(1) {
            let saved = job.furthest_saved(&folder)?;
            if saved > job.system.iterations(job.algorithm) {
                held = held.max(Some(saved));
            }
        }
        held.map_or(Ok(folder), |held| Err(Error::AlreadyLonger { path: path.to_owned(), held }))
    }

    /// [`Self::run`] with checkpoints, from where the folder's runs stand, and with the results saved there.
    pub fn run_in(&self, folder: &Folder, control: &Control) -> Result<Results, Error> {
        let results = self.execute(Some(folder), control)?;
        folder.save(&results)?;
        Ok(results)
    }

    fn execute(&self, folder: Option<&Folder>, control: &Control) -> Result<Results, Error> {
        let jobs: Vec<Job> = self.jobs(rayon::current_num_threads()).collect();
        let execution = Execution::new(control, folder, jobs.len());
        let harvest = execution.perform(&jobs, &Vec::from_iter(&jobs));
        Ok(self.results(harvest.ok_or_else(|| execution.into_error())?))
    }

    pub(crate) fn results(&self, harvest: Harvest) -> Results {
        let without_runs = |(system, analysis): (&System, &Analysis)| CaseResults {
            case: system.case.clone(),
            analysis: analysis.clone(),
            runs: Vec::new(),
            expected: Vec::new(),
            agent_names: system.mixing.names.clone().unwrap_or_default(),
        };
        let mut cases: Vec<_> = self.systems.iter().zip(&self.analyses).map(without_runs).collect();
        harvest.sort_into(&mut cases);
        let networks = self.systems.iter();
        let networks = networks.map(|system| (&system.mixing.weights, Some(&system.sensitivities)));
        Results {
            name: self.name.clone(),
            experiment: self.filled_text(),
            cases,
            networks: system::network_views(&Vec::from_iter(networks)),
            origin: Origin {
                fingerprint: self.fingerprint().to_owned(),
                iterations: self.iterations(),
            },
        }
    }

    /// Every run, in groups that suit this many `threads`.
    pub(crate) fn jobs(&self, threads: usize) -> impl Iterator<Item = Job<'_>> {
        (0..self.analyses.len()).flat_map(move |case| self.jobs_of(case, threads))
    }

    fn jobs_of(&self, case: usize, threads: usize) -> impl Iterator<Item = Job<'_>> {
        let (system, analysis) = (&self.systems[case], &self.analyses[case]);
        let algorithms = system.settings.algorithms.iter().zip(&analysis.algorithms).enumerate();
        algorithms.flat_map(move |(position, (algorithm, forecast))| {
            let place = (case, position);
            system.groups(algorithm, threads).map(move |repeats| Job {
                place,
                system,
                analysis,
                algorithm,
                forecast,
                repeats,
            })
        })
    }

    /// The filled file, and in comments what `step = "auto"` came to.
    fn filled_text(&self) -> String {
        let mut text = self.filled.to_string();
        for analysis in &self.analyses {
            let case = if analysis.case.is_empty() {
                String::new()
            } else {
                format!(" in {}", serde_json::json!(analysis.case))
            };
            for Forecast { algorithm, step, step_is_automatic, .. } in &analysis.algorithms {
                if *step_is_automatic && let Some(Step::Decaying { a0, a1 }) = step {
                    let step = format!("step = {{ a0 = {a0:?}, a1 = {a1:?} }}");
                    _ = write!(text, "\n# Chosen for {algorithm:?}{case}: {step}");
                }
            }
        }
        text.trim_end().to_owned() + "\n"
    }
}
