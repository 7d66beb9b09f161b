//! `step = "tuned"`: the searches of a plan, side by side.

mod grid;
mod race;
mod search;
mod trial;

use pfd_analysis::{Analysis, Tuning};
use pfd_registry::Scale;
use race::{Evidence, Wanted};
use search::Choice;
pub(crate) use trial::{Finding, Trial};

use crate::control::Control;
use crate::error::Error;
use crate::partial_results::Position;
use crate::plan::Plan;

/// The draws of a step that may be the best.
const DRAWS: u64 = 3;
/// Up to this length of θ, the coordinates do not average out the noise of a final value.
const FEW_COORDINATES: usize = 3;
const DRAWS_FOR_FEW_COORDINATES: u64 = 5;
/// Those of every step, where repeats are batched and so cost little.
const BATCHED_DRAWS: u64 = 16;
/// A metric on a log scale may vary by this share between draws, and one draw still decides.
const TOLERANCE: f64 = 0.15;
/// About how many steps a search runs at full length, and how many of them on all draws.
const USUAL_STEPS: [u64; 2] = [35, 15];

/// The searches that some analyses await.
pub(crate) struct Searches {
    open: Vec<Open>,
    /// The [work](Plan::tuning_work) of these, and of the searches that a folder has made needless.
    work: [u64; 2],
}

struct Open {
    position: Position,
    tuning: Tuning,
    evidence: Evidence,
}

impl Plan {
    /// About the size of the searches, in the units of [`Control::expect`].
    pub(crate) fn tuning_work(&self) -> u64 {
        self.work_of(&self.open_searches(&self.analyses))
    }

    fn work_of(&self, searches: &[Open]) -> u64 {
        let work = |Open { position: (case, algorithm), evidence, .. }: &Open| {
            let Evidence { least_draws, draws, expected_iterations, .. } = *evidence;
            let runs = USUAL_STEPS[0] * least_draws + USUAL_STEPS[1] * (draws - least_draws);
            let pace = self.cases[*case].profiles[*algorithm].work;
            expected_iterations.saturating_mul(runs).saturating_mul(pace)
        };
        searches.iter().map(work).fold(0, u64::saturating_add)
    }

    fn open_searches(&self, analyses: &[Analysis]) -> Vec<Open> {
        let open = |position @ (at, algorithm): Position| {
            let (case, analysis) = (&self.cases[at], &analyses[at]);
            let tuning = analysis.tuning(&analysis.algorithms[algorithm].algorithm);
            let tuning = tuning.filter(|tuning| tuning.step.is_none())?.clone();
            let mut metrics = self.experiment.registry.all_metrics();
            let is_log = metrics.any(|it| it.name() == tuning.metric && it.scale() == Scale::Log);
            let (least_draws, draws) = match case.start().len() {
                _ if case.batches_repeats(algorithm) => (BATCHED_DRAWS, BATCHED_DRAWS),
                ..=FEW_COORDINATES => (1, DRAWS_FOR_FEW_COORDINATES),
                _ => (1, DRAWS),
            };
            let evidence = Evidence {
                most_iterations: case.profiles[algorithm].iterations,
                expected_iterations: case.length(algorithm),
                least_draws,
                draws,
                sign: if tuning.maximize { -1.0 } else { 1.0 },
                tolerance: if is_log { TOLERANCE } else { 0.0 },
                findings: Default::default(),
            };
            Some(Open { position, tuning, evidence })
        };
        self.positions().filter_map(open).collect()
    }
}

impl Searches {
    pub fn new(plan: &Plan, analyses: &[Analysis]) -> Self {
        let open = plan.open_searches(analyses);
        let work = plan.work_of(&open);
        Self { open, work: [work, plan.tuning_work().saturating_sub(work)] }
    }

    /// Takes all to their ends, in the order of the plan. `run` gets the trials that they want next, and
    /// returns the findings of each.
    pub fn complete(
        mut self,
        control: &Control,
        mut run: impl FnMut(&[Trial]) -> Result<Vec<Vec<Finding>>, Error>,
    ) -> Result<Vec<(Position, Tuning)>, Error> {
        let [work, spared] = self.work;
        control.advance(spared);
        control.tuning(work, || {
            loop {
                let (mut trials, mut owners) = (Vec::new(), Vec::new());
                for (owner, search) in self.open.iter_mut().enumerate() {
                    trials.extend(search.advance()?);
                    owners.resize(trials.len(), owner);
                }
                if trials.is_empty() {
                    return Ok(self.open.into_iter().map(|it| (it.position, it.tuning)).collect());
                }
                let findings = run(&trials)?;
                for ((trial, findings), owner) in trials.into_iter().zip(findings).zip(owners) {
                    let request = (trial.step, trial.iterations, trial.draws);
                    self.open[owner].evidence.add(request, findings);
                }
            }
        })
    }
}

impl Open {
    /// The trials that it wants next; none once it has its step.
    fn advance(&mut self) -> Result<Vec<Trial>, Error> {
        if self.tuning.step.is_some() {
            return Ok(Vec::new());
        }
        self.check_metric()?;
        let requests = match search::choose(&self.evidence) {
            Ok(Choice { step, iterations, is_at_edge, tried }) => {
                let step = Some(step);
                self.tuning =
                    Tuning { step, iterations, at_edge: is_at_edge, tried, ..self.tuning.clone() };
                return Ok(Vec::new());
            }
            Err(Wanted(requests)) => requests,
        };
        let (position, batch) = (self.position, self.evidence.least_draws);
        let mut trials = Vec::new();
        for (step, iterations, all) in requests {
            trials.extend(all.clone().step_by(batch as usize).map(|first| {
                let (metric, draws) =
                    (self.tuning.metric.clone(), first..all.end.min(first + batch));
                Trial { position, metric, step, iterations, draws }
            }));
        }
        Ok(trials)
    }

    /// Refuses a metric for which runs have finished, and none with a value.
    fn check_metric(&self) -> Result<(), Error> {
        let findings = || self.evidence.findings.values();
        if findings().any(|it| it.value.is_some()) || !findings().any(|it| it.is_finished) {
            return Ok(());
        }
        let Tuning { algorithm, metric, .. } = &self.tuning;
        let complaint = format!(
            "of \"{algorithm}\" cannot be tuned for `{metric}`, which its runs do not have; name a metric \
             that they do, as in {{ tuned = \"risk\" }}"
        );
        Err(Error::key("algorithm.step", complaint))
    }
}
