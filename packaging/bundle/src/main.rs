//! `cargo install` keeps only executables, and vkcuda is libraries too. So this one carries the tarball, unpacks
//! it on first use, and becomes the `vkcuda` inside.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode, Stdio};
use std::{env, fs};

static TARBALL: &[u8] = include_bytes!(env!("TARBALL"));

fn main() -> ExitCode {
    let Some(data) = data_home() else {
        eprintln!("vkcuda: error: set HOME or XDG_DATA_HOME, to give vkcuda a place for its libraries");
        return ExitCode::FAILURE;
    };
    // Each build has its own folder, so an upgrade takes no file from a running program.
    let prefix = data.join("vkcuda").join(env!("TARBALL_HASH"));
    let unpacked = if prefix.is_dir() { Ok(()) } else { unpack(&prefix) };
    let run = || Command::new(prefix.join("bin/vkcuda")).args(env::args_os().skip(1)).exec();
    eprintln!("vkcuda: error: can't start from {}: {}", prefix.display(), unpacked.err().unwrap_or_else(run));
    ExitCode::FAILURE
}

fn data_home() -> Option<PathBuf> {
    let stated = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    stated.or_else(|| Some(env::home_dir()?.join(".local/share")))
}

/// The prefix appears whole or not at all.
fn unpack(prefix: &Path) -> io::Result<()> {
    let unfinished = prefix.with_extension(process::id().to_string());
    fs::create_dir_all(&unfinished)?;
    let outcome = extract(&unfinished).and_then(|()| fs::rename(&unfinished, prefix));
    fs::remove_dir_all(unfinished).ok();
    // Another process may have been quicker.
    if prefix.is_dir() { Ok(()) } else { outcome }
}

fn extract(folder: &Path) -> io::Result<()> {
    let mut tar = Command::new("tar");
    tar.args(["-xzf", "-", "--strip-components=1"]).current_dir(folder).stdin(Stdio::piped());
    let mut tar = tar.spawn().map_err(|error| io::Error::other(format!("can't run tar: {error}")))?;
    let written = tar.stdin.take().expect("piped above").write_all(TARBALL);
    if tar.wait()?.success() { written } else { Err(io::Error::other("tar failed")) }
}
