//! The key `network.weights`: a rule, a matrix, or matrices that take turns.

use std::path::PathBuf;

use pfd_graph::{Error, Matrix, Weighting};
use toml::Value;

use crate::keys::rule::{self, Rule};

/// The most matrices that may take turns.
const MOST_ROUNDS: usize = 1000;

/// The weights of the whole network, and of each round if there are several.
pub(super) type Stated = (Weighting, Vec<Matrix>);

/// A value of the right form may still be an unknown rule, or a matrix that is not fit.
pub(super) fn weighting(is_directed: bool) -> Rule<Result<Stated, Error>> {
    let allowed = format!(
        "a rule ({}), the path of a matrix file, a list of rows of numbers, which a row of names may \
         head, or a list of up to {MOST_ROUNDS} such paths or matrices that take turns",
        pfd_graph::Rule::NAMES.join(", ")
    );
    Rule::new(allowed, move |value| {
        let alone = |weighting| (weighting, Vec::new());
        let is_matrix = |item: &Value| item.is_str() || item.get(0).is_some_and(Value::is_array);
        match value {
            Value::String(rule_or_path) => Some(match rule_or_path.parse() {
                Ok(Weighting::File(path)) if is_directed => {
                    Matrix::read_directed(path).map(Weighting::Matrix).map(alone)
                }
                parsed => parsed.map(alone),
            }),
            Value::Array(items) if items.first().is_some_and(is_matrix) => {
                let items = Some(items).filter(|items| items.len() <= MOST_ROUNDS)?;
                let rounds = items.iter().map(|item| matrix(item, is_directed));
                Some(in_turn(rounds.collect::<Option<_>>()?))
            }
            _ => Some(matrix(value, is_directed)?.map(Weighting::Matrix).map(alone)),
        }
    })
}

fn in_turn(rounds: Vec<Result<Matrix, Error>>) -> Result<Stated, Error> {
    let numbered = |(round, number): (Result<_, _>, usize)| {
        round.map_err(|cause| Error::Round { number, cause: Box::new(cause) })
    };
    let mut rounds: Vec<Matrix> =
        rounds.into_iter().zip(1..).map(numbered).collect::<Result<_, _>>()?;
    let all = if rounds.len() == 1 { rounds.remove(0) } else { Matrix::mean(&rounds)? };
    Ok((Weighting::Matrix(all), rounds))
}

/// From a path, or from a list of rows.
fn matrix(value: &Value, is_directed: bool) -> Option<Result<Matrix, Error>> {
    if let Some(path) = value.as_str().map(PathBuf::from) {
        return Some(if is_directed { Matrix::read_directed(path) } else { Matrix::read(path) });
    }
    let rows = value.as_array()?;
    let entry = |entry: &Value| rule::float(entry).or_else(|| Matrix::parse_entry(entry.as_str()?));
    let first = rows.first().and_then(Value::as_array);
    let header = first.filter(|first| first.len() + 1 == rows.len());
    let names: Option<Vec<String>> =
        header.and_then(|names| names.iter().map(|name| Some(name.as_str()?.into())).collect());
    let rows = rows[usize::from(names.is_some())..].iter();
    let rows =
        rows.map(|row| row.as_array()?.iter().map(entry).collect()).collect::<Option<_>>()?;
    let matrix = if is_directed { Matrix::directed(rows) } else { Matrix::new(rows) };
    Some(matrix.and_then(|matrix| names.into_iter().try_fold(matrix, Matrix::named)))
}
