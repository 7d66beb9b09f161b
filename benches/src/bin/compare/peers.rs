//! Building and running the programs in `peers/`.

use std::path::{Path, PathBuf};
use std::process::Command;

use pfd_benches::{Result, Workload};
use serde_json::Value;

#[derive(Clone, Copy, Default)]
pub struct Measurement {
    /// Agent-steps a second.
    pub rate: f64,
    /// ‖θ̄‖ at the end, to show that all programs do the same work.
    pub norm: f64,
}

impl Measurement {
    pub fn best(self, other: Self) -> Self {
        if other.rate > self.rate { other } else { self }
    }
}

pub struct Peers {
    sources: PathBuf,
    build: PathBuf,
    spambase: PathBuf,
}

impl Peers {
    /// Compiles the C program for this very processor, and installs the Python ones' packages.
    pub fn prepare() -> Result<Self> {
        let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (sources, build) = (benches.join("peers"), benches.join("../target/peers"));
        eprintln!("Preparing the peers, which need `cc` and `python3`");
        if !build.join("bin/pip").exists() {
            output(Command::new("python3").args(["-m", "venv"]).arg(&build))?;
        }
        output(Command::new(build.join("bin/pip")).args([
            "install",
            "-q",
            "--disable-pip-version-check",
            "numpy",
            "numba",
            "jax",
        ]))?;
        let flags = ["-O3", "-march=native", "-ffast-math", "-lm", "-o"];
        output(Command::new("cc").arg(sources.join("peer.c")).args(flags).arg(build.join("peer")))?;
        Ok(Self {
            sources,
            build,
            spambase: benches.join("../crates/pfd-datasets/data/spambase.data"),
        })
    }

    /// Builds the package `pfd`, and times a method that is a Python function beside NumPy alone.
    pub fn python_method(&self) -> Result<()> {
        let mut pip = Command::new(self.build.join("bin/pip"));
        output(
            pip.args(["install", "-q", "--disable-pip-version-check"])
                .arg(self.sources.join("../..")),
        )?;
        let printed = output(self.python("own_method.py").arg(&self.spambase))?;
        println!("\n{}", String::from_utf8_lossy(&printed).trim_end());
        Ok(())
    }

    fn python(&self, script: &str) -> Command {
        let mut python = Command::new(self.build.join("bin/python"));
        // An older OpenBLAS kernel forced from outside would handicap NumPy.
        python.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        python.arg(self.sources.join(script));
        python
    }

    pub fn measure(
        &self,
        program: &str,
        workload: &Workload,
        iterations: u64,
    ) -> Result<Measurement> {
        let (batch, iterations) = (workload.sampling().1.to_string(), iterations.to_string());
        let printed = if program == "c" {
            output(
                Command::new(self.build.join("peer")).args([batch, iterations]).arg(&self.spambase),
            )?
        } else {
            let mut python = self.python("peers.py");
            python.args([program, &workload.name()]).arg(&self.spambase);
            output(python.args(["--iterations", &iterations]))?
        };
        let line: Value = serde_json::from_slice(&printed)?;
        let field =
            |name: &str| line[name].as_f64().ok_or_else(|| format!("{program} printed no {name}"));
        Ok(Measurement { rate: field("agent_steps_per_second")?, norm: field("norm_of_average")? })
    }
}

pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|cause| format!("cannot run {command:?}: {cause}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into())
    }
}
