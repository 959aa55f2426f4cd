//! `vkcuda demo`.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::iter;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::run;

#[derive(clap::Args)]
pub struct Options {
    /// The PNG to write [default: render.png], its width [800] and the samples for each pixel [up to 1024]
    #[arg(num_args = 0..=3, value_names = ["FILE", "WIDTH", "SAMPLES"])]
    arguments: Vec<OsString>,
}

/// The path tracer is an ordinary CUDA program, which the packages have beside the driver.
pub fn run(options: Options) -> Result<ExitCode> {
    let program = run::find_library()?.with_file_name(format!("path_tracer{EXE_SUFFIX}"));
    ensure!(program.is_file(), "{} is missing; in a checkout, run scripts/demo", program.display());
    run::run(run::Options { command: iter::once(program.into()).chain(options.arguments).collect() })
}
