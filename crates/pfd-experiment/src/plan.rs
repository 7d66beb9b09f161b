//! An experiment that has been checked and analysed, and is ready to run.

use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use pfd_algo::Step;
use pfd_analysis::{Analysis, Depth, Verdict};
use pfd_datasets::ModelDesign;
use pfd_registry::Shared;
use pfd_registry::case::{self, Case, Settings};
use pfd_registry::network::NetworkSettings;
use toml::{Table, Value};

use crate::control::Control;
use crate::error::Error;
use crate::experiment::Experiment;
use crate::folder::{Folder, format_1};
use crate::measure::Recorder;
use crate::memory::Memory;
use crate::models::Models;
use crate::network_views::network_views;
use crate::partial_results::{PartialResults, Position};
use crate::results::{CaseResults, Origin, Results, Status, Swept};
use crate::runner::{Execution, Job};
use crate::{identity, paths, sweep};

/// The most repeats that run as the coordinates of one simulation.
const MOST_BATCHED: u64 = 16;

/// Every case of an experiment, built and analysed.
#[derive(Debug)]
pub struct Plan {
    pub(crate) experiment: Experiment,
    /// The file with every default that all cases share.
    pub(crate) filled: Table,
    swept: Vec<Swept>,
    pub(crate) cases: Vec<Case>,
    pub(crate) analyses: Vec<Analysis>,
    origin: OnceLock<Origin>,
}

impl Experiment {
    /// Checks every case, and builds all that running them needs.
    pub fn plan(&self) -> Result<Plan, Error> {
        self.plan_under(&Control::default())
    }

    /// [`Self::plan`], which `control` can stop between cases.
    pub fn plan_under(&self, control: &Control) -> Result<Plan, Error> {
        Plan::new(self, Depth::BeforeRun, control).map_err(|error| self.located(error))
    }

    /// Says what will happen in each case, without running it.
    pub fn analyze(&self) -> Result<Vec<Analysis>, Error> {
        self.analyze_under(&Control::default())
    }

    /// [`Self::analyze`], which `control` can stop between cases.
    pub fn analyze_under(&self, control: &Control) -> Result<Vec<Analysis>, Error> {
        Ok(Plan::new(self, Depth::Full, control).map_err(|error| self.located(error))?.analyses)
    }

    /// [`Self::analyze_under`] from samples alone, even of a problem with exact expectations.
    pub fn analyze_samples_under(&self, control: &Control) -> Result<Vec<Analysis>, Error> {
        Ok(self.sampled_plan(control)?.analyses)
    }

    /// [`Self::analyze_under`], or if it is `sampled` [`Self::analyze_samples_under`], with the models at
    /// the points that it finds.
    pub fn analyze_with_models(
        &self,
        sampled: bool,
        control: &Control,
    ) -> Result<(Vec<Analysis>, Models), Error> {
        let plan = match sampled {
            true => self.sampled_plan(control)?,
            false => Plan::new(self, Depth::Full, control).map_err(|error| self.located(error))?,
        };
        let models = Models::of_analyses(&plan.analyses, &plan.designs());
        Ok((plan.analyses, models))
    }

    fn sampled_plan(&self, control: &Control) -> Result<Plan, Error> {
        let analyses = || {
            let mut plan = Plan::unanalysed(self, self.shared())?;
            plan.check_simulated(self.inputs.world.is_none())?;
            plan.analyse_with(Depth::Full, control, |_| true).map(|()| plan)
        };
        analyses().map_err(|error| self.located(error))
    }
}

impl Plan {
    fn new(experiment: &Experiment, depth: Depth, control: &Control) -> Result<Self, Error> {
        let mut plan = Self::unanalysed(experiment, experiment.shared())?;
        plan.check_simulated(depth == Depth::BeforeRun || experiment.inputs.world.is_none())?;
        plan.analyse(depth, control).map(|()| plan)
    }

    /// Checks and builds every case. It has no jobs until its analyses are filled in.
    pub(crate) fn unanalysed(experiment: &Experiment, shared: Shared) -> Result<Self, Error> {
        let Experiment { table, registry, inputs, base, .. } = experiment;
        NetworkSettings::check_parameters(table)?;
        // All keys are checked before any file is read.
        let (mut swept, mut each, mut common, mut memory) =
            (Vec::new(), Vec::new(), None, Memory::default());
        for (values, mut file) in sweep::cases(table)? {
            paths::resolve(&mut file, registry, base);
            let (settings, filled) = Settings::read(file, registry, inputs)?;
            memory.add_stated(&settings)?;
            match &mut common {
                Some(common) => sweep::keep_common(common, &filled),
                None => common = Some(filled),
            }
            swept.push(values);
            each.push(settings);
        }
        let (mut cases, mut memory) = (Vec::new(), Memory::default());
        for settings in each {
            let case = Case::build(settings, &shared)?;
            memory.add_built(&case)?;
            cases.push(case);
        }
        let mut filled = common.unwrap_or_default();
        filled.extend(table.get("sweep").map(|sweep| ("sweep".to_owned(), sweep.clone())));
        paths::resolve(&mut filled, registry, base);
        fill_resolved_keys(&mut filled, &cases);
        Ok(Self {
            experiment: experiment.clone(),
            filled,
            swept,
            cases,
            analyses: Vec::new(),
            origin: OnceLock::new(),
        })
    }

    /// Refuses a case whose users are simulated, or are not, against what is `expected`.
    pub(crate) fn check_simulated(&self, expected: bool) -> Result<(), Error> {
        let complaint = match expected {
            _ if self.cases.iter().all(|case| case.problem.sampled().is_some() == expected) => {
                return Ok(());
            }
            true => {
                "is a world of your own, so its samples must come from your program: through `world=` or \
                `Stepwise` in Python, or `Experiment::set_world` and `own_world` in Rust"
            }
            false => "has simulated users, so it cannot be a world of your own",
        };
        Err(Error::key("problem.kind", complaint))
    }

    /// Cases that share a problem share its analysis.
    pub(crate) fn analyse(&mut self, depth: Depth, control: &Control) -> Result<(), Error> {
        let is_probed = |case: &Case| case.probes_world(depth) || case.probes_simulation(depth);
        self.analyse_with(depth, control, is_probed)
    }

    fn analyse_with(
        &mut self,
        depth: Depth,
        control: &Control,
        is_probed: impl Fn(&Case) -> bool + Sync,
    ) -> Result<(), Error> {
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        for (position, case) in self.cases.iter().enumerate() {
            let seed_of_probes = is_probed(case).then_some(case.settings.seed);
            groups.entry((case.problem_key(), seed_of_probes)).or_default().push(position);
        }
        let groups = Vec::from_iter(groups.into_values());
        let analyse = |group: &[usize]| {
            let cases = Vec::from_iter(group.iter().map(|&at| &self.cases[at]));
            vec![match is_probed(cases[0]) {
                true => case::analyze_samples(&cases, depth, &|| control.is_stopped()),
                false => Ok(case::analyze(&cases, depth)),
            }]
        };
        let each =
            control.analyse_each(&groups, analyse)?.into_iter().collect::<Result<Vec<_>, _>>();
        let each =
            each.map_err(
                |error| if control.is_stopped() { Error::Interrupted } else { error.into() },
            )?;
        let mut analyses =
            Vec::from_iter(groups.concat().into_iter().zip(each.into_iter().flatten()));
        analyses.sort_by_key(|&(position, _)| position);
        for (position, analysis) in analyses {
            let case = &self.cases[position];
            // Verdicts on a world are worth having even if they give no step.
            let needs_steps = depth == Depth::BeforeRun || case.world().is_none();
            for algorithm in
                (0..case.profiles.len()).filter(|&at| needs_steps && case.profiles[at].has_step)
            {
                case.required(algorithm, analysis.algorithms[algorithm].step)?;
            }
            self.analyses.push(Analysis { case: self.swept[position].clone(), ..analysis });
        }
        if depth == Depth::BeforeRun { self.check_targets() } else { Ok(()) }
    }

    /// The verdicts on each case, with the steps chosen and any warnings.
    pub fn analyses(&self) -> &[Analysis] {
        &self.analyses
    }

    /// [`Self::analyses`], with the automatic steps that the runs in `folder` began with, and the verdicts on those. Another
    /// processor or version of pfd may have chosen them.
    pub fn analyses_in(&self, folder: &Folder) -> Vec<Analysis> {
        let mut analyses = self.analyses.clone();
        for ((case, algorithm), series) in self.positions().zip(&self.origin().series) {
            let verdict = &mut analyses[case].algorithms[algorithm];
            let Some(&step) =
                folder.steps.get(&series.identity).filter(|&&step| step != verdict.step)
            else {
                continue;
            };
            let judged = step.and_then(|step| self.cases[case].verdict_under(algorithm, step));
            let step_is_automatic = verdict.step_is_automatic;
            *verdict =
                Verdict { step, step_is_automatic, ..judged.unwrap_or_else(|| verdict.clone()) };
        }
        analyses
    }

    /// What the cases' problems say of their data, and [`Analysis::notes`].
    pub fn notes(&self) -> Vec<String> {
        let of_problems: IndexSet<_> = self
            .cases
            .iter()
            .flat_map(|case| [case.problem.notes(), case.budget_notes()].concat())
            .collect();
        of_problems.into_iter().chain(Analysis::notes_of(&self.analyses)).collect()
    }

    /// The most `iterations` of any case.
    pub fn iterations(&self) -> u64 {
        self.cases.iter().map(|case| case.settings.iterations).max().unwrap_or(0)
    }

    /// The most agents of any case.
    pub fn agents(&self) -> usize {
        self.cases.iter().map(Case::agents).max().unwrap_or(0)
    }

    /// `NAME-HASH`, where the hash covers what decides the runs' numbers.
    pub fn folder_name(&self) -> String {
        format!("{}-{}", self.experiment.name(), &self.origin().fingerprint[..8])
    }

    pub(crate) fn origin(&self) -> &Origin {
        self.origin.get_or_init(|| {
            let series = identity::series(&self.cases);
            let former = format_1::filled(&self.filled, &self.experiment.table);
            Origin {
                fingerprint: identity::fingerprint(&series),
                iterations: self.iterations(),
                series,
                own_metrics: self.experiment.registry.own_metrics(),
                format_1_fingerprint: Some(identity::format_1_fingerprint(former, &self.cases)),
            }
        })
    }

    /// The size of the whole run, in the units of [`Control::expect`].
    pub fn work(&self) -> u64 {
        self.jobs(&self.analyses, 1).map(|job| job.work()).fold(0, u64::saturating_add)
    }

    /// Runs every case, algorithm and repeat on rayon's threads, whose number changes no result.
    /// A run that cannot go on has [failed](Status::Failed); it is an error only if all have.
    pub fn run(&self, control: &Control) -> Result<Results, Error> {
        self.execute(&self.analyses, None, control)
    }

    /// [`Self::run`] with checkpoints, from where the folder's runs stand, and with the results saved there.
    pub fn run_in(&self, folder: &Folder, control: &Control) -> Result<Results, Error> {
        let results = self.execute(&self.analyses_in(folder), Some(folder), control)?;
        folder.save(&results)?;
        Ok(results)
    }

    fn execute(
        &self,
        analyses: &[Analysis],
        folder: Option<&Folder>,
        control: &Control,
    ) -> Result<Results, Error> {
        let jobs: Vec<Job> = self.jobs(analyses, rayon::current_num_threads()).collect();
        let execution = Execution::new(control, folder, jobs.len());
        let all = execution.perform(&jobs, &Vec::from_iter(&jobs));
        unless_all_failed(self.results(analyses, all.ok_or_else(|| execution.into_error())?))
    }

    pub(crate) fn results(&self, analyses: &[Analysis], all: PartialResults) -> Results {
        let without_runs = |((case, analysis), design): ((&Case, &Analysis), _)| CaseResults {
            design,
            case: analysis.case.clone(),
            analysis: analysis.known(),
            runs: Vec::new(),
            expected: Vec::new(),
            agent_names: case.mixing.agents().names.to_vec(),
        };
        let mut cases: Vec<_> =
            self.cases.iter().zip(analyses).zip(self.designs()).map(without_runs).collect();
        all.sort_into(&mut cases);
        Results {
            name: self.experiment.name().to_owned(),
            experiment: self.filled_text(analyses),
            metrics: self.experiment.registry.all_metrics().cloned().collect(),
            cases,
            networks: network_views(&self.cases),
            origin: self.origin().clone(),
        }
    }

    /// For each case, all of a trained model but what [`Experiment::set_model`] gave; none without that.
    pub fn designs_around_own_model(&self) -> Vec<ModelDesign> {
        let inputs = &self.experiment.inputs;
        self.cases.iter().filter_map(|case| case.problem.design_around_own_model(inputs)).collect()
    }

    /// One for each case. Those that are equal are shared.
    pub(crate) fn designs(&self) -> Vec<Option<Arc<ModelDesign>>> {
        let mut distinct = Vec::<Arc<ModelDesign>>::new();
        let design = |case: &Case| {
            let design = case.problem.design(&self.experiment.inputs)?;
            Some(distinct.iter().rfind(|known| ***known == design).cloned().unwrap_or_else(|| {
                distinct.push(design.into());
                distinct[distinct.len() - 1].clone()
            }))
        };
        self.cases.iter().map(design).collect()
    }

    /// Each algorithm of each case, in the order of [`Origin::series`].
    pub(crate) fn positions(&self) -> impl Iterator<Item = Position> {
        let each = self.cases.iter().enumerate();
        each.flat_map(|(at, case)| (0..case.profiles.len()).map(move |algorithm| (at, algorithm)))
    }

    pub(crate) fn recorder<'a>(
        &'a self,
        analyses: &'a [Analysis],
        (case, algorithm): Position,
    ) -> Recorder<'a> {
        let registry = &self.experiment.registry;
        let (metrics, functions) = (registry.metrics(), registry.metric_functions());
        Recorder {
            case: &self.cases[case],
            algorithm,
            analysis: &analyses[case],
            metrics,
            functions,
        }
    }

    /// Every run under the steps of these `analyses`. Repeats are batched so as to leave none of `threads` idle.
    pub(crate) fn jobs<'a>(
        &'a self,
        analyses: &'a [Analysis],
        threads: usize,
    ) -> impl Iterator<Item = Job<'a>> {
        self.positions().zip(&self.origin().series).flat_map(move |(position, series)| {
            let (recorder, repeats) = (self.recorder(analyses, position), series.repeats);
            let batches = recorder.case.batches_repeats(recorder.algorithm);
            let size = if batches { repeats.div_ceil(threads as u64).min(MOST_BATCHED) } else { 1 };
            let job = move |first| Job {
                position,
                recorder,
                series,
                repeats: first..repeats.min(first + size),
            };
            (0..repeats).step_by(size as usize).map(job)
        })
    }

    /// The filled file, and in comments what `step = "auto"` came to.
    fn filled_text(&self, analyses: &[Analysis]) -> String {
        let mut text = self.filled.to_string();
        for Analysis { case, algorithms, .. } in analyses {
            let case = if case.is_empty() {
                String::new()
            } else {
                format!(" in {}", serde_json::json!(case))
            };
            for verdict in algorithms.iter().filter(|verdict| verdict.consensus_step_is_automatic) {
                let (algorithm, eta) = (&verdict.algorithm, verdict.consensus_step.unwrap_or(1.0));
                _ = write!(text, "\n# Chosen for {algorithm:?}{case}: consensus_step = {eta:?}");
            }
            for Verdict { algorithm, step, step_is_automatic, .. } in algorithms {
                if *step_is_automatic && let Some(Step::Decaying { a0, a1 }) = step {
                    let step = format!("step = {{ a0 = {a0:?}, a1 = {a1:?} }}");
                    _ = write!(text, "\n# Chosen for {algorithm:?}{case}: {step}");
                }
            }
        }
        text.trim_end().to_owned() + "\n"
    }
}

pub(crate) fn unless_all_failed(results: Results) -> Result<Results, Error> {
    let runs = || results.cases.iter().flat_map(|case| &case.runs);
    if runs().any(|run| run.status != Status::Failed) {
        return Ok(results);
    }
    Err(Error::Failed(runs().find_map(|run| run.reason.clone()).unwrap_or_default()))
}

/// Adds the defaults that depend on the data to the `filled` file, where all cases agree on them.
fn fill_resolved_keys(filled: &mut Table, cases: &[Case]) {
    let mut each = cases.iter().map(|case| case.problem.resolved_keys());
    let mut common = each.next().unwrap_or_default();
    each.for_each(|keys| common.retain(|key| keys.contains(key)));
    for (dotted, value) in common {
        if filled.get("sweep").is_none_or(|swept| swept.get(dotted).is_none())
            && let Some((section, key)) = dotted.split_once('.')
            && let Some(Value::Table(section)) = filled.get_mut(section)
        {
            section.entry(key).or_insert(value.into());
        }
    }
}
