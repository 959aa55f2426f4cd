//! Builds the tarball that the executable carries.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

fn main() {
    assert!(
        env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux"),
        "this installs on Linux only; docs/install.md has the zip for Windows"
    );
    println!("cargo::rerun-if-changed=../..");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let profile = if env::var("PROFILE").is_ok_and(|name| name == "debug") { "dev" } else { "release" };
    let mut package = Command::new("../../scripts/package");
    // The user's target folder, unless the cargo that runs us holds its lock.
    let stated = env::var_os("CARGO_TARGET_DIR").and_then(|folder| fs::canonicalize(folder).ok());
    let is_free = |folder: &PathBuf| out.canonicalize().is_ok_and(|out| !out.starts_with(folder));
    let target = stated.filter(is_free).unwrap_or_else(|| out.join("target"));
    package.arg("tar").env("OUT", &out).env("PROFILE", profile).env("CARGO_TARGET_DIR", target);
    let made = package.stderr(Stdio::inherit()).output().expect("scripts/package needs bash");
    assert!(made.status.success(), "scripts/package failed");

    let tarball = String::from_utf8(made.stdout).expect("cargo's paths are Unicode");
    let mut hasher = DefaultHasher::new();
    fs::read(tarball.trim_end()).expect("the script prints the file that it made").hash(&mut hasher);
    println!("cargo::rustc-env=TARBALL={}", tarball.trim_end());
    println!("cargo::rustc-env=TARBALL_HASH={:016x}", hasher.finish());
}
