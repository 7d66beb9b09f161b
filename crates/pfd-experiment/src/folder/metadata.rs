//! How results were computed, which changes nothing in them.

use std::time::Instant;

use serde::Serialize;

use super::{FORMAT, Folder};
use crate::Error;

/// The content of `execution.json`.
#[derive(Clone, Debug, Serialize)]
pub struct RunMetadata {
    format: u32,
    version: &'static str,
    seconds: f64,
    threads: usize,
    simd: &'static str,
    agents_per_rank: Vec<usize>,
    cut_links: usize,
}

impl RunMetadata {
    /// Those of a run on the current rayon pool that `began` then, and ends now.
    pub fn since(began: Instant, agents_per_rank: Vec<usize>) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            seconds: began.elapsed().as_secs_f64(),
            threads: rayon::current_num_threads(),
            simd: pfd_core::simd::level(),
            agents_per_rank,
            cut_links: 0,
        }
    }

    /// With the most links that ran between ranks in any run.
    pub fn with_cut_links(self, cut_links: usize) -> Self {
        Self { cut_links, ..self }
    }

    /// Writes the file.
    pub fn save(&self, folder: &Folder) -> Result<(), Error> {
        folder.write_json("execution.json", self)
    }
}
