//! Building a plan of whose large tables each rank holds only its own agents' training rows.

use pfd_registry::case::Case;

use super::leader::Leader;
use super::{agree, broadcast, gather, require_same};
use crate::{Error, Experiment, Plan};

/// The plan before its analysis. Its tables are divided where the `leader` can work on them so.
pub(super) fn plan(experiment: &Experiment, leader: &mut Leader) -> Result<Plan, Error> {
    let (cluster, ranks) = (leader.cluster, leader.cluster.rank_and_size().1);
    let build = |shared| {
        let built = Plan::unanalysed_for(experiment, shared, ranks);
        let built = built.and_then(|plan| plan.check_simulated(true).map(|()| plan));
        agree(cluster, built.map_err(|error| experiment.located(error)))
    };
    let mut plan = build(experiment.shared().among(leader.peers()))?;
    if cluster.any(plan.cases.iter().any(|case| case.needs_whole_table(ranks))) {
        drop(plan);
        return build(experiment.shared());
    }
    if !cluster.any(plan.cases.iter().any(Case::has_divided_rows)) {
        return Ok(plan);
    }
    let common = Vec::from_iter(plan.cases.iter().map(Case::common_digest));
    require_same(cluster, &common, super::spread::NOT_THE_SAME)?;
    leader.needs_others = true;

    let digests = |plan: &Plan| Vec::from_iter(plan.cases.iter().map(Case::rows_digest));
    let digests = broadcast(cluster, &leader.alone(&plan, digests).unwrap_or_default())?;
    for (case, digest) in plan.cases.iter_mut().zip(digests) {
        let Some(digest) = digest else { continue };
        // As bits, which keep their order among sizes, since JSON has no infinity.
        let own = case.first_gradient().unwrap_or(0.0).to_bits();
        let each = agree(cluster, gather(cluster, &own))?;
        let greatest = broadcast(cluster, &each.into_iter().max().unwrap_or(0))?;
        case.complete(digest, f64::from_bits(greatest));
    }
    Ok(plan)
}
