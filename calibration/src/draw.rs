//! One random experiment, over every problem, method, network and setting.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pfd_experiment::{Registry, Step};

use crate::dice::Dice;
use crate::{network, table};

/// Each with the text that shows it in a file.
const TRAITS: &[(&str, &str)] = &[
    ("with momentum", "algorithm.momentum"),
    ("with Adam", "algorithm.optimizer"),
    ("with a power step", "power ="),
    ("on a directed network", "directed"),
    ("on `one-peer`", "one-peer"),
    ("with weights that take turns", "weights = [[["),
];

/// An experiment file, at first with an automatic step, and the files that it reads.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// The `kind` of its problem, or for a table the loss.
    pub problem: &'static str,
    /// The `kind` of its only algorithm.
    pub method: &'static str,
    /// The power with which its step is to fall, if that is not 1.
    pub power: Option<f64>,
    /// Every coordinate of θ⁰.
    pub start: f64,
    file: String,
    table: Option<String>,
    arcs: Option<String>,
}

impl Drawn {
    /// pfd refuses some combinations; another `attempt` gives another.
    pub fn new(seed: u64, attempt: u64) -> Self {
        let dice = &mut Dice::new(seed, attempt);
        let methods = Vec::from_iter(Registry::default().methods().iter().map(|entry| entry.name));
        let (method, start) = (dice.pick(&methods), dice.pick(&[0.0, 0.0, 0.0, 1.0]));
        let problem = dice.pick(&[
            "gaussian-mean",
            "gaussian-mean",
            "biased-coin",
            "pricing",
            "logistic",
            "logistic",
            "smooth-hinge",
            "squared",
        ]);
        let algorithm = algorithm_keys(dice, method);
        // Full batches are slow, and already outlast their pilots at the shortest length.
        let is_slow = algorithm.iter().any(|key| key.ends_with("'full'"));
        let iterations =
            if is_slow { 20_000 } else { dice.pick(&[20_000, 20_000, 20_000, 100_000, 300_000]) };
        let (keys, table) = problem_keys(dice, problem);
        let (network, arcs) = network_keys(dice);
        let lines = [
            vec![
                format!("iterations = {iterations}"),
                format!("seed = {seed}"),
                format!("start = {start}"),
            ],
            keys,
            response_keys(dice),
            network,
            algorithm,
        ];
        let power = dice.chance(0.12).then(|| dice.pick(&[0.5, 0.75]));
        Self { problem, method, power, start, file: lines.concat().join("\n") + "\n", table, arcs }
    }

    /// States the step of its [power](Self::power) that begins where the `automatic` one does, if it has both.
    pub(crate) fn state_power_step(&mut self, automatic: Option<Step>) -> bool {
        let Some((power, Step::Decaying { a0, a1 })) = self.power.zip(automatic) else {
            return false;
        };
        let a0 = a0 * (a1 + 1.0).powf(power - 1.0);
        self.file +=
            &format!("algorithm.step = {{ a0 = {a0:.3e}, a1 = {a1:e}, power = {power} }}\n");
        true
    }

    /// Whether its file has this text.
    pub(crate) fn has(&self, text: &str) -> bool {
        self.file.contains(text)
    }

    /// What it has besides its method and problem that the table has a row for.
    pub fn traits(&self) -> impl Iterator<Item = &'static str> {
        TRAITS.iter().filter(|(_, text)| self.has(text)).map(|&(name, _)| name)
    }

    /// Writes `experiment.toml` and the files that it reads to a `folder`, and returns the path of the first.
    pub fn save(&self, folder: &Path) -> io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        self.table.iter().try_for_each(|table| fs::write(folder.join("table.csv"), table))?;
        self.arcs.iter().try_for_each(|arcs| fs::write(folder.join("arcs.txt"), arcs))?;
        let path = folder.join("experiment.toml");
        fs::write(&path, &self.file).map(|()| path)
    }
}

/// `key` with one of the `values`; an empty one leaves it at its default.
fn key(dice: &mut Dice, key: &str, values: &[&str]) -> Option<String> {
    Some(dice.pick(values))
        .filter(|value| !value.is_empty())
        .map(|value| format!("{key} = {value}"))
}

fn keys(dice: &mut Dice, choices: &[(&str, &[&str])]) -> Vec<String> {
    choices.iter().filter_map(|(name, values)| key(dice, name, values)).collect()
}

fn problem_keys(dice: &mut Dice, problem: &str) -> (Vec<String>, Option<String>) {
    let name = format!("'{problem}'");
    let choices: &[(&str, &[&str])] = match problem {
        "gaussian-mean" => &[
            ("problem.kind", &[&name]),
            ("problem.mean", &["10", "10", "0.5", "-3", "1000"]),
            ("problem.variance", &["50", "1", "1", "0.01"]),
            ("problem.dimension", &["", "", "3", "12"]),
            ("problem.bounds", &["", "", "", "[-50, 50]", "[0, 1000]"]),
            (
                "response.sensitivity",
                &["0", "0.1", "0.3", "0.5", "0.9", "0.9", "0.99", "1.01", "1.5"],
            ),
        ],
        "biased-coin" => &[
            ("problem.kind", &[&name]),
            ("problem.bias", &["0.2", "0.05", "-0.1"]),
            ("problem.bounds", &["", "", "[0, 0.5]"]),
            ("response.sensitivity", &["0.1", "0.2", "0.3", "0.45", "0.6"]),
        ],
        "pricing" => &[
            ("problem.kind", &[&name]),
            ("problem.variance", &["50", "1"]),
            ("problem.dimension", &["", "", "2"]),
            ("problem.bounds", &["[0, 50]", "[0, 15]", "[-100, 100]"]),
            ("response.sensitivity", &["0.1", "0.5", "1", "3"]),
        ],
        _ => &[
            ("problem.source", &["'table.csv'"]),
            ("problem.label", &["'y'"]),
            ("problem.loss", &[&name]),
            ("problem.l2", &["1e-4", "0.01", "0.01", "0.1", "1"]),
            ("problem.standardize", &["", "", "false"]),
            ("problem.intercept", &["", "", "false"]),
            ("problem.partition", &["", "", "'by-label'", "{ dirichlet = 0.3 }"]),
            ("problem.agent_weights", &["", "", "", "'rows'"]),
            ("problem.bounds", &["", "", "", "[-1, 1]"]),
            ("response.sensitivity", &["0", "0.01", "0.1", "0.1", "0.3", "0.9", "3", "100"]),
            ("response.direction", &["'raise-score'", "'lower-score'"]),
            (
                "response.reacting",
                if problem == "squared" { &[""] } else { &["", "", "'positives'", "'negatives'"] },
            ),
        ],
    };
    let is_table = choices[0].0 == "problem.source";
    (keys(dice, choices), is_table.then(|| table::csv(dice, problem == "squared")))
}

fn response_keys(dice: &mut Dice) -> Vec<String> {
    keys(
        dice,
        &[
            ("response.spread", &["", "0.1", "0.6", "0.6", "1"]),
            ("response.inertia", &["", "", "", "", "", "", "0.5", "0.95"]),
            ("response.exposure", &["", "", "", "", "", "", "'neighbours'", "'everyone'"]),
        ],
    )
}

/// With the text of `arcs.txt`, if they name that.
fn network_keys(dice: &mut Dice) -> (Vec<String>, Option<String>) {
    let topologies = "ring path star complete grid torus hypercube exponential erdos-renyi geometric small-world random-regular";
    let rules = "metropolis metropolis lazy-metropolis metropolis-hastings max-degree best-constant fastest";
    let mut named = |key: &str, names: &str| {
        format!("network.{key} = '{}'", dice.pick(&Vec::from_iter(names.split(' '))))
    };
    let mut lines = vec![named("topology", topologies), named("weights", rules)];
    let (kind, mut arcs) =
        (dice.pick(&["one-peer", "directed-ring", "arcs", "arcs", "turns"]), None);
    if dice.chance(0.3) {
        lines = match kind {
            "arcs" => {
                arcs = Some(network::arcs(dice));
                vec!["network.file = 'arcs.txt'".into(), "network.directed = true".into()]
            }
            "turns" => vec![format!("network.weights = {}", network::alternating_weights(dice))],
            topology => vec![format!("network.topology = '{topology}'")],
        };
    }
    if lines[0].starts_with("network.topology") {
        lines.extend(key(dice, "network.agents", &["1", "2", "3", "4", "5", "8", "10", "25"]));
    }
    let changes = [
        "link_failure = 0.3",
        "sleep = 0.2",
        "gossip = true",
        "sequence = 2",
        "outages = [{ agents = [0], from = 100, until = 1000 }]",
    ];
    lines.extend(dice.chance(0.3).then(|| format!("network.{}", dice.pick(&changes))));
    (lines, arcs)
}

fn algorithm_keys(dice: &mut Dice, method: &str) -> Vec<String> {
    let of_steps: &[(&str, &[&str])] = &[
        ("algorithm.batch", &["1", "1", "1", "8", "8", "'full'"]),
        ("algorithm.deploy_every", &["", "", "", "", "", "", "", "5", "50", "{ growth = 1 }"]),
    ];
    let own: &[(&str, &[&str])] = match method {
        "retraining" => {
            &[("algorithm.rounds", &["", "300"]), ("algorithm.damping", &["", "", "1"])]
        }
        "federated-averaging" => &[
            ("algorithm.local_steps", &["", "2", "50"]),
            ("algorithm.participation", &["", "", "0.5"]),
        ],
        "choco" => &[
            (
                "algorithm.compression",
                &[
                    "{ top_k = 1 }",
                    "{ top_k = 2 }",
                    "{ random_k = 1 }",
                    "{ qsgd = 1 }",
                    "{ qsgd = 8 }",
                    "'sign'",
                ],
            ),
            ("algorithm.consensus_step", &["", "", "", "", "0.05", "1"]),
        ],
        _ => &[],
    };
    let mut lines = [vec![format!("algorithm.kind = '{method}'")], keys(dice, own)].concat();
    if method != "retraining" {
        lines.extend(keys(dice, of_steps));
        let optimizers = [
            "momentum = 0.5",
            "momentum = 0.9",
            "momentum = 0.9",
            "momentum = 0.99",
            "optimizer = 'adam'",
        ];
        lines.extend(dice.chance(0.25).then(|| format!("algorithm.{}", dice.pick(&optimizers))));
    }
    lines
}
