//! Batches of any sizes.

use pfd_core::Error;

/// Batches of samples, one after another. All samples are equally long.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    values: Vec<f64>,
    sample_len: usize,
    sizes: Vec<usize>,
}

impl Samples {
    /// From the numbers of all samples, and how many samples each batch has.
    pub fn new(values: Vec<f64>, sample_len: usize, sizes: Vec<usize>) -> Result<Self, Error> {
        let expected = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
        Error::check_length("the samples", values.len(), expected.saturating_mul(sample_len))?;
        Ok(Self { values, sample_len, sizes })
    }

    /// Adds the next agent's batch, which may be empty.
    pub fn push(&mut self, batch: &[impl AsRef<[f64]>]) -> Result<(), Error> {
        if let Some(first) = batch.first().filter(|_| self.values.is_empty()) {
            self.sample_len = first.as_ref().len();
        }
        for z in batch {
            Error::check_length("a sample", z.as_ref().len(), self.sample_len)?;
        }
        self.values.extend(batch.iter().flat_map(AsRef::as_ref));
        self.sizes.push(batch.len());
        Ok(())
    }

    pub(super) fn batch_count(&self) -> usize {
        self.sizes.len()
    }

    pub(super) fn count(&self) -> u64 {
        self.sizes.iter().sum::<usize>() as u64
    }

    /// Each batch, as its samples.
    pub(super) fn batches(&self) -> impl Iterator<Item = std::slice::ChunksExact<'_, f64>> {
        self.sizes.iter().scan(&self.values[..], |rest, size| {
            let batch;
            (batch, *rest) = rest.split_at(size * self.sample_len);
            Some(batch.chunks_exact(self.sample_len.max(1)))
        })
    }
}
