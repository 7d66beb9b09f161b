//! The command line, as a user meets it.

mod analyze;
mod bad_input;
mod collinear;
mod direction;
mod folders;
mod growth;
mod json;
#[cfg(unix)]
mod manual;
mod names;
mod networks;
mod predict;
mod publishing;
mod report;
mod run;
mod sensitivity;
mod tables;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run commands in.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pfd-bench"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    fn exits(&self, status: i32, line: &str) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(line).output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert_eq!(found.code(), Some(status), "{line}\n{stdout}\n{stderr}");
        (stdout, stderr)
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.exits(0, &format!("{line} --json")).0).unwrap()
    }

    /// The command is bad input, and its message holds all of `words`.
    fn refuses(&self, line: &str, words: &[&str]) {
        let (stdout, stderr) = self.exits(2, line);
        assert!(
            stdout.is_empty() && words.iter().all(|word| stderr.contains(word)),
            "{line}\n{stderr}"
        );
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance),
        "{found} is not {expected}"
    );
}
