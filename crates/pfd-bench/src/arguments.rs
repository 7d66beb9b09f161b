//! The commands and the options that they share.

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    analyze, completions, data, figure, graph, init, predict, report, reproduce, run, sensitivity,
    table,
};
use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

/// Simulate agents on a network who learn one model while their users react to it.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done (divergence is a result), 2 bad input, 130 interrupted, 1 anything else."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    json: bool,
    /// Threads to use, which never changes a result [default: one for each core, or one a rank under MPI]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw the paper's figures and test its claims
    Reproduce(reproduce::Arguments),
    /// Simulate an experiment and write a results folder
    Run(run::Arguments),
    /// Say what will happen, before a run
    Analyze(analyze::Arguments),
    /// Apply the model of a results folder to a table, and print a CSV
    Predict(predict::Arguments),
    /// Print a commented experiment file to start from
    Init(init::Arguments),
    /// Show how a table is read
    Data(data::Arguments),
    /// Describe a network and its mixing
    Graph(graph::Arguments),
    /// Estimate each agent's sensitivity from a log of deployments and observations
    Sensitivity(sensitivity::Arguments),
    /// Draw the report of a results folder again, or compare several
    Report(report::Arguments),
    /// Draw chosen metrics of a results folder for a paper, as PDF
    Figure(figure::Arguments),
    /// Set chosen columns of a results folder as a LaTeX table
    Table(table::Arguments),
    /// Print the script with which a shell completes these commands
    Completions(completions::Arguments),
}

impl Options {
    /// Starts the threads, and takes over Ctrl-C.
    pub fn apply(self, default_threads: usize) -> Result<Output, Failure> {
        let threads = self.threads.map_or(default_threads, usize::from);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()
            .map_err(Failure::other)?;
        progress::handle_interrupts().map_err(Failure::other)?;
        Ok(Output { json: self.json })
    }
}

impl Arguments {
    pub fn execute(self, default_threads: usize) -> Result<(), Failure> {
        pfd_core::simd::Level::current().map_err(Failure::bad_input)?;
        let output = self.options.apply(default_threads)?;
        match self.command {
            Command::Reproduce(arguments) => arguments.execute(output),
            Command::Run(arguments) => arguments.execute(output),
            Command::Analyze(arguments) => arguments.execute(output),
            Command::Predict(arguments) => arguments.execute(output),
            Command::Init(arguments) => arguments.execute(output),
            Command::Data(arguments) => arguments.execute(output),
            Command::Graph(arguments) => arguments.execute(output),
            Command::Sensitivity(arguments) => arguments.execute(output),
            Command::Report(arguments) => arguments.execute(output),
            Command::Figure(arguments) => arguments.execute(output),
            Command::Table(arguments) => arguments.execute(output),
            Command::Completions(arguments) => arguments.execute(Self::command(), output),
        }
    }
}
