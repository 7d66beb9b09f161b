//! Chores of the pfd workspace, run as `cargo xtask TASK`.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode, ExitStatus};

const USAGE: &str = "\
Usage: cargo xtask TASK [ARGUMENTS]

Tasks:
  reproduce  Draw the paper's figures and check its claims (--quick for a short run)
  calibrate  Hold the verdicts on 3000 random experiments against their runs (--help for more)
  bench      Time pfd side by side with the peers in benches/peers, and on large networks
             (--mpi to time two ranks as well)

Each task builds in release mode, and passes ARGUMENTS on to its program.";

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    let task = arguments.next().unwrap_or_default();
    match &*task.to_string_lossy() {
        "reproduce" => {
            cargo(&["run", "--release", "--bin", "pfd-bench", "--", "reproduce"], arguments)
        }
        "calibrate" => cargo(&["run", "--release", "--bin", "calibrate", "--"], arguments),
        "bench" => bench(arguments.collect()),
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            ExitCode::SUCCESS
        }
        "" => refuse("no task was given"),
        unknown => refuse(&format!("unknown task `{unknown}`")),
    }
}

fn refuse(reason: &str) -> ExitCode {
    eprintln!("error: {reason}\n\n{USAGE}");
    ExitCode::from(BAD_INPUT)
}

/// The benchmark also times `pfd-bench`, so that is built first.
fn bench(arguments: Vec<OsString>) -> ExitCode {
    let mpi = arguments.iter().any(|argument| argument == "--mpi");
    let features = if mpi { "--features=pfd-bench/mpi" } else { "--features=" };
    match cargo(&["build", "--release", features], []) {
        ExitCode::SUCCESS => {
            cargo(&["run", "--release", features, "--bin", "compare", "--"], arguments)
        }
        failure => failure,
    }
}

/// Runs cargo in the caller's folder.
fn cargo(fixed: &[&str], arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let status = Command::new(cargo).args(fixed).args(arguments).status();
    status.map(exit_code).unwrap_or_else(|error| {
        eprintln!("error: could not start cargo: {error}");
        ExitCode::FAILURE
    })
}

/// The child's exit status as our own. Death by a signal is 128 plus its number, as in a shell.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    let code = status.code().or_else(|| {
        std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| 128 + signal)
    });
    #[cfg(not(unix))]
    let code = status.code();
    code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}
