//! One `mpirun`, which never outlives its test.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::BINARY;

/// More ranks than cores, over shared memory and the loopback interface only.
const FLAGS: &str = "--oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader \
                     --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";
const TIMEOUT: Duration = Duration::from_secs(120);

/// Waiting ranks keep their cores busy, so jobs side by side would only slow each other.
static TURN: Mutex<()> = Mutex::new(());

pub struct Job {
    mpirun: Child,
    logs: TempDir,
    deadline: Instant,
    _turn: MutexGuard<'static, ()>,
}

impl Job {
    pub fn start(folder: &Path, groups: &[(usize, &str)]) -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut command = Command::new("mpirun");
        command.args(FLAGS.split_whitespace());
        if output_of("id", &["-u"]).trim() == "0" {
            command.arg("--allow-run-as-root");
        }
        for (position, (ranks, line)) in groups.iter().enumerate() {
            command.args((position > 0).then_some(":"));
            let (variables, words): (Vec<_>, Vec<_>) =
                line.split_whitespace().partition(|word| word.starts_with("PFD_"));
            command.args(["-n", &ranks.to_string(), "env"]).args(variables).arg(BINARY).args(words);
        }
        let logs = TempDir::new().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        command.current_dir(folder).stdin(Stdio::null()).stdout(log("out")).stderr(log("err"));
        let mpirun = command.spawn().expect("these tests need Open MPI's mpirun");
        Self { mpirun, logs, deadline: Instant::now() + TIMEOUT, _turn: turn }
    }

    /// Waits for the job to end with this status, and gives its standard output and error.
    #[track_caller]
    pub fn exits(mut self, status: i32) -> (String, String) {
        let found = self.wait();
        assert_eq!(found.code(), Some(status), "{}", self.log("err"));
        (self.log("out"), self.log("err"))
    }

    pub fn wait(&mut self) -> ExitStatus {
        loop {
            match self.mpirun.try_wait().unwrap() {
                Some(status) => return status,
                None => self.pause(),
            }
        }
    }

    pub fn wait_for_file(&mut self, find: impl Fn() -> Option<PathBuf>) -> PathBuf {
        loop {
            if let Some(path) = find() {
                return path;
            }
            assert!(self.mpirun.try_wait().unwrap().is_none(), "it ended\n{}", self.log("err"));
            self.pause();
        }
    }

    /// Sends a signal such as `-KILL` to the rank that was started last.
    pub fn signal_last_rank(&self, signal: &str) {
        kill(signal, self.ranks().last().unwrap());
    }

    /// The ranks' process numbers.
    fn ranks(&self) -> Vec<String> {
        let children = output_of("pgrep", &["-P", &self.mpirun.id().to_string()]);
        children.lines().map(str::to_owned).collect()
    }

    fn pause(&self) {
        assert!(Instant::now() < self.deadline, "timed out\n{}", self.log("err"));
        thread::sleep(Duration::from_millis(10));
    }

    fn log(&self, name: &str) -> String {
        fs::read_to_string(self.logs.path().join(name)).unwrap()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Ok(None) = self.mpirun.try_wait() {
            for rank in self.ranks() {
                kill("-KILL", &rank);
            }
            _ = self.mpirun.kill();
            _ = self.mpirun.wait();
        }
    }
}

fn output_of(program: &str, arguments: &[&str]) -> String {
    String::from_utf8(Command::new(program).args(arguments).output().unwrap().stdout).unwrap()
}

fn kill(signal: &str, process: &str) {
    output_of("sh", &["-c", &format!("kill {signal} {process}")]);
}
