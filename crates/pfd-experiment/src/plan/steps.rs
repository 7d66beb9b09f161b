//! Steps that are known only after the analysis: those that a folder has kept, and tuned ones.

use pfd_algo::Step;
use pfd_analysis::{Analysis, Tuning, Verdict};
use rayon::prelude::*;

use super::Plan;
use crate::control::Control;
use crate::error::Error;
use crate::folder::Folder;
use crate::partial_results::Position;
use crate::tuning::Searches;

impl Plan {
    /// [`Self::analyses`], with the automatic and tuned steps that the runs in `folder` began with, and the
    /// verdicts on those. Another processor or version of pfd may have chosen them, or a search at another length.
    pub fn analyses_in(&self, folder: &Folder) -> Vec<Analysis> {
        let (mut analyses, mut kept) = (self.analyses.clone(), Vec::new());
        for ((case, algorithm), series) in self.positions().zip(&self.origin().series) {
            let Analysis { algorithms, tunings, .. } = &mut analyses[case];
            let (verdict, stored) = (&algorithms[algorithm], folder.tunings.get(&series.identity));
            let begun = folder.steps.get(&series.identity).copied().flatten();
            let Some(step) = begun.or(stored.and_then(|tuning| tuning.step)) else { continue };
            match tunings.iter_mut().find(|tuning| tuning.algorithm == verdict.algorithm) {
                Some(tuning) => {
                    let found = stored.filter(|stored| stored.step == Some(step)).unwrap_or(tuning);
                    let algorithm = verdict.algorithm.clone();
                    *tuning = Tuning { algorithm, step: Some(step), ..found.clone() };
                }
                None if verdict.step == Some(step) => continue,
                None => {}
            }
            kept.push(((case, algorithm), step));
        }
        self.judge(&mut analyses, &kept, &Control::default());
        analyses
    }

    /// Searches for the tuned steps that the `analyses` still lack, on this process's threads.
    pub(super) fn tune(
        &self,
        analyses: &mut [Analysis],
        folder: Option<&Folder>,
        control: &Control,
    ) -> Result<(), Error> {
        let searches = Searches::new(self, analyses);
        let found = searches.complete(control, |trials| self.run_trials(trials, control))?;
        self.adopt(analyses, found, folder, control)
    }

    /// Keeps what searches have `found` in the `folder`, and enters it in the `analyses`.
    pub(crate) fn adopt(
        &self,
        analyses: &mut [Analysis],
        found: Vec<(Position, Tuning)>,
        folder: Option<&Folder>,
        control: &Control,
    ) -> Result<(), Error> {
        if let Some(folder) = folder.filter(|_| !found.is_empty()) {
            let mut series = self.positions().zip(&self.origin().series);
            let identified = found.iter().filter_map(|(position, tuning)| {
                let (_, series) = series.find(|(at, _)| at == position)?;
                Some((series.identity.clone(), tuning.clone()))
            });
            let _saving = control.saving();
            folder.add_tunings(identified)?;
        }
        let mut steps = Vec::new();
        for (position, tuning) in found {
            steps.extend(tuning.step.map(|step| (position, step)));
            let mut awaited = analyses[position.0].tunings.iter_mut();
            if let Some(awaited) = awaited.find(|it| it.algorithm == tuning.algorithm) {
                *awaited = tuning;
            }
        }
        self.judge(analyses, &steps, control);
        if control.is_stopped() && !steps.is_empty() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Gives algorithms these `steps`, which are in the order of the cases, and the verdicts on them.
    fn judge(&self, analyses: &mut [Analysis], steps: &[(Position, Step)], control: &Control) {
        let by_case = Vec::from_iter(steps.chunk_by(|a, b| a.0.0 == b.0.0));
        let of_case = |steps: &&[(Position, Step)]| {
            let ((case, _), _) = steps[0];
            // With every step given, none is chosen again.
            let mut all = Vec::from_iter(analyses[case].algorithms.iter().map(|it| it.step));
            steps.iter().for_each(|&((_, algorithm), step)| all[algorithm] = Some(step));
            self.cases[case].verdicts_under(&all, &|| control.is_stopped()).ok()
        };
        let judged: Vec<_> = by_case.par_iter().with_max_len(1).map(of_case).collect();
        for (steps, verdicts) in by_case.into_iter().zip(judged) {
            for &((case, algorithm), step) in steps {
                let verdict = &mut analyses[case].algorithms[algorithm];
                let judged = match &verdicts {
                    Some(verdicts) => verdicts[algorithm].clone(),
                    None => Verdict::unknown(&verdict.algorithm, None),
                };
                *verdict = Verdict { step: Some(step), step_is_automatic: true, ..judged };
            }
        }
    }
}
