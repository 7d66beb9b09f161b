//! One case's keys as checked values.

use pfd_core::Bounds;
use toml::Table;

use super::algorithm::{self, Algorithm};
use super::budget::{self, Budget};
use super::response::{self, ResponseSettings};
use super::targets::Target;
use crate::error::Error;
use crate::keys::known::{self, Known, TOP_KEYS};
use crate::keys::rule::{self, Rule, choice};
use crate::keys::{Section, one_each};
use crate::network::{self, NetworkSettings};
use crate::own_method;
use crate::problem::{BuiltProblem, ProblemEntry, ProblemSpec};
use crate::registry::Registry;
use crate::shared::Inputs;

pub(super) const MOST_ITERATIONS: u64 = 1_000_000_000_000;

/// What a file says of one case. Nothing is built or read from other files yet.
#[derive(Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The steps of each run.
    pub iterations: u64,
    /// The runs of each algorithm.
    pub repeats: u64,
    /// What all draws follow from.
    pub seed: u64,
    /// `[problem]`.
    pub problem: Box<dyn ProblemSpec>,
    /// `[network]`.
    pub network: NetworkSettings,
    /// Each `[[algorithm]]`.
    pub algorithms: Vec<Algorithm>,
    /// `[budget]`.
    pub budget: Budget,
    /// `[targets]`.
    pub targets: Vec<Target>,
    /// Whether `iterations` is the user's. The default gives way to a budget.
    pub(super) states_iterations: bool,
    /// The keys that enter a run's identity; see [`Section::incidental`].
    pub decisive: Table,
    /// What messages call the problem.
    pub(super) problem_name: String,
    /// One number for all coordinates, or one for each.
    pub(super) start: Vec<f64>,
    stable_point: Option<Vec<f64>>,
    pub(super) bounds: Bounds,
    pub(super) response: ResponseSettings,
}

impl Settings {
    /// Reads a file without a sweep. Also returns it with every default filled in.
    pub fn read(file: Table, registry: &Registry, inputs: &Inputs) -> Result<(Self, Table), Error> {
        known::check(&file, &known_keys(registry))?;
        let states_iterations = file.contains_key("iterations");
        let mut top = Section::top(file);
        let iterations =
            top.incidental(|top| top.or("iterations", 100_000, rule::whole(1, MOST_ITERATIONS)))?;
        let repeats = top.incidental(|top| top.or("repeats", 1, rule::whole(1, 1_000_000)))?;
        let seed = top.or("seed", 0, rule::whole(0, i64::MAX as u64))?;
        let start = top.or("start", 0, coordinates())?;

        let [mut problem_keys, mut response_keys] = [top.open("problem")?, top.open("response")?];
        let kinds = Vec::from_iter(registry.problems().iter().map(|&entry| (entry.name, entry)));
        let entry = problem_keys.or("kind", kinds[0].0, choice(&kinds))?;
        let mut problem = (entry.read)(&mut problem_keys, &mut response_keys)?;
        let mut model_keys = top.open_if_given("model")?;
        model_keys.iter_mut().try_for_each(|keys| problem.read_model(keys))?;
        let stable_point = problem_keys.optional("stable_point", coordinates())?;
        let bounds = problem_keys.optional("bounds", bounds())?.unwrap_or(Bounds::NONE);
        let response = ResponseSettings::read(&mut response_keys, problem.is_simulated())?;
        for section in [Some(problem_keys), model_keys, Some(response_keys)].into_iter().flatten() {
            section.refuse_rest(|key| other_readers(&entry, key, registry))?;
            top.close(section);
        }

        let mut network_keys = top.open("network")?;
        let network = NetworkSettings::read(&mut network_keys, seed, inputs)?;
        top.close(network_keys);
        let (mut sections, mut algorithms) = (top.open_all("algorithm")?, Vec::new());
        for section in &mut sections {
            algorithms.push(Algorithm::read(section, registry, inputs, &algorithms)?);
        }
        top.close_all("algorithm", sections);
        let (budget, targets) = (Budget::read(&mut top)?, Target::read_all(&mut top, registry)?);
        if !states_iterations && !budget.is_unlimited() {
            // Written out, it would be the user's, and the filled file would run differently.
            top.filled.remove("iterations");
        }
        let (problem_name, decisive) = (called(&entry), top.decisive);
        let settings = Self {
            iterations,
            repeats,
            seed,
            problem,
            network,
            algorithms,
            budget,
            targets,
            states_iterations,
            decisive,
            problem_name,
            start,
            stable_point,
            bounds,
            response,
        };
        Ok((settings, top.filled))
    }

    /// The stable point that the user has given, where the `problem` cannot work it out.
    pub(super) fn stable_point_for(
        &self,
        problem: &dyn BuiltProblem,
    ) -> Result<Option<Vec<f64>>, Error> {
        let Some(point) = &self.stable_point else { return Ok(None) };
        if problem.exact().is_some() {
            let complaint = format!(
                "does not apply to {}, whose stable point is worked out",
                self.problem_name
            );
            return Err(Error::key("problem.stable_point", complaint));
        }
        one_each("problem.stable_point", point, problem.dimension(), "coordinates of θ").map(Some)
    }
}

fn known_keys(registry: &Registry) -> Vec<Known> {
    let common = [
        ("", TOP_KEYS),
        ("problem", &["kind", "stable_point", "bounds"]),
        ("response", response::KEYS),
        ("network", network::KEYS),
        ("algorithm", algorithm::KEYS),
        ("algorithm", own_method::KEYS),
        ("budget", budget::KEYS),
    ];
    let of_methods = registry.methods().iter().map(|method| ("algorithm", method.keys));
    let by_section = common
        .into_iter()
        .chain(of_methods)
        .flat_map(|(section, keys)| keys.iter().map(move |&key| (section, key)));
    let of_problems = registry
        .problems()
        .iter()
        .flat_map(|problem| problem.keys)
        .filter_map(|key| key.split_once('.'));
    let mut known = Vec::new();
    for key in by_section.chain(of_problems) {
        if !known.contains(&key) {
            known.push(key);
        }
    }
    known
}

fn called(problem: &ProblemEntry) -> String {
    problem.called.map_or_else(|| format!("a problem of kind \"{}\"", problem.name), String::from)
}

/// The problem that has left `key` unread, and those that would read it.
fn other_readers(own: &ProblemEntry, key: &str, registry: &Registry) -> String {
    let others = Vec::from_iter(
        registry.problems().iter().filter(|other| other.keys.contains(&key)).map(called),
    );
    match (own.keys.contains(&key), others.is_empty()) {
        (true, _) => format!("{} with these other keys", called(own)),
        (_, true) => called(own),
        _ => format!("{}, only to {}", called(own), others.join(" or ")),
    }
}

fn coordinates() -> Rule<Vec<f64>> {
    rule::moderate().or_list("one for each coordinate")
}

fn bounds() -> Rule<Bounds> {
    Rule::new("[lower, upper], with lower below upper", |value| match &value.as_array()?[..] {
        [lower, upper] => Bounds::new(rule::float(lower)?, rule::float(upper)?).ok(),
        _ => None,
    })
}
