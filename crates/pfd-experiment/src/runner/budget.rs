//! Stopping a run at the last iteration within its budget.

use pfd_algo::{Error, Simulation};
use pfd_registry::case::Budget;

use crate::process_group::ProcessGroup;

/// Advances to `target`, or as far as the `budget` allows, and says whether it is spent.
///
/// What an iteration costs is known only afterwards, so a stretch that overspends is undone and tried at half
/// the length. Stretches end where the budget is `expected` to, so that usually one iteration is undone.
pub(crate) fn advance_within(
    simulation: &mut Simulation,
    target: u64,
    (budget, expected): (Budget, u64),
    group: &impl ProcessGroup,
) -> Result<bool, Error> {
    if budget.is_unlimited() {
        return simulation.advance_to(target).map(|()| false);
    }
    let mut longest = u64::MAX;
    while simulation.iteration() < target && !simulation.diverged() {
        let (from, costs, state) = (simulation.iteration(), simulation.costs(), simulation.save());
        let stretch = from.abs_diff(expected).clamp(1, longest).min(target - from);
        simulation.advance_to(from + stretch)?;
        let total = group.costs(simulation);
        if group.any(total.is_some_and(|total| budget.exceeded_by(total).is_some())) {
            simulation.restore(from, costs, &state)?;
            if stretch == 1 {
                return Ok(true);
            }
            longest = stretch / 2;
        }
    }
    Ok(false)
}
