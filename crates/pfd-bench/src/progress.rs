//! Long work: its progress on standard error, if that is a terminal, and Ctrl-C.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use pfd_experiment::{Control, Error, Stage};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// A command that is done sooner than this shows no progress.
const QUIET: Duration = Duration::from_secs(1);
/// The steps of a full bar.
const TICKS: u64 = 10_000;

/// When the command began its first piece of work.
static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Whether a signal ends the process at once. It is false while work that can save itself is under
/// way, and the first signal then sets it, which that work takes as the request to stop.
static ENDING: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// Ctrl-C, or a scheduler's signal to end, lets runs save their state. A second one does not wait.
pub fn handle_interrupts() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 130, ENDING.clone())?;
        flag::register(signal, ENDING.clone())?;
    }
    Ok(())
}

/// Does `work` under a line that names the `task`, or the stage that `work` tells its [`Control`].
/// A signal ends the process at once.
pub fn show<T>(task: &str, work: impl FnOnce(&Control) -> T) -> T {
    let bar = bar();
    watch(|control| draw(&bar, task, control.stage()), work)
}

/// [`show`] for runs, which a signal asks to save their state and stop. If they are slow to, the
/// process ends without them, after `last_words`.
pub fn show_runs<T>(
    last_words: impl Fn() + Sync,
    work: impl FnOnce(&Control) -> Result<T, Error>,
) -> Result<T, Error> {
    let bar = bar();
    let tick = |control: &Control| {
        if control.is_overdue() {
            bar.finish_and_clear();
            last_words();
            std::process::exit(130);
        }
        draw(&bar, "Setting up", control.stage());
    };
    // A signal that came too late to stop the runs must still stop the command.
    match interruptibly(tick, work) {
        (Ok(_), true) => Err(Error::Interrupted),
        (outcome, _) => outcome,
    }
}

/// [`watch`], while a signal only calls [`Control::stop`]. Also tells whether one came.
pub fn interruptibly<T>(
    tick: impl Fn(&Control) + Sync,
    work: impl FnOnce(&Control) -> T,
) -> (T, bool) {
    let tick = |control: &Control| {
        if ENDING.load(SeqCst) {
            control.stop();
        }
        tick(control);
    };
    ENDING.store(false, SeqCst);
    (watch(tick, work), ENDING.swap(true, SeqCst))
}

/// Does `work`, while another thread calls `tick` twenty times a second.
fn watch<T>(tick: impl Fn(&Control) + Send, work: impl FnOnce(&Control) -> T) -> T {
    let control = &Control::default();
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                tick(control);
            }
        });
        let _working = working;
        work(control)
    })
}

/// It draws nothing until it is changed, and clears its line when it is dropped.
fn bar() -> ProgressBar {
    LazyLock::force(&BEGAN);
    ProgressBar::new(TICKS)
}

fn draw(bar: &ProgressBar, task: &str, stage: Stage) {
    if BEGAN.elapsed() < QUIET {
        return;
    }
    let template = match stage {
        Stage::Running(_) => {
            "{wide_bar} {percent:>3}%  {elapsed} so far, about {eta} left ".to_owned()
        }
        Stage::Tuning(_) => "Tuning {wide_bar} {percent:>3}%  {elapsed} so far ".to_owned(),
        Stage::Analysing { done, cases } => {
            format!("{{spinner}} Analysing: {done} of {cases} cases done, {{elapsed}} so far ")
        }
        _ => format!("{{spinner}} {task}, {{elapsed}} so far "),
    };
    bar.set_style(ProgressStyle::with_template(&template).expect("the template is valid"));
    match stage {
        Stage::Running(share) | Stage::Tuning(share) => {
            bar.set_position((share * TICKS as f64) as u64)
        }
        _ => bar.tick(),
    }
}
