//! What noise alone would have fitted: the wild bootstrap.

use faer::Mat;
use pfd_core::dense::product;
use pfd_core::random::{Key, index};

const DRAWS: usize = 200;

/// `basis`ᵀ·`residuals`, again and again with a random sign on each row.
///
/// Flipping whole rows keeps each row's noise level and the correlation between coordinates. The
/// seed is fixed, so a log always gives the same answer.
pub fn noise_fits<'a>(
    basis: &'a Mat<f64>,
    residuals: &'a Mat<f64>,
) -> impl Iterator<Item = Mat<f64>> + 'a {
    (0..DRAWS).map(|draw| {
        let mut stream = Key::new(0, draw as u64).stream(0);
        let signs: Vec<_> =
            (0..residuals.nrows()).map(|_| [-1.0, 1.0][index(&mut stream, 2)]).collect();
        let flipped = |t, k| signs[t] * residuals[(t, k)];
        product(
            basis.transpose(),
            Mat::from_fn(residuals.nrows(), residuals.ncols(), flipped).as_ref(),
        )
    })
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
