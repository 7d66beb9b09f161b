//! Random networks that no topology names.

use crate::dice::Dice;

/// An edge list in which all reach each other: a one-way ring, and some more arcs.
pub(crate) fn arcs(dice: &mut Dice) -> String {
    let (agents, chance) = (dice.pick(&[3, 4, 5, 8, 10, 25]), dice.pick(&[0.05, 0.15, 0.5]));
    let has_hub = dice.chance(0.2);
    let pairs = (0..agents).flat_map(|from| (0..agents).map(move |to| (from, to)));
    let arcs = pairs.filter(|&(from, to)| {
        from != to && (to == (from + 1) % agents || has_hub && from == 0 || dice.chance(chance))
    });
    arcs.map(|(from, to)| format!("{from} -> {to}\n")).collect()
}

/// Two matrices that take turns, each of which pairs neighbours on a ring, as the value of `network.weights`.
pub(crate) fn alternating_weights(dice: &mut Dice) -> String {
    let agents = dice.pick(&[4, 6, 10]);
    let matrices = [0, 1].map(|turn| {
        let weight = dice.pick(&[0.125, 0.5, 0.75]);
        let row = |agent: usize| {
            let partner = if agent % 2 == turn { agent + 1 } else { agent + agents - 1 };
            let mut row = vec![0.0; agents];
            (row[agent], row[partner % agents]) = (1.0 - weight, weight);
            row
        };
        Vec::from_iter((0..agents).map(row))
    });
    format!("{matrices:?}")
}
