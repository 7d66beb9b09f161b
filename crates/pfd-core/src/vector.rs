//! Plain arithmetic on slices, for code outside the inner loop.

/// ⟨a, b⟩, over the length of the shorter.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<8>(), b[..len].as_chunks::<8>());
    // Separate sums do not wait for each other.
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|k| sums[k] += a[k] * b[k]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Σ term(aₖ), in separate sums that do not wait for each other.
#[inline]
pub fn sum_of(a: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (groups, rest) = a.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for group in groups {
        for k in 0..8 {
            sums[k] += term(group[k]);
        }
    }
    sums.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

/// ‖a‖.
pub fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// ‖a − b‖².
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// sum ← sum + scale·a.
#[inline]
pub fn add_scaled(sum: &mut [f64], scale: f64, a: &[f64]) {
    sum.iter_mut().zip(a).for_each(|(sum, a)| *sum += scale * a);
}

/// scale·a.
pub fn scaled(scale: f64, a: &[f64]) -> Vec<f64> {
    a.iter().map(|a| scale * a).collect()
}

/// Subtracts the mean from each number.
pub fn center(a: &mut [f64]) {
    let mean = a.iter().sum::<f64>() / a.len() as f64;
    a.iter_mut().for_each(|a| *a -= mean);
}
