//! One experiment on several processes, called ranks.
//!
//! All ranks make the same calls in the same order. Whatever may fail on one rank alone therefore
//! passes through [`agree`] before the next exchange, or the others would wait for ever.

mod all_ranks;
mod assignment;
mod divided_tables;
mod division;
mod leader;
mod spread;

use pfd_algo::mixer::Communicator;
use pfd_core::simd::Level;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use spread::SpreadPlan;

use crate::Error;

/// The transport between ranks. It is only ever called from one thread.
pub trait Cluster: Communicator {
    /// On rank 0, every rank's `bytes` in order; elsewhere nothing.
    fn gather(&self, bytes: &[u8]) -> Vec<Vec<u8>>;

    /// Rank 0's `bytes`, on every rank.
    fn broadcast(&self, bytes: Vec<u8>) -> Vec<u8>;

    /// Says whether the exchanges that follow wait for no long work of another rank, so that a long
    /// silence means that one is lost.
    fn expect_prompt_answers(&self, _is_expected: bool) {}

    /// Whether this is rank 0, which alone speaks to the user and writes the results.
    fn leads(&self) -> bool {
        self.rank_and_size().0 == 0
    }
}

/// An error as another rank hears of it.
#[derive(Serialize, Deserialize)]
struct Fault {
    message: String,
    bad_input: bool,
}

/// This rank's outcome if no rank failed. Otherwise all get the error of the first that did, and
/// [`Error::Interrupted`] only if none has a better reason.
pub fn agree<T>(cluster: &dyn Cluster, outcome: Result<T, Error>) -> Result<T, Error> {
    if !cluster.any(outcome.is_err()) {
        return outcome;
    }
    let error = outcome.err().filter(|error| !matches!(error, Error::Interrupted));
    let fault = error
        .as_ref()
        .map(|error| Fault { message: error.to_string(), bad_input: error.is_bad_input() });
    let faults = gather(cluster, &fault).unwrap_or_default();
    let first = faults.into_iter().enumerate().find_map(|(rank, fault)| Some((rank, fault?)));
    Err(match (broadcast(cluster, &first)?, error) {
        (Some((rank, _)), Some(own)) if rank == cluster.rank_and_size().0 => own,
        (Some((rank, Fault { message, bad_input })), _) => Error::Rank { rank, message, bad_input },
        (None, _) => Error::Interrupted,
    })
}

/// Refuses on all ranks, with this `complaint`, unless each has the `value` of rank 0.
pub fn require_same<T: Serialize + DeserializeOwned + PartialEq>(
    cluster: &dyn Cluster,
    value: &T,
    complaint: &str,
) -> Result<(), Error> {
    let same = broadcast(cluster, value)? == *value;
    agree(cluster, if same { Ok(()) } else { Err(Error::Input(complaint.into())) })
}

/// Lowers every rank's SIMD level to the widest that all have, since levels differ in their last bits.
fn agree_on_simd(cluster: &dyn Cluster) -> Result<(), Error> {
    loop {
        let own = Level::current().map_err(|error| Error::Input(error.to_string()));
        let own = agree(cluster, own)? as u8;
        let lowest =
            cluster.broadcast(Vec::from_iter(cluster.gather(&[own]).concat().into_iter().min()))[0];
        if !cluster.any(own != lowest) {
            return Ok(());
        }
        // A processor of another family may lack that level, and then falls lower still.
        Level::with_lanes(lowest).cap();
    }
}

/// On rank 0, every rank's value in order; elsewhere nothing.
fn gather<T: Serialize + DeserializeOwned>(
    cluster: &dyn Cluster,
    value: &T,
) -> Result<Vec<T>, Error> {
    cluster.gather(&encode(value)).iter().map(|bytes| decode(bytes)).collect()
}

/// Rank 0's value, on every rank. All read the same bytes, so all fail or none.
fn broadcast<T: Serialize + DeserializeOwned>(
    cluster: &dyn Cluster,
    value: &T,
) -> Result<T, Error> {
    decode(&cluster.broadcast(encode(value)))
}

/// A value that cannot be written is sent empty, and fails where it is read: the exchange must go on.
fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).unwrap_or_default()
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes).map_err(Error::Message)
}
