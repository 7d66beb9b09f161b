//! An experiment that has been checked and analysed, and is ready to run.

mod analyses;
mod results;
mod runs;
mod steps;

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use pfd_analysis::{Analysis, Depth};
use pfd_datasets::ModelDesign;
use pfd_registry::Shared;
use pfd_registry::case::{Case, Settings};
use pfd_registry::network::NetworkSettings;
pub(crate) use results::unless_all_failed;
use toml::{Table, Value};

use crate::control::Control;
use crate::error::Error;
use crate::experiment::Experiment;
use crate::folder::format_1;
use crate::memory::{Memory, runs_of};
use crate::partial_results::Position;
use crate::results::{Origin, Swept};
use crate::{identity, paths, sweep};

/// Every case of an experiment, built and analysed.
#[derive(Debug)]
pub struct Plan {
    pub(crate) experiment: Experiment,
    /// The file with every default that all cases share.
    pub(crate) filled: Table,
    swept: Vec<Swept>,
    pub(crate) cases: Vec<Case>,
    pub(crate) analyses: Vec<Analysis>,
    /// While an own world's runs are the trials of a search: the one metric that they record.
    pub(crate) trial_metric: Option<String>,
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
}

impl Plan {
    fn new(experiment: &Experiment, depth: Depth, control: &Control) -> Result<Self, Error> {
        let mut plan = Self::unanalysed(experiment, experiment.shared())?;
        plan.check_simulated(depth == Depth::BeforeRun || experiment.inputs.world.is_none())?;
        plan.analyse(depth, control).map(|()| plan)
    }

    /// Checks and builds every case. It has no jobs until its analyses are filled in.
    pub(crate) fn unanalysed(experiment: &Experiment, shared: Shared) -> Result<Self, Error> {
        Self::unanalysed_for(experiment, shared, 1)
    }

    /// The same on one of so many `ranks`, whose memory need hold only its share of a partitioned run.
    pub(crate) fn unanalysed_for(
        experiment: &Experiment,
        shared: Shared,
        ranks: usize,
    ) -> Result<Self, Error> {
        let Experiment { table, registry, inputs, base, .. } = experiment;
        pfd_core::simd::Level::current().map_err(|error| Error::Input(error.to_string()))?;
        NetworkSettings::check_parameters(table)?;
        // All keys are checked before any file is read.
        let (mut swept, mut each, mut common, mut memory) =
            (Vec::new(), Vec::new(), None, Memory::default());
        for (values, mut file) in sweep::cases(table)? {
            paths::resolve(&mut file, registry, base);
            let (settings, filled) = Settings::read(file, registry, inputs)?;
            memory.add_stated(&settings, ranks)?;
            match &mut common {
                Some(common) => sweep::keep_common(common, &filled),
                None => common = Some(filled),
            }
            swept.push(values);
            each.push(settings);
        }
        let (mut cases, mut memory) = (Vec::new(), Memory::default());
        let runs = each.iter().map(runs_of).fold(0, u64::saturating_add);
        let ranks =
            if runs < ranks as u64 && registry.own_metrics().is_empty() { ranks } else { 1 };
        let shared = shared.for_cases(&each);
        for settings in each {
            let case = Case::build(settings, &shared)?;
            memory.add_built(&case, ranks)?;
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
            trial_metric: None,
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

    /// The verdicts on each case, with the steps chosen and any warnings.
    pub fn analyses(&self) -> &[Analysis] {
        &self.analyses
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
