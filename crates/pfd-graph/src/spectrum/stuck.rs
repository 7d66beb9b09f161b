//! Whether a W without negative entries never mixes, read from where its zeros are.
//!
//! Eigenvalues cannot tell: the gap of a long path is smaller than the error of an estimate.

use crate::Weights;

/// True if W is non-negative, and either its agents fall into parts that take nothing from each
/// other, or into two sides that swap all that they hold in every round.
pub(super) fn never_mixes(weights: &Weights) -> bool {
    let agents = weights.agents();
    if (0..agents).any(|agent| weights.row(agent).1.iter().any(|&weight| weight < 0.0)) {
        return false;
    }
    let mut side = vec![None; agents];
    side[0] = Some(true);
    let (mut pending, mut two_sided) = (vec![0], true);
    while let Some(agent) = pending.pop() {
        let (columns, entries) = weights.row(agent);
        for (&column, _) in columns.iter().zip(entries).filter(|(_, weight)| **weight > 0.0) {
            let other = column as usize;
            if side[other].is_none() {
                side[other] = side[agent].map(|side| !side);
                pending.push(other);
            }
            two_sided &= side[other] != side[agent];
        }
    }
    two_sided || side.contains(&None)
}
