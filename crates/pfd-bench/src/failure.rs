//! Errors as a message and an exit status.

use std::fmt::{self, Display};
use std::process::ExitCode;

use crate::launch::Launch;

/// Why a command ended early.
pub struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    pub fn other(cause: impl Display) -> Self {
        Self { message: cause.to_string(), status: 1 }
    }

    pub fn bad_input(cause: impl Display) -> Self {
        Self { message: cause.to_string(), status: 2 }
    }

    pub fn status(&self) -> ExitCode {
        ExitCode::from(self.status)
    }

    /// For tasks that have all failed alike, and cannot talk. The silent ones wait, or the
    /// launcher might kill the speaker before it has spoken.
    pub fn report_once(self, launch: Launch) -> ExitCode {
        if launch.speaks() {
            return self.report();
        }
        std::thread::sleep(std::time::Duration::from_secs(1));
        self.status()
    }

    pub fn report(self) -> ExitCode {
        // Unwrapped, so that paths and keys can be copied and searched for.
        let handler =
            |_: &_| Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build()) as _;
        _ = miette::set_hook(Box::new(handler));
        eprint!("{:?}", miette::Report::msg(self.to_string()));
        self.status()
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl From<pfd_experiment::Error> for Failure {
    fn from(error: pfd_experiment::Error) -> Self {
        match error {
            pfd_experiment::Error::Interrupted => Self { message: error.to_string(), status: 130 },
            _ if error.is_bad_input() => Self::bad_input(error),
            _ => Self::other(error),
        }
    }
}

impl From<pfd_graph::Error> for Failure {
    fn from(error: pfd_graph::Error) -> Self {
        Self::bad_input(error)
    }
}

impl From<pfd_report::Error> for Failure {
    fn from(error: pfd_report::Error) -> Self {
        if error.is_bad_input() { Self::bad_input(error) } else { Self::other(error) }
    }
}
