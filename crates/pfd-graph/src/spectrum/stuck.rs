//! Whether a W without negative entries never mixes, read from where its zeros are.
//!
//! Eigenvalues cannot tell: the gap of a long path is smaller than the error of an estimate.

use crate::Weights;

/// True if W is non-negative, and either its agents fall into parts that take nothing from each
/// other, or into two sides that swap all that they hold in every round.
pub(super) fn never_mixes(weights: &Weights) -> bool {
    let agents = weights.agents();
    if (0..agents).any(|agent| weights.entries_of(agent).any(|(_, weight)| weight < 0.0)) {
        return false;
    }
    let mut side = vec![None; agents];
    side[0] = Some(true);
    let mut pending = vec![0];
    let mut two_sided = true;
    while let Some(agent) = pending.pop() {
        for (other, _) in weights.entries_of(agent).filter(|&(_, weight)| weight > 0.0) {
            if side[other].is_none() {
                side[other] = side[agent].map(|side| !side);
                pending.push(other);
            }
            two_sided &= side[other] != side[agent];
        }
    }
    two_sided || side.contains(&None)
}
