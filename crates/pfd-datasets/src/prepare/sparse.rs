//! Fitting and encoding sparse columns, in time and memory that follow their listed cells.

use super::encode::Writer;
use super::standardize::Scale;
use crate::column::Column;
use crate::limits::CELLS;
use crate::sparse_column::SparseColumn;
use crate::sparse_rows::{Entries, SparseRows};

/// Up to this many features, the dense kernel is as quick on any rows.
const MOST_ALWAYS_DENSE: usize = 150;
/// Rows stay sparse if there are at least so many cells for each entry.
const CELLS_PER_ENTRY: usize = 10;

/// The fill and the scale of a column, with the very bits that its full form gives. `train` must rise.
pub(super) fn fit(column: &SparseColumn, standardize: bool, train: &[usize]) -> (f64, Scale) {
    let mut runs = column.runs(train);
    let count = |runs: &[(f64, usize)]| runs.iter().map(|run| run.1).sum::<usize>();
    let average = |runs: &[(f64, usize)], term: &dyn Fn(f64) -> f64| {
        runs.iter().fold(0.0, |sum, &(x, times)| add_often(sum, term(x), times))
            / count(runs) as f64
    };
    let mean = |runs: &[(f64, usize)]| runs[0].0 + average(runs, &|x| x - runs[0].0);
    let fill = if runs.is_empty() { 0.0 } else { mean(&runs) };
    if !standardize {
        return (fill, Scale::IDENTITY);
    }
    runs.push((fill, train.len() - count(&runs)));
    let mean = mean(&runs);
    (fill, Scale { mean, deviation: average(&runs, &|x| (x - mean).powi(2)).sqrt() })
}

/// What adding `term` so many `times` gives, with every rounding. Between two powers of 2, each
/// addition after the first moves the sum by the same number of last places.
fn add_often(mut sum: f64, term: f64, mut times: usize) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    while times > 3 {
        let [first, second, third] = [(); 3].map(|()| {
            sum += term;
            sum.to_bits()
        });
        times -= 3;
        if second == third {
            return sum;
        } else if first & !FRACTION == third & !FRACTION {
            let room = if third > second { !third & FRACTION } else { third & FRACTION };
            let skipped = (room / third.abs_diff(second)).saturating_sub(1).min(times as u64);
            sum = f64::from_bits(
                third.wrapping_add(third.wrapping_sub(second).wrapping_mul(skipped)),
            );
            times -= skipped as usize;
        }
    }
    (0..times).fold(sum, |sum, _| sum + term)
}

/// The column's listed cells, if it is encoded as one feature from them alone.
fn listed<'a>((column, writer): &(&'a Column, Writer)) -> Option<&'a SparseColumn> {
    column.sparse().filter(|_| matches!(writer, Writer::Number { .. }))
}

pub(super) fn width(writer: &Writer) -> usize {
    match writer {
        Writer::Number { .. } => 1,
        Writer::OneHot { fill, .. } => fill.len(),
    }
}

/// At most how many entries a table's `rows` have when encoded, if they are to stay sparse.
pub(super) fn entries(writers: &[(&Column, Writer)], rows: usize) -> Option<usize> {
    let features: usize = writers.iter().map(|(_, writer)| width(writer)).sum();
    let of_column = |pair| listed(pair).map_or(rows * width(&pair.1), |cells| cells.listed().len());
    let (entries, cells) = (writers.iter().map(of_column).sum::<usize>(), rows * features);
    let pays = features > MOST_ALWAYS_DENSE && entries * CELLS_PER_ENTRY <= cells;
    (pays || cells > CELLS.most && entries <= CELLS.most.min(cells / 2)).then_some(entries)
}

/// These `rows` of the table, of which none may come twice.
pub(super) fn encode(writers: &[(&Column, Writer)], intercept: bool, rows: &[usize]) -> SparseRows {
    let mut places = vec![None; rows.iter().max().map_or(0, |last| last + 1)];
    rows.iter().zip(0u32..).for_each(|(&row, place)| places[row] = Some(place));
    let encoded = |writer: &Writer, value: f64| match *writer {
        Writer::Number { fill, scale } => scale.apply(if value.is_nan() { fill } else { value }),
        Writer::OneHot { .. } => 0.0,
    };
    // A column that is mostly full gets no background, which could be far larger than its values.
    let background = writers.iter().flat_map(|pair| {
        let left_out = listed(pair).map_or(0.0, |cells| encoded(&pair.1, cells.left_out));
        std::iter::repeat_n(left_out, width(&pair.1))
    });
    let background = background.chain(intercept.then_some(1.0)).collect();
    SparseRows::new(rows.len(), background, |tell: Entries| {
        let mut first = 0;
        for pair @ (column, writer) in writers {
            if let Some(cells) = listed(pair) {
                for (row, value) in cells.listed() {
                    if let Some(&Some(place)) = places.get(row) {
                        tell(place as usize, first, encoded(writer, value));
                    }
                }
            } else {
                let values = &mut vec![0.0; width(writer)];
                for (place, &row) in rows.iter().enumerate() {
                    values.fill(0.0);
                    writer.write(column, row, values);
                    values.iter().zip(first..).for_each(|(&value, k)| tell(place, k, value));
                }
            }
            first += width(writer);
        }
    })
}

#[cfg(test)]
mod tests {
    use pfd_core::random::{Key, index, normal};

    use super::add_often;

    #[test]
    fn adding_often_rounds_as_one_addition_after_another() {
        let stream = &mut Key::new(1, 0).stream(0);
        for case in 0..4000 {
            let sum = normal(stream) * 2f64.powi(index(stream, 60) as i32 - 5);
            // Terms of few digits make ties.
            let term =
                if case % 2 == 0 { normal(stream) } else { (8.0 * normal(stream)).round() / 8.0 };
            let times = index(stream, 3000);
            let expected = (0..times).fold(sum, |sum, _| sum + term);
            assert_eq!(add_often(sum, term, times), expected, "{sum} + {times} × {term}");
        }
    }
}
