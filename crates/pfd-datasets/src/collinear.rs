//! Features that are determined by others.
//!
//! Along such a set the loss curves only by its penalty. If users can move that way, the slightest
//! reaction outweighs the curvature.

use pfd_core::Rows;
use pfd_core::random::{self, Key};
use pfd_core::vector::{add_scaled, dot, norm};

use crate::{Dataset, Shards};

/// The search takes time in the cube of the coordinates.
const MOST_COORDINATES: usize = 600;
/// A column is determined by others if they leave less than this share of it.
const LEFT_OVER: f64 = 1e-8;
/// The sums that each row goes into; see [`sketch`].
const SUMS_PER_ROW: usize = 4;

impl Dataset {
    /// Sets of features, by position, that are collinear in the training rows and hold a `movable` one.
    /// The intercept may belong to a set, and is not listed. Empty above 600 coordinates, and where
    /// there are so few rows that any features would be collinear.
    pub fn collinear_features(&self, movable: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let width = self.train.examples().width();
        if width > MOST_COORDINATES || self.train.outline().examples().labels().len() <= width {
            return Vec::new();
        }
        let columns = sketch(&self.train);
        // The movable ones go last, so that a set which has one is completed by one.
        let mut order = Vec::from_iter(0..width);
        order.sort_by_key(|&k| (movable(k), k < self.features()));

        // Gram–Schmidt. Each orthonormal vector is kept with its factors on the columns.
        let (mut basis, mut sets) = (Vec::<[Vec<f64>; 2]>::new(), Vec::new());
        for k in order {
            let size = norm(&columns[k]).max(f64::MIN_POSITIVE);
            let mut rest = Vec::from_iter(columns[k].iter().map(|value| value / size));
            let mut factors = Vec::from_iter((0..width).map(|other| f64::from(other == k)));
            for [vector, its_factors] in &basis {
                let share = dot(&rest, vector);
                add_scaled(&mut rest, -share, vector);
                add_scaled(&mut factors, -share, its_factors);
            }
            let left = norm(&rest);
            if left > LEFT_OVER {
                basis.push([rest, factors].map(|all| all.iter().map(|x| x / left).collect()));
            } else if movable(k) {
                sets.push((0..self.features()).filter(|&k| factors[k].abs() > 1e-6).collect());
            }
        }
        sets
    }
}

/// Each column, as a few random sums of its rows. They keep every linear relation, and all but surely add none.
fn sketch(train: &Shards) -> Vec<Vec<f64>> {
    let width = train.examples().width();
    let mut sums = Rows::zeros(2 * width + 20, width);
    let stream = &mut Key::new(0, 0).stream(0);
    train.for_each_row(|row| {
        for _ in 0..SUMS_PER_ROW {
            let sum = random::index(stream, sums.len());
            add_scaled(&mut sums[sum], random::uniform(stream) - 0.5, row);
        }
    });
    (0..width).map(|k| sums.iter().map(|sum| sum[k]).collect()).collect()
}
