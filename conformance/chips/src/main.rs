//! Internal: what `scripts/compile-for-gpus` and `scripts/code-size` run on each chip's Vulkan driver.
//!
//! Those drivers compile, and run nothing. Unlike `conformance`, this is linked with vkcuda.

mod counts;
mod profile;
mod replay;

use anyhow::{Result, ensure};
use clap::Parser;
use vkcuda::internal::{Context, Device, init_logging, validation_errors};

/// Puts the tests' kernels through the compiler of a GPU that isn't here
#[derive(Parser)]
enum Command {
    /// Check that a profile says what the driver says of itself
    Profile { name: String },
    /// Compile the launches that VKCUDA_DUMP_DIR gathered
    Replay(replay::Options),
    /// Count the benchmark kernels' instructions, registers and spills, and compare with a baseline
    Counts(counts::Options),
}

fn main() -> Result<()> {
    init_logging();
    match Command::parse() {
        Command::Profile { name } => profile::check(&name)?,
        Command::Replay(options) => replay::run(&options)?,
        Command::Counts(options) => counts::run(&options)?,
    }
    ensure!(validation_errors() == 0, "the validation layers reported {} errors", validation_errors());
    Ok(())
}

fn context() -> Result<Context> {
    let device = Device::get(0)?;
    // The probe's own memory would change how kernels that are compiled meanwhile use addresses.
    device.target()?;
    Ok(Context::new(device)?)
}
