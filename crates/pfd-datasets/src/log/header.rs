//! Where a log keeps the coefficients and the users' cells of a table's features.

use super::names::Names;
use super::{Error, Shift, numbered};
use crate::Scale;
use crate::text::listed;

/// What a feature's name follows in the name of its coefficient's column.
const COEFFICIENT: &str = "coefficient_";

/// A log's header, beside the table that it is about.
pub(super) struct Header<'a> {
    names: &'a [String],
    places: Names,
    features: Vec<(String, Scale)>,
    /// The column of each `theta_k`, if the coefficients have no names.
    theta: Vec<usize>,
    /// The column of each `z_k`, if the features have no names.
    pub z: Vec<usize>,
    pub agent: usize,
    /// The columns that have a meaning, whether or not the estimate needs them.
    pub known: Vec<usize>,
}

impl<'a> Header<'a> {
    pub fn new(names: &'a [String], shift: &Shift) -> Result<Self, Error> {
        let (places, features) = (Names::new(names), shift.encoder.features());
        let all = |name: &String| places.matches(name).to_vec();
        let coefficients =
            features.iter().flat_map(|(name, _)| all(&format!("{COEFFICIENT}{name}")));
        let coefficients = Vec::from_iter(coefficients);
        let of_table = Vec::from_iter(shift.columns.iter().flat_map(all));
        // A table may have a column `z` of its own.
        let mut others = names.to_vec();
        of_table.iter().for_each(|&column| others[column].clear());
        let by_number = |stem, is_named| match is_named {
            true => Ok(Vec::new()),
            false => every_coordinate(&others, stem, features.len(), shift.encoder.width()),
        };
        let theta = by_number("theta", !coefficients.is_empty())?;
        let mut named = shift.encoder.columns.iter().filter(|column| !all(&column.name).is_empty());
        let z =
            by_number("z", named.any(|column| Some(&column.name) != shift.agent_column.as_ref()))?;
        if !z.is_empty() && features.iter().any(|&(_, scale)| scale != Scale::IDENTITY) {
            return Err(Error::UnknownUnits);
        }
        let intercept = places.matches("intercept");
        let known = [&coefficients[..], &of_table, &theta, &z, intercept].concat();

        let mut header = Self { names, places, features, theta, z, agent: 0, known };
        let of_partition = shift.agent_column.as_deref().unwrap_or("agent");
        header.agent = match numbered::agent(names)? {
            Some(column) => column,
            None => header.column(of_partition, "the agent's name")?,
        };
        Ok(header)
    }

    /// The column of this name, which is to hold what `holds` says.
    pub fn column(&self, name: &str, holds: &'static str) -> Result<usize, Error> {
        match *self.places.matches(name) {
            [] => Err(Error::MissingName { name: name.into(), holds, found: listed(self.names) }),
            [only] => Ok(only),
            [first, second, ..] => {
                Err(Error::ClashingColumns(self.names[first].clone(), self.names[second].clone()))
            }
        }
    }

    /// The column with the deployed weight of feature `k`, and the factor that brings it to the model's units.
    pub fn weight(&self, k: usize) -> Result<(usize, f64), Error> {
        if let Some(&column) = self.theta.get(k) {
            return Ok((column, 1.0));
        }
        let (name, scale) = &self.features[k];
        let holds = "the deployed coefficient of that movable feature, in the table's units";
        Ok((self.column(&format!("{COEFFICIENT}{name}"), holds)?, scale.deviation))
    }
}

/// The columns `stem_0`, `stem_1`, …: none, or one for each feature and perhaps for the intercept.
fn every_coordinate(
    names: &[String],
    stem: &'static str,
    features: usize,
    width: usize,
) -> Result<Vec<usize>, Error> {
    let found = numbered::columns(names, stem)?;
    let has_gap = found.iter().enumerate().any(|(k, (number, _))| number.unwrap_or(0) != k);
    if has_gap || ![0, features, width].contains(&found.len()) {
        return Err(Error::Coordinates { stem, features });
    }
    Ok(found.into_iter().map(|(_, column)| column).collect())
}
