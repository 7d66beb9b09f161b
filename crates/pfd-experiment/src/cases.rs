//! Every case of an experiment as checked settings, before anything is built.

use toml::Table;

use crate::memory::Memory;
use crate::settings::{NetworkSettings, Settings};
use crate::{Case, Error, Experiment, paths, sweep};

pub(crate) struct Cases {
    pub each: Vec<(Case, Settings)>,
    /// The file with every default that all cases share.
    pub filled: Table,
}

impl Cases {
    pub fn read(experiment: &Experiment) -> Result<Self, Error> {
        NetworkSettings::check_parameters(&experiment.table)?;
        let mut each = Vec::new();
        let mut common = None;
        let mut memory = Memory::default();
        for (case, mut file) in sweep::cases(&experiment.table)? {
            paths::resolve(&mut file, &experiment.base);
            let (settings, filled) = Settings::read(file, &experiment.given)?;
            memory.add_stated(&settings)?;
            match &mut common {
                Some(common) => sweep::keep_common(common, &filled),
                None => common = Some(filled),
            }
            each.push((case, settings));
        }
        let mut filled = common.unwrap_or_default();
        if let Some(sweep) = experiment.table.get("sweep") {
            filled.insert("sweep".to_owned(), sweep.clone());
        }
        paths::resolve(&mut filled, &experiment.base);
        Ok(Self { each, filled })
    }
}
