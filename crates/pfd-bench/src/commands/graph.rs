//! `pfd-bench graph`.

use std::path::Path;

use pfd_graph::{
    Blueprint, Format, Links, Matrix, Network, Parameters, Reading, Refusal, Rule, Spectrum,
    Stationary, Topology, Weighting, Weights,
};
use serde_json::json;

use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

/// How many of the agents' names the text shows.
const NAMES_SHOWN: usize = 8;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    #[arg(
        value_name = "TOPOLOGY-or-FILE",
        required_unless_present = "weights",
        help = format!("A graph file, or one of {}", Topology::NAMES.join(", "))
    )]
    network: Option<String>,
    #[arg(long, help = format!("The file's form, where it is unclear: {}", Format::NAMES.join(", ")))]
    format: Option<Format>,
    /// Follow the directions of edges; `false` uses one-way edges both ways
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    directed: Option<bool>,
    /// The number of agents of a topology [default: 25]
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    #[arg(
        long,
        value_name = "RULE-or-FILE",
        help = format!("A matrix file, or one of {} [default: metropolis]", Rule::NAMES.join(", "))
    )]
    weights: Option<Weighting>,
    /// Print the network for Graphviz instead of describing it
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    random: RandomArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Random topologies")]
struct RandomArguments {
    /// erdos-renyi: the chance that a pair is joined [default: (ln N + 3)/N]
    #[arg(long, value_name = "P")]
    probability: Option<f64>,
    /// geometric: how far links reach in the unit square [default: √((ln N + 3)/(πN))]
    #[arg(long, value_name = "R")]
    radius: Option<f64>,
    /// small-world, random-regular: each agent's number of neighbours [default: 4]
    #[arg(long, value_name = "D")]
    degree: Option<usize>,
    /// small-world: the chance that an edge is moved [default: 0.1]
    #[arg(long, value_name = "P")]
    rewiring: Option<f64>,
    /// The same seed gives the same graph, here and in an experiment
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let (network, weights) =
            progress::show("Building the network", |_| self.blueprint()?.build().map_err(refusal))?;
        if self.dot {
            let dot = progress::show("Writing DOT", |_| network.to_dot(&weights));
            return output.show(&dot, &json!({ "dot": dot }));
        }
        describe(
            &network,
            &weights,
            progress::show("Finding the spectrum", |_| weights.spectrum())?,
            output,
        )
    }

    fn blueprint(&self) -> Result<Blueprint, Failure> {
        let topology = self.network.as_deref().and_then(|name| name.parse::<Topology>().ok());
        let has_direction = topology.is_some_and(Topology::is_directed);
        let weighting = match self.weights.clone() {
            Some(Weighting::File(path)) if self.directed.unwrap_or(has_direction) => {
                Weighting::Matrix(Matrix::read_directed(path)?)
            }
            // Read now, since the defaults of a topology depend on the number of rows.
            Some(Weighting::File(path)) => Weighting::Matrix(Matrix::read(path)?),
            weighting => weighting.unwrap_or(Weighting::Rule(Rule::default())),
        };
        let agents = self.agents.unwrap_or(match &weighting {
            Weighting::Matrix(matrix) => matrix.agents(),
            _ => Blueprint::DEFAULT_AGENTS,
        });
        let links = self.network.as_deref().map(|name| self.links(name, agents)).transpose()?;
        self.random.refuse_others(match links {
            Some(Links::Topology(topology, _)) => topology.parameters(),
            _ => &[],
        })?;
        let is_file = matches!(links, Some(Links::File(..)));
        if !is_file && self.format.is_some() {
            return Err(Failure::bad_input("--format applies only to a graph file"));
        }
        let is_decided =
            topology.is_some() && (has_direction || matches!(weighting, Weighting::Rule(_)));
        if is_decided && self.directed == Some(!has_direction) {
            return Err(Failure::bad_input(
                "--directed cannot change a topology; directed-ring and one-peer are the directed ones",
            ));
        }
        Ok(Blueprint { links, agents: self.agents, weighting })
    }

    fn links(&self, name: &str, agents: usize) -> Result<Links, Failure> {
        match name.parse() {
            Ok(topology) => Ok(Links::Topology(topology, self.random.parameters(agents))),
            Err(_) if Path::new(name).exists() => {
                let reading = Reading { format: self.format, directed: self.directed };
                Ok(Links::File(name.into(), reading))
            }
            Err(_) => Err(Failure::bad_input(format!(
                "`{name}` is neither a file nor a topology; the topologies are {}",
                Topology::NAMES.join(", ")
            ))),
        }
    }
}

impl RandomArguments {
    fn parameters(&self, agents: usize) -> Parameters {
        let defaults = Parameters::for_agents(agents);
        Parameters {
            probability: self.probability.unwrap_or(defaults.probability),
            radius: self.radius.unwrap_or(defaults.radius),
            degree: self.degree.unwrap_or(defaults.degree),
            rewiring: self.rewiring.unwrap_or(defaults.rewiring),
            seed: self.seed,
        }
    }

    fn refuse_others(&self, wanted: &[&str]) -> Result<(), Failure> {
        let given = [
            self.probability.map(|_| "probability"),
            self.radius.map(|_| "radius"),
            self.degree.map(|_| "degree"),
            self.rewiring.map(|_| "rewiring"),
        ];
        match given.into_iter().flatten().find(|name| !wanted.contains(name)) {
            Some(name) => {
                Err(Failure::bad_input(format!("--{name} does not apply to this network")))
            }
            None => Ok(()),
        }
    }
}

fn refusal(Refusal { setting, cause }: Refusal) -> Failure {
    Failure::bad_input(match setting {
        "format" => format!(
            "{cause}. --format, or `network.format` in an experiment, states its form: {}",
            Format::NAMES.join(", ")
        ),
        "directed" => format!(
            "{cause}. --directed, or `network.directed` = true in an experiment, follows the directions, and false uses every edge both ways"
        ),
        _ => cause.to_string(),
    })
}

fn describe(
    network: &Network,
    weights: &Weights,
    spectrum: Spectrum,
    output: Output,
) -> Result<(), Failure> {
    let nodes = network.nodes();
    let (edges, degrees, kind) = match weights.is_directed() {
        true => {
            let heard = Vec::from_iter((0..nodes).map(|agent| weights.row(agent).0.len() - 1));
            (heard.iter().sum(), heard, [" (directed)", " (incoming)"])
        }
        false => (network.edges(), network.degrees(), [""; 2]),
    };
    let [least, most] = [degrees.iter().min(), degrees.iter().max()].map(|d| *d.unwrap_or(&0));
    let (Spectrum { slem, smallest, estimated }, gap) = (spectrum, spectrum.gap());
    let (note, mixes) = (if estimated { " (an estimate)" } else { "" }, spectrum.check_mixes());

    let mut lines = vec![
        format!("nodes             {nodes}"),
        format!("edges             {edges}{}", kind[0]),
        format!("degrees           {least} to {most}{}", kind[1]),
        format!("SLEM              {slem:.6}{note}"),
        format!("spectral gap      {gap:.6e}{note}"),
        format!("least eigenvalue  {smallest:.6}{note}"),
    ];
    let stationary = weights.is_directed().then(|| Stationary::of(std::slice::from_ref(weights)));
    if let Some(Stationary { weights, estimated }) = &stationary {
        let [least, most] =
            [f64::min, f64::max].map(|end| weights.iter().copied().fold(weights[0], end));
        let note = if *estimated { " (an estimate)" } else { "" };
        lines.push(format!("stationary π      {least:.6} to {most:.6}{note}"));
    }
    if let Some(names) = network.names() {
        let rest = if nodes > NAMES_SHOWN { ", …" } else { "" };
        let shown = names[..nodes.min(NAMES_SHOWN)].join(", ").replace(char::is_control, " ");
        lines.push(format!("agents in order   {shown}{rest}"));
    }
    lines.extend(mixes.as_ref().err().map(|reason| format!("\nNot fit to run on: {reason}.")));
    let mut json = json!({
        "nodes": nodes, "edges": edges, "min_degree": least, "max_degree": most,
        "slem": slem, "spectral_gap": gap, "least_eigenvalue": smallest, "estimated": estimated,
        "mixes": mixes.is_ok(), "names": network.names(),
    });
    if let Some(Stationary { weights, estimated: is_rough }) = stationary {
        json["directed"] = true.into();
        json["stationary"] = weights.into();
        json["estimated"] = (estimated || is_rough).into();
    }
    output.show(lines.join("\n"), &json)
}
