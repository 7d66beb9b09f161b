//! Small random tables, with the awkward traits of real ones.

use crate::dice::Dice;

/// A CSV text whose label is `y`. Columns may differ in scale, repeat another, or hold a category.
pub(crate) fn csv(dice: &mut Dice, is_regression: bool) -> String {
    let (rows, numbers) = (dice.pick(&[40, 120, 120, 400]), dice.pick(&[1, 2, 3, 4, 4, 8]));
    let (has_category, has_copy) = (dice.chance(0.4), numbers > 1 && dice.chance(0.15));
    let scales = Vec::from_iter((0..numbers).map(|_| dice.pick(&[1.0, 1.0, 1.0, 1.0, 0.3, 3.0])));
    let weights = Vec::from_iter((0..numbers).map(|_| dice.normal()));
    let (offset, unit) = dice.pick(&[(0.0, 1.0), (0.0, 1.0), (2.0, 1.0), (50.0, 1.0), (0.0, 1e4)]);
    let noise = dice.pick(&[0.3, 1.0, 2.0]);

    let mut header = Vec::from_iter((0..numbers).map(|k| format!("x{k}")));
    header.extend(has_category.then(|| "kind".to_owned()));
    let mut lines = vec![header.join(",") + ",y"];
    for _ in 0..rows {
        let mut x = Vec::from_iter((0..numbers).map(|_| dice.normal()));
        if has_copy {
            x[1] = x[0];
        }
        let (kind, effect) = dice.pick(&[("a", -0.5), ("b", 0.0), ("c", 0.5)]);
        let score = pfd_core::vector::dot(&x, &weights) + effect + noise * dice.normal();
        let mut cells =
            Vec::from_iter(x.iter().zip(&scales).map(|(x, scale)| format!("{:.4}", x * scale)));
        cells.extend(has_category.then(|| kind.to_owned()));
        cells.push(match is_regression {
            true => format!("{:.4}", offset + unit * score),
            false => u8::from(score > 0.0).to_string(),
        });
        lines.push(cells.join(","));
    }
    lines.join("\n") + "\n"
}
