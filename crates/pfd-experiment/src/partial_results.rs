//! What jobs have produced, wherever they ran, until it is sorted into cases.

use pfd_algo::Step;
use pfd_analysis::Assessment;
use serde::{Deserialize, Serialize};

use crate::results::{CaseResults, Expected, Record, Run, Status};

/// The positions of a case and of an algorithm.
pub(crate) type Position = (usize, usize);

/// Runs and expected curves in any order. It can be sent to another rank without losing a bit.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PartialResults {
    runs: Vec<PlacedRun>,
    expected: Vec<(Position, Expected)>,
}

#[derive(Serialize, Deserialize)]
struct PlacedRun(Position, #[serde(with = "ExactRun")] Run);

impl PartialResults {
    pub fn of_runs(position: Position, runs: Vec<Run>) -> Self {
        Self {
            runs: runs.into_iter().map(|run| PlacedRun(position, run)).collect(),
            ..Self::default()
        }
    }

    pub fn of_expected(position: Position, expected: Option<Expected>) -> Self {
        Self {
            expected: Vec::from_iter(expected.map(|curve| (position, curve))),
            ..Self::default()
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.runs.extend(other.runs);
        self.expected.extend(other.expected);
        self
    }

    /// Hands everything to its case, by algorithm and then by repeat.
    pub fn sort_into(mut self, cases: &mut [CaseResults]) {
        self.runs.sort_by_key(|PlacedRun(position, run)| (*position, run.repeat));
        self.expected.sort_by_key(|(position, _)| *position);
        for PlacedRun((case, _), run) in self.runs {
            cases[case].runs.push(run);
        }
        for ((case, _), expected) in self.expected {
            cases[case].expected.push(expected);
        }
    }
}

/// A diverged run's θ may be infinite or NaN, which JSON lacks, so θ travels as bits.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Run")]
struct ExactRun {
    algorithm: String,
    repeat: u64,
    status: Status,
    reason: Option<String>,
    expected_to_settle: Option<bool>,
    settled: Option<bool>,
    step: Option<Step>,
    iterations: u64,
    #[serde(with = "vector_bits")]
    theta: Vec<f64>,
    #[serde(with = "rows_bits")]
    decisions: pfd_core::Rows,
    records: Vec<Record>,
    assessment: Option<Assessment>,
    targets: Vec<crate::Reached>,
}

mod vector_bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(vector: &[f64], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(vector.iter().map(|number| number.to_bits()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
        Ok(Vec::deserialize(from)?.into_iter().map(f64::from_bits).collect())
    }
}

mod rows_bits {
    use pfd_core::Rows;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(rows: &Rows, to: S) -> Result<S::Ok, S::Error> {
        let bits: Vec<u64> = rows.iter().flatten().map(|number| number.to_bits()).collect();
        (rows.width(), bits).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Rows, D::Error> {
        let (width, bits) = <(usize, Vec<u64>)>::deserialize(from)?;
        let entry = |row, column| f64::from_bits(bits[row * width + column]);
        Ok(Rows::from_fn(bits.len() / width.max(1), width, entry))
    }
}
