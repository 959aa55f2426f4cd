//! Shrinks a random program that fails, by leaving out statements for as long as it still does.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Program;
use crate::Case;
use crate::gpu::SYSTEM_LIBRARY;
use crate::runner::{Outcome, Worker, differences};

const TIMEOUT: Duration = Duration::from_secs(120);
const DIFFERENCES_SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Options {
    seed: u64,
    /// The libcuda that fails
    #[arg(long)]
    library: PathBuf,
    /// The libcuda that is taken to be right
    #[arg(long, default_value = SYSTEM_LIBRARY)]
    reference: PathBuf,
}

struct Failure {
    /// What must stay the same while the program shrinks.
    kind: String,
    differences: Vec<String>,
}

/// A driver in a process of its own, which is started again after a crash.
struct Subject {
    library: PathBuf,
    worker: Option<Worker>,
}

impl Subject {
    fn run(&mut self, seed: u64, omitted: &BTreeSet<usize>) -> Result<Outcome> {
        let environment = [("CONFORMANCE_PROGRAMS".to_owned(), (seed + 1).to_string())];
        let start = || Worker::start(&self.library, environment.iter());
        let mut worker = self.worker.take().map_or_else(start, Ok)?;
        let input = omitted.iter().map(|number| format!("{number} ")).collect();
        let outcome = worker.run(&Case::new(format!("programs/{seed:05}"), |_| ()).input(input), TIMEOUT);
        self.worker = outcome.faults.is_empty().then_some(worker);
        Ok(outcome)
    }
}

pub fn run(Options { seed, library, reference }: Options) -> Result<bool> {
    let [mut subject, mut reference] = [library, reference].map(|library| Subject { library, worker: None });
    let mut failure = |omitted: &BTreeSet<usize>| -> Result<Option<Failure>> {
        let outcome = subject.run(seed, omitted)?;
        if let Some(fault) = outcome.faults.into_iter().next() {
            return Ok(Some(Failure { kind: fault, differences: Vec::new() }));
        }
        let expected = reference.run(seed, omitted)?;
        ensure!(expected.faults.is_empty(), "on the reference, {}", expected.faults.join("; "));
        let differences = differences(&expected.observations, &outcome.observations);
        Ok((!differences.is_empty()).then(|| Failure { kind: "the results differ".to_owned(), differences }))
    };
    let (program, mut omitted) = (Program::generate(seed), BTreeSet::new());
    let Some(mut last) = failure(&omitted)? else { bail!("program {seed} doesn't fail") };
    // Runs of statements go first, which saves most of the trials.
    for length in [8, 3, 1, 1] {
        for run in Vec::from_iter(program.statements(&omitted)).chunks(length).rev() {
            let fewer = omitted.iter().chain(run).copied().collect();
            if let Some(same) = failure(&fewer)?.filter(|next| next.kind == last.kind) {
                (omitted, last) = (fewer, same);
            }
        }
    }
    println!("// Program {seed}: {}", last.kind);
    last.differences.iter().take(DIFFERENCES_SHOWN).for_each(|line| println!("// {line}"));
    print!("{}", program.without(&omitted).ptx);
    Ok(true)
}
