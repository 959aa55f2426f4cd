//! Windows.

use std::os::windows::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, io};

use anyhow::{Context, Result};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;
use windows_sys::core::BOOL;

use crate::doctor::problem::Problem;
use crate::run::prepend;

/// What cargo builds comes first, so that a stale copy of it under the other name is replaced.
pub const LIBRARY_NAMES: [&str; 2] = ["cuda.dll", DRIVER];
pub const DRIVER: &str = "nvcuda.dll";

pub const HOW_TO_GET_DRIVER: &str =
    "install the latest graphics driver from your GPU's maker; it includes Vulkan";
pub const HOW_TO_GET_LOADER: &str = HOW_TO_GET_DRIVER;
pub const HOW_TO_UPDATE_DRIVER: &str = HOW_TO_GET_DRIVER;

/// Makes the program get `library` when it asks for the driver.
pub fn substitute(command: &mut Command, library: &Path) -> Result<()> {
    let (folder, wanted) = (library.parent().unwrap_or(library), library.with_file_name(DRIVER));
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if modified(&wanted) < modified(library) {
        fs::copy(library, &wanted).with_context(|| format!("can't write {}", wanted.display()))?;
    }
    // A child inherits this folder, and searches it before the system's. Its own children have only PATH.
    let wide: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    // SAFETY: the name ends in NUL.
    if unsafe { SetDllDirectoryW(wide.as_ptr()) } == 0 {
        return Err(io::Error::last_os_error()).context("can't set the folder to search for libraries");
    }
    prepend(command, "PATH", folder.as_os_str())
}

/// Gives a file another name. A folder gets none: that takes a privilege, and toolkits set `CUDA_PATH` here.
pub fn alias(original: &Path, name: &Path) -> io::Result<()> {
    if original.is_dir() || name.exists() {
        return Ok(());
    }
    fs::hard_link(original, name).or_else(|_| fs::copy(original, name).map(drop))
}

/// Returns only if the program can't start. This process ends with the program's exit status.
pub fn become_program(command: &mut Command) -> io::Error {
    /// The console gives Ctrl-C to the program too, which decides whether to end.
    extern "system" fn outlive(_event: u32) -> BOOL {
        1
    }
    // SAFETY: the handler does nothing.
    unsafe { SetConsoleCtrlHandler(Some(outlive), 1) };
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// The driver that a program with none beside it gets, when it is run without `vkcuda run`.
pub fn driver_that_programs_find() -> Option<PathBuf> {
    let root = env::var_os("SystemRoot").map(PathBuf::from);
    let system = root.into_iter().flat_map(|root| [root.join("System32"), root]);
    let listed = env::var_os("PATH").unwrap_or_default();
    system.chain(env::split_paths(&listed)).map(|folder| folder.join(DRIVER)).find(|path| path.is_file())
}

/// Windows has no device files.
pub fn problems_with_device_files(_has_gpu: bool) -> Vec<Problem> {
    Vec::new()
}
