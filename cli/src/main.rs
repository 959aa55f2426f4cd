//! The `vkcuda` command.

mod cache;
mod compile;
mod demo;
mod doctor;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(windows, path = "platform/windows.rs")]
mod platform;
mod run;
mod toolchain;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

/// Runs CUDA programs on any GPU that has a Vulkan driver
#[derive(Parser)]
#[command(name = "vkcuda", version)]
enum Command {
    /// Run a program with vkcuda's libraries in place of NVIDIA's
    Run(run::Options),
    /// Say what was found, what is emulated and what is wrong, and run a kernel on each device
    Doctor(doctor::Options),
    /// Compile a module's kernels, for this machine or for a named GPU
    Compile(compile::Options),
    /// Show the cache of compiled kernels, or clear it
    Cache(cache::Options),
    /// Render a picture with a path tracer written in CUDA C
    Demo(demo::Options),
    /// Print a shell's completion script
    Completions { shell: Shell },
    /// Runs cases for `doctor --full`
    #[command(hide = true)]
    Worker {
        #[arg(long)]
        library: PathBuf,
    },
}

fn main() -> ExitCode {
    vkcuda::internal::init_logging();
    let outcome = toolchain::stand_in().unwrap_or_else(|| match Command::parse() {
        Command::Run(options) => run::run(options),
        Command::Doctor(options) => doctor::run(options),
        Command::Compile(options) => compile::run(options),
        Command::Cache(options) => cache::run(options),
        Command::Demo(options) => demo::run(options),
        Command::Completions { shell } => print_completions(shell),
        Command::Worker { library } => {
            conformance::runner::serve(&library, &conformance::cases::all()).map(|()| ExitCode::SUCCESS)
        }
    });
    outcome.unwrap_or_else(|error| {
        // Whoever closed the pipe has seen enough.
        if error.downcast_ref().is_none_or(|error: &io::Error| error.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("vkcuda: error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn print_completions(shell: Shell) -> Result<ExitCode> {
    // The generator panics if it can't write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "vkcuda", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A size for people to read.
fn size(bytes: u64) -> String {
    match bytes.checked_ilog2() {
        Some(30..) => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
        Some(20..) => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{} KiB", bytes.div_ceil(1 << 10)),
    }
}
