//! Tuning steps in a world of the user's own.

use std::sync::Arc;

use super::OwnRun;
use crate::control::Control;
use crate::error::Error;
use crate::plan::Plan;
use crate::tuning::{Finding, Searches, Trial};

/// The iterations between two looks at the control.
const SLICE: u64 = 100;

/// Finds the tuned steps of a plan that no run holds yet. Trials take turns, as its reported runs do.
pub(super) fn tune(plan: &mut Arc<Plan>, control: &Control) -> Result<(), Error> {
    let mut analyses = plan.analyses.clone();
    control.expect(plan.tuning_work());
    let found = Searches::new(plan, &analyses).complete(control, |trials| {
        let each = trials.iter().map(|trial| {
            let (own, case) = (unshared(plan), trial.position.0);
            own.analyses[case] = trial.analysis(&analyses[case]);
            own.trial_metric = Some(trial.metric.clone());
            trial.repeats().map(|repeat| run(plan, trial, repeat, control)).collect()
        });
        each.collect()
    })?;
    plan.adopt(&mut analyses, found, None, control)?;
    let own = unshared(plan);
    (own.analyses, own.trial_metric) = (analyses, None);
    Ok(())
}

fn unshared(plan: &mut Arc<Plan>) -> &mut Plan {
    Arc::get_mut(plan).expect("no run outlives its trial")
}

fn run(plan: &Arc<Plan>, trial: &Trial, repeat: u64, control: &Control) -> Result<Finding, Error> {
    let pace = plan.cases[trial.position.0].profiles[trial.position.1].work;
    let mut run = OwnRun::new(plan.clone(), trial.position, repeat, Default::default())?;
    while run.iteration() < trial.iterations && !run.is_done() {
        if control.is_stopped() {
            return Err(Error::Interrupted);
        }
        let slice = SLICE.min(trial.iterations - run.iteration());
        if let Err(error) = run.advance(slice) {
            run.fail(error.to_string());
            break;
        }
        control.advance(slice.saturating_mul(pace));
    }
    Ok(trial.finding(&run.concluded()))
}
