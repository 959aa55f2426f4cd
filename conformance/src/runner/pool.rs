//! Spreads cases over worker processes. A crash or a hang costs one case.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::Case;
use super::observation::Observation;
use super::worker::Worker;

#[derive(Clone, clap::Args)]
pub struct PoolOptions {
    /// The libcuda to load: a path, or a name for the system's loader
    #[arg(long, default_value = crate::gpu::SYSTEM_LIBRARY)]
    pub library: PathBuf,
    /// Worker processes [default: one for each core]
    #[arg(long, short)]
    pub jobs: Option<NonZeroUsize>,
    /// Seconds after which a case has failed
    #[arg(long, default_value_t = 120)]
    pub timeout: u64,
    #[arg(skip)]
    pub environment: Vec<(String, String)>,
    /// When to stop, whether or not every case has run.
    #[arg(skip)]
    pub deadline: Option<Instant>,
}

impl PoolOptions {
    fn time_left(&self) -> Duration {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        left.unwrap_or(Duration::MAX).min(Duration::from_secs(self.timeout))
    }
}

/// What came of running a case, before any comparison.
#[derive(Default)]
pub struct Outcome {
    pub observations: Vec<Observation>,
    /// Crashes, timeouts, panics and validation errors.
    pub faults: Vec<String>,
    /// The symbols that it called, each with `true` if a call succeeded, and with `false` if one failed.
    pub calls: Vec<(String, bool)>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
    pub duration: Duration,
}

/// Runs every case, and hands each outcome to `report` on this thread as it comes.
pub fn run_cases(cases: &[Case], options: &PoolOptions, mut report: impl FnMut(&Case, Outcome)) {
    // Neighbours with the same environment can share a process.
    let mut queue: Vec<&Case> = cases.iter().collect();
    queue.sort_by_key(|case| (case.alone, &case.environment));
    let queue = Mutex::new(queue.into_iter());
    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (sender, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..jobs {
            let (sender, queue) = (sender.clone(), &queue);
            let next = move || queue.lock().expect("taking a case can't panic").next();
            scope.spawn(move || work(options, next, |case, outcome| _ = sender.send((case, outcome))));
        }
        drop(sender);
        outcomes.iter().for_each(|(case, outcome)| report(case, outcome));
    });
}

fn work<'a>(options: &PoolOptions, next: impl Fn() -> Option<&'a Case>, report: impl Fn(&'a Case, Outcome)) {
    let mut idle = None;
    let mut upcoming = next();
    while let Some(case) = upcoming.filter(|_| !options.time_left().is_zero()) {
        let start = || Worker::start(&options.library, options.environment.iter().chain(&case.environment));
        let mut worker = match idle.take().map_or_else(start, Ok) {
            Ok(worker) => worker,
            Err(error) => {
                report(case, Outcome { faults: vec![format!("{error:#}")], ..Outcome::default() });
                upcoming = next();
                continue;
            }
        };
        let mut outcome = worker.run(case, options.time_left());
        upcoming = next();
        if outcome.faults.is_empty() {
            let can_follow =
                |other: &Case| !case.alone && !other.alone && other.environment == case.environment;
            if upcoming.is_some_and(can_follow) {
                idle = Some(worker);
            } else {
                let exit = worker.finish(options.time_left());
                outcome.timed_out = exit.timed_out;
                outcome
                    .faults
                    .extend(exit.faults.iter().map(|fault| format!("after the case, at exit: {fault}")));
                outcome.stdout += &exit.stdout;
                outcome.stderr += &exit.stderr;
            }
        }
        report(case, outcome);
    }
}
