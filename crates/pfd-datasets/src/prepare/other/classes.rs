//! What a model calls the classes that it predicts.

use serde_json::Value;

use super::Preprocessing;
use super::cells::{meaning, truth};
use crate::Target;
use crate::read::Cells;

/// One class of a model.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Class {
    /// What is predicted: its label as a number, a truth value or text. If a class has several labels,
    /// both are text, such as `a` and `not a`, or `a or b` and `c or d`.
    pub value: Value,
    /// The labels that belong to it.
    pub labels: Vec<String>,
}

/// What a column's cells are to the program that hands them over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelType {
    /// Integers.
    Whole,
    /// Floating-point numbers, even where they are whole.
    Real,
    /// True and false.
    Truth,
    /// Text, even where it is all digits.
    Text,
}

impl LabelType {
    fn value(self, label: &str) -> Option<Value> {
        match self {
            Self::Whole => {
                label.parse::<i64>().ok().filter(|n| n.to_string() == label).map(Value::from)
            }
            Self::Real => label
                .parse::<f64>()
                .ok()
                .filter(|x| x.is_finite() && x.to_string() == label)
                .map(Value::from),
            Self::Truth => truth(label).map(|value| (value == 1.0).into()),
            Self::Text => Some(label.into()),
        }
    }
}

pub(super) fn of(target: &Target) -> Vec<Class> {
    let each = match target {
        Target::Number { .. } => Vec::new(),
        Target::Classes { positive, negative, .. } => vec![negative.clone(), positive.clone()],
        Target::ManyClasses { names, .. } => names.iter().map(|name| vec![name.clone()]).collect(),
    };
    let name =
        |labels: &Vec<String>| match (&labels[..], each.iter().find(|other| other.len() == 1)) {
            ([_, _, ..], Some(other)) => format!("not {}", other[0]),
            _ => labels.join(" or "),
        };
    let class = |labels: &Vec<String>| Class { value: name(labels).into(), labels: labels.clone() };
    let mut classes = Vec::from_iter(each.iter().map(class));
    let types = [LabelType::Whole, LabelType::Real, LabelType::Truth];
    types.into_iter().any(|kind| retype(&mut classes, kind));
    classes
}

/// Gives all classes this type if it fits them all, and says whether it does.
fn retype(classes: &mut [Class], kind: LabelType) -> bool {
    let typed = |class: &Class| match &class.labels[..] {
        [only] => kind.value(only),
        _ => None,
    };
    let Some(values) = classes.iter().map(typed).collect::<Option<Vec<_>>>() else { return false };
    classes.iter_mut().zip(values).for_each(|(class, value)| class.value = value);
    true
}

impl Preprocessing {
    /// Gives the classes the type of the label's column, where the training table was made of these
    /// `columns` and `types` names that of any of them.
    pub fn with_types(mut self, columns: &[(String, Cells)], types: &[(usize, LabelType)]) -> Self {
        let position = self.positions.label;
        let Some(&(_, kind)) = types.iter().find(|(column, _)| *column == position) else {
            return self;
        };
        if retype(&mut self.classes, kind)
            && kind == LabelType::Text
            && let Some((_, Cells::Text(cells) | Cells::Categories(cells))) = columns.get(position)
        {
            // Reading has made `1` of `01`.
            for Class { value, labels } in &mut self.classes {
                let wanted = meaning(&labels[0]);
                let exact = cells.iter().find(|cell| **cell == labels[0]);
                if let Some(cell) =
                    exact.or_else(|| cells.iter().find(|cell| meaning(cell) == wanted))
                {
                    *value = cell.as_str().into();
                }
            }
        }
        self
    }
}
