//! Real MPI ranks, all on this machine.

mod failures;
mod job;
mod large_networks;
mod resuming;
mod same_bytes;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use job::Job;
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_pfd-bench");

/// An empty folder to run commands in. Command lines are split at spaces.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Runs an ordinary process, and gives its standard output.
    fn alone(&self, line: &str) -> String {
        let mut command = Command::new(BINARY);
        let output = command.current_dir(&self.0).args(line.split_whitespace()).output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs `line` on so many ranks, and gives their standard output.
    fn across(&self, ranks: usize, line: &str) -> String {
        self.start(&[(ranks, line)]).exits(0).0
    }

    /// Starts one job, in which each group of ranks has its own command line, after any `PFD_…=…`.
    fn start(&self, groups: &[(usize, &str)]) -> Job {
        Job::start(self.0.path(), groups)
    }

    /// The checkpoint of a repeat, if there is one yet.
    fn checkpoint(&self, folder: &str, repeat: u64) -> Option<PathBuf> {
        let entries = fs::read_dir(self.path(folder).join("checkpoints")).ok()?;
        let mut paths = entries.map(|entry| entry.unwrap().path());
        paths.find(|path| path.to_string_lossy().ends_with(&format!("-repeat{repeat}.bin")))
    }

    fn agents_per_rank(&self, folder: &str) -> Value {
        self.execution(folder, "agents_per_rank")
    }

    fn execution(&self, folder: &str, field: &str) -> Value {
        let text = fs::read_to_string(self.path(folder).join("execution.json")).unwrap();
        serde_json::from_str::<Value>(&text).unwrap()[field].take()
    }

    /// Every file of a results folder but `execution.json`, which holds the time.
    fn results(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let (root, mut files) = (self.path(folder), BTreeMap::new());
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else if !path.ends_with("execution.json") {
                files.insert(path.strip_prefix(&root).unwrap().into(), fs::read(&path).unwrap());
            }
        }
        files
    }

    #[track_caller]
    fn assert_same(&self, folder: &str, reference: &str) {
        let (found, expected) = (self.results(folder), self.results(reference));
        assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
        for (name, bytes) in expected {
            assert!(found[&name] == bytes, "{} differs in {folder}", name.display());
        }
    }
}
