//! Several experiments in one report.

mod settings;

use indexmap::IndexSet;
use pfd_experiment::{CaseResults, Metric, NetworkView, Origin, Results, Swept};

pub use self::settings::Difference;
use crate::cases::FOLDER;
use crate::draw::shortened;
use crate::finals::Finals;
use crate::number::MISSING;
use crate::page::Block;
use crate::{Error, Report, Table, run};

/// A longer value, such as a matrix, is cut short in the table; the listings have it in full.
const LONGEST_VALUE: usize = 120;

const SAME: &str = "The settings are the same.";
const OWN_TERMS: &str = "Each run is measured on its own problem, so gaps and risks compare \
    directly only where the problem and the response are the same.";

/// The results of several experiments, each under the name of its folder.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Each name, with its experiment file.
    experiments: Vec<(String, String)>,
    differences: Vec<Difference>,
    joined: Results,
}

impl Comparison {
    /// Compares results under these names, which should differ.
    pub fn new(folders: Vec<(String, Results)>) -> Result<Self, Error> {
        let parse = |(name, results): &(String, Results)| {
            results.experiment.parse().map_err(|cause: toml::de::Error| Error::Settings {
                folder: name.clone(),
                reason: cause.message().to_owned(),
            })
        };
        let files = folders.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Self {
            experiments: folders
                .iter()
                .map(|(name, results)| (name.clone(), results.experiment.clone()))
                .collect(),
            differences: settings::differences(files),
            joined: join(folders),
        })
    }

    /// All the cases as one sweep, whose first key is `folder`. A key that only other folders sweep
    /// is null.
    pub fn results(&self) -> &Results {
        &self.joined
    }

    /// The settings that differ, with their values in the order of the folders.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// A row for each setting that differs and a column for each folder, unless none does.
    pub fn table_of_differences(&self) -> Option<Table> {
        let cell = |value: &Option<toml::Value>| match value {
            Some(toml::Value::String(text)) => shortened(text, LONGEST_VALUE),
            Some(other) => shortened(&other.to_string(), LONGEST_VALUE),
            None => MISSING.to_owned(),
        };
        let row = |Difference { key, values }: &Difference| {
            [key.clone()].into_iter().chain(values.iter().map(cell)).collect()
        };
        let names = self.experiments.iter().map(|(name, _)| name.clone());
        (!self.differences.is_empty()).then(|| Table {
            header: ["setting".to_owned()].into_iter().chain(names).collect(),
            rows: self.differences.iter().map(row).collect(),
        })
    }
}

impl Report {
    /// The settings that differ, then the final metrics, curves and networks of all the folders.
    pub fn of_comparison(comparison: &Comparison) -> Result<Self, Error> {
        let results = comparison.results();
        let finals = Finals::of(results);
        let mut blocks = vec![Block::Heading("Settings that differ")];
        match comparison.table_of_differences() {
            Some(table) => blocks.extend([
                Block::Prose { table, classes: Vec::new() },
                Block::Paragraph(OWN_TERMS.to_owned()),
            ]),
            None => blocks.push(Block::Paragraph(SAME.to_owned())),
        }
        blocks.extend(crate::assessment::run_blocks(results));
        blocks.extend(run::measurements(results, &finals));
        blocks.push(Block::Heading("Experiment files"));
        let files = comparison.experiments.iter();
        blocks.extend(files.map(|(title, text)| Block::Listing { title, text }));
        finals.attach_to(Self::new(&results.name, &blocks)?)
    }
}

fn join(folders: Vec<(String, Results)>) -> Results {
    let all_cases = folders.iter().flat_map(|(_, results)| &results.cases);
    let keys: IndexSet<String> = all_cases.flat_map(|case| case.case.keys()).cloned().collect();
    let name = format!("Comparison of {} folders", folders.len());
    let (mut cases, mut networks) = (Vec::new(), Vec::<NetworkView>::new());
    let mut metrics = Vec::<Metric>::new();
    for (folder, results) in folders {
        for metric in results.metrics {
            if metrics.iter().all(|known| known.name() != metric.name()) {
                metrics.push(metric);
            }
        }
        for view in results.networks {
            let is_same = |other: &NetworkView| {
                other.edges == view.edges && other.sensitivities == view.sensitivities
            };
            if networks.len() < Results::MOST_NETWORKS && !networks.iter().any(is_same) {
                networks.push(NetworkView { case: cases.len() + view.case, ..view });
            }
        }
        for results in results.cases {
            let mut case = Swept::from_iter([(FOLDER.to_owned(), folder.as_str().into())]);
            case.extend(
                keys.iter().map(|key| (key.clone(), results.case.get(key).cloned().into())),
            );
            cases.push(CaseResults { case, ..results });
        }
    }
    Results { name, experiment: String::new(), metrics, cases, networks, origin: Origin::default() }
}
