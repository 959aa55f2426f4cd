//! Makes a program's toolchain hand over PTX, where it would make NVIDIA's machine code.
//!
//! Some toolchains have a switch for that. For `nvcc` and `ptxas`, `vkcuda run` puts this command first on
//! the program's `PATH` under their names.

mod nvcc;
mod ptxas;

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use anyhow::{Context, Result};
use vkcuda::internal::{Config, image};

use crate::platform;
use crate::run::{become_program, prepend};

/// Each is set unless the user has set it.
const SWITCHES: [(&str, &str); 1] = [("CUPY_COMPILE_WITH_PTX", "1")];

/// Where programs that don't search `PATH` look for the compiler.
const TOOLS_FOLDER: &str = "CUDA_BIN_PATH";

struct Tool {
    name: &'static str,
    /// Holds the path of NVIDIA's.
    variable: &'static str,
    stand_in: fn(Command, Vec<OsString>) -> Result<ExitCode>,
}

const TOOLS: [Tool; 2] = [
    Tool { name: "nvcc", variable: "VKCUDA_NVCC", stand_in: nvcc::run },
    Tool { name: "ptxas", variable: "VKCUDA_PTXAS", stand_in: ptxas::run },
];

impl Tool {
    fn file_name(&self) -> String {
        format!("{}{EXE_SUFFIX}", self.name)
    }

    fn find_real(&self) -> Option<PathBuf> {
        if let Some(chosen) = env::var_os(self.variable) {
            return std::path::absolute(chosen).ok().filter(|path| path.is_file());
        }
        let listed = [TOOLS_FOLDER, "PATH"].map(|list| env::var_os(list).unwrap_or_default());
        let folders = listed.iter().flat_map(env::split_paths).chain(["/usr/local/cuda/bin".into()]);
        let mut files = folders.filter(|folder| !is_ours(folder)).map(|folder| folder.join(self.file_name()));
        files.find(|file| file.is_absolute() && file.is_file())
    }
}

const FOLDER_PREFIX: &str = "vkcuda-toolkit-";

fn is_ours(tools_folder: &Path) -> bool {
    let toolkit = tools_folder.parent().and_then(Path::file_name).and_then(OsStr::to_str);
    toolkit.is_some_and(|name| name.starts_with(FOLDER_PREFIX))
}

pub fn prepare(command: &mut Command) -> Result<()> {
    command.envs(SWITCHES.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
    let found: Vec<_> = TOOLS.iter().filter_map(|tool| Some((tool, tool.find_real()?))).collect();
    if found.is_empty() {
        return Ok(());
    }
    let folder = make_toolkit(&found).context("can't make the folder that stands in for nvcc's")?;
    command.envs(found.iter().map(|(tool, real)| (tool.variable, real))).env(TOOLS_FOLDER, &folder);
    prepend(command, "PATH", folder.as_os_str())
}

/// Returns the folder of the stand-ins. Programs find a toolkit's other folders from there, so it has those
/// too.
fn make_toolkit(tools: &[(&Tool, PathBuf)]) -> io::Result<PathBuf> {
    let ours = env::current_exe()?;
    let mut hasher = DefaultHasher::new();
    (&ours, env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    tools.iter().for_each(|(_, real)| real.hash(&mut hasher));
    let cache = Config::get().ok().and_then(|config| config.cache.as_ref());
    let kept = cache.map(|cache| cache.directory().join(format!("{FOLDER_PREFIX}{:016x}", hasher.finish())));
    let toolkit = match kept {
        Some(kept) if fs::create_dir_all(&kept).is_ok() => std::path::absolute(kept)?,
        _ => tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir()?.keep(),
    };
    let folder = toolkit.join("bin");
    fs::create_dir_all(&folder)?;

    let alias = |original: &Path, name: PathBuf| match platform::alias(original, &name) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome,
    };
    if let Some(real) = tools[0].1.ancestors().nth(2) {
        for name in
            ["include", "lib", "lib64", "nvvm", "targets"].into_iter().filter(|name| real.join(name).is_dir())
        {
            alias(&real.join(name), toolkit.join(name))?;
        }
    }
    tools.iter().try_for_each(|(tool, _)| alias(&ours, folder.join(tool.file_name())))?;
    Ok(folder)
}

/// Does a tool's job, if this command was started under its name.
pub fn stand_in() -> Option<Result<ExitCode>> {
    let mut arguments = env::args_os();
    let started_as = PathBuf::from(arguments.next()?);
    let tool = TOOLS.iter().find(|tool| started_as.file_stem().is_some_and(|stem| stem == tool.name))?;
    Some(real_command(tool).and_then(|real| (tool.stand_in)(real, arguments.collect())))
}

fn real_command(tool: &Tool) -> Result<Command> {
    let missing = || format!("NVIDIA's {} was not found; set {} to its path", tool.name, tool.variable);
    let mut command = Command::new(tool.find_real().with_context(missing)?);
    // The tools that it starts must be NVIDIA's too.
    let path = env::var_os("PATH").unwrap_or_default();
    command.env("PATH", env::join_paths(env::split_paths(&path).filter(|folder| !is_ours(folder)))?);
    Ok(command)
}

fn pass_on(mut real: Command, arguments: &[OsString]) -> Result<ExitCode> {
    Ok(become_program(real.args(arguments)))
}

/// Writes PTX in the form of `cuLinkComplete`'s output, which loads wherever a cubin does.
fn write_as_cubin(ptx: &[u8], path: &Path) -> Result<ExitCode> {
    fs::write(path, image::pack(&[ptx])).with_context(|| format!("can't write {}", path.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Removes each use of an option that has a value, under any of its names, and returns the values.
fn take_values(arguments: &mut Vec<OsString>, names: &[&str]) -> Vec<OsString> {
    let (mut values, mut rest) = (Vec::new(), std::mem::take(arguments).into_iter());
    while let Some(argument) = rest.next() {
        let text = argument.to_str().unwrap_or_default();
        match text.split_once('=') {
            Some((name, value)) if names.contains(&name) => values.push(value.into()),
            _ if names.contains(&text) => values.extend(rest.next()),
            // What follows these belongs to another tool.
            _ if !text.contains('=') && (text.starts_with("-X") || text.ends_with("-options")) => {
                arguments.extend([argument].into_iter().chain(rest.next()));
            }
            _ => arguments.push(argument),
        }
    }
    values
}
