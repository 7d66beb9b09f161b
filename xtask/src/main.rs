//! Chores of the pfd workspace, run as `cargo xtask TASK`.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

const USAGE: &str = "\
Usage: cargo xtask TASK [ARGUMENTS]

Tasks:
  reproduce  Draw the paper's figures and check its claims (--quick for a short run)
  calibrate  Hold the verdicts on 3000 random experiments against their runs (--help for more)
  bench      Time pfd-bench beside the peers in benches/peers, at each SIMD level, and on more
             threads (--help for more; PFD_BENCH names a program that is already built)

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

/// The benchmark is a Python program that times `pfd-bench`, so that is built first.
fn bench(arguments: Vec<OsString>) -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let mut python = Command::new("python3");
    if env::var_os("PFD_BENCH").is_none() && !has("--help") && !has("-h") {
        let features = if has("--mpi") { "--features=pfd-bench/mpi" } else { "--features=" };
        let built = cargo(&["build", "--release", features], []);
        if built != ExitCode::SUCCESS {
            return built;
        }
        // This program is in the target folder's `debug`, wherever that folder is.
        let this = env::current_exe().unwrap_or_default();
        python.env(
            "PFD_BENCH",
            this.parent().unwrap_or(&root).with_file_name("release").join("pfd-bench"),
        );
    }
    run(python.arg("-B").arg(root.join("benches/compare")).args(arguments))
}

/// Runs cargo in the caller's folder.
fn cargo(fixed: &[&str], arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    run(Command::new(cargo).args(fixed).args(arguments))
}

fn run(command: &mut Command) -> ExitCode {
    command.status().map(exit_code).unwrap_or_else(|error| {
        eprintln!("error: could not start {}: {error}", command.get_program().display());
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
