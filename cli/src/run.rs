//! `vkcuda run`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::{platform, toolchain};

#[derive(clap::Args)]
pub struct Options {
    /// The program to run, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    pub command: Vec<OsString>,
}

/// Our driver library: beside this command in a build folder, or under its prefix.
pub fn find_library() -> Result<PathBuf> {
    let command = env::current_exe().context("can't find the vkcuda command's own file")?;
    let folder = command.parent().unwrap_or(Path::new("."));
    let prefix = folder.parent().unwrap_or(folder);
    // Never the prefix's `lib` itself, where NVIDIA's library may be.
    let folders = [folder.to_owned(), prefix.join("lib").join("vkcuda")];
    let mut candidates =
        folders.iter().flat_map(|folder| platform::LIBRARY_NAMES.map(|name| folder.join(name)));
    candidates.find(|path| path.is_file()).with_context(|| {
        let [beside, installed] = folders.each_ref().map(|folder| folder.display());
        let name = platform::DRIVER;
        format!("{name} is in neither {beside} nor {installed}; in a checkout, `cargo build` makes it")
    })
}

/// Puts `first` ahead of a list of paths in the command's environment.
pub fn prepend(command: &mut Command, variable: &str, first: &OsStr) -> Result<()> {
    let set = command.get_envs().find(|(name, _)| *name == variable).and_then(|(_, list)| list);
    let inherited = set.map(OsString::from).or_else(|| env::var_os(variable)).filter(|list| !list.is_empty());
    let paths = [PathBuf::from(first)].into_iter().chain(inherited.iter().flat_map(env::split_paths));
    let list =
        env::join_paths(paths).with_context(|| format!("{} can't be put in {variable}", first.display()))?;
    command.env(variable, list);
    Ok(())
}

pub fn run(Options { command: words }: Options) -> Result<ExitCode> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    platform::substitute(&mut command, &find_library()?)?;
    toolchain::prepare(&mut command)?;
    Ok(become_program(&mut command))
}

/// Returns only if the program can't start.
pub fn become_program(command: &mut Command) -> ExitCode {
    let error = platform::become_program(command);
    eprintln!("vkcuda: error: can't run {}: {error}", command.get_program().display());
    // As shells do.
    ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}
