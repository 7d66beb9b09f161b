//! Figures, tables and HTML reports of performative prediction experiments.
//!
//! A [`Report`] is one page that works offline, with each figure also as SVG, PNG and PDF. It is made in
//! memory: [`Report::files`] gives the paths and bytes, and [`Report::save`] writes them.
//!
//! ```
//! use pfd_experiment::{Control, Experiment};
//! use pfd_report::{Report, Table};
//!
//! let mut experiment = Experiment::preset("gaussian")?;
//! experiment.set("iterations=1000")?;
//! let results = experiment.plan()?.run(&Control::default())?;
//!
//! println!("{}", Table::of_results(&results));
//! let report = Report::of(&results)?;
//! let paths: Vec<&str> = report.files().map(|(path, _bytes)| path).collect();
//! assert_eq!(paths[..3], ["report.html", "figures/metrics.svg", "figures/metrics.png"]);
//! assert!(paths.contains(&"figures/network.pdf") && paths.ends_with(&["final.csv", "final.tex"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a paper, [`Plot`] draws chosen metrics at a [`Width`], and [`LatexTable`] sets chosen columns.
//!
//! Figures are plain data, so you can draw your own in the same look, and [`Report::new`] makes a
//! page of them. [`Curves`] gives the panels of an experiment's metrics.
//!
//! ```
//! use pfd_report::figure::{Axis, Figure, Panel, Point, Scale, Series};
//! use pfd_report::style::Style;
//!
//! let mut panel = Panel::new(Axis::new("t", Scale::Log), Axis::new("step", Scale::Log));
//! let points = [1.0, 1e2, 1e4, 1e6].map(|t| Point::new(t, 50.0 / (1e4 + t)));
//! panel.add("50/(10⁴ + t)", Series::new(points.into(), Style::nth(0)));
//!
//! let figure = Figure { name: "steps".into(), caption: String::new(), panels: vec![panel] };
//! assert!(figure.draw()?.png.starts_with(b"\x89PNG"));
//! # Ok::<(), pfd_report::Error>(())
//! ```

pub mod figure;
pub mod sensitivity;
pub mod style;
pub mod verdict;

mod analysis;
mod assessment;
mod cases;
mod comparison;
mod costs;
mod curves;
mod draw;
mod error;
mod estimate;
mod exact;
mod failures;
mod file;
mod finals;
mod lacking;
mod metrics;
mod model;
mod network;
mod number;
mod page;
mod plot;
mod repeats;
mod report;
mod run;
mod surprises;
mod table;
mod tuning;
mod width;

pub use assessment::results_text;
pub use comparison::{Comparison, Difference};
pub use curves::Curves;
pub use draw::Drawing;
pub use error::Error;
pub use failures::failures;
pub use finals::LatexTable;
pub use number::number;
pub use page::Block;
pub use plot::Plot;
pub use report::Report;
pub use surprises::surprises;
pub use table::Table;
pub use width::Width;
