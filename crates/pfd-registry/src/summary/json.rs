//! A summary for programs.

use pfd_datasets::{PreprocessingReport, Role, Target};
use serde_json::{Value, json};

use super::table::TableSummary;

impl TableSummary {
    /// What `pfd-bench data --json` prints, under the number of its `format`.
    pub fn json(&self, format: u32) -> Value {
        let PreprocessingReport {
            layout,
            rows,
            unlabelled_rows,
            label,
            target,
            columns,
            features,
            ..
        } = &self.report;
        let (positive, negative, positives) = match target {
            Target::Classes { positive, negative, positives } => {
                let positive =
                    if let [only] = &positive[..] { json!(only) } else { json!(positive) };
                (Some(positive), Some(negative), Some(positives))
            }
            Target::ManyClasses { .. } | Target::Number { .. } => (None, None, None),
        };
        let classes =
            if let Target::ManyClasses { names, .. } = target { Some(names) } else { None };
        json!({
            "format": format,
            "file_format": layout.format.to_string(),
            "delimiter": layout.delimiter.map(|delimiter| delimiter.to_string()),
            "decimal": layout.decimal.map(|decimal| decimal.to_string()),
            "header": layout.header,
            "skip_rows": layout.lines_above,
            "comment_lines": layout.comment_lines,
            "rows": rows,
            "unlabelled_rows": unlabelled_rows,
            "features": features.len(),
            "sparse": self.sparse,
            "feature_names": features.iter().map(|feature| &feature.name).collect::<Vec<_>>(),
            "label": label,
            "loss": self.loss,
            "positive": positive,
            "negative": negative,
            "positives": positives,
            "classes": classes,
            "missing_cells": self.report.missing_cells(),
            "training_rows": self.training_rows(),
            "test_rows": self.test_rows,
            "test_rows_in_training": self.test_rows_in_training,
            "shards": self.shards,
            "agent_names": Some(&self.agent_names).filter(|names| !names.is_empty()),
            "columns": (0..columns.len()).map(|column| self.column_json(column)).collect::<Vec<_>>(),
            "notes": self.notes(),
        })
    }

    fn column_json(&self, position: usize) -> Value {
        let column = &self.report.columns[position];
        let (role, reason) = match column.role {
            Role::Label => ("label", None),
            Role::Numeric => ("numeric", None),
            Role::Categorical => ("categorical", None),
            Role::LeftOut(reason) => ("left-out", Some(reason.to_string())),
        };
        let [least, median, greatest] =
            self.ranges[position].map_or([None; 3], |range| range.map(Some));
        json!({
            "name": column.name,
            "role": role,
            "reason": reason,
            "features": self.report.features_of(position).count(),
            "movable": self.moves(position),
            "missing_cells": column.missing,
            "least": least,
            "median": median,
            "greatest": greatest,
        })
    }
}
