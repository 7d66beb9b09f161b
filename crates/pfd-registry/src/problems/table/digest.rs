//! The hash by which a run knows its table's rows.

use pfd_datasets::{Dataset, Examples, PreprocessingReport, limits};
use sha2::{Digest, Sha256};

/// Of the rows, and of who has which. It is the same for the sparse and the dense form of a table
/// that is small enough to have both.
pub(super) fn of(Dataset { train, test, .. }: &Dataset, report: &PreprocessingReport) -> [u8; 32] {
    // LIBSVM's indices count from 0, whether or not a file has that one.
    let indices = report.columns.len() - usize::from(report.columns[0].name == "x0");
    let is_only_sparse = (report.rows + report.unlabelled_rows) * indices > limits::CELLS.most;
    let mut hash = Sha256::new();
    let (held, outline) = (train.examples(), train.outline());
    match is_only_sparse && held.is_sparse() {
        true => add_entries(&mut hash, held),
        false => train.for_each_row(|row| hash.update(bytemuck::cast_slice(row))),
    }
    add_labels(&mut hash, outline.examples());
    match is_only_sparse && test.is_sparse() {
        true => add_entries(&mut hash, test),
        false => add_rows(&mut hash, test),
    }
    add_labels(&mut hash, test);
    (0..train.agents()).for_each(|agent| hash.update((outline.of(agent).end as u64).to_le_bytes()));
    hash.finalize().into()
}

/// Of what all processes know who divide the rows. Each feature's fill is its mean over all training rows.
pub(super) fn common(
    Dataset { train, test, .. }: &Dataset,
    report: &PreprocessingReport,
) -> [u8; 32] {
    let mut hash = Sha256::new_with_prefix(format!("{:?}", report.features));
    add_labels(&mut hash, train.outline().examples());
    add_rows(&mut hash, test);
    add_labels(&mut hash, test);
    hash.finalize().into()
}

fn add_labels(hash: &mut Sha256, examples: &Examples) {
    hash.update(bytemuck::cast_slice(examples.labels()));
    hash.update(bytemuck::cast_slice(examples.weights().unwrap_or_default()));
}

fn add_rows(hash: &mut Sha256, examples: &Examples) {
    let features = &mut vec![0.0; examples.width()];
    for row in 0..examples.labels().len() {
        examples.write(row, features);
        hash.update(bytemuck::cast_slice(features));
    }
}

fn add_entries(hash: &mut Sha256, examples: &Examples) {
    hash.update(bytemuck::cast_slice(examples.background()));
    for (columns, values) in (0..examples.labels().len()).filter_map(|row| examples.entries(row)) {
        hash.update((columns.len() as u64).to_le_bytes());
        hash.update(bytemuck::cast_slice(columns));
        hash.update(bytemuck::cast_slice(values));
    }
}
