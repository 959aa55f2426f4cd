//! The `conformance` command.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use conformance::{bench, cases, programs, runner, sweep};

/// Tests and benchmarks for any libcuda
#[derive(Parser)]
enum Command {
    /// Run cases, and compare what they observe with the recorded answers
    Check(runner::CheckOptions),
    /// Run cases on NVIDIA's driver, and keep what they observe as the answers
    Record(runner::RecordOptions),
    /// Print the names of the cases
    List { filters: Vec<String> },
    /// Show the operands on which a form of the instruction sweep goes wrong
    Explain(sweep::explain::Options),
    /// Print the PTX of a random program
    Program { seed: u64 },
    /// Shrink a random program on which two drivers differ, and print it
    Reduce(programs::reduce::Options),
    /// Time vkcuda beside NVIDIA's driver
    Bench(bench::Options),
    #[command(hide = true)]
    FirstResult {
        #[arg(long)]
        library: PathBuf,
    },
    #[command(hide = true)]
    Worker {
        #[arg(long)]
        library: PathBuf,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    let groups = cases::all();
    let passed = match Command::parse() {
        Command::Check(options) => runner::check(&groups, options)?,
        Command::Record(options) => runner::record(&groups, options)?,
        Command::List { filters } => {
            runner::select(&groups, &filters, &[]).iter().for_each(|case| println!("{}", case.name));
            true
        }
        Command::Explain(options) => sweep::explain::run(cases::sweep::families(), options)?,
        Command::Program { seed } => {
            print!("{}", programs::Program::generate(seed).without(&[].into()).ptx);
            true
        }
        Command::Reduce(options) => programs::reduce::run(options)?,
        Command::Bench(options) => bench::run(options)?,
        Command::FirstResult { library } => bench::start::first_result(&library).map(|()| true)?,
        Command::Worker { library } => runner::serve(&library, &groups).map(|()| true)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
