//! Square matrices that are known by their products with vectors.
//!
//! Up to the order [`Operator::MOST_DENSE`] they are formed and factorised. Above it, Krylov methods
//! work on products alone, so that neither time nor memory need grow with the order's square.

mod arnoldi;
mod definite;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use definite::{Definite, Failure};
use faer::{ColRef, Mat};

use crate::random::{Key, normal};
use crate::vector::dot;

type Product<'a> = Arc<dyn Fn(&[f64]) -> Vec<f64> + Send + Sync + 'a>;
type Lazy<'a, T> = Arc<dyn Fn() -> T + Send + Sync + 'a>;

/// A square matrix A, given by v ↦ Av. The `with_` methods add what is faster to give than to derive.
#[derive(Clone)]
pub struct Operator<'a> {
    order: usize,
    product: Product<'a>,
    transposed: Product<'a>,
    matrix: Lazy<'a, Mat<f64>>,
    diagonal: Lazy<'a, Vec<f64>>,
}

impl<'a> Operator<'a> {
    /// The largest order at which dense algebra is used.
    pub const MOST_DENSE: usize = 150;
    /// The most vectors that a Krylov method builds up before it gives up.
    pub const MOST_VECTORS: usize = 1500;

    /// The vectors that Arnoldi's method holds at this `order` before it gives up: at most 160 MB
    /// of them, but no fewer than 50.
    pub fn most_basis_vectors(order: usize) -> usize {
        (20_000_000 / order.max(1)).clamp(50, Self::MOST_VECTORS)
    }

    /// The directions that conjugate gradients keep at this `order`, each with its image: at most 48 MB.
    /// They go on without keeping more, which on a long θ costs less than reading them all.
    pub fn most_kept_directions(order: usize) -> usize {
        (3_000_000 / order.max(1)).clamp(1, Self::MOST_VECTORS)
    }

    /// Any matrix. Without [`Self::with_transpose`], the first product with Aᵀ forms all of A.
    pub fn new(order: usize, product: impl Fn(&[f64]) -> Vec<f64> + Send + Sync + 'a) -> Self {
        let this = Self::symmetric(order, product);
        let (matrix, formed) = (this.matrix.clone(), OnceLock::new());
        this.with_transpose(move |v| transposed_product(formed.get_or_init(&*matrix), v))
    }

    /// A matrix that is its own transpose.
    pub fn symmetric(
        order: usize,
        product: impl Fn(&[f64]) -> Vec<f64> + Send + Sync + 'a,
    ) -> Self {
        let product: Product = Arc::new(product);
        let [of_units, of_probe, transposed] = [(); 3].map(|()| product.clone());
        let mean_diagonal = move || {
            let probe = Self::probe(order, 0);
            vec![dot(&probe, &of_probe(&probe)) / dot(&probe, &probe); order]
        };
        let matrix = Arc::new(move || columns(order, &*of_units));
        Self { order, product, transposed, matrix, diagonal: Arc::new(mean_diagonal) }
    }

    /// The diagonal matrix with these entries.
    pub fn from_diagonal(entries: Vec<f64>) -> Self {
        let diagonal = entries.clone();
        Self::symmetric(entries.len(), move |v| entrywise(&entries, v))
            .with_diagonal(move || diagonal.clone())
    }

    /// `value` times the identity.
    pub fn scalar(order: usize, value: f64) -> Self {
        Self::from_diagonal(vec![value; order])
    }

    /// With v ↦ Aᵀv.
    pub fn with_transpose(self, product: impl Fn(&[f64]) -> Vec<f64> + Send + Sync + 'a) -> Self {
        Self { transposed: Arc::new(product), ..self }
    }

    /// With a faster way to form A than one product for each column.
    pub fn with_matrix(self, matrix: impl Fn() -> Mat<f64> + Send + Sync + 'a) -> Self {
        Self { matrix: Arc::new(matrix), ..self }
    }

    /// With A's diagonal, which speeds up the solvers where coordinates differ in scale.
    pub fn with_diagonal(self, diagonal: impl Fn() -> Vec<f64> + Send + Sync + 'a) -> Self {
        Self { diagonal: Arc::new(diagonal), ..self }
    }

    /// The number of rows, and of columns.
    pub fn order(&self) -> usize {
        self.order
    }

    /// Whether dense algebra is used on it.
    pub fn is_small(&self) -> bool {
        self.order <= Self::MOST_DENSE
    }

    /// Av.
    pub fn apply(&self, v: &[f64]) -> Vec<f64> {
        (self.product)(v)
    }

    /// Aᵀv.
    pub fn apply_transposed(&self, v: &[f64]) -> Vec<f64> {
        (self.transposed)(v)
    }

    /// A itself, whatever its order.
    pub fn matrix(&self) -> Mat<f64> {
        (self.matrix)()
    }

    /// A's diagonal or, if that was not given, an estimate of its mean in every place.
    pub fn diagonal(&self) -> Vec<f64> {
        (self.diagonal)()
    }

    /// The same matrix, formed once and for all if it is small.
    pub fn formed(self) -> Self {
        if self.is_small() { self.matrix().into() } else { self }
    }

    /// A + `other`.
    pub fn plus(&self, other: &Self) -> Self {
        let sum = |mut a: Vec<f64>, b: Vec<f64>| {
            a.iter_mut().zip(b).for_each(|(a, b)| *a += b);
            a
        };
        let [p, t, m, d] = [(); 4].map(|()| (self.clone(), other.clone()));
        Self::symmetric(self.order, move |v| sum(p.0.apply(v), p.1.apply(v)))
            .with_transpose(move |v| sum(t.0.apply_transposed(v), t.1.apply_transposed(v)))
            .with_matrix(move || m.0.matrix() + m.1.matrix())
            .with_diagonal(move || sum(d.0.diagonal(), d.1.diagonal()))
    }

    /// A + `value`·I.
    pub fn shifted(&self, value: f64) -> Self {
        self.plus(&Self::scalar(self.order, value))
    }

    /// diag(`rows`)·A·diag(`columns`).
    pub fn scaled(&self, rows: &[f64], columns: &[f64]) -> Self {
        let shared = Arc::new((self.clone(), rows.to_vec(), columns.to_vec()));
        let [p, t, m, d] = [(); 4].map(|()| shared.clone());
        Self::symmetric(self.order, move |v| entrywise(&p.1, &p.0.apply(&entrywise(&p.2, v))))
            .with_transpose(move |v| entrywise(&t.2, &t.0.apply_transposed(&entrywise(&t.1, v))))
            .with_matrix(move || {
                let a = m.0.matrix();
                Mat::from_fn(a.nrows(), a.ncols(), |i, j| m.1[i] * a[(i, j)] * m.2[j])
            })
            .with_diagonal(move || entrywise(&d.1, &entrywise(&d.2, &d.0.diagonal())))
    }

    /// `factor`·A.
    pub fn times(&self, factor: f64) -> Self {
        if factor == 1.0 {
            return self.clone();
        }
        self.scaled(&vec![factor; self.order], &vec![1.0; self.order])
    }

    /// The rows and columns that are `kept`, which must be in rising order.
    pub fn restricted(&self, kept: &[usize]) -> Self {
        if kept.len() == self.order {
            return self.clone();
        }
        let (order, shared) = (self.order, Arc::new((self.clone(), kept.to_vec())));
        let pick = |kept: &[usize], v: Vec<f64>| kept.iter().map(|&k| v[k]).collect();
        let embed = move |kept: &[usize], v: &[f64]| {
            let mut whole = vec![0.0; order];
            kept.iter().zip(v).for_each(|(&k, &value)| whole[k] = value);
            whole
        };
        let [p, t, m, d] = [(); 4].map(|()| shared.clone());
        let part = Self::symmetric(kept.len(), move |v| pick(&p.1, p.0.apply(&embed(&p.1, v))))
            .with_transpose(move |v| pick(&t.1, t.0.apply_transposed(&embed(&t.1, v))))
            .with_diagonal(move || pick(&d.1, d.0.diagonal()));
        // A small part of a large matrix is formed from its own columns.
        if !self.is_small() {
            return part;
        }
        part.with_matrix(move || {
            let (a, kept) = (m.0.matrix(), &m.1);
            Mat::from_fn(kept.len(), kept.len(), |i, j| a[(kept[i], kept[j])])
        })
    }

    /// The size of each diagonal entry, rounded to the median one times a power of 16. Dividing by
    /// these evens out the coordinates. The diagonal itself would also scatter the one eigenvalue
    /// that a penalty gives to all directions without data, and so slow the solvers down.
    pub fn scales(&self) -> Vec<f64> {
        let sizes: Vec<f64> = self.diagonal().iter().map(|entry| entry.abs()).collect();
        let median = *sizes.clone().select_nth_unstable_by(self.order / 2, f64::total_cmp).1;
        let median = if median.is_normal() { median } else { 1.0 };
        let rounded = |size: f64| median * 16f64.powf((size / median).log(16.0).round());
        sizes
            .into_iter()
            .map(|size| if size.is_normal() { rounded(size) } else { median })
            .collect()
    }

    /// Standard normal numbers that depend on `index` alone, so that every result can be repeated.
    pub fn probe(order: usize, index: usize) -> Vec<f64> {
        let mut stream = Key::new(0, 0).stream(index);
        (0..order).map(|_| normal(&mut stream)).collect()
    }

    /// A from its products, whatever faster way it may have.
    pub(crate) fn columns(&self) -> Mat<f64> {
        columns(self.order, &*self.product)
    }
}

impl From<Mat<f64>> for Operator<'_> {
    fn from(matrix: Mat<f64>) -> Self {
        let (order, shared) = (matrix.nrows(), Arc::new(matrix));
        let [p, t, m, d] = [(); 4].map(|()| shared.clone());
        Self::symmetric(order, move |v| (&*p * ColRef::from_slice(v)).iter().copied().collect())
            .with_transpose(move |v| transposed_product(&t, v))
            .with_matrix(move || Mat::clone(&m))
            .with_diagonal(move || (0..order).map(|k| d[(k, k)]).collect())
    }
}

impl fmt::Debug for Operator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Operator").field("order", &self.order).finish_non_exhaustive()
    }
}

fn entrywise(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

fn transposed_product(matrix: &Mat<f64>, v: &[f64]) -> Vec<f64> {
    (0..v.len()).map(|j| dot(matrix.col_as_slice(j), v)).collect()
}

fn columns(order: usize, product: &dyn Fn(&[f64]) -> Vec<f64>) -> Mat<f64> {
    let (mut matrix, mut unit) = (Mat::zeros(order, order), vec![0.0; order]);
    for j in 0..order {
        unit[j] = 1.0;
        matrix.col_as_slice_mut(j).copy_from_slice(&product(&unit));
        unit[j] = 0.0;
    }
    matrix
}
